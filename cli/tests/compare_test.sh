# shellcheck shell=sh
# The command line of cgdiff A B, and its reports.

two_differences() {
	tree_log 'main(a b c d e f g(x) h i j k l m n o p(y) q)' >a.log
	tree_log 'main(a b c d e f g(x new) h i j k l m n o p q)' >b.log
}

# on_terminal COLUMNS COMMAND: runs a shell command on a terminal of that width.
on_terminal() {
	need script
	script -qec "stty cols $1 && $2" /dev/null
}

test_same_calls_exit_0() {
	tree_log 'main(load(read) run)' >a.log
	cp a.log b.log
	expect 0 cgdiff --format json a.log b.log
	json '[.schema, .verdict, .first, .inputs.a.calls, .hunks, .warnings]' '[1,"same",null,4,[],[]]'
}

test_text_report() {
	two_differences
	expect 1 cgdiff -C 1 a.log b.log
	diff -u - out <<'EOF'
A  a.log   ./demo   20 calls
B  b.log   ./demo   20 calls

The runs diverge after 9 matching calls, in g:
  main > g
B calls new, where A returns.

   line A  line B
       11      11     x
+              12     new
       12      13   h

2 differences: 1 call only in A, 1 only in B. The runs end in step.
      1 x inserted in g (-0 +1 calls; at line 12 of A)
          B calls new, where A returns
      1 x removed in p (-1 +0 calls; at line 21 of A)
          A calls y, where B returns
Only A calls: y
Only B calls: new
EOF
}

test_side_by_side() {
	tree_log 'main(a old b)' >a.log
	tree_log 'main(a new more b)' >b.log
	expect 1 cgdiff -y -C 1 a.log b.log
	sed -n '/line A/,/^$/p' out >rows
	diff -u - rows <<'EOF'
  line A          line B
       4  a            4  a
       5  old  |       5  new
               >       6  more
       6  b            7  b

EOF
}

test_context() {
	two_differences
	expect 1 cgdiff --context 0 a.log b.log
	equal "$(sed -n '/line A/,/^$/p' out | grep -c .)" 2
	expect 1 cgdiff --context 50 a.log b.log
	equal "$(sed -n '/line A/,/^$/p' out | awk '{ printf "%s", $NF }')" Bmainabcdefgxnewhijklmnop
}

test_a_count_of_callees_that_stops_at_the_next_difference_says_so() {
	calls=$(seq 20 | sed 's/^/c/')
	tree_log "main(old long($calls end))" >a.log
	tree_log "main(new long($calls extra end))" >b.log
	expect 1 cgdiff a.log b.log
	has out 'long   (+20 calls or more)'
	tree_log "main(new long($calls end))" >b.log
	expect 1 cgdiff a.log b.log
	has out 'long   (+21 calls)'
}

test_first_all_and_quiet() {
	two_differences
	expect 1 cgdiff --all a.log b.log
	has out 'Difference 2, in p:'
	expect 1 cgdiff --first a.log b.log
	has out 'Reading stopped here (--first)'
	expect 1 cgdiff --first --format json a.log b.log
	json '[.first.b.next, .totals.hunks]' '["new",1]'
	expect 1 cgdiff -q a.log b.log
	equal "$(cat out err)" ''
	expect 0 cgdiff -q a.log a.log
}

test_first_stops_reading_an_endless_pipe() {
	two_differences
	{ sed '/==/d' b.log && yes "$(tail -n 3 b.log | head -n 1)"; } | expect 1 cgdiff --first a.log -
	has out 'B calls new'
}

