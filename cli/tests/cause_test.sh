# shellcheck shell=sh
# The walk from a symptom back to its cause. The guilty line of each program ends in /*!*/.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"
# shellcheck source=cli/tests/causes.sh
. "$SOURCE/cli/tests/causes.sh"

# Of two edits, the one that runs first is harmless.
build_rates() {
	build_with_sink <<-'C'
		int spare = 2, level;
		void warm_up(void) { for (int i = 0; i < spare; i++) good(); }
		int rate(int cents) { return cents / 6; } /*!*/
		int main(void) { warm_up(); level = rate(600); printf("%d\n", level + 1); }
	C
	earlier_build 's/spare = 2/spare = 5/; s|/ 6|/ 5|'
}

# A digit of the first argument reaches the second line of the output.
build_digits() {
	build_with_sink <<-'C'
		int digit(const char *text) { return *text - '0'; }
		int square(int n) { return n * n; }
		int main(int c, char **v) { printf("%d\n", digit(v[2])); printf("%d\n", square(digit(v[1]))); }
	C
}

test_the_cause_is_found_behind_a_harmless_change() {
	build_rates
	expect 1 cgdiff run --format json old/t ./t
	blames rate
	json '.cause.steps | map([.a, .b, .changed])[0], (map(.name) | index("level") > 0)' \
		"$(printf '["120","100",true]\ntrue')"
	expect 1 cgdiff run old/t ./t
	has out 'cause   rate computes 100 in B, 120 in A, on a changed line'
	has out '- int rate(int cents) { return cents / 5; }'
	has out '+ int rate(int cents) { return cents / 6; }'
}

test_an_inlined_function_is_named() {
	build_with_sink -O2 <<-'C'
		static int rate(int cents) {
			return cents * 9; /*!*/
		}
		int main(int c, char **v) {
			printf("%d\n", rate(atoi(v[1])));
		}
	C
	earlier_build 's/\* 9/* 5/' -O2
	expect 1 cgdiff run --format json old/t ./t -- 7
	blames rate
}

test_without_the_source_it_says_that_it_is_less_sure() {
	build_rates
	rm t.c old/t.c
	expect 1 cgdiff run --format json old/t ./t
	json '.cause | [.function, (.caveat | test("less sure"))]' '["rate",true]'
}

test_a_changed_test_is_blamed_for_what_runs_under_it() {
	build_with_sink <<-'C'
		int fee;
		void charge(void) { fee = 25; }
		void judge(int cents) {
			if (cents >= 500) /*!*/
				charge();
		}
		int main(void) { judge(500); printf("%d\n", fee); }
	C
	earlier_build 's/>= 500/> 500/'
	expect 1 cgdiff run --format json old/t ./t
	blames judge
	passes_through judge charge
}

test_a_missing_store_is_blamed_where_the_other_build_has_it() {
	build_with_sink <<-'C'
		int saved;
		void save(int line) {
			sink++; /*!*/
		}
		int main(void) { saved = 1; save(5); printf("%d\n", saved); }
	C
	earlier_build 's|sink++; /|saved = line; /|'
	expect 1 cgdiff run --format json old/t ./t
	blames save
}

test_a_wrong_index_is_followed_through_the_table() {
	build_with_sink <<-'C'
		const char *names[] = { "ash", "birch", "cedar" };
		int pick(int n) {
			return n + 1; /*!*/
		}
		int main(int c, char **v) { puts(names[pick(c)]); }
	C
	earlier_build 's/n + 1/n - 1/'
	expect 1 cgdiff run --format json old/t ./t
	blames pick
}

test_addresses_that_moved_with_the_build_are_no_cause() {
	build_with_sink <<-'C'
		void *take(void) { return calloc(1, 4096); }
		void set(int *cell) {
			*cell = 8; /*!*/
		}
		int main(void) { take(); int *cell = malloc(4); set(cell); printf("%d\n", *cell); }
	C
	earlier_build 's/4096/64/; s/= 8/= 7/'
	expect 1 cgdiff run --format json old/t ./t
	blames set
}

test_a_crash_is_a_symptom() {
	build_with_sink <<-'C'
		int cell, *found;
		void find(void) {
			found = 0; /*!*/
		}
		int main(void) {
			find();
			return *found;
		}
	C
	earlier_build 's/found = 0/found = \&cell/'
	expect 1 cgdiff run --format json old/t ./t
	blames find
}

