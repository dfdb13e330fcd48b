# shellcheck shell=sh
# The rules of the walk back, each with a small program that needs it.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"
# shellcheck source=cli/tests/causes.sh
. "$SOURCE/cli/tests/causes.sh"

# walk ARGUMENT...: the runs differ, and the report is JSON.
walk() {
	expect 1 cgdiff run --format json "$@"
}

# walk_builds SED_SCRIPT [FLAG]...: the program on standard input, against an edited copy. Both can
# read "abc".
walk_builds() {
	edit=$1
	shift
	build_with_sink "$@"
	earlier_build "$edit" "$@"
	echo abc >input
	walk --stdin input old/t ./t
}

# walk_flags FLAG_OF_A FLAG_OF_B [FLAG]...: one source, built in two ways.
walk_flags() {
	of_a=$1
	shift
	build_with_sink "$@"
	shift
	earlier_build '' "$of_a" "$@"
	walk old/t ./t
}

# blames_only FUNCTION: and names no other suspect.
blames_only() {
	blames "$1"
	json .cause.others '[]'
}

# suspects FUNCTION: it comes first, but does not stand out.
suspects() {
	json '.cause | [.function, .stands_out]' "[\"$1\",false]"
}

# What makes a cause.

test_an_edit_before_the_first_input_counts_for_little() {
	walk_builds 's/base = 3/base = 2/; s/n + 2/n + 1/' <<-'C'
		int base;
		void set_up(void) { base = 3; }
		int parse(int n) { return n + 2; } /*!*/
		int main(void) { set_up(); printf("%d\n", base + parse(getchar())); }
	C
	blames_only parse
}

test_an_edited_line_comes_before_a_line_below_an_edit() {
	walk_builds '/sink++;$/d; s/n + 2/n + 1/; s/STEP 4/STEP 3/' <<-'C'
		#define STEP 4
		int spare;
		int first(int n) {
			sink++;
			return n + STEP;
		}
		int second(int n) { return n + 2; } /*!*/
		int main(void) { printf("%d\n", first(1) + second(1)); }
	C
	blames second
}

test_a_new_call_is_blamed_for_an_edit_under_it() {
	walk_builds 's/fee = 25/fee = 20/; /^charge/d' <<-'C'
		int fee;
		void charge(void) { fee = 25; }
		void judge(void) {
			charge(); /*!*/
		}
		int main(void) { judge(); printf("%d\n", fee); }
	C
	blames judge
}

test_a_new_call_that_was_inlined_is_blamed() {
	walk_builds '/^check/d' <<-'C'
		int n = 1, total;
		void set(void) { total = 5; }
		static inline __attribute__((always_inline)) void check(void) { if (n) set(); }
		void run(void) {
			check(); /*!*/
		}
		int main(void) { run(); printf("%d\n", total); }
	C
	blames_only run
}

test_other_machine_code_for_an_unchanged_line_is_a_cause() {
	walk_flags -DRATE=5 -DRATE=6 <<-'C'
		int rate(int n) { return n + RATE; } /*!*/
		int main(void) { printf("%d\n", rate(1)); }
	C
	blames rate
}

test_other_machine_code_for_a_double_is_a_cause() {
	walk_flags -DWITH=+ -DWITH=- <<-'C'
		double join(double a, double b) { return a WITH b; } /*!*/
		int main(void) { printf("%d\n", (int)join(9, 7)); }
	C
	blames join
}

test_another_operation_for_an_unchanged_line_is_a_cause() {
	walk_flags -DWITH=+ -DWITH=^ -O1 -fno-inline <<-'C'
		double half(int a, int b) { return (a WITH b) / 2.; } /*!*/
		int main(int c) { printf("%d\n", (int)half(c + 8, c + 6)); }
	C
	blames half
}

test_a_line_that_only_a_has_is_shown_as_the_changed_one() {
	walk_builds '/^int rate/a if (n) return n + 9;' <<-'C'
		int rate(int n) {
			return n + 5;
		}
		int main(int c) { printf("%d\n", rate(c)); }
	C
	json .cause.sentence '"rate computes 10 in A, 6 in B, on a changed line"'
}

