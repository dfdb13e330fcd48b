# shellcheck shell=sh
# cgdiff batch: pairing, verdicts, groups and reports.

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"

test_pairs_by_path_whatever_the_suffixes() {
	need zstd
	put 'main(one)' one.log B/one.log
	put 'main(two)' 'A/deep/é 2.log' 'B/deep/é 2'
	put 'main(three)' A/three.log B/one.more.log A/one.more.gz three.log
	cgdiff pack one.log -o A/one.cgd
	zstd -q three.log -o B/three.log.zst
	expect 0 cgdiff batch --format json A B/
	json '[.pairs[] | [.name, .a, .b]]' '[["deep/é 2","A/deep/é 2.log","B/deep/é 2"],["one","A/one.cgd","B/one.log"],["one.more","A/one.more.gz","B/one.more.log"],["three","A/three.log","B/three.log.zst"]]'
	json '[.schema, .summary, .groups]' '[1,{"same":4,"diverged":0,"unknown":0,"missing":0,"errors":0},[]]'
	expect 0 cgdiff batch A B
	equal "$(cat out err)" '4 pairs: 4 same.'
}

test_two_folders_are_a_batch() {
	mixed_suite
	expect 2 cgdiff batch -j 2 --shard 1/1 --junit batch.xml A B
	mv out batch.txt
	expect 2 cgdiff -j 2 --shard 1/1 --junit plain.xml A B
	cmp out batch.txt
	cmp plain.xml batch.xml
}

test_exit_status_takes_the_worst() {
	put 'main(a)' A/same.log B/same.log
	expect 0 cgdiff batch -q A B
	put 'main(a)' B/other.log
	expect 1 cgdiff batch -q A B
	mv B/other.log A
	expect 1 cgdiff batch -q A B
	put 'main(b)' B/other.log
	expect 1 cgdiff batch -q A B
	equal "$(cat out err)" ''
	: >B/same.log
	expect 2 cgdiff batch -q A B
	has err 'same: B/same.log is empty'
}

test_no_pairs_is_trouble() {
	mkdir A B
	expect 2 cgdiff batch A B
	has err 'there are no traces in A or B'
	put 'main' A/one.log
	expect 2 cgdiff batch A typo
	has err 'cannot read the folder typo/'
	expect 2 cgdiff batch A/one.log B
	has err 'Not a directory'
	expect 2 cgdiff batch '' B
	has err 'name is empty'
}

test_text_explains_each_group_once() {
	mixed_suite
	expect 2 cgdiff batch A B
	equal "$(grep -c '^The runs diverge' out)" 2
	equal "$(grep -E '^(==|  [a-z/]+(  |:)|[0-9]+ pairs)' out | cut -c -60)" '== Group 1 of 2: 3 pairs diverge in save
  cart       1 difference
  net/sync   2 differences
  user       1 difference
== Group 2 of 2: 1 pair diverges in main
  boot   1 difference
== Missing
  gone: only in A: A/gone.log
  new: only in B: B/new.log
== Errors
  bad: B/bad.log is not a callgrind log, a dump or a profile
8 pairs: 1 same, 4 diverged in 2 groups, 2 missing, 1 error.'
	has err 'bad: B/bad.log is not'
	expect 2 cgdiff batch --all A B
	equal "$(grep -c '^The runs diverge' out)" 4
}

test_json_holds_groups_and_each_report() {
	mixed_suite
	expect 1 cgdiff --format json A/cart.log B/cart.log
	alone=$(jq -c . out)
	expect 2 cgdiff batch --format json A B
	json .summary '{"same":1,"diverged":4,"unknown":0,"missing":2,"errors":1}'
	json '[.groups[] | [.place, .kind, .pairs]]' '[["save","inserted",["cart","net/sync","user"]],["main","replaced",["boot"]]]'
	json '[.pairs[] | [.name, .verdict, .group, .report.verdict]]' '[["bad","error",null,null],["boot","diverged",1,"diverged"],["cart","diverged",0,"diverged"],["gone","missing",null,null],["idle","same",null,"same"],["net/sync","diverged",0,"diverged"],["new","missing",null,null],["user","diverged",0,"diverged"]]'
	json '.pairs[2].report' "$alone"
	json '.pairs[3] | [.a, .b, .message]' '["A/gone.log",null,"only in A: A/gone.log"]'
}