test_an_exit_status_is_a_symptom() {
	build_with_sink <<-'C'
		int status(const char *word) { return *word - '0'; }
		int main(int c, char **v) { return status(v[1]); }
	C
	expect 1 cgdiff run --format json './t 0' './t 3'
	starts_at 'argv[1]'
	passes_through status
}

test_with_one_build_the_chain_starts_at_the_input_that_matters() {
	build_digits
	expect 1 cgdiff run --format json './t 3 1' './t 4 1'
	starts_at 'B reads "4" at offset 0 of argv[1], where A reads "3"'
	passes_through digit square
}

test_at_chooses_the_symptom() {
	build_digits
	expect 1 cgdiff run --format json './t 3 1' './t 4 2'
	starts_at 'argv[2]'
	expect 1 cgdiff run --format json --at stdout:2 './t 3 1' './t 4 2'
	starts_at 'argv[1]'
	expect 2 cgdiff run --at stdout:9 './t 3 1' './t 4 2'
	has err 'B wrote nothing at stdout:9'
	expect 2 cgdiff run --at stdout './t 3 1' './t 4 2'
	has err 'STREAM:LINE'
}

test_flow_goes_through_a_thread_a_pipe_and_a_file() {
	build_with_sink -pthread <<-'C'
		#include <pthread.h>
		#include <sys/wait.h>
		#include <unistd.h>
		int ends[2], n;
		void *twice(void *text) { n = 2 * *(char *)text; return 0; }
		void child(char *text) { pthread_t t; pthread_create(&t, 0, twice, text); pthread_join(t, 0); write(ends[1], &n, 4); _exit(0); }
		void store(void) { read(ends[0], &n, 4); n += 3; FILE *f = tmpfile(); fwrite(&n, 4, 1, f); n = 0; rewind(f); fread(&n, 4, 1, f); }
		int main(int c, char **v) { pipe(ends); if (!fork()) child(v[1]); wait(0); store(); printf("%d\n", n); }
	C
	expect 1 cgdiff run --format json --at stdout:1 './t 3' './t 4'
	starts_at 'argv[1]'
	passes_through twice store
}

test_flow_goes_past_instructions_that_valgrind_emulates() {
	build_with_sink -O2 <<-'C'
		#include <x86intrin.h>
		__attribute__((noipa)) long now(void) { _mm_lfence(); long t = __rdtsc(); _mm_lfence(); return t; }
		__attribute__((noipa)) int third(long double x) { return x / 3; }
		int main(int c, char **v) { now(); printf("%d\n", third(*v[1])); }
	C
	expect 1 cgdiff run --format json './t 3' './t 9'
	starts_at 'argv[1]'
}

test_a_secret_is_not_given_away_byte_by_byte() {
	build_with_sink <<-'C'
		int first(const char *text) { return *text; }
		int main(void) { printf("%d\n", first(getenv("API_TOKEN")) > 'm'); }
	C
	expect 1 cgdiff run --format json 'API_TOKEN=abcdefghijkl ./t' 'API_TOKEN=zbcdefghijkl ./t'
	starts_at 'API_TOKEN'
	json '[.cause.steps[] | .a, .b | values] | unique' '["***"]'
}

test_a_long_run_offers_why() {
	build_with_sink <<-'C'
		int late(const char *text) { return *text * 7; }
		int main(int c, char **v) { for (int i = 0; i < 2000000; i++) sink++; printf("%d\n", late(v[1])); }
	C
	expect 1 cgdiff run './t a' './t b'
	has out '--why records all of it'
	expect 1 cgdiff run --format json --why './t a' './t b'
	passes_through late
}

test_dumps_can_be_asked_why() {
	build_digits
	cgdiff record --keep output,flow -o a.cgd ./t 3 1 >/dev/null 2>&1
	cgdiff record --keep output,flow -o b.cgd ./t 4 1 >/dev/null 2>&1
	expect 1 cgdiff --format json --why a.cgd b.cgd
	passes_through digit square
	cgdiff record --keep output -o b.cgd ./t 4 1 >/dev/null 2>&1
	expect 1 cgdiff --format json --why a.cgd b.cgd
	json '.cause' null
	expect 1 cgdiff --why a.cgd b.cgd
	has err 'holds no flow'
}

