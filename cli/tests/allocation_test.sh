# shellcheck shell=sh
# Each allocation of a command fails in turn, those of the C library and zstd included.

REASONS='[Mm]emory|cannot start a thread'

prepare() {
	compile failing_malloc -shared -fPIC -ldl
	tree_log 'main(load(read) step(mix) step(mix) a b gone(x) run(y z) done)' >a.log
	tree_log 'main(load(read) step(mix) step(mix) step(mix) b a wrap(run(y z)) other)' >b.log
}

# attempt FROM TO ARG...: runs cgdiff with these allocations failing, and sets $status.
attempt() {
	from=$1 to=$2 status=0
	shift 2
	rm -f reached
	echo old >result
	ASAN_OPTIONS=${ASAN_OPTIONS:?}:verify_asan_link_order=0 LD_PRELOAD=./failing_malloc \
		FAIL_FROM=$from FAIL_TO=$to FAIL_MARK=reached cgdiff "$@" >out 2>err || status=$?
}

# survives_failing COUNT STATUS ARG...: COUNT allocations in a row fail, from each one in turn.
# The command writes the file result. It does so as if nothing had failed, or exits 2, gives the
# reason and leaves the old file alone. A batch may instead write the reason into its report.
survives_failing() {
	count=$1 right_status=$2 number=0 refusals=0
	shift 2
	expect "$right_status" cgdiff "$@"
	mv result right
	while number=$((number + 1)) && attempt $number $((number + count - 1)) "$@" &&
		[ -e reached ]; do
		if [ "$status" -eq 2 ]; then
			refusals=$((refusals + 1))
			grep -qE "$REASONS" err || fail "allocation $number: the wrong reason"
			read -r kept <result
			[ "$kept" = old ] || grep -qE "$REASONS" result ||
				fail "allocation $number: the old file was replaced"
		elif [ "$status" -ne "$right_status" ] || ! cmp -s result right; then
			fail "allocation $number: exit $status; $(diff right result)"
		fi
	done
	equal "$status" "$right_status"
	[ $number -gt 1 ] || skip 'this build has an allocator that cannot be replaced'
	[ $refusals -gt 10 ] || fail "only $refusals of $number failures had an effect"
	equal "$(find . -name '*.part')" ''
}

test_text_report() {
	prepare
	survives_failing 1 1 --all a.log b.log -o result
}

test_json_report_of_threads_and_compressed_logs() {
	prepare
	survives_failing 1 1 --format json "$TESTDATA/logs/threads.log.zst" \
		"$TESTDATA/logs/signal_nested.log.zst" -o result
}

test_unified_report_of_dumps() {
	prepare
	cgdiff pack a.log -o a.cgd
	cgdiff pack b.log -o b.cgd
	survives_failing 1 1 --format unified a.cgd b.cgd -o result
}

test_same_verdict_under_rules() {
	prepare
	printf '%s\n' 'ignore gone' 'hide main -> wrap' 'unordered main' 'ignore-repeats' \
		'rename other=done' 'leaf absent' >rules
	# glibc's regcomp leaks when it runs out of memory. The rules' own tests look for our leaks.
	echo 'leak:posix/reg' >leaks
	export LSAN_OPTIONS=suppressions=leaks:print_suppressions=0
	survives_failing 1 0 --rules rules a.log b.log -o result
}

test_jobs_and_odd_rounds() {
	prepare
	tree_log 'main(a(x) a(x) a(x)) @2 work(job(x) job(y))' >a.log
	tree_log 'main(a(x) a(y) a(x)) @2 work(job(y) fail) @3 work(job(z) job)' >b.log
	survives_failing 1 1 --task job --ignore-repeats --all a.log b.log -o result
}

test_show_stats_of_gzip() {
	need_feature gzip
	prepare
	gzip a.log
	survives_failing 1 0 show --stats a.log.gz -o result
}

test_pack() {
	prepare
	survives_failing 1 0 pack "$TESTDATA/logs/crash_segv.log.zst" -o result
}

test_pack_with_rules() {
	prepare
	survives_failing 1 0 pack --ignore mix a.log -o result
}

test_memory_that_stays_exhausted() {
	prepare
	survives_failing 1000000 1 -y a.log b.log -o result
}

test_html_report() {
	prepare
	survives_failing 1 1 --format html a.log b.log -o result
}

test_system_calls() {
	prepare
	survives_failing 1 0 show --syscalls "$TESTDATA/logs/syscalls.log.zst" -o result
}

test_level_2_log() {
	prepare
	survives_failing 1 0 show "$TESTDATA/logs/level2.log.zst" -o result
}

test_trace_events() {
	prepare
	survives_failing 1 0 show --format chrome a.log -o result
}

test_jit_map() {
	prepare
	survives_failing 1 0 show --jit-map "$TESTDATA/fuzz/jit_map/overlap.map" a.log -o result
}

test_profiles() {
	prepare
	sed 's/^calls=1 /calls=2 /' "$TESTDATA/fuzz/profile/one-part" >changed
	survives_failing 1 1 --all "$TESTDATA/fuzz/profile/one-part" changed -o result
}

test_noise() {
	prepare
	tree_log 'main(load(read) step(mix) step(mix) a b run(y z) done)' >noisy.log
	survives_failing 1 0 --noise noisy.log a.log noisy.log -o result
}

test_batch() {
	prepare
	mkdir a b
	cp a.log a/changed.log
	cp b.log b/changed.log
	cp a.log a/gone.log
	survives_failing 1 1 batch -j 1 -q --junit result a b
	survives_failing 1 1 batch -j 1 -o result a b
}

test_no_failure_shows_a_secret() {
	prepare
	export API_TOKEN='open sesame'
	sed '/Command/s/demo/demo open\\ sesame/' a.log >secret.log
	expect 0 cgdiff show --stats secret.log
	has out './demo ****\*******'
	number=0
	while number=$((number + 1)) && attempt $number $number show --stats secret.log &&
		[ -e reached ]; do
		lacks out sesame
		grep -qE "$REASONS|demo \\*" out err || fail "allocation $number: no command, no reason"
	done
	[ $number -gt 1 ] || skip 'this build has an allocator that cannot be replaced'
}