test_a_load_of_an_edited_literal_is_not_explained_by_itself() {
	walk_builds '/sink++;$/d; s/wxyz/wXyz/; s/STEP 4/STEP 3/' <<-'C'
		#define STEP 4
		int spare;
		int first(int n) {
			sink++;
			return n + STEP;
		}
		int second(int n) { return "wxyz"[n]; } /*!*/
		int main(void) { printf("%d\n", first(1) + second(1)); }
	C
	blames second
}

test_a_function_whose_code_is_the_same_does_not_differ_by_itself() {
	need_x86_64
	walk_flags -fno-fast-math -ffast-math -O1 -fno-inline <<-'C'
		volatile double x = 3;
		double tenth(double a) { return a / 10; }
		int main(void) { double r = tenth(x); printf("%lx\n", *(long *)&r); }
	C
	json .cause.function '"tenth"'
}

test_a_copy_does_not_differ_by_itself() {
	need_x86_64
	build_with_sink -O1 -fno-inline <<-'C'
		char first[] = "abcd", second[] = "abcd";
		char *text(void) { return first; }
		int pick(void) { return 1; } /*!*/
		int main(void) { putchar(text()[pick()]); }
	C
	earlier_build 's/first;/second;/; s/return 1/return 2/'
	walk old/t ./t
	blames pick
}

# walk_extra_call NUMBER: only B sets the number that is printed, and no line is edited.
walk_extra_call() {
	walk_flags -DPLAIN -DEXTRA -DNUMBER="$1" <<-'C'
		int total;
		void set(void) { total = NUMBER; }
		void run(void) {
		#ifdef EXTRA
			set();
		#endif
		}
		int main(void) { run(); printf("%d\n", total); }
	C
}

test_unchanged_code_that_only_one_build_runs_is_a_weak_suspect() {
	walk_extra_call 5
	json '.cause | [.stands_out, ([.function, .others[].function] | sort)]' '[false,["run","set"]]'
}

test_a_place_that_moved_does_not_excuse_an_edited_load() {
	walk_builds 's/return 8/return 4/; s/->b/->a/' <<-'C'
		struct pair { int a, b; } all[9] = { [4] = { 1, 2 }, [8] = { 1, 2 } };
		int slot(void) { return 8; }
		int get(struct pair *p) {
			return p->b; /*!*/
		}
		int main(void) { printf("%d\n", get(all + slot())); }
	C
	blames get
}

test_the_walk_stays_out_of_the_allocator() {
	walk_builds 's/return 100/return 20/; s/return 1;/return 2;/' -fno-builtin <<-'C'
		int size(void) { return 100; }
		int pick(void) { return 1; } /*!*/
		int main(void) { malloc(size()); char *text = strdup("abc"); text += pick(); putchar(*text); }
	C
	blames_only pick
}

# Input.

test_another_part_of_the_same_input_is_no_cause() {
	walk_builds 's/return 1/return 2/' <<-'C'
		char text[4];
		int skip(void) { return 1; } /*!*/
		int main(void) { fread(text, 1, 3, stdin); putchar(text[skip()]); }
	C
	blames skip
}

test_input_that_only_one_build_reads_is_no_cause() {
	walk_builds '/^load/d' <<-'C'
		char text[] = "-";
		void load(void) { text[0] = getchar(); }
		void run(void) {
			load(); /*!*/
		}
		int main(void) { run(); puts(text); }
	C
	blames run
}

test_input_that_differs_comes_before_input_that_only_one_run_reads() {
	build_with_sink <<-'C'
		char text[] = "-";
		int main(int c, char **v) {
			if (*v[1] == 'y')
				fgets(text, 2, stdin);
			puts(text);
		}
	C
	echo abc >input
	walk --stdin input './t n' './t y'
	starts_at 'argv[1]'
}

