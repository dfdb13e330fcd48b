# shellcheck shell=sh
# The report names the next step, and that step works.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# advice TREE_A TREE_B [OPTION]...
advice() {
	tree_log "$1" >a.log
	tree_log "$2" >b.log
	shift 2
	expect 1 cgdiff "$@" a.log b.log
}

test_pin_after_the_clock_or_random_bytes() {
	advice 'main(time step step step)' 'main(time step step)'
	has out 'may depend on the clock (time); run or record them with --pin'
	advice 'main(time srand a b c d e f g rand x)' 'main(time srand a b c d e f g rand y)'
	has out --pin
	advice 'main(time a b c d e f g x)' 'main(time a b c d e f g y)'
	has out --pin
	sed 's/demo/demo other/' b.log >other.log
	expect 1 cgdiff a.log other.log
	lacks out --pin
	advice 'main(srand rand x)' 'main(srand rand y)'
	lacks out --pin
}

test_no_pin_for_pinned_runs() {
	need_tracer
	compile rivals
	expect 1 cgdiff run --no-pin './rivals dice 1' './rivals dice 2'
	has out 'random bytes (getrandom)'
	expect 1 cgdiff run --first './rivals dice 1' './rivals dice 2'
	lacks out 'with --pin'
	expect 0 cgdiff run --pin './rivals dice 1' './rivals dice 1'
}

test_pin_where_only_a_value_or_a_branch_differs() {
	need_tracer
	need_feature libdw
	cat >t.c <<-'C'
		#include <stdlib.h>
		#include <sys/random.h>
		static unsigned twice(unsigned n) { return n * 2; }
		int main(int c, char **v) {
			unsigned char bytes[64];
			unsigned n = 0;
			if (*v[1] != 'n')
				getrandom(bytes, sizeof(bytes), 0);
			for (int i = 0; *v[1] == 'b' && i < 64; i++)
				if (bytes[i] & 1)
					n++;
			twice(*v[1] == 'v' ? *(unsigned *)bytes : *v[1] == 'n' ? atoi(v[2]) : 0);
		}
	C
	"$CC" -w -g t.c -o t
	for aspect in value branch; do
		expect 1 cgdiff run --no-pin "./t $aspect" "./t $aspect"
		has out 'may depend on random bytes (getrandom)'
		expect 1 cgdiff run --no-pin --format json "./t $aspect" "./t $aspect"
		json ".firsts.$aspect.hint | contains(\"--pin\")" true
		expect 0 cgdiff run --compare all --pin "./t $aspect" "./t $aspect"
	done
	expect 1 cgdiff run --no-pin './t number 1' './t number 2'
	lacks out --pin
}

test_task_names_the_job_and_not_the_queue() {
	round='take(lock pop unlock) job(x)' last='take(lock unlock)'
	advice "main @2 work($round $round $round $last) @3 work($round $last)" \
		"main @2 work($round $round $last) @3 work($round $round $last)"
	has out '--task job compares'
	lacks out --repeat
	expect 0 cgdiff --task job a.log b.log
	advice 'main @2 work(job(a) job(b) job(c)) @3 work(job(d))' \
		'main @2 work(job(p) job(q)) @3 work(job(r) job(s))'
	lacks out --task
	has out 'run --repeat 3'
	advice 'main @2 work(job job) @3 work(job)' 'main @2 work(job job(x)) @3 work(job)'
	lacks out --task
}

test_ignore_for_a_wait() {
	advice 'main(lock pthread_cond_wait use) @2 work' 'main(lock use) @2 work'
	has out '--ignore pthread_cond_wait leaves that out'
	expect 0 cgdiff --ignore pthread_cond_wait a.log b.log
	advice 'main(lock pthread_cond_wait use) @2 work' 'main(lock use) @2 work(fail)'
	lacks out --ignore
}