test_other_changes_in_one_function_are_other_groups() {
	put 'main(save(open close))' A/1.log A/2.log A/3.log
	put 'main(save(open sync close))' B/1.log
	put 'main(save(open lock close))' B/2.log
	put 'main(save(close))' B/3.log
	put 'main(load(open close))' A/4.log
	put 'main(load(open sync close))' B/4.log
	expect 1 cgdiff batch --format json A B
	json '[.groups[].pairs]' '[["1"],["2"],["3"],["4"]]'
}

test_junit_has_a_case_for_each_pair() {
	mixed_suite
	expect 2 cgdiff batch -q --color always --junit calls.xml A B
	equal "$(cat out)" ''
	xpath calls.xml 'concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors)' 861
	xpath calls.xml 'concat(count(//testcase), count(//failure), count(//error))' 861
	xpath calls.xml 'count(//testcase[@name="idle"]/*)' 0
	xpath calls.xml 'string(//testcase[@name="new"]/failure/@type)' missing
	xpath calls.xml 'string(//testcase[@name="user"]/failure/@message)' \
		'B calls sync, where A goes on to close'
	xpath calls.xml 'contains(//testcase[@name="user"]/failure, "main > user > save")' true
	lacks calls.xml '\x1b'
}

test_unified_gives_each_pair_its_diff() {
	mixed_suite
	expect 2 cgdiff batch --format unified A B
	equal "$(grep -c '^+++ B/' out) $(grep -c '^+ *sync$' out)" '4 3'
	has out 'Pair gone: only in A'
}

test_output_does_not_depend_on_jobs() {
	mixed_suite
	# The first pair takes longest, so that the others overtake it.
	put "main($(seq -f 'f%g' 20000 | xargs))" A/a.log B/a.log
	for format in text json html unified; do
		for jobs in 1 7; do
			expect 2 cgdiff batch -j $jobs --format $format --ignore nothing --junit xml A B
			cat out err xml >all$jobs
		done
		cmp all1 all7
	done
}

test_shards_cover_each_pair_once() {
	put 'main' A/1.log A/2.log A/3.log A/4.log A/5.log
	cp -R A B
	for shard in '1/3 ["1","4"]' '2/3 ["2","5"]' '3/3 ["3"]'; do
		expect 0 cgdiff batch --format json --shard "${shard% *}" A B
		json '[.pairs[].name]' "${shard#* }"
	done
	expect 2 cgdiff batch --shard 6/6 A B
	has err 'shard 6 of 6 has no pairs'
	for wrong in 0/3 4/3 1 1/ /3 1/3x -1/3 1/99999999999; do
		expect 2 cgdiff batch --shard $wrong A B
		has err 'takes I/N'
	done
}

test_bad_files_stop_only_their_own_pairs() {
	put 'main(a)' A/cut.log A/dangling.log A/pipe.log A/twice.log A/z.log B/z.log \
		B/twice.log B/twice.log.gz
	cgdiff pack A/cut.log -o - | head -c 60 >B/cut.cgd
	ln -s nowhere B/dangling.log
	mkfifo B/pipe.log
	expect 2 cgdiff batch --format json A B
	json '[.pairs[].verdict]' '["error","error","error","error","same"]'
	has err 'cannot open B/dangling.log'
	has err 'B/pipe.log is not a regular file'
	has err 'B/twice.log and B/twice.log.gz have the same name'
}

test_unreadable_folder_is_an_error() {
	put 'main' A/one.log B/one.log B/locked/two.log
	# Root may read anything, but nobody can open a path that is too long.
	long=$(printf '%0200d' 0)
	mkdir -p "A/$(seq 15 | sed "s/.*/$long/" | paste -sd /)"
	half=$(seq 10 | sed "s/.*/$long/" | paste -sd /)
	(cd "A/$half/$long/$long/$long/$long/$long" && mkdir -p "$half")
	chmod 0 B/locked
	expect 2 cgdiff batch --format json A B
	json '[.pairs[0].verdict, .summary.same]' '["error",1]'
	[ -r B/locked ] || has err 'cannot open B/locked: Permission denied'
}