test_input_from_two_places_is_compared() {
	build_with_sink <<-'C'
		int main(int c, char **v) { putchar(*v[c - 1] + 1); }
	C
	walk './t a' './t x b'
	starts_at 'B reads "b" at offset 0 of argv[2], where A reads "a"'
}

test_input_stands_out_though_other_input_differs_too() {
	build_with_sink <<-'C'
		int first(const char *text) { return *text * 5; }
		int second(const char *text) { return *text * 3; }
		int main(int c, char **v) { printf("%d\n", first(v[1]) + second(v[2])); }
	C
	walk './t a 1' './t b 2'
	json '.cause | [.stands_out, .others]' '[true,[]]'
}

test_the_chain_from_input_takes_the_likeliest_step_each_time() {
	build_with_sink <<-'C'
		int cells[3];
		int mix(const char *t) { return (t[0] + t[1]) * (t[2] + t[3]); }
		int main(int c, char **v) {
			char copy[4];
			for (int i = 0; i < 4; i++)
				copy[i] = v[2][i];
			cells[2] = mix(copy);
			printf("%d\n", cells[*v[1] - '0']);
		}
	C
	walk './t 0 abcd' './t 2 efgh'
	passes_through mix
}

# Data.

test_a_pointer_counts_for_little_beside_an_index() {
	walk_builds 's/return 8/return 4/; s/return 1/return 2/' <<-'C'
		char space[] = "abcdabcdabcd";
		int header(void) { return 8; }
		int pick(void) { return 1; } /*!*/
		int main(void) { char *text = space + header(); putchar(text[pick()]); }
	C
	blames_only pick
}

test_an_address_is_not_compared_with_a_number() {
	walk_builds 's/return 5/return (long)name/; s/+ 6/+ 5/' -O1 -fno-inline <<-'C'
		char name[] = "x";
		int rate(int n) { return n + 6; } /*!*/
		long tag(void) { return 5; }
		int main(int c) { printf("%d\n", (tag() != 0) + rate(c)); }
	C
	blames rate
}

test_a_writer_of_an_address_is_not_compared_with_one_of_a_number() {
	walk_builds 's/kept = 5/kept = (long)name/; /total = kept/d' <<-'C'
		char name[] = "x";
		long kept, total;
		void tag(void) { kept = 5; }
		void use(void) {
			total = kept; /*!*/
		}
		int main(void) { tag(); use(); printf("%ld\n", total); }
	C
	blames use
}

test_one_store_to_two_places_leads_to_its_index() {
	walk_builds 's/return 1/return 2/' <<-'C'
		char line[] = "....";
		int column(void) { return 1; } /*!*/
		void mark(int at) { line[at] = 'x'; }
		int main(void) { mark(column()); puts(line); }
	C
	blames column
}

test_two_rounds_of_one_store_lead_to_the_index_that_chose_them() {
	build_with_sink <<-'C'
		int cells[3];
		void fill(char *text) { for (int i = 0; i < 3; i++) cells[i] = text[i]; }
		int main(int c, char **v) { fill(v[2]); printf("%d\n", cells[*v[1] - '0']); }
	C
	walk './t 1 abc' './t 2 abc'
	starts_at 'argv[1]'
}

test_a_byte_that_only_one_run_prints_leads_to_its_place() {
	walk_builds 's/return 3/return 2/' <<-'C'
		int length(void) { return 3; } /*!*/
		int main(void) { fwrite("abcd", 1, length(), stdout); }
	C
	blames length
}

test_a_load_without_a_partner_leads_to_its_index() {
	build_with_sink -DREAD=other <<-'C'
		int table[] = { 4, 7, 5 }, total;
		int column(void) { return 1; }
		void one(int at) { total = table[at]; }
		void other(int at) { total = table[at]; }
		int main(void) { READ(column()); printf("%d\n", total); }
	C
	earlier_build 's/return 1/return 2/' -DREAD=one
	walk old/t ./t
	json '.cause | [.function, .others[].function] | index("column") != null' true
}