test_no_room_for_the_flow_is_a_clear_error() {
	build_with_sink <<-'C'
		int main(int c, char **v) { for (int i = 0; i < 4000000; i++) sink = sink * 31 + i; puts(v[1]); }
	C
	expect 2 sh -c "trap '' XFSZ; ulimit -f 1024; exec cgdiff run --why './t a' './t b'"
	has err 'File too large'
}

test_code_that_another_compiler_moved_does_not_stand_out() {
	need_tracer
	sed 's/const bool in_stock = .*/bool in_stock = true; assert((in_stock = take_from_stock()) || 1);/' \
		"$TESTDATA/demo/till.c" >till.c
	"$CC" -g till.c -o debug
	"$CC" -g -O2 -DNDEBUG till.c -o release
	expect 1 cgdiff run --format json ./debug ./release -- 300 5000 80
	json '.cause | .stands_out and .function == "main"' false
}

test_gdb_stops_at_the_cause() {
	need gdb
	build_rates
	expect 1 cgdiff run --gdb old/t ./t
	grep -h '^ *gdb ' out | tail -n 1 | sed 's/gdb /gdb -batch /' >command.sh
	sh command.sh >stopped 2>&1
	has stopped 'rate (cents=600)'
}

test_a_changed_declaration_is_blamed_on_its_function() {
	build_with_sink -O2 <<-'C'
		volatile double now = 5e9;
		__attribute__((noipa)) int era(double t) { return t > 1e9 ? 2 : 1; }
		static int is_late(int t)
		{
			sink++;
			sink++;
			return era(t) == 2; /*!*/
		}
		int main(void) { printf("%d\n", is_late(now)); }
	C
	earlier_build 's/is_late(int t)/is_late(double t)/' -O2
	expect 1 cgdiff run --format json old/t ./t
	blames is_late
}

test_a_store_that_the_other_run_overwrote_is_not_blamed() {
	build_with_sink <<-'C'
		int slot;
		void clear(void) { slot = 0; }
		int spare;
		int level(void) { return 3; } /*!*/
		int main(void) {
			clear();
			if (level() > 5)
				slot = 7;
			printf("%d\n", slot);
		}
	C
	earlier_build 's/slot = 0/memset(\&slot, 0, sink + 4)/; s/return 3/return 9/'
	expect 1 cgdiff run --format json old/t ./t
	blames level
}

test_a_reworded_test_of_two_pointers_is_not_blamed_for_them() {
	build_with_sink <<-'C'
		char text[16], *end;
		void mark(void) { end = text + 2; } /*!*/
		int spare;
		int has_room(char *at) {
			if (at < end)
				return 1;
			return 0;
		}
		int main(void) { mark(); printf("%d\n", has_room(text + 4)); }
	C
	earlier_build 's/text + 2/text + 9/; s/at < end/at < (end)/'
	expect 1 cgdiff run --format json old/t ./t
	blames mark
}

test_edited_lines_pair_only_with_those_in_their_place() {
	build_with_sink <<-'C'
		int one, zero, result = 5;
		int ready(void) { return 0; } /*!*/
		void work(void) {
			result = 7; }
		void quit(void) {
			if (!zero)
				result = 9; }
		int main(void) {
			one = 1, zero = 0;
			if (ready())
				work();
			else
				quit();
			printf("%d\n", result); }
	C
	earlier_build 's/return 0/return 1/; /if (!zero)/d; /^void work/a if (one)'
	expect 1 cgdiff run --format json old/t ./t
	blames ready
}

test_a_loop_that_runs_longer_leads_to_its_bound() {
	build_with_sink -O1 -fno-inline <<-'C'
		int total(const char *steps, int n) {
			int sum = 0;
			for (int i = 0; i < n; i++)
				sum = steps[i] - sum;
			return sum;
		}
		int main(int c, char **v) { putchar(total(v[2], v[1][0] - '0')); }
	C
	expect 1 cgdiff run --format json './t 3' './t 7' -- 12345689
	starts_at 'B reads "7" at offset 0 of argv[1]'
}