# With one processor there is no reader thread, with two there is one, and with more there are two.
test_the_number_of_processors_changes_no_report() {
	"$CC" -shared -fPIC -o processors.so -x c - <<-'C'
		#include <stdlib.h>
		#include <string.h>
		int sched_getaffinity(int pid, size_t size, unsigned char *set) {
			memset(set, 0, size);
			*set = (1 << atoi(getenv("PROCESSORS"))) - 1;
			return 0;
		}
	C
	tree_log "main($(seq 30000 | sed 's/.*/step(a b(c))/'))" >a.log
	tree_log "main($(seq 30000 | sed '0~7000s/.*/step(a new)/; t; s/.*/step(a b(c))/'))" >b.log
	export ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0"
	for count in 1 2 8; do
		set -- env PROCESSORS=$count LD_PRELOAD=./processors.so cgdiff --format json
		expect 1 "$@" a.log b.log
		json .totals.hunks 4
		mv out whole.$count
		# shellcheck disable=SC2002
		cat b.log | expect 1 "$@" a.log -
		json .totals.hunks 4
		expect 1 "$@" --first a.log b.log
		cmp whole.1 whole.$count
		mv out first.$count
		cmp first.1 first.$count
	done
}

test_rounds_after_a_function_that_was_entered_again_keep_their_partners() {
	work='a b c d e f g h i j k l m n o p q r s t'
	tree_log "main(round(next($work $work)) round(x) round(y z) round(x) end)" >a.log
	tree_log "main(round(next($work) print next($work)) round(x) round(y) round(x) end)" >b.log
	expect 1 cgdiff --format json a.log b.log
	json '.totals | [.hunks, .only_a, .only_b]' '[2,1,2]'
}

test_default_report_stays_short() {
	tree_log "main($(seq 3000 | sed 's/.*/step&(same old&)/'))" >a.log
	tree_log "main($(seq 3000 | sed 's/.*/step&(same new&(inner))/'))" >b.log
	expect 1 cgdiff a.log b.log
	has out '3,000 differences'
	[ "$(wc -l <out)" -le 50 ] || fail 'over a screen or two'
	expect 1 cgdiff --format json a.log b.log
	json '(.hunks | length) < .totals.hunks' true
	expect 1 cgdiff --format json --all a.log b.log
	json '.hunks | length' 3000
}

test_says_where_a_whole_extra_round_first_shows() {
	tree_log 'main(job(open one) job(open two) end)' >a.log
	tree_log 'main(job(open one) job(open extra more) job(open two) end)' >b.log
	expect 1 cgdiff a.log b.log
	has out 'job runs 3 times in B, 2 in A at this place.'
	has out 'It first shows in job: B calls extra, where A calls two.'
}

test_an_approximate_hunk_names_the_option() {
	tree_log "main(start $(seq 40 | sed 's/^/a/') $(seq 9 | sed 's/^/z/'))" >a.log
	tree_log "main(start $(seq 20 | sed 's/^/b/') a20 $(seq 21 40 | sed 's/^/b/') $(seq 9 | sed 's/^/z/'))" >b.log
	expect 1 cgdiff --window 4 a.log b.log
	has out 'Approximate: a smaller difference may exist; try a larger --window.'
	expect 1 cgdiff a.log b.log
	lacks out Approximate
}

test_colour_only_on_a_terminal() {
	two_differences
	escape=$(printf '\033')
	expect 1 cgdiff a.log b.log
	lacks out "$escape"
	expect 1 cgdiff --color always a.log b.log
	has out "$escape"
	expect 1 on_terminal 80 'TERM=xterm cgdiff a.log b.log'
	has out "$escape"
	expect 1 on_terminal 80 'TERM=xterm NO_COLOR=1 cgdiff a.log b.log'
	lacks out "$escape"
}

# twins_log ODD THREAD...: the threads run in this order, and the one at place ODD makes one more call.
twins_log() {
	odd=$1 place=0
	shift
	echo ' > main(0x0, 0x0, ...) [demo / 0x10]'
	for thread; do
		place=$((place + 1))
		echo ">> thread $thread (was 1)"
		echo ' > start_thread(0x0, 0x0, ...) [libc.so.6 / 0x20]'
		echo '  > work(0x0, 0x0, ...) [demo / 0x30]'
		[ $place != "$odd" ] || echo '   > bad(0x0, 0x0, ...) [demo / 0x40]'
		echo ">> thread 1 (was $thread)"
	done
	printf '==1== Events    : Ir\n==1== Collected : 1\n'
}

