# shellcheck shell=sh
# The installed command and library, the packages, and a build from a git URL.

SANITIZE_FLAG=${SANITIZE:+-fsanitize=$SANITIZE}

# Installs under one name and moves the result, as when a tarball is unpacked somewhere else.
install_copy() {
	expect 0 cmake --install "$BUILD" --prefix "$PWD/staged"
	mv staged installed
	LIB=$PWD/$(dirname "$(find installed -name libcgdiff.a)")
}

write_logs() {
	tree_log 'main(load(read) log_a run)' >a.log
	tree_log 'main(load(read seek) run log_b)' >b.log
}

write_example() {
	sed -e '1,/^\.SH EXAMPLES/d' "$SOURCE/man/libcgdiff.3" |
		sed -e '1,/^\.EX/d; /^\.EE/,$d; s/\\&//g; s/\\-/-/g; s/\\e/\\/g' >example.c
}

# example_works COMMAND...
example_works() {
	write_logs
	expect 1 "$@" a.log b.log
	equal "$(wc -l <out)" 1
	has out 'inserted at line 6 of B: B calls seek'
	expect 0 "$@" a.log a.log
	expect 2 "$@" a.log absent.log
	has err 'cannot open absent.log'
}

# command_works PATH
command_works() {
	write_logs
	expect 0 "$1" pack a.log -o a.cgd
	expect 1 "$1" a.cgd b.log
	has out 'B calls seek'
}

# has_everything PREFIX SUFFIX_OF_PAGES
has_everything() {
	for page in "$SOURCE"/man/*.[1-9]; do
		[ -s "$1/share/man/man${page##*.}/${page##*/}$2" ] || fail "${page##*/} is missing"
	done
	for name in libcgdiff.a libcgdiff.so libcgdiff.so.1 cgdiff.pc cgdiffConfig.cmake _cgdiff; do
		[ -s "$(find "$1" -name $name)" ] || fail "$name is missing"
	done
	cmp "$1/share/bash-completion/completions/cgdiff" "$SOURCE/cli/completion/cgdiff.bash"
	equal "$(ls "$1/include")" cgdiff.h
	command_works "$1/bin/cgdiff"
	! has_tracer ||
		expect 0 "$1/bin/cgdiff" record --tracer cgdiff -o true.cgd true
}

# write_project LINE...: a CMake project that gets cgdiff by these lines, and builds the example.
write_project() {
	write_example
	printf '%s\n' 'cmake_minimum_required(VERSION 3.19)' 'project(user C)' "$@" \
		'foreach(kind shared static)' \
		"  add_executable(\${kind} example.c)" \
		"  target_link_libraries(\${kind} cgdiff::\${kind})" \
		'endforeach()' >CMakeLists.txt
}

# Commits the working tree to a repository of its own, at $URL.
publish() {
	need git
	git init -q --bare published.git
	URL=file://$PWD/published.git
	set -- --git-dir="$PWD/published.git" --work-tree="$SOURCE" -C "$SOURCE"
	git "$@" add CMakeLists.txt LICENSE README.md CHANGELOG.md cli lib man
	git "$@" -c user.name=test -c user.email=test -c commit.gpgsign=false commit -qm test
}

test_install() {
	install_copy
	has_everything installed ''
}

test_only_the_public_functions_are_exported() {
	install_copy
	readelf -d "$LIB/libcgdiff.so" >out
	has out 'soname: [libcgdiff.so.1]'
	"$CC" -E -P "$SOURCE/lib/include/cgdiff.h" |
		grep -o 'cgdiff_[a-z_0-9]*(' | sed 's/($//' | sort -u >declared
	nm -D --defined-only "$LIB/libcgdiff.so" | awk '$2 != "A" { print $3 }' | sort >exported
	has exported cgdiff_version@@CGDIFF_0.3
	sed 's/@@CGDIFF_0\.3$//' exported | sort | diff declared -
	# A static link sees the internal names too, so they have a prefix of their own.
	nm -g --defined-only "$LIB/libcgdiff.a" | awk 'NF == 3 && $3 !~ /^(cgdiff_|cg_|__)/' >out
	[ ! -s out ] || fail 'the static library has names without a prefix'
}