test_text_that_both_print_leads_to_what_came_between() {
	build_with_sink <<-'C'
		char line[64], *at = line;
		void add(const char *text) { memcpy(at, text, strlen(text)); at += strlen(text); }
		int wants_mark(void) { return 1; } /*!*/
		const char *tag(void) {
			return "<a>";
		}
		int main(void) {
			if (wants_mark())
				add("mark");
			add(tag());
			puts(line);
		}
	C
	earlier_build 's/return 1/return 0/; /^const char/a if (sink < 0) return "never";'
	expect 1 cgdiff run --format json old/t ./t
	blames wants_mark
}

test_a_constant_that_is_copied_elsewhere_leads_to_its_place() {
	build_with_sink <<-'C'
		char line[] = "........";
		int column(void) { return 4; } /*!*/
		int main(void) { memcpy(line + column(), "abc", sink + 3); puts(line); }
	C
	earlier_build 's/return 4/return 0/'
	expect 1 cgdiff run --format json old/t ./t
	blames column
}

# AVX clears the upper half of the register afterwards.
test_the_result_of_an_avx_instruction_is_its_lower_half() {
	need_x86_64
	build_with_sink -O1 -mavx -fno-inline <<-'C'
		double scale(double x) { return x * 2.5; } /*!*/
		int main(void) { printf("%d\n", (int)scale(sink + 2)); }
	C
	earlier_build 's/2.5/3.5/' -O1 -mavx -fno-inline
	expect 1 cgdiff run --format json old/t ./t
	starts_at 'scale computes 5 in B, 7 in A'
}

test_the_chain_names_a_caller_that_only_hands_a_value_on() {
	build_with_sink -O1 -fno-inline <<-'C'
		int digit(const char *text) { return *text - '0'; }
		int square(int n) { return n * n; }
		int between(const char *text) { return square(digit(text)); }
		int main(int c, char **v) { printf("%d\n", between(v[1])); }
	C
	expect 1 cgdiff run --format json './t 2' './t 3'
	passes_through digit between square
}

test_the_first_call_of_memcpy_keeps_its_arguments() {
	build_with_sink -Wl,-z,lazy <<-'C'
		char line[2];
		const char *digit(void) { return "0123456789" + 4; } /*!*/
		int main(void) { memcpy(line, digit(), sink + 1); puts(line); }
	C
	earlier_build 's/+ 4/+ 7/' -Wl,-z,lazy
	expect 1 cgdiff run --format json old/t ./t
	blames digit
}

test_the_length_of_a_copy_chooses_no_byte() {
	build_with_sink <<-'C'
		char line[40], text[40];
		int length(void) { return 12; }
		int wants_mark(void) { return 1; } /*!*/
		int main(void) {
			memset(text, '.', sink + sizeof(text));
			if (wants_mark())
				text[8] = 'x';
			memcpy(line, text, length());
			putchar(line[8]);
		}
	C
	earlier_build 's/return 12/return 10/; s/return 1;/return 0;/'
	expect 1 cgdiff run --format json old/t ./t
	blames wants_mark
	json .cause.others '[]'
}

test_where_realloc_moves_a_block_chooses_no_byte() {
	build_with_sink <<-'C'
		int start(void) { return 2; } /*!*/
		int main(void) {
			char *text = strdup("abc");
			for (int size = 100; size < 10000; size *= 2) {
				sink = (long)malloc(size);
				text = realloc(text, size);
			}
			fwrite(text + start(), 1, sink ? 1 : 2, stdout);
		}
	C
	earlier_build 's/return 2/return 1/'
	expect 1 cgdiff run --format json old/t ./t
	blames start
}

test_the_methods_of_a_string_are_not_the_allocator() {
	set -- -x c++ -Wl,--no-as-needed -lstdc++
	build_with_sink "$@" <<-'C'
		#include <string>
		extern "C" int width(void) { return 3; } /*!*/
		int main(void) { std::string text = "1234"; text.resize(width()); puts(text.append(".0").c_str()); }
	C
	earlier_build 's/return 3/return 4/' "$@"
	expect 1 cgdiff run --format json old/t ./t
	blames width
}

