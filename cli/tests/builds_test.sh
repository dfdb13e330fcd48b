# shellcheck shell=sh
# Two builds of one program: what only the compilers changed, and what lies behind it.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# source_of FILE: the common start, then standard input.
source_of() {
	{
		printf '#include <%s.h>\n' assert stdio stdlib string
		echo '#define KEPT __attribute__((noinline))'
		echo 'static volatile long sink;'
		echo 'KEPT void good(void) { sink += 1; } KEPT void bad(void) { sink += 2; }'
		cat
	} >"$1"
}

# logged NAME COMMAND...
logged() {
	log_name=$1
	shift
	callgrind "$log_name.log" --skip-plt=no "$@"
}

player() {
	source_of t.c <<-'C'
		static volatile int odd;
		static void play(int i) { if (i == odd) bad(); else good(); sink++; }
		int main(int c, char **v) { odd = atoi(v[1]); for (int i = 0; i < 30; i++) play(i); }
	C
	"$CC" -w -g t.c -o debug
	"$CC" -w -g -O2 t.c -o release
}

test_the_real_difference_leads() {
	need_feature libdw
	player
	logged debug ./debug 99
	logged same ./release 99
	logged odd ./release 22

	expect 1 cgdiff --format json debug.log odd.log
	json '[.firsts.call | .a.next, .b.next]' '["good","bad"]'
	json '.first == .firsts.call and .totals.hunks == 1' true
	json '.set_aside[0]' '{"name":"play","calls":{"a":30,"b":0}}'
	expect 1 cgdiff debug.log odd.log
	has out 'B calls bad, where A calls good.'
	has out '1 difference:'
	expect 1 cgdiff --ignore-inlining --format json debug.log odd.log
	json '[.first.b.next, .totals.hunks]' '["bad",1]'
	expect 1 cgdiff --format html debug.log odd.log
	has out 'B calls bad, where A calls good.'

	expect 1 cgdiff debug.log same.log
	has out 'apart from what the compilers may have changed (--ignore-inlining lets that pass)'
	expect 1 cgdiff -q debug.log same.log
	for options in '' -q --first '--format unified' '--ignore good'; do
		# shellcheck disable=SC2086
		expect 0 cgdiff --ignore-inlining $options debug.log same.log
	done
	expect 1 cgdiff --ignore-inlining -q debug.log odd.log
	# shellcheck disable=SC2002 # A pipe is the point.
	cat same.log | expect 0 cgdiff --ignore-inlining debug.log -
	expect 2 cgdiff --ignore-inlining --view all debug.log same.log

	mkdir A B
	cgdiff pack debug.log -o A/same.cgd --ignore strtol --ignore atoi
	cp same.log B/same.log
	expect 1 cgdiff batch --format json A B
	json '.groups[0].kind' '"inlining"'
	expect 0 cgdiff batch --ignore-inlining A B
}

test_a_call_of_a_functions_own_part_is_no_recursion() {
	need_feature libdw
	source_of t.c <<-'C'
		#define ROUND good(); sink += i; good(); sink ^= i; good(); sink *= 3;
		static int work(int n) {
			if (__builtin_expect(n < 5, 1)) return 0;
			for (int i = 0; i < n; i++) { ROUND ROUND ROUND }
			return sink;
		}
		int (*volatile call)(int) = work;
		int other(int n) { return work(n) + work(n + 1) + work(n + 2); }
		int main(int c, char **v) { call(atoi(v[1])); return 0; }
	C
	"$CC" -w -g t.c -o debug
	"$CC" -w -g -O2 t.c -o release
	logged debug ./debug 6
	logged same ./release 6
	logged longer ./release 7
	grep -qF work.part. same.log || skip "$CC splits no function"
	expect 0 cgdiff --ignore-inlining debug.log same.log
	expect 1 cgdiff --ignore-inlining debug.log longer.log
}

