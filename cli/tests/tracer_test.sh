# shellcheck shell=sh
# Recording with cgdiff's own Valgrind tool. Callgrind is the oracle.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# trace DUMP [OPTION]... -- COMMAND...: records with the tool. The program's output is in `printed`.
trace() {
	need_tracer
	dump_name=$1
	shift
	cgdiff record --tracer cgdiff -o "$dump_name" "$@" >printed 2>err || [ -s "$dump_name" ] ||
		fail "nothing was recorded: $*"
}

# agrees COMMAND...: callgrind's level 2 gives the same calls and system calls.
agrees() {
	trace own.cgd -- "$@"
	cgdiff record --tracer callgrind --exact -o exact.cgd -- "$@" >printed 2>err || [ -s exact.cgd ]
	expect 0 cgdiff --format json exact.cgd own.cgd
	json '.inputs | map([.compared, .hidden, .ending]) | .[0] == .[1]' true
	expect 0 cgdiff --view all exact.cgd own.cgd
	expect 0 cgdiff --syscalls exact.cgd own.cgd
}

# For longer runs, of which level 2 would take minutes.
agrees_with_level_1() {
	trace own.cgd -- "$@"
	cgdiff record --tracer callgrind -o old.cgd -- "$@" >printed 2>err
	expect 0 cgdiff --format json old.cgd own.cgd
	json '.inputs | map([.compared, .hidden]) | .[0] == .[1]' true
	expect 0 cgdiff pack --ignore malloc --hide free -o pruned.cgd old.cgd
	expect 0 cgdiff pruned.cgd own.cgd
}

# repeats COMMAND...: two pinned runs make the same calls and print the same.
repeats() {
	trace first.cgd --pin -- "$@"
	mv printed first
	trace second.cgd --pin -- "$@"
	cmp first printed
	expect 0 cgdiff --view all first.cgd second.cgd
}

test_agrees_on_jumps_however_built() {
	for flags in -O0 -O2 '-O2 -fno-plt -Wl,-z,now' '-O2 -no-pie -s'; do
		# shellcheck disable=SC2086
		compile transfers -w $flags
		agrees ./transfers jumps
	done
}

test_agrees_on_signals() {
	compile transfers -w -O2
	for way in signals alternate exit; do
		agrees ./transfers $way
	done
}

test_agrees_on_generated_code_and_a_crash() {
	compile transfers -w -O2
	for way in generated null; do
		agrees ./transfers $way
	done
	expect 0 cgdiff --format json own.cgd own.cgd
	json .inputs.a.signal '"SIGSEGV"'
}

# Inside the C library, mkstemp's calls are left to chance.
test_agrees_on_paths_with_random_parts() {
	compile transfers -w -O2
	trace own.cgd -- ./transfers files
	cgdiff record --tracer callgrind --no-children -o old.cgd -- ./transfers files
	expect 0 cgdiff --syscalls old.cgd own.cgd
	expect 0 cgdiff show --syscalls own.cgd
	has out 'rename("scratch-XXXXXX", "pid-PID")'
}

test_agrees_on_threads_whose_number_is_reused() {
	compile transfers -w -O2
	trace own.cgd -- ./transfers threads
	cgdiff record --tracer callgrind -o old.cgd -- ./transfers threads
	expect 0 cgdiff old.cgd own.cgd
	expect 0 cgdiff show own.cgd
	equal "$(grep -c ' step$' out)" 6
}

test_agrees_on_generated_programs() {
	for seed in 1 2 3 4; do
		awk -v seed=$seed -f "$SOURCE/cli/tests/random_program.awk" >random.c
		"$CC" -w -O$((seed % 4)) random.c -o random
		agrees ./random
	done
}

test_agrees_on_exceptions() {
	need c++
	cat >t.cc <<-'EOF'
		#include <stdexcept>
		struct guard { ~guard(); };
		guard::~guard() {}
		void parse(int n) { guard g; if (n == 1) throw std::runtime_error("one"); }
		int main() { for (int i = 0; i < 3; i++) try { parse(i); } catch (std::exception &) {} }
	EOF
	c++ t.cc -o t
	agrees_with_level_1 ./t
}

test_agrees_on_real_programs() {
	need sqlite3 perl
	agrees_with_level_1 sqlite3 :memory: 'select 6 * 7'
	export PERL_HASH_SEED=0
	agrees_with_level_1 perl -e 'eval { die }; print 6 * 7'
}

# Make reads its folder, so that must not be the one with the dumps.
test_agrees_on_make() {
	need make
	mkdir project
	printf 'all:\n\t@:\n' >project/Makefile
	agrees_with_level_1 make -s -r -C project
}

