# shellcheck shell=sh
# Where the walk back ends: at input, at a constant, or where the flow is lost.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

line_with() {
	grep -n "$1" t.c | cut -d: -f1
}

SYSTEM_HEADERS='-include sys/mman.h -include sys/wait.h -include unistd.h -include fcntl.h'

build_with_system_calls() {
	# shellcheck disable=SC2086
	build_with_sink $SYSTEM_HEADERS
}

test_input_that_only_passes_through_libc_is_the_cause() {
	build_with_sink <<-'C'
		int main(int c, char **v) { puts(v[1]); }
	C
	expect 1 cgdiff run './t a' './t b'
	has out 'cause   B reads "b" at offset 0 of argv[1], where A reads "a"'
	expect 1 cgdiff run --format json './t a' './t b'
	json '.cause | [.function, .stands_out, (.steps | length)]' '[null,true,1]'
	expect 1 cgdiff run --gdb './t a' './t b'
	expect 1 cgdiff run --format html './t a' './t b'
	has out 'argv[1]'
}

test_the_number_of_arguments_is_input() {
	build_with_sink <<-'C'
		int main(int c, char **v) { printf("%d\n", 2 * c); }
	C
	expect 1 cgdiff run './t a' './t a b'
	has out 'cause   B reads 3 at offset 0 of argc, where A reads 2'
}

test_input_that_is_the_same_in_both_runs_is_no_cause() {
	build_with_system_calls <<-'C'
		char text[3];
		int main(void) { read(0, text, 2); if (text[1] > 'a') write(1, text, 1); }
	C
	echo qa >a
	echo qb >b
	expect 1 cgdiff run "sh -c './t <a'" "sh -c './t <b'"
	has out 'cause   B reads "b" at offset 1 of b, where A reads "a"'
}

test_another_place_in_an_input_that_is_the_same_is_no_cause() {
	build_with_system_calls <<-'C'
		int main(int c, char **v) { putchar(v[1][!access(v[2], 0)]); }
	C
	expect 1 cgdiff run './t ab -' './t ab .'
	lacks out 'of argv[1], where'
	has out 'The way back ends in access'
}

test_a_long_name_is_whole() {
	name=f$(printf '%0400d' 0)
	build_with_sink <<-C
		int $name(const char *text) { return *text * 2; }
		int main(int c, char **v) { printf("%d", $name(v[1])); }
	C
	expect 1 cgdiff run --format json './t a' './t b'
	json .cause.function "\"$name\""
}

test_a_mapped_file_is_input_unless_it_is_large() {
	build_with_system_calls <<-'C'
		int twice(const char *text) { return 2 * text[1]; }
		int main(int c, char **v) {
			printf("%d\n", twice(mmap(0, 1 << 23, PROT_READ, MAP_PRIVATE, open(v[1], 0), 0)));
		}
	C
	echo -a >a
	echo -b >b
	expect 1 cgdiff run './t a' './t b'
	has out 'cause   B reads "b" at offset 1 of b, where A reads "a"'
	truncate -s 5M a b
	expect 1 cgdiff run './t a' './t b'
	has out "ends where twice at t.c:$(line_with 'int twice') reads memory that was filled outside"
}

test_mappings_do_not_use_up_the_budget() {
	build_with_system_calls <<-'C'
		int main(int c, char **v) {
			for (int i = 0; i < 50; i++)
				munmap(mmap(0, 1 << 22, PROT_READ, MAP_PRIVATE, open("large", 0), 0), 1 << 22);
			puts(v[1]);
		}
	C
	truncate -s 4M large
	expect 1 cgdiff run './t a' './t b'
	has out 'cause   B reads "b" at offset 0 of argv[1]'
}

test_a_secret_that_only_passes_through_libc_is_masked() {
	build_with_sink <<-'C'
		int main(void) { puts(getenv("API_TOKEN")); }
	C
	expect 1 cgdiff run --format json 'API_TOKEN=abcdefghijkl ./t' 'API_TOKEN=zbcdefghijkl ./t'
	json '[.cause.steps[] | .a, .b]' '["***","***"]'
}

test_flow_goes_through_a_block_that_the_kernel_moves() {
	build_with_sink <<-'C'
		int main(int c, char **v) {
			char *block = malloc(200000), *first = block;
			block[5] = *v[1];
			for (int size = 400000; block == first; size *= 2)
				sink = (long)malloc(300000), block = realloc(block, size);
			printf("%d\n", 2 * block[5]);
		}
	C
	expect 1 cgdiff run './t a' './t b'
	has out 'cause   B reads "b" at offset 0 of argv[1]'
}

