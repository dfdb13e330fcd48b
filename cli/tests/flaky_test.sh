# shellcheck shell=sh
# cgdiff flaky, and --vary.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# flaky_program [FLAG]...: ./t, from the C on standard input. Its first line is line 1.
flaky_program() {
	need_tracer
	need_feature libdw
	cat >t.c
	for header in stdio stdlib string stdint unistd pthread semaphore dirent time sys/random; do
		set -- "$@" -include "$header.h"
	done
	"$CC" -g -w -pthread "$@" t.c -o t
}

# Runs the command that the JSON report gives, several times: it always prints this.
repeats() {
	repeat_command=$(jq -r .flaky.command out)
	for _ in 1 2 3; do
		equal "$(sh -c "$repeat_command" 2>/dev/null)" "$1"
	done
}

symptom_in_b() {
	jq -r .firsts.output.b out
}

test_a_race_within_one_instruction() {
	flaky_program -O2 <<-'EOF'
		int hits;
		__attribute__((noipa)) void hit(void) { hits++; }
		void *work(void *p) { for (int i = 0; i < 100; i++) hit(); return p; }
		int main(void) {
			pthread_t other;
			pthread_create(&other, 0, work, 0);
			work(0);
			pthread_join(other, 0);
			printf("%d\n", hits);
		}
	EOF
	expect 1 cgdiff flaky --format json -- ./t
	json '[.verdict, .flaky.source, .flaky.choices]' '["diverged","threads",1]'
	json '.incidents[0] | [.kind, .function, .line]' '["switch","hit",2]'
	has out 'between the load and the store'
	has out 'writes hits in hit'
	sh -c "$(jq -r .flaky.command out)" >first 2>/dev/null
	[ "$(cat first)" -lt 200 ] || fail 'the command does not repeat the failure'
	repeats "$(cat first)"
}

test_the_command_repeats_the_shrunk_run() {
	flaky_program <<-'EOF'
		int n;
		void *work(void *p) { for (int i = 0; i < 20; i++) n++; return p; }
		int main(void) {
			pthread_t a, b;
			pthread_create(&a, 0, work, 0), pthread_create(&b, 0, work, 0);
			pthread_join(a, 0), pthread_join(b, 0);
			printf("%d\n", n);
		}
	EOF
	expect 1 cgdiff flaky --format json -- ./t
	repeats "$(symptom_in_b)"
	for list in '' '1,' 1,,2 x; do
		expect 2 cgdiff record --vary threads --choices "$list" -o t.cgd -- ./t
		has err 'whole numbers joined by commas'
	done
	expect 2 cgdiff record --choices 1 -o t.cgd -- ./t
	has err 'needs --vary'
}

test_a_deadlock_names_what_each_thread_waits_for() {
	flaky_program <<-'EOF'
		pthread_mutex_t cash = PTHREAD_MUTEX_INITIALIZER, stock = PTHREAD_MUTEX_INITIALIZER;
		void both(pthread_mutex_t *a, pthread_mutex_t *b) {
			pthread_mutex_lock(a);
			pthread_mutex_lock(b);
			pthread_mutex_unlock(b), pthread_mutex_unlock(a);
		}
		void *refund(void *p) { both(&stock, &cash); return p; }
		void *sell(void *p) { both(&cash, &stock); return p; }
		int main(void) {
			pthread_t a, b;
			pthread_create(&a, 0, sell, 0), pthread_create(&b, 0, refund, 0);
			pthread_join(a, 0), pthread_join(b, 0);
		}
	EOF
	expect 1 cgdiff flaky --vary threads -- ./t
	has out 'thread 2 waits for the mutex stock, which thread 3 holds, in both'
	has out 'thread 3 waits for the mutex cash, which thread 2 holds, in both'
	has out 'thread 1 waits for thread 2 to end'
	has out '  refund   t.c:7'
}

test_a_lost_wakeup() {
	flaky_program <<-'EOF'
		pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
		pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
		sem_t started;
		int must_stop;
		void *serve(void *p) {
			pthread_mutex_lock(&lock), sem_post(&started);
			while (!must_stop)
				pthread_cond_wait(&changed, &lock);
			pthread_mutex_unlock(&lock);
		}
		int main(void) {
			pthread_t server;
			sem_init(&started, 0, 0), pthread_create(&server, 0, serve, 0), sem_wait(&started);
			must_stop = 1, pthread_cond_signal(&changed), pthread_join(server, 0);
		}
	EOF
	expect 1 cgdiff flaky --runs 2 --format json -- ./t
	json '.incidents[0] | [.kind, .function, .line]' '["switch","serve",8]'
	json .inputs.b.signal '"deadlock"'
}

test_a_program_that_always_deadlocks() {
	flaky_program <<-'EOF'
		pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
		void *again(void *p) { pthread_mutex_lock(&lock); return p; }
		int main(void) {
			pthread_t other;
			pthread_mutex_lock(&lock);
			pthread_create(&other, 0, again, 0), pthread_join(other, 0);
		}
	EOF
	expect 1 cgdiff flaky --runs 2 -- ./t
	has out 'The program deadlocked in the fixed order, and in 2 varied runs.'
	has out 'cgdiff record --vary none'
}

test_unset_memory_names_its_block() {
	flaky_program <<-'EOF'
		struct order { int count, is_rush; };
		struct order *new_note(void) { return malloc(64); }
		struct order *new_order(void) { return malloc(sizeof(struct order)); }
		int main(void) {
			struct order *note = new_note(), *order = new_order();
			order->count = note->count = 1;
			puts(order->is_rush ? "rush" : "plain");
		}
	EOF
	expect 1 cgdiff flaky --format json -- ./t
	json '[.flaky.source, .flaky.choices]' '["memory",1]'
	json '[.incidents[] | [.kind, .function, .line]]' '[["unset","new_order",3]]'
	json '.cause | [.function, .line]' '["main",7]'
	repeats rush
}

