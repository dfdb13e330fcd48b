# shellcheck shell=sh
# Thread pools under --task.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# judge STATUS TREE_A TREE_B [OPTION]...
judge() {
	tree_log "$2" >a.log
	tree_log "$3" >b.log
	judged=$1
	shift 3
	expect "$judged" cgdiff --task job "$@" a.log b.log
}

pool='main(start) @2 work(take job(x) take job(y) take) @3 work(take job(x) take)'

test_the_sharing_does_not_count() {
	judge 0 "$pool" 'main(start) @2 work(take(pthread_cond_wait)) @3 work(take job(y) take job(x) job(x))'
	has out 'in 3 threads'
	judge 0 "$pool" 'main(start) @2 work(rest(usleep) take job(y) job(x) job(x))' -q
	judge 0 "$pool" 'main(start work(take job(y) take)) @2 work(take job(x) job(x))' --format unified
	[ ! -s out ] || fail 'equal runs have a diff'
	judge 0 'main(take job(x) take job(y) take done)' 'main(take job(y) take job(x) take done)'
	judge 0 'main @2 work(job(split job(x) job(y)))' 'main @2 work(job(split job(y))) @3 work(job(x))'
	judge 0 'main @2 work(job job job) @3 work(job)' 'main @2 work(job job) @3 work(job job)' --ignore-repeats
}

test_the_odd_job_is_shown_against_its_nearest_match() {
	judge 1 'main @2 work(job(a b c) job(p q r)) @3 work(job(x))' \
		'main @2 work(job(x)) @3 work(job(p q r fail) job(a b c retry))' --all
	has out '2 differences: 0 calls only in A, 2 only in B'
	has out 'B calls retry, where A returns.'
	has out "B's job is the 2nd call of job in thread 3; its nearest match in A is the 1st in thread 2"
	judge 1 "$pool" 'main(start) @2 work(take job(x) job(y)) @3 work(job(z))'
	has out '2 -> 1           x'
	lacks out 'Only A calls'
	judge 1 "$pool" 'main(start) @2 work(take job(x) job(y)) @3 work(job(z))' --format unified
	equal "$(grep '^[-+] ' out | tr -d ' ' | xargs)" '-x +z'
}

test_a_job_of_one_side_is_one_difference() {
	judge 1 "$pool" 'main(start) @2 work(take job(x) take job(y) take job(x) take job(y))'
	has out 'B does a job that A does not: the 4th call of job in thread 2.'
	has out '1 difference'
	expect 1 cgdiff --task job -q b.log a.log
	expect 1 cgdiff --task job --format html b.log a.log
	has out 'A does a job that B does not'
}

test_what_is_no_job_still_counts() {
	judge 1 "$pool" 'main(start) @2 work(take(grow(copy)) job(x) job(y) job(x))'
	has out 'Between jobs, only B ever calls grow from take in thread 2.'
	has out '1 difference'
	judge 1 'main(load check work(job)) @2 work(job)' 'main(check load work(job job)) @2 work'
	has out 'B calls check before load'
	judge 1 'main @2 begin(work(job)) @3 begin(log(a b))' 'main @2 begin(work(job)) @3 begin(log(b a))'
	has out 'B calls b before a'
}

test_a_pruned_dump_keeps_the_rule() {
	judge 0 "$pool" 'main(start) @2 work(take job(y) job(x) job(x))'
	cgdiff pack --task job a.log -o a.cgd
	cgdiff pack --task job b.log -o b.cgd
	expect 0 cgdiff a.cgd b.log
	expect 0 cgdiff a.cgd b.cgd
	equal "$(cgdiff show a.cgd)" "$(cgdiff show a.log)"
	tree_log 'main(start) @2 work(take job(y) job(x) job(z))' >c.log
	expect 1 cgdiff a.cgd c.log
	has out 'B calls z, where A calls x.'
}

test_the_hint_names_the_job_that_noise_learns() {
	need valgrind
	compile pool
	for run in '1 999' '4 999' '4 137'; do
		# shellcheck disable=SC2086
		cgdiff record -o "$run.cgd" -- ./pool $run 2>err
	done
	for other in '4 999.cgd' '4 137.cgd'; do
		expect 1 cgdiff '1 999.cgd' "$other"
		has out '--task run_job compares'
	done
	expect 1 cgdiff --format json --noise '4 999.cgd' '1 999.cgd' '4 137.cgd'
	json '[.noise, .first.b.next]' '[["task run_job"],"reject"]'
}

test_a_real_pool() {
	need valgrind
	compile pool
	expect 0 cgdiff run --task run_job './pool 1 999' './pool 4 999'
	lacks out 'differ'
	expect 1 cgdiff run --task run_job --format json './pool 2 999' './pool 4 137'
	json '[.totals.hunks, .first.b.next, .first.stack]' '[1,"reject",["work","run_job"]]'
	expect 1 cgdiff run --task run_job --why './pool 1 999' './pool 1 137'
	lacks out 'the code itself'
}

test_skipped_calls_between_jobs_count() {
	judge 1 'main @2 work(job commit job commit) @3 work(job commit)' \
		'main @2 work(job commit) @3 work(job job)'
	has out 'Between jobs, A makes 3 calls and B only 1 of commit from work.'
	judge 1 'main(job job flush job job flush job)' 'main(job job flush job job job)'
	judge 0 'main @2 work(job job flush) @3 work(job job flush)' 'main @2 work(job job job flush job)'
	has out 'what threads do between jobs'
}

# Each job gets a number, and something that differs from run to run.
test_the_values_and_branches_of_jobs_count() {
	need_tracer
	need_feature libdw
	cat >t.c <<-'C'
		#include <pthread.h>
		#include <stdlib.h>
		static int workers, odd_value, odd_branch;
		static volatile int sink;
		void job(int number, int worker) { if (number == odd_branch) sink++; }
		void *work(void *worker) {
			for (int n = (long)worker; n < 150; n += workers)
				job(n == odd_value ? -1 : n, (long)worker);
			return 0;
		}
		int main(int c, char **v) {
			workers = atoi(getenv("W")), odd_value = atoi(getenv("V")), odd_branch = atoi(getenv("B"));
			for (long i = 0; i < 3; i++) {
				pthread_t thread;
				pthread_create(&thread, 0, work, (void *)(i < workers ? i : 999));
				pthread_join(thread, 0);
			}
		}
	C
	"$CC" -w -g -pthread t.c -o t
	for run in 1_999_999 3_999_999 3_77_999 3_999_77; do
		rest=${run#*_}
		W=${run%%_*} V=${rest%_*} B=${rest#*_} cgdiff record --keep values,branches -o $run.cgd ./t 2>err
	done
	set -- --task job --ignore-branches main --ignore-value job:worker --format json 1_999_999.cgd
	expect 0 cgdiff "$@" 3_999_999.cgd
	expect 1 cgdiff "$@" 3_77_999.cgd
	json '.firsts.value | [.name, .a, .b]' '["number","77","-1"]'
	expect 1 cgdiff "$@" 3_999_77.cgd
	json '[.firsts.branch.line, .firsts.value]' '[5,null]'
	expect 1 cgdiff --task job --compare values 1_999_999.cgd 3_999_999.cgd
}