test_what_another_process_overwrote_is_not_blamed_on_the_earlier_store() {
	build_with_system_calls <<-'C'
		void clear(int *cell) { memset(cell, 0, sink + 4); }
		int twice(int *cell) { return 2 * *cell; }
		int main(void) {
			int *cell = mmap(0, 4, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
			clear(cell);
			if (!fork()) *cell = 7, _exit(0);
			wait(0);
			printf("%d\n", twice(cell));
		}
	C
	# shellcheck disable=SC2086
	earlier_build 's/= 7/= 0/; s/2 \* \*cell/*cell * 2/' $SYSTEM_HEADERS
	expect 1 cgdiff run old/t ./t
	has out 'No cause stands out'
	has out "ends where twice at t.c:$(line_with 'int twice') reads memory that was filled outside"
}

test_without_a_suspect_the_report_says_where_the_way_ends() {
	build_with_system_calls <<-'C'
		char target[8];
		int main(int c, char **v) { readlink(v[1], target, 7); puts(target); }
	C
	ln -s x a
	ln -s y b
	sentence="No cause was found: the way back ends in readlink, reached from main at t.c:$(line_with readlink)"
	expect 1 cgdiff run './t a' './t b'
	equal "$(sed -n 4p out)" "$sentence."
	expect 1 cgdiff run --format json './t a' './t b'
	json '[.cause, .why_no_cause]' "[null,\"$sentence\"]"
}

test_a_report_opens_with_the_candidates_if_none_stands_out() {
	build_with_system_calls <<-'C'
		int main(int c, char **v) { printf("%d\n", 2 * (int)lseek(open(v[1], 0), 0, SEEK_END)); }
	C
	echo a >a
	echo bb >b
	expect 1 cgdiff run './t a' './t b'
	sed -n 4,5p out >top
	has top 'No cause stands out. The likeliest is main'
	has top 'The way back ends in lseek, reached from main'
}

test_an_edited_literal_that_keeps_its_address_is_the_cause() {
	build_with_sink <<-'C'
		void show(const char *text) { printf("%s.\n", text); }
		void greet(void) { show("hello"); }
		int main(void) { greet(); }
	C
	earlier_build 's/hello/jello/'
	expect 1 cgdiff run --format json old/t ./t
	json '.cause | [.function, .stands_out, .caveat]' '["greet",true,null]'
}

# names_table SED_SCRIPT: whatever else that changes, the table that was edited is named.
names_table() {
	build_with_sink <<-'C'
		int before[1] = { 1 };
		int rates[] = { 1, 2, 3 };
		int spare;
		int pick(void) { return 1; }
		int other;
		int rate(int n) { if (pick()) return rates[n]; else return rates[n]; }
		int main(int c, char **v) { printf("%d\n", 2 * rate(c)); }
	C
	earlier_build "s/1, 2, 3/1, 5, 3/; $1"
	expect 1 cgdiff run old/t ./t
	has out 'reads rates, which starts with other content in each build'
}

test_a_table_that_was_edited_is_named() {
	names_table ''
}

test_a_table_that_was_edited_and_has_moved_is_named() {
	names_table 's/before.1./before[40]/'
}

test_a_table_that_was_edited_is_named_though_its_reader_was_too() {
	names_table 's/rates.n./rates[+n]/'
}

test_a_test_is_not_blamed_for_a_table_that_both_its_arms_read() {
	names_table 's/return 1/return 0/'
	lacks out 'cause   pick'
}

# The optimised build has another constant at the address of the loop's first one.
test_a_constant_that_another_compiler_put_there_is_no_cause() {
	need_tracer
	need_feature libdw
	need_x86_64
	need gfortran
	cat >s.f90 <<-'F'
		subroutine fill(n, a)
		integer n, i; double precision a(n)
		do i = 1, n; a(i) = 1d0 / i; end do
		end
		subroutine couple(n, a, b)
		integer n, i; double precision a(n), b(n)
		do i = 2, n; b(i) = a(i - 1) + a(i); end do
		end
		subroutine total(n, a, s)
		integer n; double precision a(n), s
		s = sum(a)
		end
	F
	printf '%s\n' 'double precision a(40), s' \
		'call fill(40, a); call couple(40, a, a); call total(40, a, s)' 'print *, s' end >m.f90
	gfortran -g s.f90 m.f90 -o debug
	gfortran -g -O3 s.f90 m.f90 -o release
	expect 1 cgdiff run --format json ./debug ./release
	json .cause.function '"couple_"'
}
