# shellcheck shell=sh
# The threads and processes of a pinned run take turns in a fixed order.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

threaded() {
	need_tracer
	"$CC" -g -w -pthread -include stdio.h -include unistd.h -include pthread.h -include poll.h \
		-include semaphore.h -include signal.h -include time.h -include sys/wait.h -x c - -o t
}

test_a_pool_equals_itself() {
	need_tracer
	compile pool
	for _ in 1 2 3; do
		expect 0 cgdiff run ./pool ./pool -- 4 999
	done
	expect 1 cgdiff run './pool 4 999' './pool 4 137'
	has out reject
}

test_a_parallel_make_equals_itself() {
	need_tracer
	need make
	printf 'all: a b c\na b c:\n\t@echo $@ | cat\n' >Makefile
	expect 0 env MAKEFLAGS= cgdiff run --keep output make make -- -j3
}

# The kernel shows a thread that is preempted in wait4 as asleep. Three runs crowd one processor.
test_a_wait_that_need_not_sleep_keeps_the_turn_on_a_busy_machine() {
	threaded <<-'EOF'
		volatile int reaped, is_done, seen;
		void *watch(void *p) { while (!is_done) seen += reaped, sched_yield(); }
		int main(void) {
			pthread_t t;
			for (int i = 0; i < 100; i++) {
				pid_t child = fork();
				if (!child) _exit(0);
				waitid(P_PID, child, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
			}
			pthread_create(&t, 0, watch, 0);
			while (wait(0) > 0) reaped++;
			is_done = 1, pthread_join(t, 0), printf("%d\n", seen);
		}
	EOF
	processor=$(taskset -cp $$ | sed 's/.*[^0-9]//')
	for run in 1 2 3; do
		taskset -c "$processor" cgdiff record --pin -o $run.cgd ./t >seen.$run &
	done
	wait
	equal "$(cat seen.1 seen.2 seen.3 | xargs)" '0 0 0'
}

test_timeouts_end_in_their_order() {
	threaded <<-'EOF'
		void *nap(void *ms) { usleep((long)ms * 1000); printf("%ld ", (long)ms); }
		void *watch(void *ms) { poll(0, 0, (long)ms); printf("%ld ", (long)ms); }
		int main(void) {
			pthread_t t[4];
			const long ms[] = { 32, 31, 30, 33 };
			for (int i = 0; i < 4; i++) pthread_create(&t[i], 0, i % 2 ? watch : nap, (void *)ms[i]);
			for (int i = 0; i < 4; i++) pthread_join(t[i], 0);
		}
	EOF
	expect 0 cgdiff record --pin -o t.cgd ./t
	equal "$(cat out)" '30 31 32 33 '
}

test_a_thread_that_spins_lets_the_others_run() {
	threaded <<-'EOF'
		volatile int is_ready;
		void *prepare(void *p) { is_ready = 1; }
		int main(void) { pthread_t t; pthread_create(&t, 0, prepare, 0); while (!is_ready) {} }
	EOF
	expect 0 cgdiff run ./t ./t
}

test_a_wait_that_a_signal_ends_is_no_deadlock() {
	threaded <<-'EOF'
		sem_t rung;
		void ring(int signal) { sem_post(&rung); }
		void *await(void *p) { while (sem_wait(&rung)) {} }
		int main(void) {
			pthread_t t;
			sem_init(&rung, 0, 0), signal(SIGALRM, ring), ualarm(300000, 0);
			pthread_create(&t, 0, await, 0), pthread_join(t, 0);
			puts("woken");
		}
	EOF
	expect 0 cgdiff record --pin --pass-status -o t.cgd ./t
	has out woken
}

test_a_deadlock_is_a_difference() {
	threaded <<-'EOF'
		pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
		void *take(void *p) { pthread_mutex_lock(&lock); }
		int main(int count, char **words) {
			pthread_t t;
			if (count > 1) take(0);
			pthread_create(&t, 0, take, 0), pthread_join(t, 0);
		}
	EOF
	expect 1 cgdiff run --vary none ./t './t first'
	has out 'thread 2 waits for the mutex lock, which thread 1 holds'
}

test_a_child_that_is_killed_gives_up_its_turn() {
	threaded <<-'EOF'
		int main(void) {
			int status, child = fork();
			while (child == 0) {}
			usleep(1000), kill(child, SIGKILL), wait(&status);
			printf("signal %d\n", WTERMSIG(status));
		}
	EOF
	expect 0 cgdiff record --pin --pass-status -o t.cgd ./t
	has out 'signal 9'
}