test_traces_alone_show_a_wrapper() {
	player
	logged debug ./debug 99
	logged odd ./release 22
	rm debug release
	expect 1 cgdiff debug.log odd.log
	has err 'let --ignore-inlining guess from the traces'
	lacks out 'Set aside'
	expect 1 cgdiff --ignore-inlining --format json debug.log odd.log
	json '[.firsts.call | .a.next, .b.next]' '["good","bad"]'
}

test_long_agreement_is_read_again_only_on_request() {
	source_of t.c <<-'C'
		static WRAP void last(void) { bad(); sink++; }
		KEPT void turn(int is_last) { good(); if (is_last) last(); sink++; }
		int main(int c, char **v) { for (int i = atoi(v[1]); i > 0; i--) turn(i == 1); }
	C
	"$CC" -w -g -DWRAP=KEPT t.c -o kept
	"$CC" -w -g '-DWRAP=inline __attribute__((always_inline))' t.c -o inlined
	for turns in 2000 600000; do
		cgdiff record -o "a$turns.cgd" ./kept $turns
		cgdiff record -o "b$turns.cgd" ./inlined $turns
		expect 0 cgdiff --ignore-inlining "a$turns.cgd" "b$turns.cgd"
	done
	expect 1 cgdiff --format json a2000.cgd b2000.cgd
	json '.set_aside[0].name' '"last"'
	expect 1 cgdiff --format json a600000.cgd b600000.cgd
	json '[.first.a.next, .set_aside]' '["last",null]'
}

test_live_runs_are_read_again() {
	need_feature libdw
	need valgrind
	player
	expect 0 cgdiff run -q --ignore-inlining './debug 99' './release 99'
	expect 1 cgdiff run --first --ignore-inlining './debug 99' './release 22'
	has out 'B calls bad, where A calls good.'
}

test_builtins_are_set_aside_but_not_what_an_assert_did() {
	need_feature libdw
	source_of t.c <<-'C'
		static char buffer[64];
		static int ready(void) { return ++sink; }
		int main(int c, char **v) {
			memset(buffer, 0, sizeof(buffer));
			sink = strlen("four") + (strcmp(v[0], "") == 0);
			printf("hello\n");
			putchar('x');
			assert(ready());
			good();
		}
	C
	"$CC" -w -g -fno-builtin t.c -o debug
	"$CC" -w -g -O2 -D_FORTIFY_SOURCE=2 t.c -o checked
	"$CC" -w -g -O2 -DNDEBUG t.c -o release
	for build in debug checked release; do logged $build ./$build; done
	expect 0 cgdiff --ignore-inlining debug.log checked.log
	expect 1 cgdiff --ignore-inlining --format json debug.log release.log
	json '[.first.a.next, .totals.hunks]' '["ready",1]'
}

test_realloc_of_null_may_become_malloc() {
	need_feature libdw
	source_of t.c <<-'C'
		void *volatile block;
		int main(void) { void *old = 0; block = realloc(old, 8); block = realloc(block, 16); }
	C
	"$CC" -w -g t.c -o debug
	"$CC" -w -g -O2 t.c -o release
	for build in debug release; do logged $build ./$build; done
	expect 1 cgdiff debug.log release.log
	expect 0 cgdiff --ignore-inlining debug.log release.log
}

test_a_function_inlined_in_one_place_still_counts_in_another() {
	need_feature libdw
	source_of t.c <<-'C'
		int twice(int n) { return 2 * n; }
		int (*volatile chosen)(int) = twice;
		KEPT void second(int wanted) { if (wanted) sink = chosen(3); sink++; }
		int main(int c, char **v) { sink = twice(sink); second(atoi(v[1]) == 0); second(1); }
	C
	"$CC" -w -g t.c -o debug
	"$CC" -w -g -O2 t.c -o release
	logged debug ./debug 0
	logged release ./release 1
	expect 1 cgdiff --ignore-inlining --format json debug.log release.log
	json '[.first.a.next, .first.stack[-1]]' '["twice","second"]'
}