test_an_unset_local_names_its_function() {
	flaky_program <<-'EOF'
		int total(int count) { int sums[400]; sums[0] += count; return sums[0]; }
		int main(void) { printf("%d\n", total(3)); }
	EOF
	expect 1 cgdiff flaky --format json -- ./t
	json '[.flaky.source, [.incidents[].function]]' '["memory",["total"]]'
}

# depends_on SOURCE EXPRESSION
depends_on() {
	flaky_program <<-EOF
		int coin(void) { unsigned char byte; getrandom(&byte, 1, 0); return byte & 1; }
		int weekday(void) { time_t now = time(0); return gmtime(&now)->tm_wday; }
		int first_file(void) {
			DIR *folder = opendir("files");
			for (struct dirent *file; (file = readdir(folder));)
				if (file->d_name[0] != '.') return file->d_name[0];
		}
		int main(void) { printf("%d\n", (int)($2)); }
	EOF
	expect 1 cgdiff flaky --format json -- ./t
	json .flaky.source "\"$1\""
	repeats "$(symptom_in_b)"
}

test_addresses() {
	depends_on addresses '(uintptr_t)malloc(1) / 4096 % 7'
}

test_random_bytes() {
	depends_on random 'coin()'
}

test_the_clock() {
	depends_on clock 'weekday()'
}

test_the_order_of_a_folder() {
	mkdir files
	touch files/a files/b files/c
	depends_on listings 'first_file()'
}

test_a_correct_program_never_fails() {
	flaky_program <<-'EOF'
		pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
		pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
		pthread_barrier_t start;
		_Atomic int hits, may_go;
		int next, sum;
		void *work(void *turn) {
			pthread_barrier_wait(&start);
			while (!may_go) {}
			for (int i = 0; i < 20; i++) {
				hits++;
				pthread_mutex_lock(&lock);
				while (next % 2 != (long)turn) pthread_cond_wait(&changed, &lock);
				sum += next++;
				pthread_cond_broadcast(&changed), pthread_mutex_unlock(&lock);
			}
			return 0;
		}
		int main(void) {
			pthread_t t[2];
			char *grown = realloc(strdup("kept"), 500);
			pthread_barrier_init(&start, 0, 3);
			for (long i = 0; i < 2; i++) pthread_create(&t[i], 0, work, (void *)i);
			pthread_barrier_wait(&start), may_go = 1;
			pthread_join(t[0], 0), pthread_join(t[1], 0);
			printf("%d %d %s %d pid %d\n", hits, sum, grown, *(int *)calloc(1, 4), getpid());
		}
	EOF
	expect 0 cgdiff flaky --runs 8 -- ./t
	has out 'The result stayed the same in 8 runs that varied the order of threads, addresses,'
	has out 'That does not show that it cannot fail'
	expect 0 cgdiff flaky --runs 1 --vary clock --format json -- ./t
	json '[.verdict, .runs, .flaky]' '["same",1,null]'
}

test_a_mask_excuses_output() {
	echo 'int main(void) { printf("done at %ld", time(0)); }' | flaky_program
	expect 1 cgdiff flaky -q --vary clock -- ./t
	expect 0 cgdiff flaky --runs 2 --mask 'at [0-9]+' -- ./t
	expect 0 cgdiff flaky --runs 2 --compare status -- ./t
}

test_what_no_seed_decides_is_said_so() {
	echo 'int main(void) { printf("%d", getpid() * 7 + 1); }' | flaky_program
	expect 1 cgdiff flaky -- ./t
	has out 'Two runs differ though nothing was varied'
	lacks out 'To repeat'
}

test_a_file_that_runs_leave_behind_is_named() {
	flaky_program <<-'EOF'
		int main(void) {
			FILE *count = fopen("count", "r+");
			int runs;
			fscanf(count, "%d", &runs), rewind(count), fprintf(count, "%d", runs + 1);
			printf("run %d\n", runs);
		}
	EOF
	echo 1 >count
	expect 2 cgdiff flaky -- ./t
	has out 'each run changes what the next one finds'
	has out 'count changed'
}

test_a_hang_is_found() {
	flaky_program <<-'EOF'
		int main(void) { for (volatile char *busy = malloc(40); busy[30];) {} }
	EOF
	expect 1 cgdiff flaky --vary memory --timeout 3 --format json -- ./t
	json '[.flaky.source, .inputs.b.ending]' '["memory","cut-off"]'
	has out ' --timeout 4 -o bad.cgd'
}

test_each_run_gets_the_input() {
	echo 'int main(void) { if (getchar() == 120) printf("%ld", time(0)); }' | flaky_program
	echo x >'my input'
	echo x | expect 1 cgdiff flaky -q --vary clock -- ./t
	expect 1 cgdiff flaky --vary clock --stdin 'my input' --format json -- ./t
	repeats "$(symptom_in_b)"
}

test_run_says_what_it_held_still() {
	echo 'int main(void) { return 0; }' | flaky_program
	expect 0 cgdiff run ./t ./t
	has out 'cgdiff flaky'
	expect 0 cgdiff run ./t './t other'
	lacks out 'cgdiff flaky'
}

test_misuse() {
	expect 2 cgdiff flaky
	has err 'give the command'
	expect 2 cgdiff flaky --vary weather -- true
	has err 'threads'
	expect 2 cgdiff flaky --runs 0 -- true
	expect 2 cgdiff flaky --seed -1 -- true
	expect 2 cgdiff flaky -- ./absent
	has err absent
}
