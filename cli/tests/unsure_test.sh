# shellcheck shell=sh
# Where a log is unsure, equal lines are no hole, and lines that differ leave no verdict.

# deep_logs STATEMENT: 0.log, again.log and 1.log. The statement runs at depth 50, with k as 0 or 1.
deep_logs() {
	cat >t.c <<-EOF
		#include <stdlib.h>
		#include <unistd.h>
		void step(void) {}
		void deep(int n, int k) { if (n) deep(n - 1, k); else { $1 } }
		int main(int c, char **v) { getpid(); getuid(); getgid(); deep(50, atoi(v[1])); }
	EOF
	"$CC" -w t.c -o t
	callgrind 0.log --skip-plt=no ./t 0
	callgrind again.log --skip-plt=no ./t 0
	callgrind 1.log --skip-plt=no ./t 1
}

# only_0_and_1_differ TEXT: so do their dumps, pruned or not.
only_0_and_1_differ() {
	cgdiff pack 0.log -o whole.cgd
	cgdiff pack --ignore atoi 0.log -o pruned.cgd
	cgdiff pack pruned.cgd -o repacked.cgd
	for zero in 0.log whole.cgd pruned.cgd repacked.cgd; do
		expect 0 cgdiff $zero again.log
		expect 2 cgdiff -q $zero 1.log
		expect 2 cgdiff --format json 1.log $zero
		json '[.verdict, [.limits[] | select(.hole) | .kind]]' '["unknown",["incomparable"]]'
		has out "$1"
	done
	expect 0 cgdiff --accept incomparable 0.log 1.log
	expect 1 cgdiff --view all 0.log 1.log
}

test_a_call_at_the_depth_cap() {
	deep_logs 'getpid(); if (k) getuid();'
	only_0_and_1_differ 'at the depth cap of 40 differ'
	expect 0 cgdiff --leaf main 0.log 1.log
}

test_the_order_at_the_depth_cap() {
	deep_logs 'getpid(); if (k) getuid(), getgid(); else getgid(), getuid();'
	only_0_and_1_differ 'at the depth cap of 40 differ'
}

test_the_place_at_the_depth_cap() {
	deep_logs 'getpid(); if (k) getuid(); step(); getpid(); if (!k) getuid();'
	expect 0 cgdiff 0.log again.log
	expect 2 cgdiff 0.log 1.log
}

test_a_log_without_the_cap_tells() {
	deep_logs 'getpid(); getgid(); if (k) getuid();'
	callgrind exact.log --ct-verbose=2 ./t 0
	expect 0 cgdiff exact.log 0.log
	expect 2 cgdiff exact.log 1.log
}

test_a_call_that_passes_for_an_internal() {
	cat >t.c <<-'EOF'
		#include <stdlib.h>
		#include <unistd.h>
		pid_t (*volatile ask)(void) = getpid;
		int main(int c, char **v) { int k = atoi(v[1]); ask(); if (k) getuid(); }
	EOF
	"$CC" -w -Wl,-z,now t.c -o t
	callgrind 0.log ./t 0
	callgrind again.log ./t 0
	callgrind 1.log ./t 1
	only_0_and_1_differ 'recording with --skip-plt=no would tell'
	callgrind exact0.log --skip-plt=no ./t 0
	callgrind exact1.log --skip-plt=no ./t 1
	expect 0 cgdiff exact1.log 1.log
	expect 2 cgdiff exact0.log 1.log
}

test_code_without_stubs_is_not_in_doubt() {
	cat >t.c <<-'EOF'
		#include <stdlib.h>
		#include <unistd.h>
		int main(int c, char **v) { getpid(); getuid(); getgid(); realloc(malloc(1), 1 << atoi(v[1])); }
	EOF
	"$CC" -w -fno-builtin -fno-plt t.c -o t
	callgrind small.log ./t 2
	callgrind large.log ./t 20
	expect 0 cgdiff small.log large.log
}

test_broken_lines() {
	tree_log 'main(a lost b)' | sed 's/lost(0x0, 0x0.*/lost(0x12, 0x3/' >one.log
	sed 's/0x12/0x98/' one.log >again.log
	sed 's/lost/gone/' one.log >renamed.log
	tree_log 'main(a b lost)' | sed 's/lost(0x0, 0x0.*/lost(0x12, 0x3/' >moved.log
	tree_log 'main(a b)' >whole.log
	cgdiff pack one.log -o one.cgd
	for one in one.log one.cgd; do
		expect 0 cgdiff $one again.log
		has err '1 broken line'
		for other in renamed moved whole; do
			expect 2 cgdiff -q $one $other.log
		done
	done
}