test_names_a_library_that_takes_the_place_of_another() {
	compile transfers -w
	for name in one two; do
		echo "static void $name(void) {} void plug(void) { $name(); }" >$name.c
		"$CC" -shared -fPIC $name.c -o $name.so
	done
	agrees ./transfers libraries ./one.so ./two.so ./one.so
	expect 0 cgdiff show own.cgd
	equal "$(grep -Eo '(one|two)$' out | xargs)" 'one two one'
}

test_a_loop_to_the_entry_has_bounded_depth() {
	compile transfers -w
	trace a.cgd -- ./transfers loop 3000000
	expect 0 cgdiff --format json a.cgd a.cgd
	json '.inputs.a.calls > 3000000' true
}

# Callgrind fails an assertion here.
test_a_signal_stack_above_the_frames() {
	compile transfers -w
	trace a.cgd -- ./transfers alternate high
	expect 0 cgdiff show a.cgd
	equal "$(grep -E 'signal SIG|handle_on|  leaf' out | sed 's/ (.*//' | head -n 5)" '  handle_on
      signal SIGUSR1
          leaf
      signal SIGUSR2
          signal SIGUSR1'
}

# Callgrind takes such a handler to be running still.
test_a_handler_ends_when_it_jumps_back() {
	for flags in -O0 -O2; do
		compile transfers -w $flags
		trace a.cgd -- ./transfers faults
		expect 0 cgdiff show a.cgd
		equal "$(grep -c '^    signal SIGSEGV' out) $(grep -c '^    step$' out)" '20 20'
	done
}

test_coroutines_nest_under_who_resumes_them() {
	compile coroutines
	turns='main resume swapcontext worker(resumed) yield(resumed) step'
	for place in heap frame; do
		trace $place.cgd -- ./coroutines $place
		expect 0 cgdiff show $place.cgd
		awk '{ name[index($0, $1)] = $1 } $1 == "step" {
			for (i = 1; i < index($0, $1); i += 2) printf "%s ", name[i]; print $1 }' out |
			sort | uniq -c | sed 's/^ *//' >stacks
		equal "$(cat stacks)" "8 main resume step
4 main resume swapcontext worker(resumed) step
4 $turns"
	done
}

test_follows_exec_after_every_descriptor_is_closed() {
	program <<-'EOF'
		int main(int c, char **v) {
			for (int fd = 3; fd < 1024; fd++) dup2(2, fd);
			for (int fd = 3; fd < 2048; fd++) close(fd);
			if (c > 2) execl("/usr/bin/env", "env", v[0], v[1], NULL);
			if (open("/dev/null", O_RDONLY) != 3) abort();
			if (v[1][0] == '1') bad(); else good();
		}
	EOF
	trace a.cgd -- ./t 0 again
	trace b.cgd -- ./t 1 again
	expect 1 cgdiff --format json a.cgd b.cgd
	json '[.first.a.next, .first.b.next, .inputs.b.ending]' '["good","bad","exit"]'
}

test_a_setuid_program_runs_natively() {
	cp /bin/echo privileged
	chmod u+s privileged
	trace a.cgd -- env ./privileged hello
	has printed hello
	expect 0 cgdiff show a.cgd
	has err 'could not be recorded'
}

test_a_32_bit_program_runs_natively() {
	need_tracer
	cat >small.s <<-'EOF'
		.globl _start
		_start: mov $1, %eax; mov $7, %ebx; int $0x80
	EOF
	as --32 small.s -o small.o
	ld -m elf_i386 small.o -o small
	trace a.cgd --children -- sh -c './small; echo "status $?"'
	has printed "$(./small || echo "status $?")"
}

test_finds_the_difference_in_a_grandchild() {
	echo 'int main(int c, char **v) { if (v[1][0] == 49) bad(); else good(); }' | program
	for n in 0 1; do
		trace $n.cgd --children -- sh -c "sh -c './t $n; true'; true"
		trace alone$n.cgd --no-children -- sh -c "sh -c './t $n; true'; true"
	done
	expect 1 cgdiff --format json 0.cgd 1.cgd
	json '[.first.b.next, .inputs.a.processes]' '["bad",3]'
	expect 0 cgdiff show alone1.cgd
	lacks out bad
}

test_a_program_that_spins_is_seen_until_it_is_stopped() {
	need_tracer
	echo 'int main(void) { good(); for (;;) {} }' | program
	trace a.cgd --timeout 5 -- ./t
	expect 0 cgdiff show a.cgd
	has out good
}

