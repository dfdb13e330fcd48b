# shellcheck shell=sh
# The rules by which the walk back follows data, each with a small program that needs it.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"
# shellcheck source=cli/tests/causes.sh
. "$SOURCE/cli/tests/causes.sh"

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

test_two_rounds_of_one_loop_are_not_one_way() {
	walk_builds 's/return 2/return 1/; s/, int spare//; s/, 0)/)/; s/box->name/(box->name)/' \
		-O1 -fno-inline <<-'C'
			struct box { char *name; } *boxes[3];
			struct box *wrap(char *name) { struct box *box = malloc(8); box->name = strdup(name); return box; }
			int pick(void) { return 2; } /*!*/
			void show(const char *name, int spare) {
				good();
				putchar(*name);
			}
			int main(void) {
				for (int i = 0; i < 3; i++)
					boxes[i] = wrap("abc" + i);
				show(boxes[pick()]->name, 0);
			}
		C
	blames pick
}

test_unlike_arithmetic_in_two_arms_is_not_compared() {
	walk_builds 's/return 1/return 0/; s/return 7/return 5/' -O1 -fno-inline <<-'C'
		int pick(void) { return 1; } /*!*/
		int base(void) { return 7; }
		int more(int n) { return n + 9; }
		int less(int n) { return n ^ 3; }
		int main(void) {
			int n = base();
			printf("%d\n", pick() ? more(n) : less(n));
		}
	C
	blames pick
}

test_a_value_that_one_build_keeps_in_another_register_is_no_suspect() {
	walk_builds 's/return 2/return 1/; s/, int spare//; s/, 0)/)/; /^good/d' -O1 -fno-inline <<-'C'
		char *names[] = { "a", "b", "c" };
		int pick(void) { return 2; } /*!*/
		void show(const char *name, int spare) {
			good();
			putchar(*name);
		}
		int main(void) {
			char *name = names[pick()];
			show(name, 0);
		}
	C
	blames_only pick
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