test_the_place_of_a_load_that_only_one_run_makes_counts_for_little() {
	walk_builds 's/memcpy(line, from, sink + 1)/*line = 120/; s/return 2/return 1/' <<-'C'
		char text[] = "abc", line[2];
		int column(void) { return 2; }
		void show(char *from) {
			memcpy(line, from, sink + 1); /*!*/
		}
		int main(void) { show(text + column()); puts(line); }
	C
	blames_only show
}

test_the_runs_meet_again_behind_copies_without_partners() {
	walk_builds 's/^one/other/; s/return 3/return 2/' <<-'C'
		int level;
		int rate(void) { return 3; } /*!*/
		void set(int n) { level = n; }
		void one(int n) { set(n); }
		void other(int n) { set(n); }
		int main(void) {
			int n = rate();
			one(n);
			printf("%d\n", level);
		}
	C
	blames rate
}

test_copies_that_an_edit_has_added_are_no_cause() {
	walk_builds 's/+ 6/+ 5/; s/int m = n; kept = m/kept = n/; s/long v = kept; return v/return kept/' <<-'C'
		int rate(int n) { return n + 6; } /*!*/
		int kept;
		void keep(int n) { int m = n; kept = m; }
		int get(void) { long v = kept; return v; }
		int main(int c) { keep(rate(c)); printf("%d\n", get()); }
	C
	blames rate
}

test_where_both_runs_kept_a_value_is_no_suspect() {
	walk_builds 's/return 2/return 1/; s/return 7/return 6/' <<-'C'
		int cells[4];
		int slot(void) { return 2; }
		int rate(void) { return 7; } /*!*/
		int main(void) { int at = slot(); cells[at] = rate(); printf("%d\n", cells[at]); }
	C
	blames_only rate
}

test_pushes_and_pops_are_no_suspects() {
	walk_builds 's/+ 6/+ 5/; s/kept + n/n + kept + 0 * sink/' -O1 -fno-inline <<-'C'
		int rate(void) { return sink + 6; } /*!*/
		long work(long n) { long kept = sink; good(); return kept + n; }
		int main(void) {
			const int total = rate();
			sink = work(1);
			printf("%d\n", total);
		}
	C
	blames_only rate
}

test_a_copy_does_not_stand_for_the_arithmetic_of_its_callee() {
	need_x86_64
	grep -qw fma /proc/cpuinfo || skip 'this processor has no FMA'
	walk_flags -mno-fma -mfma -O2 -fno-inline <<-'C'
		volatile double x = .1, y = 10, z = -.999;
		double mix(double a, double b, double c) { return a * b + c; }
		int main(void) { double r = mix(x, y, z); fwrite(&r, 8, 1, stdout); }
	C
	json .cause.function '"mix"'
}

test_a_store_is_not_blamed_for_which_of_its_bytes_is_read() {
	walk_builds 's/return 1/return 2/' <<-'C'
		char text[4];
		int pick(void) { return 1; } /*!*/
		int main(void) { *(int *)text = 0x636261; putchar(text[pick()]); }
	C
	blames pick
	json .cause.others '[]'
}

test_a_copy_that_only_one_run_makes_is_followed_by_its_byte() {
	build_with_sink -include unistd.h <<-'C'
		struct pair { int a, b; } given, kept;
		int main(int c, char **v) {
			given.a = *v[1];
			given.b = *v[2];
			if (!access(v[3], 0))
				kept = given;
			printf("%d\n", kept.b);
		}
	C
	walk './t a k -' './t b l .'
	starts_at 'argv[2]'
}

test_a_wide_copy_and_a_narrow_one_lead_to_the_byte_that_they_share() {
	walk_builds 's/= 3;/= 2;/; s/= 7;/= 6;/; s/kept = given/kept.b = given.b/' <<-'C'
		struct pair { int a, b; } given, kept;
		void low(void) { given.a = 3; }
		void high(void) { given.b = 7; } /*!*/
		int main(void) {
			low(), high();
			kept = given;
			printf("%d\n", kept.b);
		}
	C
	blames high
	json 'any(.cause.others[]; .function == "low")' false
}