test_only_traces_are_paired() {
	put 'main' A/one.log B/one.log A/.git/two.log
	echo '*.tmp' | tee A/.gitignore >A/._one.log
	echo 'What these are.' >A/README.md
	cp "$BUILD/cgdiff" B/one
	: >B/one.stdout
	ln -s . A/loop
	expect 0 cgdiff batch A B
	has out '1 pair: 1 same.'
	has err 'skipped A/README.md, which is not a trace'
	has err 'skipped 2 files that are not traces, such as B/one'
	mv B A/fresh
	expect 0 cgdiff batch A A/fresh
}

test_a_name_may_start_with_a_dot() {
	put 'main(a)' A/.env.log A/.config/t.log
	put 'main(b)' B/.env.log B/.config/t.log
	expect 1 cgdiff batch --format json A B
	json '[.pairs[] | .name + " " + .verdict]' '[".config/t diverged",".env diverged"]'
}

test_rules_apply_to_every_pair() {
	put 'main(work)' A/1.log A/2.log B/2.log
	put 'main(log_line work)' B/1.log
	expect 0 cgdiff batch --ignore 'log_*' --ignore wrok A B
	equal "$(grep -c warning err)" 1
	has err wrok
	expect 0 cgdiff batch --ignore 'log_*' --shard 2/2 A B
	equal "$(cat err)" ''
}

test_warnings_name_their_pair() {
	put 'main(work)' A/killed.log
	mkdir B
	sed '/Events/,$d' A/killed.log >B/killed.log
	cgdiff batch --junit calls.xml A B >out 2>err || true
	has err 'warning: killed: B/killed.log is cut off'
	xpath calls.xml 'contains(//testcase/system-err, "cut off")' true
}

test_reports_never_replace_an_input() {
	put 'main' A/one.log B/one.log kept.log
	for option in -o --junit; do
		expect 2 cgdiff batch $option B/one.log A B
		has err 'is an input'
	done
	cmp B/one.log kept.log
	expect 2 cgdiff batch -o report --junit report A B
	has err 'need different files'
}

test_failed_writes_are_trouble() {
	put 'main' A/one.log B/one.log
	expect 2 cgdiff batch --junit nowhere/calls.xml A B
	has err 'cannot write nowhere/calls.xml'
	for option in -o --junit; do
		expect 2 cgdiff batch $option /dev/full A B
		has err 'No space left'
	done
	expect 2 env TMPDIR=nowhere cgdiff batch A B
	has err 'scratch file'
}

test_options_must_suit_the_operands() {
	put 'main' A/one.log B/one.log
	expect 2 cgdiff --update A/one.log B/one.log
	has err 'an option for two folders'
	expect 2 cgdiff --gdb A B
	has err 'an option for a single pair'
	expect 2 cgdiff --noise A --save-rules learnt A B
	has err 'an option for a single pair'
	expect 2 cgdiff batch --manifest list A B
	has err 'either two folders or --manifest'
}

test_many_pairs_need_few_descriptors() {
	put 'main(a)' a.log
	put 'main(b)' b.log
	mkdir A B
	# shellcheck disable=SC2046
	tee $(seq -f A/%g.log 150) <a.log >/dev/null && tee $(seq -f B/%g.log 150) <b.log >/dev/null
	expect 0 sh -c 'ulimit -n 40 && exec cgdiff batch -j 64 --update --format json --junit x A B'
	json '[.summary.diverged, (.groups | length)]' '[150,1]'
}

# profile CALLS OWN_COST FILE: main calls work so many times.
profile() {
	printf '%s\n' '# callgrind format' 'events: Ir' 'ob=/bin/demo' 'fn=main' "1 $2" 'cfn=work' \
		"calls=$1 5" '1 50' 'fn=work' '5 50' "totals: $(($2 + 50))" >"$3"
}