test_header_as_c_and_as_cxx() {
	need c++
	install_copy
	printf '#include <cgdiff.h>\nint main(void) { return !cgdiff_version()[0]; }\n' >user.c
	set -- -Wall -Wextra -pedantic -Werror -I installed/include -c user.c
	expect 0 "$CC" -std=c99 "$@"
	expect 0 c++ -x c++ -std=c++11 "$@"
	nm -u user.o | grep -q ' cgdiff_version$' || fail 'C++ looks for a mangled name'
}

# shellcheck disable=SC2046,SC2086 # The flags are meant to be split.
test_manual_example_with_pkg_config() {
	install_copy
	write_example
	export PKG_CONFIG_PATH="$LIB/pkgconfig"
	equal "cgdiff $(pkg-config --modversion cgdiff)" "$(cgdiff --version | head -n 1)"
	set -- "$CC" -std=c99 -Wall -Wextra -pedantic -Werror $SANITIZE_FLAG example.c
	expect 0 "$@" -o shared $(pkg-config --cflags --libs cgdiff)
	example_works env LD_LIBRARY_PATH="$LIB" ./shared
	rm "$LIB"/libcgdiff.so*
	expect 0 "$@" -o static $(pkg-config --static --cflags --libs cgdiff)
	example_works ./static
}

test_manual_example_with_find_package() {
	install_copy
	write_project 'find_package(cgdiff 0.1 REQUIRED)'
	expect 0 cmake -B user -DCMAKE_PREFIX_PATH="$PWD/installed" -DCMAKE_C_FLAGS="$SANITIZE_FLAG"
	expect 0 cmake --build user
	example_works user/shared
	rm "$LIB"/libcgdiff.so*
	example_works user/static
}

test_tarball() {
	expect 0 cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B packed
	tar -xzf packed/cgdiff-*.tar.gz
	has_everything cgdiff-* ''
}

test_debian_package() {
	need dpkg-deb dpkg-shlibdeps file
	expect 0 cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B packed
	dpkg-deb --extract packed/cgdiff_*.deb root
	has_everything root/usr .gz
	[ -s root/usr/share/zsh/vendor-completions/_cgdiff ] || fail 'zsh would not find its completion'
	has root/usr/share/doc/cgdiff/copyright 'MIT License'
	! has_tracer ||
		has root/usr/share/doc/cgdiff/copyright 'GNU General Public License'
	expect 0 dpkg-deb --field packed/cgdiff_*.deb Depends Recommends
	has out libzstd1
	has out libxxhash0
	has out 'Recommends: valgrind'
}

# The README installs what the demo builds, and goes on to --why. This machine has no packages.
test_demo_asks_for_the_optional_libraries() {
	mkdir bin
	printf '#!/bin/sh\nexit 1\n' >bin/dpkg-query
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	printf '#!/bin/sh\necho "apt-get $*"\n' >bin/apt-get
	printf '#!/bin/sh\nexit 9\n' >bin/cmake
	chmod +x bin/*
	expect 9 env PATH="$PWD/bin:$PATH" "$SOURCE/dev" demo
	grep '^apt-get install' err >asked
	has asked zlib1g-dev
	has asked libdw-dev
	has asked libbabeltrace2-dev
	has asked valgrind
}

# One test for all three, since it takes a whole build.
test_from_a_git_url_as_a_subproject_without_optional_parts() {
	publish
	write_project 'include(FetchContent)' \
		"FetchContent_Declare(cgdiff GIT_REPOSITORY $URL GIT_TAG HEAD)" \
		'FetchContent_MakeAvailable(cgdiff)'
	expect 0 cmake -B user -DCGDIFF_WERROR=ON -DCGDIFF_WITH_ZLIB=OFF -DCGDIFF_WITH_LIBDW=OFF \
		-DCGDIFF_WITH_BABELTRACE=OFF -DCGDIFF_WITH_TRACER=OFF
	expect 0 cmake --build user -j 2
	example_works user/shared
	example_works user/static
	expect 0 cmake --install user --prefix "$PWD/installed"
	BUILD=$PWD/user
	rm -rf user
	has_everything installed ''
	equal "$(installed/bin/cgdiff --version | tail -n 1)" 'built with: zstd'
	gzip b.log
	expect 2 installed/bin/cgdiff a.log b.log.gz
	has err 'gzip -dc'
}