test_twin_threads_pair_in_the_order_of_their_creation() {
	twins_log 0 4 2 3 >a.log
	twins_log 2 3 2 4 >b.log
	expect 1 cgdiff a.log b.log
	has out 'The runs diverge in thread 2 after'
}

test_shortened_names_stay_distinct_and_work_in_rules() {
	deep="<$(seq -s, 40)"
	tree_log "main(a box$deep,1>::put b)" >a.log
	tree_log "main(a box$deep,2>::put b)" >b.log
	expect 1 cgdiff a.log b.log
	in_a=$(sed -n 's/^Only A calls: //p' out) in_b=$(sed -n 's/^Only B calls: //p' out)
	has out "B calls $in_b, where A calls $in_a."
	lacks out "$deep"
	expect 1 cgdiff --ignore "$in_a" a.log b.log
	has out 'B calls box<...>::put, where A goes on to b.'
	expect 0 cgdiff --ignore "$in_a" --ignore "$in_b" a.log b.log
	expect 0 cgdiff --ignore 'box<...>::put' a.log b.log
}

test_a_function_from_another_library_is_named() {
	tree_log 'main(a version b)' >plain.log
	for library in libclient.so.1 libclient-2.0.so libother.so; do
		sed "/version/s/demo/$library/" plain.log >$library.log
	done
	expect 0 cgdiff libclient.so.1.log libother.so.log
	has err 'version comes from libclient.so.1 in A, but from libother.so in B'
	sed 's/> b(/> c(/' libother.so.log >changed.log
	expect 1 cgdiff libclient.so.1.log changed.log
	has err 'version comes from libclient.so.1 in A, but from libother.so in B'
	sed 's/demo/renamed/' libclient-2.0.so.log >renamed.log
	expect 0 cgdiff libclient.so.1.log renamed.log
	lacks err ' from '
}

test_long_names_are_shortened_only_in_text() {
	long="box<$(seq -s, 100)>::put"
	tree_log 'main(a b)' >a.log
	tree_log "main(a $long b)" >b.log
	expect 1 cgdiff a.log b.log
	has out 'B calls box<...>::put, where'
	lacks out "$long"
	expect 0 on_terminal 80 'cgdiff show b.log'
	has out "$long"
	mkdir A B
	cp a.log A/t.log
	cp b.log B/t.log
	expect 1 cgdiff batch --format json --junit junit.xml A B
	has out "$long"
	has junit.xml 'message="B calls box&#60;...&#62;::put'
	lacks junit.xml ,99,
	expect 1 on_terminal 80 'cgdiff a.log b.log'
	has out 'box<...>::put'
	lacks out "$long"
	expect 1 on_terminal 80 'cgdiff --format json a.log b.log'
	has out "$long"
}

test_progress_shows_on_a_terminal_after_a_second() {
	two_differences
	expect 1 on_terminal 80 '{ head -n 5 b.log; sleep 2; tail -n +6 b.log; } | cgdiff a.log -'
	has out '/s'
}

test_unified_diff_patches_one_tree_into_the_other() {
	need patch
	for pair in "$TESTDATA"/pairs/*/; do
		cgdiff show "$pair/a.log.zst" >a.tree 2>/dev/null
		cgdiff show "$pair/b.log.zst" >b.tree 2>/dev/null
		for context in 0 3; do
			cgdiff --format unified -C $context "$pair/a.log.zst" "$pair/b.log.zst" >tree.diff 2>err ||
				[ $? -eq 1 ]
			[ -s tree.diff ] || continue
			patch -s --fuzz=0 -o patched a.tree tree.diff
			cmp patched b.tree || fail "$pair"
		done
	done
	two_differences
	expect 1 cgdiff --format unified a.log b.log
	has out '@@ main > g'
}

# Each pair is a real recording; answer.json is model-labelled.
test_recorded_pairs() {
	for pair in "$TESTDATA"/pairs/*/; do
		cgdiff pack "$pair/a.log.zst" -o a.cgd 2>err
		for a in "$pair/a.log.zst" a.cgd; do
			cgdiff --format json "$a" "$pair/b.log.zst" >out 2>err || [ $? -eq 1 ]
			json '.first | if . then [.kind, .stack[-1], .a.next, .b.next] else . end' \
				"$(jq -c .first "$pair/answer.json")"
		done
	done
}

