# shellcheck shell=sh
# The recipes of cgdiff-check(1), taken from the manual and run with the real tools.

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"
# shellcheck source=cli/tests/browser.sh
. "$SOURCE/cli/tests/browser.sh"
# shellcheck source=cli/tests/pages.sh
. "$SOURCE/cli/tests/pages.sh"

recipe() {
	named_example cgdiff-check.1 "$1"
}

# write_shop STATEMENT: the recipes' program, which runs the statement for each item.
write_shop() {
	need_tracer
	cat >shop.c <<-EOF
		#include <stdio.h>
		#include <stdlib.h>
		int price(void) { return 5; }
		int discount(void) { return 1; }
		int shop_add_item(int total) { $1 return total; }
		int main(int argc, char **argv)
		{
			int total = 0;
			for (int i = atoi(argv[argc - 1]); i > 0; i--)
				total = shop_add_item(total);
			printf("%s\n", total > 90 ? "free delivery" : "small order");
		}
	EOF
}

PLAIN='total += price();'
DISCOUNTED='total += price() - discount();'

# catches_the_discount BUILD TEST FAILURE_STATUS: two commands, for a project in the folder one.
# It is then moved, so that the baselines are made in one place and checked in another.
catches_the_discount() {
	expect 0 sh -ec "$1"
	expect "$3" sh -c "$2"
	has out 'CGDIFF_UPDATE=1'
	expect 0 env CGDIFF_UPDATE=1 sh -c "$2"
	rm -r build
	mv ../one ../two
	cd ../two || exit
	expect 0 sh -ec "$1 && $2"
	write_shop "$DISCOUNTED"
	expect "$3" sh -c "rm -r build && $1 && $2"
	has out 'B calls discount'
	equal "$(find baselines -type f | wc -l)" 2
}

cmake_project() {
	need make
	unset CFLAGS
	mkdir one
	cd one || exit
	write_shop "$PLAIN"
	printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(shop C)' \
		'add_executable(shop shop.c)' "$@" >CMakeLists.txt
}

test_ctest_and_the_review() {
	expect 0 cmake --install "$BUILD" --prefix "$PWD/installed"
	export CMAKE_PREFIX_PATH="$PWD/installed"
	cmake_project "$(recipe ctest)"
	catches_the_discount 'cmake -B build && cmake --build build' \
		'(cd build && ctest -j 2 --output-on-failure)' 8
	expect 1 sh -c "$(recipe review)"
	xpath cases.xml 'concat(count(//testcase), //testcase[failure]/@name)' 2full_cart
	rm baselines.new/empty_cart.cgd
	expect 0 sh -c "$(recipe accept)"
	has out 'full_cart: B calls discount'
	equal "$(echo baselines/*)" baselines/full_cart.cgd
	expect 0 sh -c 'cd build && ctest -R full_cart'

	start_browser
	visit review.html
	page_is_self_contained
	page 'document.querySelector("h1").textContent' '1 of 2 pairs failed'
	page 'document.body.innerText.includes("B calls discount")' true
}

test_a_launcher_of_ctest() {
	PATH=$SOURCE/build/conda/bin:$PATH
	cmake --help-variable CMAKE_TEST_LAUNCHER >/dev/null 2>&1 || skip 'CMake is older than 3.29'
	cmake_project 'enable_testing()' 'add_test(NAME empty COMMAND shop 0)' \
		'add_test(NAME full COMMAND shop 20)'
	catches_the_discount "$(recipe launcher) && cmake --build build" \
		'(cd build && ctest -j 2 --output-on-failure)' 8
}

test_meson() {
	need meson ninja
	mkdir one
	cd one || exit
	write_shop "$PLAIN"
	printf '%s\n' "project('shop', 'c')" "shop = executable('shop', 'shop.c')" \
		"test('empty', shop, args: '0')" "test('full', shop, args: '20')" >meson.build
	catches_the_discount 'meson setup build' \
		"{ $(recipe meson) --print-errorlogs || exit 1; }" 1
}

test_cargo() {
	need_tracer
	need cargo
	mkdir .cargo src
	recipe cargo >.cargo/config.toml
	printf '%s\n' '[package]' 'name = "shop"' 'version = "0.1.0"' >Cargo.toml
	cat >src/lib.rs <<-'EOF'
		pub fn rounded(x: i32) -> i32 { x }
		pub fn price(x: i32) -> i32 { if x > 9 { rounded(x) } else { x } }
		#[test] fn empty() { assert_eq!(price(0), 0); }
		#[test] fn seven() { assert_eq!(price(7), 7); }
	EOF
	expect 0 env CGDIFF_UPDATE=1 cargo test --offline --lib
	expect 0 cargo test --offline --lib
	sed -i 's/> 9/> 5/; $a #[test] fn added() { assert_eq!(price(1), 1); }' src/lib.rs
	expect 0 sh -c '! cargo test --offline --lib'
	expect 1 cgdiff batch --format json baselines baselines.new
	json '[.pairs[].cases[] | "\(.name): \(.verdict)"] | sort' \
		'["added: new","empty: same","seven: diverged"]'
}

test_a_refactoring_passes_and_a_change_fails() {
	need_feature libdw
	for step in "0 1 $PLAIN" '0 0 total += discount() * 5;' '1 0 total += 6;'; do
		write_shop "${step#? ? }"
		"$CC" -g shop.c -o shop
		expect "${step%% *}" env CGDIFF_UPDATE="$(echo "$step" | cut -c3)" sh -c "$(recipe refactoring)"
	done
	has err 'shop_add_item returns 5 in A, 6 in B'
	expect 0 cgdiff check --compare output,status baselines -- ./shop 20
}

# commit SUBJECT STATEMENT
commit() {
	write_shop "$2"
	git add shop.c
	git commit -q -m "$1"
}

test_git_bisect_run() {
	need git make
	export HOME="$PWD" GIT_CONFIG_NOSYSTEM=1 CFLAGS=-g
	unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE XDG_CONFIG_HOME
	git config --global user.name test
	git config --global user.email test@example.invalid
	recipe bisect-script >same.sh
	recipe bisect >bisect.sh
	git init -q -b main work
	cd work || exit
	commit 'Start' "$PLAIN"
	git tag v1.0
	commit 'Refactor' 'total += 5;'
	commit 'Refactor more' 'total += 4 + discount();'
	commit 'Break the build' 'price('
	commit 'Mend the build' "$PLAIN"
	commit 'Add the discount' "$DISCOUNTED"
	commit 'Tidy' "$DISCOUNTED /* Tidy. */"
	expect 0 sh -e ../bisect.sh
	equal "$(git log -1 --format=%s refs/bisect/bad)" 'Add the discount'
	git bisect log >steps
	grep -q '^# skip: .*Break the build' steps || fail 'the broken commit was not skipped'

	rm -r ../good
	expect 125 sh ../same.sh
}