test_counts_operations_and_the_kernels_bytes() {
	program <<-'EOF'
		double dot(double *a, long n) { double s = 0; while (n--) s += a[0] * a[1]; return s; }
		int main(void) {
			static double buffer[50000];
			read(open("/dev/zero", O_RDONLY), buffer, sizeof(buffer));
			return dot(buffer, 100000);
		}
	EOF
	trace a.cgd --keep counts -- ./t
	expect 0 cgdiff --format json a.cgd a.cgd
	json '.inputs.a.events | [.Fop / 1000, .Kw / 100000 | floor]' '[200,4]'
}

test_pin_repeats_clocks_and_random_bytes() {
	need_tracer
	compile chance -w
	for run in first second; do
		trace $run.cgd --pin --children -- ./chance
		mv printed $run
	done
	cmp first second
	equal "$(find . -name 'kept-*' | wc -l)" 4
	equal "$(grep -c '^waited 1 tenths' first)" 6
	equal "$(awk '$1 == "random" { print $2; print $3 }' first | sort -u | wc -l)" 8
	trace other.cgd --pin=7 -- ./chance
	equal "$(grep '^random' printed | grep -cxFf first)" 0
}

test_pin_repeats_the_stacks_address_in_any_environment() {
	program <<-'EOF'
		#include <stdio.h>
		int main(int c, char **v) { printf("%p %s %.1s\n", (void *)&c, v[1], getenv("FILL")); }
	EOF
	FILL=x trace small.cgd --pin -- ./t word
	mv printed small
	has small ' word x'
	FILL=x$(seq 5000) trace large.cgd --pin -- ./t word
	cmp small printed
}

test_pin_repeats_a_rust_hash_map() {
	need rustc
	echo 'fn main() { for k in (0..50).collect::<std::collections::HashSet<_>>() { print!("{} ", k) } }' >set.rs
	rustc set.rs
	repeats ./set
}

test_pin_repeats_interpreters() {
	need lua5.4 perl python3
	repeats "$(python3 -c 'import sys; print(sys.executable)')" -I -S -B -c 'import os, time; print({"a", "b", "c"}, os.urandom(4), time.time())'
	repeats lua5.4 -e 'for k in pairs{a=1,b=2,c=3,d=4} do print(k, math.random(99)) end'
	# shellcheck disable=SC2016
	repeats perl -e '%h = map { $_, 1 } a..z; print keys %h, time'
}

# parts_at A B: ./t 0 and ./t 1 part where one calls A and the other B.
parts_at() {
	trace 0.cgd -- ./t 0
	trace 1.cgd -- ./t 1
	expect 1 cgdiff --format json 0.cgd 1.cgd
	json '[.first.a.next, .first.b.next] | join(" ")' "\"$*\""
}

# equals_callgrind: what only the tool sees is left out beside a log.
equals_callgrind() {
	cgdiff record --tracer callgrind -o old.cgd -- ./t 0 >printed
	expect 0 cgdiff old.cgd 0.cgd
}

test_sees_tail_calls_without_symbols() {
	cat >t.c <<-'EOF'
		volatile int n;
		__attribute__((noinline)) void good(void) { n += 1; }
		__attribute__((noinline)) void bad(void) { n += 2; }
		void (*volatile ways[])(void) = { good, bad };
		__attribute__((noinline)) void pick(int k) { if (DIRECT) { if (k) bad(); else good(); } else ways[k](); }
		int main(int c, char **v) { pick(v[1][0] - '0'); n++; }
	EOF
	for direct in 0 1; do
		"$CC" -O2 -DDIRECT=$direct t.c -o t
		offsets=$(nm t | awk '$3 == "good" { a = $1 } $3 == "bad" { b = $1 } END { print a, b }' |
			sed -E 's/(^| )0+/\10x/g')
		strip t
		parts_at "$offsets"
		equals_callgrind
	done
}

test_sees_the_c_library_as_a_callback() {
	cat >t.c <<-'EOF'
		#include <pthread.h>
		#include <stdlib.h>
		#include <string.h>
		#include <unistd.h>
		int main(int c, char **v) {
			char words[][8] = { "b", "C", "a" };
			void *given = v[1][0] == '0' ? (void *)getuid : getgid;
			pthread_t t;
			USE;
		}
	EOF
	for use in 'qsort(words, 3, 8, given)' 'atexit(given)' \
		'pthread_create(&t, 0, given, 0); pthread_join(t, 0)'; do
		"$CC" -w -pthread "-DUSE=$use" t.c -o t
		parts_at getuid getgid
	done
	equals_callgrind
	"$CC" -w -fno-pie -no-pie '-DUSE=qsort(words, 3, 8, given)' t.c -o t
	parts_at getuid getgid
}