test_a_copy_differs_only_by_the_byte_in_question() {
	walk_builds 's/return 3/return 2/; s/^sink = 0/kept.b = 9/' <<-'C'
		struct pair { int a, b; } given, kept;
		int low(void) { return 3; }
		void patch(void) {
			sink = 0; /*!*/
		}
		int main(void) { given.a = low(); given.b = 1; kept = given; patch(); putchar(kept.b + '0'); }
	C
	blames_only patch
}

test_arithmetic_on_a_word_is_followed_by_the_byte_in_question() {
	walk_builds 's/return 3/return 2/; s/return 7/return 6/' <<-'C'
		union { char bytes[4]; int all; } digits;
		int low(void) { return 3; }
		int high(void) { return 7; } /*!*/
		int main(void) {
			digits.bytes[0] = low();
			digits.bytes[1] = high();
			digits.all |= 0x30303030;
			putchar(digits.bytes[1]);
		}
	C
	blames high
}

test_a_vector_is_followed_by_its_lane() {
	walk_builds 's/= 3;/= 2;/; s/= 7;/= 6;/' <<-'C'
		union { long lanes[2]; long __attribute__((vector_size(16))) all; } a, b;
		void low(void) { a.lanes[0] = 3; }
		void high(void) { a.lanes[1] = 7; } /*!*/
		int main(void) { low(); high(); b.all += a.all; printf("%ld\n", b.lanes[1]); }
	C
	blames_only high
}

test_operands_that_have_changed_places_differ() {
	build_with_sink -O1 -fno-inline <<-'C'
		int gap(int a, int b) { return a - b; }
		int main(int c, char **v) { putchar(gap(*v[1], *v[2]) + '5'); }
	C
	walk './t 3 4' './t 4 3'
	starts_at 'argv['
}

# Branches and calls.

# walk_switch SED_SCRIPT: the runs take two cases of a switch.
walk_switch() {
	need_x86_64
	walk_builds "s/return 3/return 1/; $1" <<-'C'
		int kind(void) { return 3; } /*!*/
		int main(void) {
			int n;
			switch (kind()) {
			case 0: n = 11; break;
			case 1: n = 25; break;
			case 2: n = 32; break;
			case 3: n = 47; break;
			case 4: n = 53; break;
			case 5: n = 69; break;
			}
			printf("%d\n", n);
		}
	C
}

test_a_jump_through_a_table_leads_to_its_index() {
	walk_switch ''
	blames kind
}

test_a_jump_to_an_edited_case_leads_to_its_index() {
	walk_switch 's/n = 47/n = 48/'
	blames kind
}

test_a_jump_to_one_case_whose_first_line_is_new_is_no_parting() {
	need_x86_64
	walk_builds '/n = 47/d; s/return 8/return 4/' <<-'C'
		int n;
		char program[16];
		int header(void) { return 8; }
		void run(char *code) {
			switch (*code) {
			case 0: n = 11; break;
			case 1: n = 25; break;
			case 2: n = 32; break;
			case 3:
				n = 47; /*!*/
				sink++;
				break;
			case 4: n = 53; break;
			case 5: n = 69; break;
			}
		}
		int main(void) { char *code = program + header(); *code = 3; run(code); printf("%d\n", n); }
	C
	blames run
}

test_a_call_through_a_table_leads_to_its_index() {
	walk_builds 's/return 1/return 0/' <<-'C'
		int n;
		void small(void) { n = 1; }
		void large(void) { n = 9; }
		void (*table[])(void) = { small, large };
		int kind(void) { return 1; } /*!*/
		int main(void) { table[kind()](); printf("%d\n", n); }
	C
	blames kind
}

test_functions_that_a_rule_makes_one_are_compared() {
	build_with_sink <<-'C'
		int add_c(int n) { return n + 1; }
		int add_fast(int n) { return n + 2; }
		int main(int c) { int (*add)(int) = c > 1 ? add_fast : add_c; printf("%d\n", add(3)); }
	C
	walk --why --rename '_(c|fast)$=' ./t './t x'
	suspects add_fast
	json .cause.others '[]'
}

