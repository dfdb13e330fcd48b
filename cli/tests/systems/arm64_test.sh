# shellcheck shell=sh
# Only in a cross build: arm64 under qemu-user, and its runs against those of the native build.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# on_both_machines FLAG: records the C on standard input in x86.cgd and arm.cgd.
on_both_machines() {
	need_tracer
	native=$SOURCE/build/cgdiff
	cat >t.c
	mkdir x86 arm
	cc -g "$1" -include stdio.h -include stdlib.h t.c -o x86/t
	"$CC" -g "$1" -include stdio.h -include stdlib.h t.c -o arm/t
	PATH=/usr/bin "$native" record --keep all -o x86.cgd x86/t >/dev/null
	cgdiff record --keep all -o arm.cgd arm/t >/dev/null
}

test_a_portable_program_is_the_same_on_both() {
	on_both_machines -O0 <"$TESTDATA/demo/till.c"
	expect 0 cgdiff x86.cgd arm.cgd
}

test_char_is_unsigned() {
	on_both_machines -O0 <<-'EOF'
		int is_plain(char c) { return c >= ' '; }
		int main(void) { for (char *c = "caf\351"; *c; c++) puts(is_plain(*c) ? "plain" : "other"); }
	EOF
	expect 1 cgdiff x86.cgd arm.cgd
	has out 'The machines differ: A ran on x86-64, B on arm64'
	has out 'the 4th call of is_plain gets c = -23 in A, 233 in B'
}

test_multiply_and_add_are_fused() {
	on_both_machines -O2 <<-'EOF'
		__attribute__((noipa)) double area(double a, double b, double c) { return a * a - b * c; }
		int main(void) { puts(area(0.1, 0.1, 0.1) == 0 ? "flat" : "bent"); }
	EOF
	expect 1 "$native" arm.cgd x86.cgd
	has out 'The machines differ: A ran on arm64, B on x86-64'
	has out 'area returns -8.326672684688674e-19 in A, 0 in B'
}

test_results_in_registers_and_in_memory() {
	build_with_sink -O2 -fno-ipa-sra -fno-ipa-cp <<-'EOF'
		#define KEPT __attribute__((noipa))
		struct pair { long low, high; };
		struct point { float x, y, z; };
		struct box { long sides[3]; };
		KEPT struct pair split(int n) { return (struct pair){ n, -n }; }
		KEPT struct point place(double at) { return (struct point){ at, 2, 3 }; }
		KEPT struct box cube(long side) { good(); return (struct box){ side, side, side + 1 }; }
		KEPT long double halve(long double x) { return x / 2; }
		KEPT int ninth(int a, int b, int c, int d, int e, int f, int g, int h, int i) { return i; }
		int main(void) {
			sink = split(4).low + place(1.5).x + cube(7).sides[0] + halve(3);
			sink = ninth(1, 2, 3, 4, 5, 6, 7, 8, 9);
		}
	EOF
	cgdiff record --keep values -o t.cgd ./t
	expect 0 cgdiff show t.cgd
	has out 'split(n=4) = {low=4, high=-4}'
	has out 'place(at=1.5) = {x=1.5, y=2, z=3}'
	has out 'cube(side=7) = {sides[0]=7, sides[1]=7, sides[2]=8}'
	has out 'halve(x=3) = 1.5'
	has out 'h=8, i=9) = 9'
}

test_longjmp_exceptions_and_handlers_end_their_frames() {
	need_tracer
	"${CC%gcc}g++" -g -x c++ - -o t <<-'EOF'
		#include <csetjmp>
		#include <csignal>
		jmp_buf back;
		extern "C" {
		void after() {}
		void jump() { longjmp(back, 1); }
		void fail() { throw 1; }
		void handle(int) { after(); }
		}
		int main() {
			if (!setjmp(back)) jump();
			after();
			try { fail(); } catch (int) { after(); }
			signal(SIGUSR1, handle), raise(SIGUSR1);
			after();
		}
	EOF
	cgdiff record -o t.cgd ./t
	expect 0 cgdiff show --only main --only after --only jump --only fail t.cgd
	equal "$(tr '\n' , <out)" 'main,  jump,  after,  fail,  after,  after,  after,'
	expect 0 cgdiff show t.cgd
	lacks out sigreturn
	lacks err arm64
}
