# shellcheck shell=sh
# cgdiff check

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# checkout FOLDER STATEMENT [FLAG]...: builds FOLDER/shop from its full path, as CMake does.
checkout() {
	need_tracer
	need_feature libdw
	mkdir -p "$1/data"
	touch "$1/data/pen" "$1/data/ink"
	cat >"$1/shop.c" <<-EOF
		#include <dirent.h>
		#include <stdio.h>
		#include <stdlib.h>
		#include <time.h>
		#include <unistd.h>
		int price(int count) { return 5 * count; }
		void note(const char *file) {}
		int main(int argc, char **argv)
		{
			DIR *data = opendir("data");
			for (struct dirent *entry; (entry = readdir(data));)
				note(entry->d_name);
			note(__FILE__), note(argv[argc - 1]);
			printf("%s %ld\n", isatty(1) ? "bold" : "plain", time(0));
			$2
		}
	EOF
	folder=$PWD/$1
	shift 2
	"$CC" -g "$@" "$folder/shop.c" -o "$folder/shop"
}

test_accept_pass_and_fail() {
	checkout . 'price(2);'
	expect 2 cgdiff check baselines -- ./shop 2
	has err 'no baseline baselines/shop+2.cgd; to make it, run the test again with CGDIFF_UPDATE=1'
	expect 0 env CGDIFF_UPDATE=1 cgdiff check baselines -- ./shop 2
	has err 'accepted baselines/shop+2.cgd: a new baseline'
	expect 0 env CGDIFF_UPDATE=0 cgdiff check baselines -- ./shop 2
	equal "$(cat out err)" 'plain 1704067200'
	checkout . 'price(3);'
	expect 1 cgdiff check baselines -- ./shop 2
	has err 'count = 2 in A, 3 in B'
	lacks out price
	expect 1 cgdiff batch baselines baselines.new
	expect 0 cgdiff check --update baselines -- ./shop 2
	has err 'accepted baselines/shop+2.cgd: price'
	expect 0 cgdiff batch baselines baselines.new
}

test_a_test_that_fails_always_fails() {
	checkout . 'return argc > 1 ? atoi(argv[1]) : *(volatile int *)0;'
	expect 1 cgdiff check --update baselines -- ./shop 3
	has err 'has failed with status 3, so it is not accepted'
	expect 1 cgdiff check --update baselines -- ./shop
	has err 'died of signal 11'
	expect 2 cgdiff batch --update baselines baselines.new
	has err 'is of a test that failed or was skipped'
	[ ! -e baselines ] || fail 'a failure was stored'
	mkdir baselines
	cp baselines.new/shop+3.cgd baselines
	expect 1 cgdiff check baselines -- ./shop 3
}

test_a_skipped_test_stays_skipped() {
	checkout . 'return 77;'
	expect 77 cgdiff check baselines -- ./shop
}

test_baselines_travel() {
	need script
	checkout one 'price(2);'
	checkout much/deeper 'price(2);'
	(cd one && USER=ann API_TOKEN=swordfish1 cgdiff check --update baselines -- "$PWD/shop" "$PWD/data")
	cp -R one/baselines much/deeper
	cd much/deeper || exit
	expect 0 env USER=bob HOME=/nowhere LONGER=environment cgdiff check baselines -- "$PWD/shop" "$PWD/data"
	expect 0 script -qec "cgdiff check baselines -- ./shop '$PWD/data'" /dev/null
	has out plain
	expect 0 cgdiff check --update baselines -- "$PWD/shop" "$PWD/data"
	diff -r baselines ../../one/baselines
}

test_a_baseline_is_the_same_bytes_each_time_and_holds_no_environment() {
	need zstd
	checkout . 'return !getenv("SHOP_OWNER");'
	export SHOP_OWNER=zebedee
	expect 0 cgdiff check --update first -- ./shop
	expect 0 cgdiff check --update second -- ./shop
	cmp first/shop.cgd second/shop.cgd
	expect 0 cgdiff show --reveal first/shop.cgd
	lacks out zebedee
	SHOP_OWNER=quentin
	expect 0 cgdiff check first -- ./shop
}

test_many_run_at_once() {
	checkout . 'price(atoi(argv[1]));'
	printf '%s\n' 1 2 3 1 | expect 0 xargs -n 1 -P 4 cgdiff check --update baselines -- ./shop
	equal "$(echo baselines/*)" 'baselines/shop+1.cgd baselines/shop+2.cgd baselines/shop+3.cgd'
	expect 0 cgdiff batch baselines baselines.new
}

test_commands_that_look_alike_get_their_own_baselines() {
	checkout . ''
	for argument in 'a b' a/b a_b; do
		expect 0 cgdiff check --update baselines -- ./shop "$argument"
	done
	equal "$(find baselines -type f | wc -l)" 3
	expect 0 cgdiff check --update --name cart/full baselines -- ./shop
	[ -s baselines/cart/full.cgd ] || fail '--name is not used'
	expect 2 cgdiff check --name ../full baselines -- ./shop
	expect 2 cgdiff check baselines ./shop
	has err 'then --, then the command'
}

test_another_compiler_is_said_first() {
	need clang gcc
	CC=gcc checkout . 'price(2);'
	expect 0 cgdiff check --update baselines -- ./shop
	CC=clang checkout . 'price(3);'
	expect 1 cgdiff check baselines -- ./shop
	head -n 5 err >top
	has top clang
	has top GCC
}

test_git_ignores_the_fresh_traces() {
	need git
	checkout . ''
	git init -q .
	cgdiff check --update baselines -- ./shop
	equal "$(git status --porcelain -uall | grep baselines)" '?? baselines/shop.cgd'
}