test_two_arms_on_one_line_lead_to_their_test() {
	walk_builds 's/return 1/return 0/' <<-'C'
		int kind(void) { return 1; } /*!*/
		int main(void) { int n; if (kind()) n = 3; else n = 5; printf("%d\n", n); }
	C
	blames kind
}

test_a_changed_test_with_changed_arms_leads_to_its_operand() {
	walk_builds 's/return 1/return 0/; s/n > 0) a(); else b/n <= 0) b(); else a/' <<-'C'
		int total;
		void a(void) { total = 3; }
		void b(void) { total = 4; }
		int wants(void) { return 1; } /*!*/
		void run(int n) { if (n > 0) a(); else b(); }
		int main(void) { run(wants()); printf("%d\n", total); }
	C
	blames wants
}

# The one condition is "equal", the other "less or equal", and both hold.
test_two_kinds_of_test_part_the_runs_by_where_they_lead() {
	need_x86_64
	walk_builds 's/return 3/return 1/; s/n == 3/n > 2/' <<-'C'
		int total;
		int kind(void) { return 3; } /*!*/
		void run(int n) {
			if (n == 3)
				total = sink * sink + 3;
		}
		int main(void) { run(kind()); printf("%d\n", total); }
	C
	blames kind
}

test_a_short_new_line_under_a_test_is_no_parting() {
	walk_builds '/total = 5/d; s/return 8/return 4/' <<-'C'
		int total;
		int count(void) { return 8; }
		void run(int n) {
			if (n > 0) {
				total = 5; /*!*/
				sink++;
			}
		}
		int main(void) { run(count()); printf("%d\n", total); }
	C
	blames run
}

test_a_new_line_under_a_test_of_a_pointer_is_no_parting() {
	walk_builds '/total = 5/d; s/first;/second;/' <<-'C'
		char first[2], second[2];
		int total;
		char *name(void) { return first; }
		void run(char *text) {
			if (text) {
				total = 5 + sink * sink; /*!*/
				good();
			}
		}
		int main(void) { run(name()); printf("%d\n", total); }
	C
	blames run
}

test_a_test_that_only_the_other_build_has_is_the_cause() {
	walk_builds '/^void run/a if (done) return;' <<-'C'
		int done = 1, total;
		void run(void) {
			sink++;
			total = 5;
		}
		int main(void) { run(); printf("%d\n", total); }
	C
	starts_at 'run gets here in A, with no match in B, on a changed line'
}

test_the_outermost_new_test_is_blamed_for_what_runs_under_it() {
	walk_builds '/^if (n > 0/,/^} /d' <<-'C'
		int n = 1, total;
		void set(void) { for (int i = 0; i < 9; i++) if (i == 8) total = 5; }
		void run(void) {
			if (n > 0) { /*!*/
				set();
			} /* if */
		}
		int main(void) { run(); printf("%d\n", total); }
	C
	blames_only run
}

test_a_test_that_only_one_run_makes_leads_to_its_operand() {
	build_with_sink -include unistd.h <<-'C'
		int total;
		void check(char *text) { if (*text == 'y') total = 5; }
		int main(int c, char **v) {
			if (!access(v[2], 0))
				check(v[1]);
			printf("%d\n", total);
		}
	C
	walk './t n -' './t y .'
	starts_at 'argv[1]'
}

test_data_counts_for_little_under_a_branch_that_went_two_ways() {
	walk_builds 's/return 1/return 0/; s/return 25/return 20/' <<-'C'
		int fee, total;
		int wants(void) { return 1; } /*!*/
		int rate(void) { return 25; }
		int main(void) {
			fee = rate();
			if (wants())
				total = fee;
			printf("%d\n", total);
		}
	C
	blames wants
	json 'any(.cause.others[]; .function == "rate")' false
}