test_profiles_are_pairs_too() {
	put 'main' A/mixed.log
	mkdir B
	for file in A/costly.out A/more.out A/most.out A/same.out B/same.out B/mixed; do
		profile 1 50 $file
	done
	profile 1 90 B/costly.out
	profile 2 50 B/more.out
	profile 9 50 B/most.out
	expect 2 cgdiff batch --format json --junit calls.xml A B
	json '[.pairs[].verdict]' '["same","error","diverged","diverged","same"]'
	json '[.groups[] | [.kind, .pairs]]' '[["profile",["more.out","most.out"]]]'
	json '.pairs[3].report.inputs.b.calls' 9
	xpath calls.xml 'contains(//testcase[@name="most.out"]/failure, "B/most.out")' true
	rm B/mixed
	expect 1 cgdiff batch --format html --cost-limit 10 A B
	xpath out 'count(//details/article[.//table[@class="ruled"]])' 2
	cp -R A before
	expect 2 cgdiff batch --update A B
	diff -r A before
}

test_a_limited_same_says_so_everywhere() {
	put 'main(a)' A/whole.log B/whole.log
	sed '/Events/,$d' A/whole.log | tee A/cut.log >B/cut.log
	verdict='The runs made the same calls, but both traces are cut off'
	expect 0 cgdiff --accept cut-off A/cut.log B/cut.log
	has out "$verdict."
	expect 0 cgdiff --accept cut-off --format unified A/cut.log B/cut.log
	has err "$verdict"
	expect 0 cgdiff --accept cut-off --format html A/cut.log B/cut.log
	xpath out 'string(//h1)' "$verdict"
	expect 0 cgdiff batch --accept cut-off A B
	has out "  cut: $verdict"
	has out '2 pairs: 2 same (1 with limits).'
	expect 0 cgdiff batch --accept cut-off --format unified A B
	equal "$(cat out)" "Pair cut: $verdict"
	expect 0 cgdiff batch --accept cut-off --format json A B
	json '[.summary.same, .limited, (.pairs[].report.limits | map(.kind))]' \
		'[2,["cut"],["cut-off","cut-off"],[]]'
	expect 0 cgdiff batch --accept cut-off --format html A B
	xpath out 'string(//*[@id="limited"]/following-sibling::ul/li)' "cut: $verdict"
	expect 0 cgdiff batch --accept cut-off -q --junit out.xml A B
	xpath out.xml 'concat(count(//system-out), //testcase[@name="cut"]/system-out)' "1$verdict."
}

test_a_hole_is_no_verdict_anywhere() {
	put 'main(a)' A/whole.log B/whole.log
	sed '/Events/,$d' A/whole.log | tee A/cut.log >B/cut.log
	verdict='No verdict: no difference was seen, but both traces are cut off'
	for format in text html; do
		expect 2 cgdiff --format $format A/cut.log B/cut.log
		has out "$verdict."
		has out 'A/cut.log is cut off: the run was killed'
		has out '--accept cut-off'
	done
	expect 2 cgdiff --format unified A/cut.log B/cut.log
	has err "$verdict"
	expect 2 cgdiff -q A/cut.log B/cut.log
	expect 2 cgdiff --accept children A/cut.log B/cut.log
	expect 2 cgdiff batch --junit out.xml A B
	has out "  cut: $verdict"
	has out '2 pairs: 1 same, 1 unknown.'
	xpath out.xml 'concat(/testsuites/@errors, //testcase[@name="cut"]/error/@type)' 1unknown
	expect 2 cgdiff batch --format json A B
	json '[.summary.unknown, .pairs[0].verdict, (.pairs[0].report.limits | map(.hole))]' \
		'[1,"unknown",[true,true]]'

	# A difference that was seen stands, holes or not.
	put 'main(b)' B/whole.log
	expect 1 cgdiff batch A B
	expect 1 cgdiff A/cut.log B/whole.log
}

test_wrappers_get_no_verdict() {
	mkdir A B
	callgrind a.log env true
	cp a.log A/t.log
	cp a.log B/t.log
	expect 2 cgdiff batch --format json A B
	json '[.summary.unknown, (.pairs[0].report.limits[0].text | contains("exec"))]' '[1,true]'
}
