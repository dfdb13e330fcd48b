# shellcheck shell=sh
# The rules by which the walk back starts and ranks, each with a small program that needs it.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"
# shellcheck source=cli/tests/causes.sh
. "$SOURCE/cli/tests/causes.sh"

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

test_of_two_lines_that_changed_places_the_one_that_left_its_neighbour_has_moved() {
	build_with_sink <<-'C'
		int level = 5;
		void clear(void) { level = 0; }
		void run(void) {
		  if (sink) {
		    good();
		    bad();
		  }
		  clear();
		}
		int main(void) { run(); printf("%d\n", level); }
	C
	earlier_build '/^  clear/d; /^    good/a \    clear();'
	walk ./t old/t
	json '.cause | [.function, .line, .stands_out, .steps[0].changed]' '["run",12,true,true]'
	walk old/t ./t
	json '.cause | [.function, .line, .stands_out, .steps[0].changed]' '["run",12,true,true]'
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
	walk_flags -DWITH=/ -DWITH=- -O1 -fno-inline <<-'C'
		double join(double a, double b) { return a WITH b; } /*!*/
		int main(int c) { printf("%d\n", (int)join(c + 8, c + 6)); }
	C
	blames join
}

test_a_round_that_both_runs_make_alike_is_no_suspect() {
	walk_builds 's/return 2/return 1/; s/\*from++/*(from++)/' <<-'C'
		char text[] = "abcd", copy[4];
		void fill(char *from) { for (int i = 0; i < 4; i++) copy[i] = *from++; }
		int pick(void) { return 2; } /*!*/
		int main(void) { fill(text); putchar(copy[pick()]); }
	C
	blames_only pick
}

test_an_address_on_an_edited_line_does_not_stand_out() {
	walk_builds 's/before.1./before[40]/; s/p + n/n + p/' <<-'C'
		int before[1] = { 1 }, cells[2] = { 1 };
		int spare;
		int *next(int *p, int n) { return p + n; }
		int other, more;
		int last;
		int main(void) { printf("%d\n", (int)(long)next(cells, 1) & 0xff); }
	C
	suspects next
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

test_a_new_call_without_a_branch_is_a_symptom() {
	walk_builds '/^bad/d' <<-'C'
		void run(void) {
			good();
			bad(); /*!*/
			good();
		}
		int main(void) { run(); }
	C
	blames run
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

# The steps that are shown.

test_the_two_versions_of_a_line_make_one_step() {
	walk_builds 's|/ 6|/ 5|' -O2 -fno-inline <<-'C'
		int with_tax(int cents) { return cents + cents / 6; }
		int main(int c) { printf("%d\n", with_tax(79 + c)); }
	C
	starts_at 'with_tax computes 93 in B, 96 in A'
}

test_an_element_is_not_shown_as_its_whole_array() {
	walk_builds "s/'x'/'y'/" <<-'C'
		char line[] = "....";
		int main(void) { line[1] = 'x'; puts(line); }
	C
	starts_at 'main stores into line: "x" in B, "y" in A'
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