test_pure_calls_are_moved_and_twins_folded() {
	need_feature capstone
	source_of t.c <<-'C'
		KEPT static int square(int n) { return n * n + 1; }
		KEPT static void left(int n) { sink += n * 7; good(); }
		KEPT static void right(int n) { sink += n * 7; good(); }
		KEPT int halve(int n) { return n / 2; }
		int main(int c, char **v) {
			for (int i = 0; i < 4; i++) { sink = square(c); good(); }
			sink = square(c + 1) + square(c + 1);
			left(c);
			right(c);
			for (int n = atoi(v[1]); n; n = halve(n)) sink++;
		}
	C
	"$CC" -w -g t.c -o debug
	"$CC" -w -g -O2 t.c -o release
	logged debug ./debug 8
	logged same ./release 8
	logged shorter ./release 2
	expect 0 cgdiff --ignore-inlining debug.log same.log
	expect 1 cgdiff --ignore-inlining --format json debug.log shorter.log
	json '[.first.a.next, .totals.hunks]' '["halve",1]'
}

test_a_call_with_an_effect_does_not_vanish() {
	need_feature libdw
	source_of t.c <<-'C'
		char text[16];
		static void note(void) { sink++; }
		KEPT void format(int n) { assert(snprintf(text, sizeof(text), "%d", n) > 0); good(); }
		KEPT void leak(void) { sink = (long)malloc(8); OLD(free((void *)sink)); good(); }
		KEPT void forget(void) { OLD(note()); good(); }
		int main(int c, char **v) { note(); format(c); leak(); forget(); }
	C
	"$CC" -w -g '-DOLD(x)=x' t.c -o debug
	"$CC" -w -g -O2 -DNDEBUG '-DOLD(x)=' t.c -o release
	logged debug ./debug
	logged release ./release
	expect 1 cgdiff --ignore-inlining debug.log release.log
	for name in snprintf free note; do has out "A calls $name, where B goes on to good"; done
}

test_one_compiler_changes_no_builtin() {
	need_feature libdw
	source_of t.c <<-'C'
		int main(int c, char **v) {
		#ifdef NEW
			sink = strlen(v[0]);
		#endif
			good();
		}
		void moved(void) {}
	C
	echo 'void first(void) { }' >first.c
	"$CC" -w -g -O2 t.c -o old
	"$CC" -w -g -O2 -DNEW first.c t.c -o new
	logged old ./old
	logged new ./new
	expect 1 cgdiff --ignore-inlining --format json old.log new.log
	json .first.b.next '"strlen"'
}

test_own_view_keeps_callbacks_in_cxx() {
	need g++
	source_of t.cc <<-'C'
		#include <algorithm>
		#include <iostream>
		#include <string>
		#include <vector>
		static std::string title = "sorted";
		KEPT bool before(int a, int b) { sink++; return a < b; }
		int main() {
			std::vector<int> all = { 3, 1, 2 };
			std::sort(all.begin(), all.end(), before);
			std::cout << title << all[0] << std::endl;
		}
	C
	g++ -w -g t.cc -o debug
	logged debug ./debug
	expect 0 cgdiff show --view own --focus main debug.log
	has out '  before(int, int)'
	lacks out 'std::sort'
	lacks out 'operator new'
	expect 0 cgdiff pack --view own --focus main debug.log -o own.cgd
	expect 0 cgdiff --view own own.cgd debug.log
	expect 2 cgdiff own.cgd debug.log
	has err 'pruned under --view own'

	need_feature libdw
	g++ -w -g -O2 t.cc -o release
	logged release ./release
	expect 0 cgdiff --ignore-inlining debug.log release.log
}

