# shellcheck shell=sh
# Where Valgrind changes what a program does, two equal runs are no "same".

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# traced STATUS [TEXT]: compares a recording of ./t with itself. The warnings hold the text.
traced() {
	need_tracer
	cgdiff record -o t.cgd -- ./t >printed 2>&1 || [ -s t.cgd ]
	expect "$1" cgdiff t.cgd t.cgd
	[ $# -lt 2 ] || has err "$2"
}

# logged STATUS [TEXT]: the same for callgrind's log.
logged() {
	callgrind t.log --skip-plt=no --show-emwarns=yes ./t
	expect "$1" cgdiff t.log t.log
	[ $# -lt 2 ] || has err "$2"
}

both() {
	traced "$@"
	logged "$@"
}

test_an_unknown_instruction_but_not_a_trap() {
	need_x86_64
	# shellcheck disable=SC2016
	echo 'int main(void) { __asm__("enter $0, $1; leave"); }' | program
	both 2 'instruction that Valgrind lacks (c8 00 00 01'
	echo 'int main(void) { __builtin_trap(); }' | program
	both 0
}

test_an_unknown_system_call() {
	echo 'int main(void) { syscall(999); }' | program
	both 2 'system call number 999'
	sed 's/syscall: 999/syscall: 435/' t.log >clone3.log
	expect 0 cgdiff clone3.log clone3.log
}

test_a_heap_that_cannot_grow_unless_malloc_copes() {
	echo 'int main(void) { sbrk(64 << 20); }' | program
	both 2 'brk or sbrk'
	"$CC" -w -static t.c -o t || skip 'no static C library'
	traced 2 'brk or sbrk'
	echo 'int main(void) { sbrk(0); for (int i = 0; i < 200; i++) malloc(100000); }' | program
	both 0
	"$CC" -w -static t.c -o t
	traced 0
}

test_a_stack_that_is_smaller_than_its_limit() {
	program <<-'EOF'
		#include <sys/resource.h>
		void dig(void) { volatile char room[2000]; room[0] = 1; dig(); }
		int main(void) {
			struct rlimit limit;
			getrlimit(RLIMIT_STACK, &limit);
			limit.rlim_cur = limit.rlim_max;
			if (getenv("RAISE")) setrlimit(RLIMIT_STACK, &limit);
			dig();
		}
	EOF
	# shellcheck disable=SC3045
	ulimit -S -s 8192
	both 0
	RAISE=1 traced 2 'overflowed the stack of 8 MB'
	# shellcheck disable=SC3045
	ulimit -S -s 65536
	logged 2 'overflowed the stack of 16 MB'
}

test_a_mapping_that_is_too_large_unless_a_smaller_one_will_do() {
	program <<-'EOF'
		#include <sys/mman.h>
		int main(void) {
			long size = 1L << 40;
			while (mmap(0, size, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED && getenv("AGAIN"))
				size /= 2;
		}
	EOF
	traced 2 'asked mmap for 1,048,576 MB'
	AGAIN=1 traced 0
}

test_floating_point_modes() {
	need_x86_64
	# set_mode BITS: a program that sets the control register of SSE.
	set_mode() {
		echo "int main(void) { __builtin_ia32_ldmxcsr($1); }" | program
	}
	set_mode 0x9f80
	traced 0
	logged 2 subnormal
	set_mode 0x1d80
	both 2 SIGFPE
	set_mode 0x5f80
	traced 2 'rounding mode'
	set_mode 0x1f80
	traced 0
}

test_flushing_matters_only_with_a_subnormal_number() {
	cat >t.c <<-'EOF'
		#include <stdlib.h>
		volatile TYPE given, result;
		int main(void) {
			TYPE all[64];
			for (int i = 0; i < 64; i++) all[i] = getenv("TINY") && i == AT ? SMALL : 1;
			for (int i = 0; i < 64; i++) all[i] *= all[i];
			result = all[(int)given + AT];
		}
	EOF
	for numbers in '-DTYPE=float -DSMALL=1e-20f' '-DTYPE=double -DSMALL=1e-155'; do
		for level in '-O0 -DAT=0' '-O3 -DAT=7'; do
			# shellcheck disable=SC2086
			"$CC" -ffast-math $numbers $level t.c -o t
			traced 0
			TINY=1 traced 2 subnormal
		done
	done
}

test_too_many_threads_in_a_log() {
	program <<-'EOF'
		#include <pthread.h>
		void *idle(void *p) { pause(); }
		int main(void) { pthread_t t; for (int i = 0; i < 9; i++) pthread_create(&t, 0, idle, 0); }
	EOF
	callgrind t.log --max-threads=5 ./t
	expect 2 cgdiff t.log t.log
	has err 'no room for another thread'
}

test_a_program_that_never_starts() {
	echo 'void gone(void) {}' >gone.c
	"$CC" -shared gone.c -o libgone.so
	echo 'void gone(void); int main(void) { gone(); }' >t.c
	"$CC" t.c -L. -lgone -o t
	need_tracer
	callgrind t.log ./t
	expect 2 cgdiff t.log t.log
	expect 2 cgdiff run ./t ./t
	expect 2 cgdiff run 'env ./t' 'env ./t'
	has err 'never reached main'
	"$CC" -fsanitize=address t.c gone.c -o t || skip 'there is no AddressSanitizer'
	both 2 'sanitized build'
}

test_posix_spawn_fails_as_it_does_natively() {
	need_tracer
	program <<-'EOF'
		#include <spawn.h>
		#include <stdio.h>
		int main(int c, char **v) {
			pid_t child;
			while (*++v) printf("%d ", posix_spawnp(&child, *v, 0, 0, v, 0)), wait(0);
		}
	EOF
	cgdiff record -o t.cgd -- ./t true absent ./t.c true >printed
	equal "$(cat printed)" "$(./t true absent ./t.c true)"
}

test_go_is_refused() {
	need go
	need_tracer
	echo 'package main; func main() {}' >t.go
	GOCACHE=$PWD/cache go build -o t t.go
	callgrind t.log ./t
	expect 2 cgdiff t.log t.log
	has err 'Go programs are not supported'
	strip t
	expect 2 cgdiff run ./t ./t
	has err 'Go programs are not supported'
	expect 2 cgdiff run 'env ./t' 'env ./t'
	has err 'Go is not supported'
}

test_long_double_is_said_to_be_narrowed() {
	need_x86_64
	echo 'int main(int c, char **v) { sink = c > 1 ? c / 3.L : c / 3.; printf("%f", 1.5); }' |
		build_with_sink -O0
	expect 0 cgdiff run ./t ./t -- wide
	has err 'computes with long double, for which Valgrind has 64 bits in place of 80'
	expect 0 cgdiff run ./t ./t
	lacks err 'long double'
}
