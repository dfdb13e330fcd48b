# shellcheck shell=sh
# Discounting noise: what it may not hide, and the commands that take it.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# Good runs in which pick's callees are noise. 1.log is A.
picking_runs() {
	tree_log 'main(start pick(x(log) y check) pick(y check) end(log))' >1.log
	tree_log 'main(start pick(y check) pick(y check) pick(x(log) check) end(log))' >2.log
	tree_log 'main(start pick(x(log) x(log) y check) end(log))' >3.log
	set -- --noise 2.log --noise 3.log 1.log
	goods=$*
}

# against STATUS TREE [OPTION]...
against() {
	tree_log "$2" >b.log
	status=$1
	shift 2
	# shellcheck disable=SC2086
	expect "$status" cgdiff "$@" $goods b.log
}

test_a_new_call_survives_and_leads() {
	picking_runs
	against 0 'main(start pick(y x(log) check) pick(y y check) end(log))'
	has out 'since the 3 good runs differ'
	for option in --first --all; do
		against 1 'main(start start pick(x(log) y check) pick(x(log(spill)) check) end(log) end)' \
			--format json $option
		json '.first | [.stack, .ordinal, .b.next, .a.action]' \
			'[["main","pick","x","log"],2,"spill","absent"]'
		json '[.first.sentence, .totals.hunks, .good_runs]' \
			'["B calls spill from log, which none of the 3 good runs does",2,3]'
	done
	against 1 'main(start pick(x(log) y(log) check) end(log))'
	has out 'B departs from the good runs, in y:'
	has out 'B calls log from y, which none'
	against 1 'main(start pick(x(log) y(log) check) end(log))' -q
	against 0 'main(start pick(x(log) y(log) check) end(log))' --leaf y
	against 0 'main(start pick(x(log) y(spill) check) end(log))' --ignore spill
}

test_a_new_call_outside_the_noise_keeps_its_partner() {
	picking_runs
	against 1 'main(start pick(x(log) y check) end(spill))' --format json
	json '.first | [.a.next, .b.next, .hints]' \
		'["log","spill",["B calls spill from end, which none of the 3 good runs does"]]'
	against 1 'main(start start pick(x(log) y check) end(spill))' --format json
	json '[.first.a.next, .first.b.next, .totals.hunks]' '["log","spill",2]'
}

test_a_missing_call_survives_and_leads() {
	picking_runs
	against 1 'main(start pick(x(log) check) pick(x(log) check) end(log))' --format json
	json '.first | [.stack, .a.next, .sentence]' \
		'[["main","pick"],"y","B never calls y from pick, which each of the 3 good runs does"]'
}

test_what_good_runs_do_to_each_other_is_only_a_warning() {
	tree_log 'main(init(grow shrink) pick(x) pick(x))' >1.log
	tree_log 'main(init(grow shrink) pick(x) pick(x grow) pick(x))' >2.log
	tree_log 'main(init(grow shrink) pick(x x))' >3.log
	goods='--noise 2.log --noise 3.log 1.log'
	against 0 'main(init(grow shrink) pick(x) pick(x shrink))'
	has err 'B calls shrink from pick, which none of the 3 good runs does; that was taken for noise'
	against 1 'main(init(grow shrink) pick(x) pick(x spill))'
}

test_inlining_is_no_departure() {
	need_tracer
	need_feature libdw
	program <<-'C'
		static volatile int sink;
		__attribute__((noinline)) void leaf(void) { sink++; }
		__attribute__((noinline)) void spill(void) { sink--; }
		static inline void middle(int odd) { leaf(); if (odd) spill(); sink++; }
		__attribute__((noinline)) void pick(int odd) { middle(odd); sink++; }
		int main(int c, char **v) {
			for (int i = atoi(v[1]); i > 0; i--) { pick(c > 2); if (i % 2) leaf(); }
		}
	C
	"$CC" -g -w -O1 t.c -o fast
	for rounds in 1 2 5; do
		cgdiff record -o $rounds.cgd -- ./t $rounds 2>err
	done
	cgdiff record -o same.cgd -- ./fast 3 2>err
	cgdiff record -o odd.cgd -- ./fast 3 odd 2>err
	set -- --ignore-inlining --noise 2.cgd --noise 5.cgd 1.cgd
	expect 0 cgdiff "$@" same.cgd
	expect 1 cgdiff --format json "$@" odd.cgd
	json .firsts.call.b.next '"spill"'
}

