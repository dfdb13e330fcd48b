# shellcheck shell=sh
# The recipes of cgdiff-batch(1), taken from the manual and run with the real tools.

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"

# write_shop STATEMENT: the recipes' program, which runs the statement for each item.
write_shop() {
	cat >shop.c <<-EOF
		#include <stdlib.h>
		void price(void) {}
		void discount(void) {}
		void add_item(void) { $1 }
		int main(int argc, char **argv)
		{
			for (int i = atoi(argv[argc - 1]); i > 0; i--)
				add_item();
		}
	EOF
}

test_ctest() {
	need cmake ctest make valgrind
	write_shop 'price();'
	printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(shop C)' \
		'add_executable(shop shop.c)' >CMakeLists.txt
	example ctest >>CMakeLists.txt
	example accept >accept.sh
	expect 0 env CFLAGS= cmake -B build
	expect 0 cmake --build build
	run_ctest='cd build && ctest --output-on-failure'
	expect 8 sh -c "$run_ctest"
	expect 1 sh accept.sh
	expect 0 sh -c "$run_ctest"

	write_shop 'price(); discount();'
	expect 0 cmake --build build --clean-first
	expect 8 sh -c "$run_ctest -R calls"
	has out 'B calls discount'
	xpath build/calls.xml 'concat(count(//testcase), //testcase[failure]/@name)' 2full_cart

	# A test that fails stays red, even once its trace has been accepted.
	write_shop 'exit(3);'
	expect 0 cmake --build build --clean-first
	expect 8 sh -c "$run_ctest"
	expect 1 sh accept.sh
	expect 8 sh -c "$run_ctest"
	has out 'full_cart (Failed)'
}

# commit SUBJECT STATEMENT
commit() {
	write_shop "$2"
	git add shop.c
	git commit -q -m "$1"
}

test_git_bisect_run() {
	need git make valgrind
	export HOME="$PWD" GIT_CONFIG_NOSYSTEM=1 CFLAGS=-O0
	unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE XDG_CONFIG_HOME
	git config --global user.name test
	git config --global user.email test@example.invalid
	example bisect-script >same-calls.sh
	example bisect >bisect.sh
	git init -q -b main work
	cd work || exit
	commit 'Start' 'price();'
	git tag v1.0
	commit 'Tidy' 'price(); /* Tidy. */'
	commit 'Tidy more' 'price(); /* Tidier. */'
	commit 'Break the build' 'price('
	commit 'Mend the build' 'price();;'
	commit 'Add the discount' 'price(); discount();'
	commit 'Tidy again' 'price(); discount(); /* Tidy. */'
	expect 0 sh -e ../bisect.sh
	equal "$(git log -1 --format=%s refs/bisect/bad)" 'Add the discount'
	git bisect log >steps
	grep -q '^# skip: .*Break the build' steps || fail 'the broken commit was not skipped'

	rm ../good.cgd
	expect 125 sh ../same-calls.sh
}