test_rust_in_both_manglings_and_optimised() {
	need rustc
	need_feature libdw
	cat >t.rs <<-'RUST'
		struct Stack<T>(Vec<T>);
		impl<T> Stack<T> { #[inline(never)] fn push(&mut self, item: T) { self.0.push(item) } }
		fn main() {
			let mut stack = Stack(Vec::new());
			(0..std::env::args().count() + 2).for_each(|n| stack.push(n));
		}
	RUST
	rustc -g t.rs -o debug
	rustc -g -O -C symbol-mangling-version=v0 t.rs -o release
	logged debug ./debug
	logged release ./release
	logged longer ./release more
	expect 0 cgdiff show --view own debug.log
	equal "$(sed -n '1s/^[ 0-9]*//p' out)" t::main
	expect 0 cgdiff --ignore-inlining debug.log release.log
	expect 1 cgdiff --ignore-inlining debug.log longer.log
	has out 't::Stack::push'
}

# What the library does to the world is no compiler's doing, whichever builds are compared.
test_effects_inside_the_library_still_count() {
	need g++
	need_feature libdw
	source_of t.cc <<-'C'
		#include <functional>
		#include <mutex>
		#include <string>
		#include <unistd.h>
		static std::mutex guard;
		int main(int c, char **v) {
			std::string path = "no such file, under a long name";
			char choice = v[1][0];
			std::function<void()> act = [path, choice] { if (choice == 'u') unlink(path.c_str()); };
			act();
			if (choice != 'l') { std::lock_guard<std::mutex> held(guard); sink++; }
		}
	C
	g++ -w -g t.cc -o debug
	g++ -w -g -O2 t.cc -o release
	logged debug ./debug s
	for choice in s u l; do logged $choice ./release $choice; done
	expect 0 cgdiff --ignore-inlining debug.log s.log
	for pair in 'debug.log' 's.log'; do
		expect 1 cgdiff --ignore-inlining --format json $pair u.log
		json .first.b.next '"unlink"'
		expect 1 cgdiff --ignore-inlining --format json $pair l.log
		json .first.a.next '"pthread_mutex_lock"'
	done
	expect 1 cgdiff --view own s.log u.log
	cgdiff pack --view own --focus main u.log -o u.cgd
	expect 0 cgdiff --view own u.cgd u.log
}

test_an_edit_without_debug_information_is_no_other_compiler() {
	source_of t.c <<-'C'
		static void helper(void) { good(); }
		int main(int c, char **v) {
		#ifdef NEW
			helper();
		#else
			good();
			sink = strlen(v[0]);
		#endif
			bad();
		}
	C
	"$CC" -w t.c -o old
	"$CC" -w -DNEW t.c -o new
	for build in old new; do logged $build ./$build; done
	expect 1 cgdiff --ignore-inlining --format json old.log new.log
	json .first.a.next '"strlen"'
}

test_the_order_of_initialisers_is_seen_under_lto() {
	need g++
	need_feature libdw
	echo 'volatile int four = 4; int seed() { return four; } int unit = seed();' >a.cc
	echo 'extern int unit; int fill() { return unit * 8; } int table = fill(); int main() {}' >b.cc
	g++ -g a.cc b.cc -o plain
	g++ -g -flto a.cc b.cc -o lto || skip 'no link-time optimisation'
	for build in plain lto; do cgdiff record -o $build.cgd ./$build 2>err; done
	cgdiff --ignore-inlining plain.cgd lto.cgd >out && skip 'the order is the same'
	has out 'B calls fill() before seed()'
}

test_a_panic_is_a_difference_of_the_calls() {
	need rustc
	need_feature libdw
	echo 'fn main() { std::hint::black_box(std::hint::black_box(200u8) + 100); }' >t.rs
	rustc -g t.rs -o debug
	rustc -g -O t.rs -o release
	for build in debug release; do RUST_BACKTRACE=0 logged $build ./$build || :; done
	expect 1 cgdiff --format json debug.log release.log
	json .first.a.next '"core::panicking::panic_fmt"'
}

test_hidden_code_takes_its_branches_along() {
	need_tracer
	need_feature libdw
	source_of t.c <<-'C'
		KEPT void inner(void) { if (*getenv("WAY") == '1') sink++; }
		KEPT void outer(void) { inner(); good(); }
		int main(void) { outer(); }
	C
	"$CC" -w -g t.c -o t
	for way in 0 1; do WAY=$way cgdiff record --keep branches -o $way.cgd ./t 2>err; done
	expect 0 cgdiff --only outer --only good 0.cgd 1.cgd
	expect 1 cgdiff --hide inner 0.cgd 1.cgd
}