test_an_address_in_a_nan_is_an_address() {
	build_with_sink <<-'C'
		char names[] = "ab";
		unsigned long boxed;
		void choose(void) { boxed = (unsigned long)(names + 1) | 0xfffcUL << 48; }
		int main(void) { names[0] += sink; choose(); putchar(*(char *)(boxed << 16 >> 16)); }
	C
	earlier_build 's/names + 1/names + 0/'
	expect 1 cgdiff run old/t ./t
	has out 'stores boxed = another address'
}

# build_parting CALL: the runs diverge harmlessly, and meet again before they make that call.
build_parting() {
	rm -rf old
	build_with_sink <<-C
		int level;
		static inline __attribute__((always_inline)) void set(void) {
			level = 3;
			bad();
		}
		void inner(void) { set(); }
		void middle(void) { inner(); }
		void outer(void) { middle(); }
		int is_verbose(void) { return 0; }
		int main(void) {
			if (is_verbose())
				good();
			if (level == 0)
				$1;
			printf("%d\n", level);
		}
	C
	earlier_build '/level = 3/d; s/return 0/return 1/'
}

test_an_earlier_parting_is_a_suspect_unless_both_runs_made_calls_since() {
	build_parting 'set()'
	expect 1 cgdiff run --format json old/t ./t
	json '.cause | [.stands_out, .function, .others[].function]' '[false,"set","is_verbose"]'
	build_parting 'outer()'
	expect 1 cgdiff run --format json old/t ./t
	json '.cause | [.stands_out, .function, .others[].function]' '[true,"set"]'
}

test_data_that_differs_comes_before_a_place_that_moved() {
	build_with_sink <<-'C'
		char space[16];
		char *buffer(void) {
			char *start = space;
			start += 2;
			return start;
		}
		void fill(char *text) {
			good();
		}
		int main(void) { char *text = buffer(); *text = 'y'; fill(text); putchar(*text); }
	C
	earlier_build '/start += 2/d; /^void fill/a *text = 120;'
	expect 1 cgdiff run --format json old/t ./t
	json '.cause | [.function, .stands_out]' '["fill",true]'
}

test_code_that_only_b_has_comes_before_code_that_only_a_has() {
	build_with_sink <<-'C'
		int first(int n) {
			return n;
		}
		int second(int n) {
			n += 2; /*!*/
			return n;
		}
		int main(void) { printf("%d\n", first(1) + second(1)); }
	C
	earlier_build '/n += 2/d; /^int first/a n *= 7;'
	expect 1 cgdiff run --format json old/t ./t
	blames second
}

# The total stays in a register that each call of work pushes and pops.
test_a_value_is_followed_through_many_pushes() {
	build_with_sink -O1 -fno-inline <<-'C'
		int rate(void) { return sink + 6; } /*!*/
		long work(long n) { long kept = sink; good(); return kept + n; }
		int main(void) {
			const int total = rate();
			for (int i = 0; i < 500; i++)
				sink = work(i) % 2;
			const int twice = total * total + sink;
			for (int i = 0; i < 500; i++)
				sink = work(i) % 2;
			printf("%d\n", twice + total);
		}
	C
	earlier_build 's/+ 6/+ 5/' -O1 -fno-inline
	expect 1 cgdiff run --format json old/t ./t
	blames rate
}

test_a_long_loop_that_only_one_run_makes_leads_to_what_started_it() {
	build_with_sink <<-'C'
		int wants_count(void) { return 1; } /*!*/
		int main(void) {
			int found = 0;
			if (wants_count())
				for (int i = 0; i < 20000; i++)
					if (i == 19999)
						found = 7;
			printf("%d\n", found);
		}
	C
	earlier_build 's/return 1/return 0/'
	expect 1 cgdiff run --format json old/t ./t
	blames wants_count
	json .cause.others '[]'
}

test_a_cause_that_stands_out_takes_the_place_of_guesses() {
	build_with_sink -x c++ -Wl,--no-as-needed -lstdc++ <<-'C'
		#include <vector>
		int main(int c, char **v) {
			std::vector<int> numbers;
			numbers.reserve(v[1][0] - '0');
			numbers.push_back(1);
			printf("%zu\n", numbers.capacity());
		}
	C
	expect 1 cgdiff run --keep all './t 0' './t 5'
	has out 'addresses and hash seeds'
	expect 1 cgdiff run './t 0' './t 5'
	has out 'B reads "5" at offset 0 of argv[1]'
	lacks out 'addresses and hash seeds'
}