test_saved_rules_hide_no_new_call() {
	picking_runs
	against 1 'main(start pick(x(log) y(spill) check) end(log))' --save-rules saved
	has saved 'noise pick -> '
	has saved 'expected x -> log'
	tree_log 'main(start pick(x(log) y(spill) check) end(log))' >new.log
	expect 1 cgdiff --rules saved --format json 1.log new.log
	has out spill
	expect 0 cgdiff --rules saved 1.log 2.log
	[ ! -s err ] || fail "it warns: $(cat err)"
	cgdiff pack --rules saved 1.log -o pruned.cgd
	expect 0 cgdiff pruned.cgd 2.log
	expect 1 cgdiff pruned.cgd new.log
	expect 1 cgdiff --rules saved --noise 2.log 1.log new.log
	for other in same ./same; do
		against 2 main -o same --save-rules $other
		has err 'need different files'
		[ ! -e same ] || fail 'it was written'
	done
}

test_a_batch_takes_folders_of_good_runs() {
	picking_runs
	mkdir -p A/in B/in two/in three
	for name in in/steady broken; do
		cp 1.log A/$name.log
		zstd -q 2.log -o two/$name.log.zst
	done
	cp 3.log three/broken.log
	cp 2.log B/in/steady.log
	tree_log 'main(start pick(x(log) y(spill) check) end(log))' >B/broken.log
	expect 1 cgdiff batch --format json --noise two --noise three A B
	json '.summary | [.same, .diverged]' '[1,1]'
	has out 'B calls spill from y, which none of the 3 good runs does'
	has err 'three has no good run of in/steady'
	printf 'A/in/steady.log\tB/in/steady.log\tin/steady\n' >list
	expect 0 cgdiff --noise two --manifest list
	expect 2 cgdiff --noise two -o two/broken.log.zst A B
	expect 2 cgdiff --noise absent A B
	has err 'cannot read the folder absent'
}

# Each run takes a ticket, and loops as often as that says.
test_run_repeats_a() {
	need valgrind
	program <<-'C'
		void step(void) {}
		void probe(long left) { while (left-- > 0) step(); }
		int main(int c, char **v) {
			int fd = open("tickets", O_WRONLY | O_APPEND | O_CREAT, 0600);
			char wanted;
			write(fd, "x", 1);
			for (long left = lseek(fd, 0, SEEK_CUR); left > 0; left--)
				step();
			read(0, &wanted, 1);
			probe(lseek(fd, 0, SEEK_CUR));
			if (v[1][0] == wanted)
				bad();
		}
	C
	echo 1 | expect 1 cgdiff run --repeat 2 --why --stdin - --timeout 200 --save-rules saved \
		--format json './t 0' './t 1'
	json '[.first.b.next, .good_runs, .totals.hunks]' '["bad",3,1]'
	! has_tracer || json .first.branch.line 18
	has saved 'ignore-repeats main -> step'
	cgdiff record -o stored.cgd -- ./t 0 </dev/null 2>err
	expect 0 cgdiff run -q --compare calls --noise stored.cgd './t 0' './t 0'
	expect 2 cgdiff run --save-rules saved ./t ./t
	has err 'needs --repeat or --noise'
	expect 2 cgdiff run --repeat 1 --save-rules t ./t ./t
	has err 'is an input'
}