# The compiler drops the call of an empty function, and the next call takes its place.
test_calls_of_two_functions_from_an_unchanged_line_do_not_stand_out() {
	need_x86_64
	walk_builds '/^set/d' -O2 -fno-inline <<-'C'
		int level;
		void set(void) { level = 9; }
		void start(void) {
			set();
		}
		int main(void) { start(); printf("%d\n", level); }
	C
	json '.cause | .stands_out and .function == "main"' false
}

# Symptoms.

test_calls_that_part_are_a_symptom() {
	walk_builds 's/return 1/return 0/' <<-'C'
		int kind(void) { return 1; } /*!*/
		int main(void) {
			if (kind())
				good();
			else
				bad();
		}
	C
	blames kind
}

test_a_crash_is_not_compared_with_an_exit_status() {
	need_x86_64
	walk_builds 's/return 0/return 1/; s/return 7/return 8/' <<-'C'
		int parts(void) { return 0; } /*!*/
		int status(void) { return 7; }
		int main(void) { sink = sink / parts(); return status(); }
	C
	blames_only parts
}

# Blame.

test_a_cause_is_not_lost_behind_many_lookups() {
	walk_builds 's/return 1/return 2/; s/at + 0/at/' <<-'C'
		int next[] = { 0, 2, 1 };
		int start(void) { return 1; } /*!*/
		int follow(int at) { for (int i = 0; i < 20; i++) at = next[at]; return at; }
		int show(int at) { return at + 0; }
		int main(void) { printf("%d\n", show(follow(start()))); }
	C
	blames start
}

test_blame_in_a_library_goes_to_its_caller() {
	# Only in B does printf make a second digit.
	walk_extra_call 13
	json '.cause | [.function, .others[].function] - ["main", "run", "set"]' '[]'
}

test_of_two_equal_suspects_neither_stands_out() {
	walk_builds 's/n + 4/n + 3/' <<-'C'
		int first(int n) { return n + 4; }
		int second(int n) { return n + 4; }
		int main(void) { printf("%d\n", first(1) + second(1)); }
	C
	json '.cause | [.stands_out, (.others | length)]' '[false,1]'
}

test_the_first_of_many_suspects_does_not_stand_out() {
	walk_builds 's/n + 4/n + 3/' <<-'C'
		int a(int n) { return n + 4; }
		int b(int n) { return n + 4; }
		int c(int n) { return n + 4; }
		int d(int n) { return n + 4; }
		int e(int n) { return n + 4; }
		int f(int n) { return n + 4; }
		int main(void) {
			int p = a(1) * b(1), q = a(2) * c(1), r = a(3) * d(1), s = e(1) * f(1);
			int x = p * q, y = r * s;
			printf("%d\n", x * y);
		}
	C
	suspects a
}

# Seeds.

# walk_seeds KIND: the program on standard input fails once a seed varies that.
walk_seeds() {
	build_with_sink -pthread
	expect 1 cgdiff flaky --vary "$1" --format json -- ./t
}

test_a_read_of_what_another_thread_wrote_last_is_the_cause() {
	walk_seeds threads <<-'C'
		#include <pthread.h>
		int last;
		void *one(void *p) { last = 1; return p; }
		void *two(void *p) { last = 2; return p; }
		int main(void) {
			pthread_t a, b;
			pthread_create(&a, 0, one, 0), pthread_create(&b, 0, two, 0);
			pthread_join(a, 0), pthread_join(b, 0);
			printf("%d\n", last); /*!*/
		}
	C
	blames main
}

test_unset_memory_that_only_a_library_reads_is_the_cause() {
	walk_seeds memory <<-'C'
		int main(void) {
			char *text = malloc(64);
			fwrite(text + 32, 1, sink + 1, stdout); /*!*/
		}
	C
	blames main
}

test_a_store_to_a_block_that_was_freed_since_is_no_cause() {
	walk_seeds memory <<-'C'
		int main(void) {
			long *first = malloc(64);
			first[4] = 0;
			free(first);
			long *second = malloc(64);
			puts(second[4] ? "rush" : "plain"); /*!*/
		}
	C
	blames main
}