test_sees_through_retpolines() {
	cat >t.c <<-'EOF'
		void good(void) {} void bad(void) {}
		void (*volatile ways[])(void) = { good, bad };
		int main(int c, char **v) { ways[v[1][0] - '0'](); good(); }
	EOF
	for kind in thunk-inline thunk; do
		"$CC" -fcf-protection=none -mindirect-branch=$kind -mfunction-return=$kind t.c -o t ||
			skip 'the compiler makes no retpolines'
		parts_at good bad
		json '.inputs.a.compared' 3
	done
	callgrind t.log ./t 0
	expect 2 cgdiff t.log t.log
	has err retpolines
}

test_vfork_returns_without_a_call() {
	program <<-'EOF'
		void launch(void) { if (!vfork()) { good(); _exit(0); } wait(0); }
		int main(void) { launch(); launch(); }
	EOF
	trace own.cgd --no-children -- ./t
	callgrind old.log --skip-plt=no --child-silent-after-fork=yes ./t
	for input in own.cgd old.log; do
		expect 0 cgdiff show $input
		equal "$(grep -c launch out) $(grep -c '^    wait' out)" '2 2'
	done
	trace all.cgd -- ./t
	expect 0 cgdiff show all.cgd
	equal "$(grep -c launch out) $(grep -c '^    good' out)" '2 2'
}

test_time_goes_by_its_own_name() {
	echo 'long time(long *); int gettimeofday(); int main(void) { long t[2]; time(0); gettimeofday(t, 0); }' | program
	trace a.cgd -- ./t
	expect 0 cgdiff show a.cgd
	lacks out _syscall
}

test_coverage_counters_are_runtime() {
	echo 'int main(void) { good(); }' | program
	trace plain.cgd -- ./t
	"$CC" --coverage -w t.c -o t || skip 'there is no gcov'
	for _ in first second; do
		trace covered.cgd -- ./t
		expect 0 cgdiff plain.cgd covered.cgd
	done
}

test_two_crashes_on_different_lines() {
	program <<-'EOF'
		int main(int c, char **v) {
			char *text[] = { "", 0 };
			int k = atoi(v[1]), n = *text[k];
			return n + *text[!k];
		}
	EOF
	trace 0.cgd -- ./t 0
	trace 1.cgd -- ./t 1
	expect 0 cgdiff 0.cgd 0.cgd
	expect 1 cgdiff 0.cgd 1.cgd
	has out 'A dies of SIGSEGV at t.c:11, B of SIGSEGV at t.c:10'
}

test_callbacks_in_a_pruned_dump_are_no_divergence_from_a_log() {
	cat >t.c <<-'EOF'
		#include <stdlib.h>
		#include <string.h>
		#include <unistd.h>
		char **v;
		void log_it(void) {}
		int compare(const void *a, const void *b) { return v[1][0] == '0' ? strcmp(a, b) : 0; }
		int main(int c, char **given) {
			char words[][2] = { "b", "c", "a" };
			v = given;
			log_it();
			atexit((void *)getuid);
			qsort(words, 3, 2, (void *)strcmp);
			qsort(words, 3, 2, compare);
		}
	EOF
	for flags in '' '-fno-pie -no-pie'; do
		# shellcheck disable=SC2086
		"$CC" -w $flags t.c -o t
		trace 0.cgd -- ./t 0
		equals_callgrind
		trace pruned.cgd --ignore log_it -- ./t 0
		expect 0 cgdiff old.cgd pruned.cgd
		expect 0 cgdiff 0.cgd pruned.cgd
	done
	cgdiff pack --ignore log_it -o old-pruned.cgd old.cgd
	expect 0 cgdiff pruned.cgd old-pruned.cgd
	trace other.cgd --ignore log_it -- ./t 1
	expect 1 cgdiff old.cgd other.cgd
	# Without its caller, a callback looks like any other call.
	cgdiff pack --hide qsort -o hidden.cgd 0.cgd
	expect 2 cgdiff old.cgd hidden.cgd
	has err 'was pruned with tail calls, callbacks'
}

test_tail_calls_in_a_pruned_dump_are_no_divergence_from_a_log() {
	cat >t.c <<-'EOF'
		volatile int n;
		void last(void) { n++; }
		void first(void) { n--; last(); }
		int main(void) { first(); }
	EOF
	"$CC" -O2 -fno-inline -s t.c -o t
	trace 0.cgd -- ./t 0
	equals_callgrind
	expect 0 cgdiff pack --ignore malloc -o pruned.cgd 0.cgd
	expect 0 cgdiff pruned.cgd 0.cgd
	expect 2 cgdiff pruned.cgd old.cgd
	has err 'was pruned with tail calls'
}