test_every_aspect_has_its_noise() {
	need_tracer
	need_feature libdw
	compile tickets
	for run in 1 2 3 same value branch output; do
		cgdiff record --keep input,values,branches,output -o $run.cgd -- \
			./tickets "$(echo $run | cut -c1)" >/dev/null 2>err
	done
	set -- --ignore-value main --compare all --format json
	expect 0 cgdiff "$@" --noise 2.cgd --noise 3.cgd --save-rules saved 1.cgd same.cgd
	json '[.firsts[] | values]' '[]'
	for rule in 'ignore-repeats main -> poll_once' 'ignore-value book:ticket' 'ignore-branches spin' \
		'ignore-output stdout:1-3:1' 'ignore-output stdout:4:2' 'ignore-input counter'; do
		grep -qxF -- "$rule" saved || fail "not saved: $rule"
		has out "\"$rule\""
	done
	for noise in '--noise 2.cgd --noise 3.cgd' '--rules saved'; do
		# shellcheck disable=SC2086
		{
			expect 1 cgdiff "$@" $noise 1.cgd value.cgd
			json '.firsts.value | [.function, .name, .a, .b]' '["book","amount","7","8"]'
			expect 1 cgdiff "$@" $noise 1.cgd branch.cgd
			json '.firsts.branch | [.function, .line]' "[\"clamp\",$(line_of tickets planted)]"
			expect 1 cgdiff "$@" $noise 1.cgd output.cgd
			json '.firsts.output | [.line, .a, .b]' \
				'[4,"took 1.5 s, total 120","took 7.5 s, total 121"]'
		}
	done
	expect 1 cgdiff -q --compare output --noise 2.cgd 1.cgd output.cgd
	expect 0 cgdiff -q --compare output --noise 2.cgd 1.cgd same.cgd
	expect 0 cgdiff --compare output --ignore-output 'std*' 1.cgd output.cgd
	expect 0 cgdiff --compare output --ignore-output stdout:1:1 --ignore-output stdout:2- 1.cgd output.cgd
	expect 1 cgdiff --compare output --ignore-output stdout:1-3 --ignore-output stdout:4:5 1.cgd output.cgd
	for bad in stdout:0 stdout:3-2 stdout:1:0 stdout:x :1; do
		expect 2 cgdiff --ignore-output $bad 1.cgd 2.cgd
		has err 'needs NAME[:LINES[:WORD]]'
	done
}

# pool_log TREE TREE: a main thread, and two workers that make these calls.
pool_log() {
	{
		tree_log 'main(start finish)' | sed '$d' | sed '$d'
		for thread in 2 3; do
			echo ">> thread $thread (was $((thread - 1)))"
			tree_log "worker($1)" | grep ' > '
			shift
		done
		tree_log '' | tail -n 2
	}
}

test_jobs_are_learnt_as_tasks() {
	pool_log 'job(a) job(b) job(a poll)' 'job(c)' >1.log
	pool_log 'job(b) job(c)' 'job(a poll poll) job(a)' >2.log
	pool_log 'job(a)' 'job(c) job(a poll) job(b)' >same.log
	pool_log 'job(a)' 'job(c) job(b poll) job(b)' >b.log
	expect 0 cgdiff --format json --noise 2.log 1.log same.log
	json .noise '["task job","ignore-repeats job -> poll"]'
	expect 1 cgdiff --format json --noise 2.log 1.log b.log
	json '[.first.a.next, .first.b.next, .totals.hunks]' '["a","b",1]'
	expect 0 cgdiff --format json --task job --noise 2.log 1.log same.log
	json .noise '["ignore-repeats job -> poll"]'
}

test_a_function_that_waits_on_others_is_noise_throughout() {
	tree_log 'main(feed(pthread_mutex_lock copy) feed(copy) done)' >1.log
	tree_log 'main(feed(copy) feed(copy) done)' >2.log
	goods='--noise 2.log 1.log'
	against 0 'main(feed(pthread_mutex_lock copy copy) feed done)' --format json
	json .noise '["ignore feed -> *"]'
	against 1 'main(feed(copy) feed(copy spill) done)'
	has out 'B calls spill from feed'
}

# edges COST CALLEE=CALLS...: a profile of main.
edges() {
	printf 'events: Ir\nfn=main\n1 %s\n' "$1"
	shift
	for edge; do
		printf 'cfn=%s\ncalls=%s 1\n1 0\n' "${edge%=*}" "${edge#*=}"
	done
}

test_profiles_have_noise() {
	edges 1000 poll=3 work=5 >a
	edges 1300 poll=9 work=5 retry=1 >good
	edges 1320 poll=5 work=5 retry=4 >same
	expect 0 cgdiff --noise good --cost-limit 2 --save-rules saved a same
	has out 'ignore-count main -> poll'
	has err 'range from 1,000 to 1,300'
	expect 0 cgdiff --rules saved a same
	expect 1 cgdiff --noise good --cost-limit 1 a same
	edges 1000 poll=5 work=6 >b
	expect 1 cgdiff --noise good a b
	has out 'main calls work 5 times in A, but 6 times in B.'
	edges 1000 work=50 >b
	expect 1 cgdiff --noise good a b
	has out 'main calls poll 3 times in A, but never in B; each of the 2 good runs makes that call.'
	edges 1000 work=50 spill=1 >b
	expect 1 cgdiff --noise good --format json a b
	json .first.b.next '"spill"'
}