test_show_prints_the_tree_and_its_figures() {
	tree_log 'main(load(read read) run)' >a.log
	expect 0 cgdiff show a.log
	printf 'main\n  load\n    read\n    read\n  run\n' | diff -u - out
	expect 0 cgdiff show --stats a.log
	has out 'Calls    5 of 5 read'
	has out 'Depth    3'
	has out '2  40.0%  read'
	has out '5 100.0%  demo'
}

test_wrong_usage_is_trouble() {
	two_differences
	for arguments in '' a.log '- -' '--first --all a.log b.log' '-C x a.log b.log' \
		'-w 0 a.log b.log' '--format xml a.log b.log' '--nonsense a.log b.log' \
		'-o a.log a.log b.log' '--cost-limit 5 a.log a.log'; do
		# shellcheck disable=SC2086 # Each row is several arguments.
		expect 2 cgdiff $arguments
		equal "$(cat out)$(head -c 7 err)" 'cgdiff:'
	done
	expect 0 cgdiff -q a.log a.log
}

test_help_and_version() {
	expect 0 cgdiff --help
	has out 'valgrind --tool=callgrind --ct-verbose=1'
	expect 0 cgdiff --version
	has out zstd
}

test_a_library_of_the_program_may_have_a_runtimes_name() {
	for object in libutil.so libutil.so.1.0 libm.so; do
		tree_log 'main(api(old))' | sed "4,5s/demo/$object/" >a.log
		tree_log 'main(api(new))' | sed "4,5s/demo/$object/" >b.log
		expect 1 cgdiff a.log b.log
	done
	# Inside the runtime they are hidden, though this log cannot rule out that main made them.
	sed -i 's/libm.so/libm.so.6/' a.log b.log
	expect 2 cgdiff a.log b.log
	has out 'a log does not show whether the program made them'
	expect 0 cgdiff --accept incomparable a.log b.log
}

test_a_round_that_is_made_up_for_says_so() {
	tree_log "main(job(a b c d e f) $(seq 9 | sed 's/.*/job(x& y& z&)/'))" >a.log
	tree_log "main($(seq 9 | sed 's/.*/job(x& y& z&)/') job(p q r s t u))" >b.log
	expect 1 cgdiff a.log b.log
	has out 'job runs once more in A than in B here, but the loop has 10 rounds in both.'
}

test_a_wrapper_is_said_to_reach_only_what_it_calls() {
	common=$(seq 20 | sed 's/^/f/')
	tree_log "main(start $common end)" >a.log
	tree_log "main(start wrap($common) end)" >b.log
	expect 1 cgdiff a.log b.log
	has out 'B goes through wrap to reach f1, which A calls directly.'
	need g++
	g++ -O0 -o plain "$TESTDATA/programs/gallery.cc"
	g++ -O2 -o inlined "$TESTDATA/programs/gallery.cc"
	callgrind a.log --skip-plt=no ./plain 99
	callgrind b.log --skip-plt=no ./inlined 99
	cgdiff show a.log | sed 's/^ *//' >called
	expect 1 cgdiff --all --format json a.log b.log
	jq -r '.hunks[].sentence | capture("^A goes through .* to reach (?<f>.*), which").f' out >reached
	[ -s reached ] || fail 'no wrapper was found'
	equal "$(grep -vxFf called reached || true)" ''
}

test_the_c_librarys_debug_symbols_are_no_difference() {
	tree_log 'main(copy(F) end)' | sed '5s|demo / 0x1000|libc.so.6 / 0x152a80|' >template
	sed 's/> F(/> __memcpy_avx_unaligned_erms(/' template >named.log
	sed 's/> F(/> 0x0000000000152a80(/' template >bare.log
	expect 0 cgdiff named.log bare.log
	sed 's/152a80/153480/g' bare.log >other.log
	expect 1 cgdiff named.log other.log
}
