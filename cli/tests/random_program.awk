# Prints a C program whose functions call, tail-call, call back and longjmp as -v seed=N decides.
function below(bound) {
	seed = (seed * 1103 + 12345) % 65521
	return seed % bound
}

function statement(caller,    callee, kind) {
	callee = caller + 1 + below(COUNT - caller)
	kind = below(7)
	if (kind == 0) return "table[" callee " - (sink & 0)](n + 1);"
	if (kind == 1) return "if (n % 3 == " below(3) ") return f" callee "(n + 2);"
	if (kind == 2) return "sink += strlen(getenv(\"NO_SUCH_NAME\") ? \"\" : text);"
	if (kind == 3) return "if (n % 11 == " below(11) ") longjmp(back, 1);"
	if (kind == 4) return "{ char room[n % 50 * 40 + 1]; text = memset(room, 0, 1); f" callee "(n); text = \"\"; }"
	if (kind == 5) return "switch (n % 6) { case 0: f" callee "(1); case 1: sink++; case 2: sink *= 3; case 3: sink--; case 4: break; default: return f" COUNT "(n); }"
	return "sink += f" callee "(n + " below(5) ");"
}

BEGIN {
	COUNT = 12
	print "#include <setjmp.h>\n#include <stdlib.h>\n#include <string.h>"
	print "static volatile unsigned sink; static jmp_buf back; static const char *volatile text = \"\";"
	for (i = 0; i <= COUNT; i++) {
		print "__attribute__((noinline)) int f" i "(int n);"
		names = names "f" i ", "
	}
	print "static int (*volatile table[])(int) = { " names "};"
	for (i = 0; i < COUNT; i++)
		print "int f" i "(int n) { " statement(i) " " statement(i) " " statement(i) " return f" i + 1 + below(COUNT - i) "(n); }"
	print "int f" COUNT "(int n) { return sink += n; }"
	print "int main(void) { for (volatile int n = 0; n < 12; n++) if (!setjmp(back)) f0(n); else text = \"\"; return 0; }"
}
