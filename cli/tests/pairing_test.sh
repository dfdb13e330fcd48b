# shellcheck shell=sh
# Which calls are partners, and which function a finding names.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

test_the_rows_of_a_table_pair_up_by_their_arguments() {
	build_with_sink <<-'C'
		const char *passes;
		void row(int i) { if (passes[i] == '1') good(); else bad(); }
		int main(int c, char **v) { passes = v[1]; for (int i = 0; i < 8; i++) row(i); }
	C
	expect 1 cgdiff run --format json './t 11100101' './t 00011100'
	json '[.firsts.value, (.hunks | length), (.hunks | map(.kind) | unique)]' '[null,6,["replaced"]]'
}

test_calls_pair_up_by_their_sites() {
	build_with_sink <<-'C'
		const char *passes;
		void check(void) { if (*passes++ == '1') good(); else bad(); }
		int main(int c, char **v) { passes = v[1]; check(); check(); check(); check(); check(); check(); }
	C
	expect 1 cgdiff run --format json './t 111000' './t 000111'
	json '[(.hunks | length), (.hunks | map(.kind) | unique)]' '[6,["replaced"]]'
}

test_a_loop_that_has_slipped_supports_no_sentence_on_values() {
	build_with_sink <<-'C'
		int total;
		void add(int n) { total += n; }
		void next(int *odd) { if (*odd) { bad(); bad(); bad(); } *odd = 0; add(++total); }
		int main(int c, char **v) { int odd = atoi(v[1]); for (int i = -odd; i < 3; i++) next(&odd); }
	C
	cgdiff record --keep all -o a.cgd ./t 0 2>/dev/null
	cgdiff record --keep all -o b.cgd ./t 1 2>/dev/null
	expect 1 cgdiff --format json a.cgd b.cgd
	json .firsts.value null
	expect 2 cgdiff --compare values a.cgd b.cgd
	has out 'may not belong together'
}

test_a_call_that_both_make_is_no_extra_call() {
	build_with_sink <<-'C'
		int level;
		int note(void) { if (level > 2) return 0; good(); return 1; }
		int main(int c, char **v) { level = atoi(v[1]); if (!note()) good(); }
	C
	expect 1 cgdiff run --format json './t 1' './t 3'
	json '.hunks | map(.sentence)' '["B calls good from main, A from note"]'
}

# gcc splits off all but the first test, and inlines that part again.
test_a_function_is_not_inlined_in_itself() {
	need_feature capstone
	build_with_sink -O2 <<-'C'
		int total(int n) {
			if (n == 0)
				return 0;
			int sum = 0;
			for (int i = 0; i < n; i++) {
				printf("%d\n", i * 3);
				sum += getchar();
				good();
			}
			return sum;
		}
		int (*volatile call)(int) = total;
		int main(void) { call(2); }
	C
	earlier_build 's/i \* 3/i * 4/' -O2
	expect 1 cgdiff run old/t ./t
	has out 'total is the first changed function that ran'
	lacks out 'total   inlined'
}

test_an_inlined_function_is_named() {
	need_feature capstone
	build_with_sink -O2 <<-'C'
		__attribute__((noipa)) void show(int from) { printf("%d\n", from); }
		static inline void close_span(const int *open, int depth)
		{
			show(open[0]);
		}
		__attribute__((noipa)) void scan(const int *open, int depth) { close_span(open, depth); sink++; }
		int main(void) { scan((int[]){ 4, 7 }, 2); }
	C
	earlier_build 's/open\[0\]/open[depth - 1]/' -O2
	expect 1 cgdiff run --format json old/t ./t
	json '.firsts.value.inlined | map(map([.function, .source.line]))' '[[],[["close_span",8]],[]]'
	expect 1 cgdiff run old/t ./t
	has out 'close_span, inlined in scan, is the first changed function that ran   t.c:8'
	has out '> close_span   inlined, old/t.c:8'
}

test_an_edited_function_goes_before_one_that_was_only_compiled_anew() {
	need_feature capstone
	build_with_sink <<-'C'
		#define ROOM 8
		void prepare(void) { sink = ROOM; }
		int price(int n) { return n * 3; }
		int main(void) { prepare(); printf("%d\n", price(2)); }
	C
	earlier_build 's/ROOM 8/ROOM 4/; s/n \* 3/n * 5/'
	expect 1 cgdiff run old/t ./t
	has out 'price is the first edited function that ran   t.c:7'
	has out 'int price(int n) { return n * 3; }'
}

test_a_function_that_was_only_compiled_anew_is_not_called_edited() {
	need_feature capstone
	build_with_sink <<-'C'
		#define ROOM 8
		void prepare(void) { sink = ROOM; }
		void finish(void) { sink = ROOM; }
		int price(int n) { return n * 3; }
		int main(void) { prepare(); printf("%d\n", price(2)); finish(); good(); bad(); }
	C
	earlier_build 's/ROOM 8/ROOM 4/; s/n \* 3/n * 5/'
	expect 1 cgdiff run old/t ./t
	has out 'price is the first edited function that ran; machine code also differs in finish'
}

test_a_call_that_dies_early_is_still_the_partner_of_a_long_one() {
	build_with_sink <<-'C'
		void work(int fails) {
			for (int i = 0; i < 10; i++) good();
			if (fails) abort();
			for (int i = 0; i < 100; i++) bad();
		}
		int main(int c) { work(c > 1); good(); }
	C
	expect 1 cgdiff run --keep calls --format json ./t './t x'
	json '[.first.stack, .totals.only_a, .totals.only_b]' '[["main","work"],101,1]'
}

test_a_finding_in_the_standard_library_names_the_users_frame() {
	need_tracer
	need g++
	need_feature libdw
	cat >t.cc <<-'C'
		#include <set>
		void fill(const char *text) { std::set<char> all; while (*text) all.insert(*text++); }
		int main(int, char **v) { fill(v[1] + (v[1][0] == 0)); }
	C
	g++ -g t.cc -o t
	expect 1 cgdiff run --keep all --ignore-value fill './t abc' './t acb'
	grep -q '^branch  under fill(char const\*), .* t.cc:2$' out || fail 'the branch is not shown in fill'
	has out '--view own'
}
