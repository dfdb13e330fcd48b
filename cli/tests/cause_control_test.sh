# shellcheck shell=sh
# The rules by which the walk back follows branches and calls, each with a program that needs it.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"
# shellcheck source=cli/tests/causes.sh
. "$SOURCE/cli/tests/causes.sh"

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

test_a_new_line_after_a_reworded_test_is_no_parting() {
	walk_builds '/length--/d; s/p == 0/!p/' <<-'C'
		int length = 3;
		void parse(char *p) {
			if (p == 0) return;
			length--; /*!*/
			good();
		}
		int main(void) { parse("x"); printf("%d\n", length); }
	C
	blames parse
}

test_an_edited_test_with_an_edited_arm_is_blamed_for_its_outcome() {
	walk_builds 's/n >= 3/n > 3/; s/= 7/= 6/' <<-'C'
		int length;
		void parse(int n) {
			if (n >= 3) /*!*/
				length = 7;
			good();
		}
		int main(void) { parse(3); printf("%d\n", length); }
	C
	blames parse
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
