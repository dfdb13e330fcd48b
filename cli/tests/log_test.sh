# shellcheck shell=sh
# What cgdiff reads in a level 1 log, and what it says of a log that it cannot trust.

# recording NAME: unpacks testdata/logs/NAME.log.zst into NAME.log.
recording() {
	zstd -qdc "$TESTDATA/logs/$1.log.zst" >"$1.log"
}

# shows NAME TREE [OPTION]...: the recording's calls, each after a dot for every frame above it.
shows() {
	name=$1 tree=$2
	shift 2
	expect 0 cgdiff show "$@" "$TESTDATA/logs/$name.log.zst"
	equal "$(sed 's/  /./g' out | paste -sd ' ')" "$tree"
}

# warns NAME TEXT
warns() {
	expect 0 cgdiff --accept all --view all --format json "$TESTDATA/logs/$1.log.zst" "$TESTDATA/logs/$1.log.zst"
	jq -r '.warnings[]' out >warnings
	has warnings "$2"
}

# is_refused FILE TEXT: on either side, in one line.
is_refused() {
	tree_log 'main(run)' >good.log
	for operands in "$1 good.log" "good.log $1" "$1 $1"; do
		# shellcheck disable=SC2086
		expect 2 cgdiff $operands
		has err "$2"
		equal "$(wc -l <err) $(wc -c <out)" '1 0'
	done
}

test_every_call_line_is_read() {
	for name in basic quiet verbose timestamp_systime x86_32 names_cxx names_long rust_legacy \
		dlopen deep threads signal_nested stderr_mixed instr_balanced vstart syscalls; do
		recording $name
		expect 0 cgdiff --view all --format json $name.log $name.log
		json .inputs.a.calls "$(grep -ac ', \.\.\.) \[.* / 0x[0-9a-f]*\]$' $name.log)"
		lacks err broken
	done
}

test_valgrinds_chatter_never_counts() {
	for name in quiet verbose timestamp_systime; do
		expect 0 cgdiff --view all "$TESTDATA/logs/basic.log.zst" "$TESTDATA/logs/$name.log.zst"
		equal "$(cat err)" ''
	done
}

test_a_pipe_may_deliver_any_pieces() {
	recording signal_nested
	dd if=signal_nested.log bs=7 2>/dev/null | expect 0 cgdiff --view all - signal_nested.log
	zstd -qc signal_nested.log | dd bs=3 2>/dev/null | expect 0 cgdiff --view all signal_nested.log -
	equal "$(cat err)" ''
}

test_names_may_hold_anything() {
	recording names_cxx
	expect 0 cgdiff show names_cxx.log
	has out '  Box<Box<int> >::operator>(Box<Box<int> > const&) const'
	has out '  Box<Box<int> >::operator()(int, ...)'
	tree_log 'main(NAME)' | sed 's|NAME|f(0x1, 0x2, ...) [a / 0x3]> g|' >a.log
	expect 0 cgdiff show a.log
	equal "$(tail -n 1 out)" '  f(0x1, 0x2, ...) [a / 0x3]> g'
	shows rust_legacy 'std::rt::lang_start' --focus std::rt::lang_start --max-depth 1
}

test_an_object_may_hold_spaces_and_brackets() {
	shows dlopen 'plugin_entry plugin_entry' --focus '@lib my ?v2? (x).so' --max-depth 1
}

test_the_end_of_a_very_long_name_counts() {
	long=$(printf %0300000d 0)
	tree_log "main(f${long}a f${long}a)" >a.log
	tree_log "main(f${long}a f${long}b)" >b.log
	expect 1 cgdiff --format json a.log b.log
	json '[.first.a.line, (.first.b.next | length)]' '[5,300002]'
}

test_each_use_of_a_thread_number_is_a_thread() {
	expect 0 cgdiff show --max-depth 1 "$TESTDATA/logs/threads.log.zst"
	equal "$(grep -A1 -m2 '^== thread 2' out | paste -sd ' ')" \
		'== thread 2 first == thread 2 (its 2nd use) second'
	# From the 40th on, all of a thread's lines are at the depth cap.
	expect 0 cgdiff show "$TESTDATA/logs/threads_many.log.zst"
	recording threads_many
	equal "$(grep -c '^== thread' out)" "$(grep -c '> start_thread(' threads_many.log)"
}

test_signal_handlers() {
	once='raise .signal SIGUSR1 (h_nested) ..raise ...signal SIGUSR2 (inner) ....in_inner'
	once="$once ....end of handler inner ..in_handler ..end of handler h_nested"
	shows signal_nested "$once $once" --focus raise
	once='raise .signal SIGUSR1 (h_jump) ..in_handler ..longjmp ..end of handler h_jump'
	shows signal_jump "$once $once" --focus raise
	expect 0 cgdiff show "$TESTDATA/logs/signal_thread.log.zst"
	equal "$(grep -A3 '^== thread 2' out | tail -n 1)" '    signal SIGUSR1 (handler)'
}

test_the_depth_cap_is_warned_of() {
	warns deep 'calls at the depth cap of 40'
}

test_scoped_logs() {
	shows scope 'middle .leaf .add .add .wide middle .leaf .add .add .wide'
	equal "$(cat err)" ''
	expect 0 cgdiff --focus middle "$TESTDATA/logs/scope.log.zst" "$TESTDATA/logs/basic.log.zst"
	expect 0 cgdiff "$TESTDATA/logs/vstart.log.zst" "$TESTDATA/logs/basic.log.zst"
	warns scope_threads 'some calls may be under the wrong thread'
	warns scope_overlap 'logging went off while two threads were inside'
}

test_the_programs_stderr_may_be_glued_in() {
	need valgrind
	compile endings
	callgrind file.log ./endings print
	valgrind --tool=callgrind --ct-verbose=1 --callgrind-out-file=/dev/null ./endings print 2>stderr.log
	grep -q '^working\.\.\. .*> ' stderr.log || fail 'nothing was glued'
	expect 0 cgdiff file.log stderr.log
	equal "$(cat err)" ''
	shows stderr_mixed \
		'main .after_line .after_partial .after_dots .after_spaces .after_binary .after_prompt' \
		--ignore write
}

test_how_a_run_ended() {
	compile endings
	for how in return abort exec kill; do
		callgrind $how.log --child-silent-after-fork=yes ./endings $how
	done
	expect 1 cgdiff --format json return.log abort.log
	json '.inputs | [.a.ending, .b.ending, .b.signal, .b.command]' \
		'["exit","signal","SIGABRT","./endings abort"]'
	json '[(.inputs.b.crash_report | contains(": act (")), .warnings]' '[true,[]]'
	expect 1 cgdiff --format json exec.log kill.log
	json '.inputs | [.a.ending, .b.ending]' '["exec","cut-off"]'
	jq -r '.warnings[]' out >warnings
	has warnings 'exec.log ends where the process started another program'
	has warnings 'kill.log is cut off'
}

test_a_log_cut_anywhere_is_warned_of() {
	recording basic
	end=$(grep -ab '> wide(' basic.log | tail -n 1 | cut -d: -f1)
	for length in $(seq "$end" $((end + 70))); do
		head -c "$length" basic.log >cut.log
		expect 2 cgdiff basic.log cut.log
		has err 'cut.log is cut off'
		has err 'where the other run goes on'
		equal "$(wc -l <err)" 2
	done
}

test_harm_done_by_callgrind_is_named() {
	warns signal_assert 'callgrind itself failed an assertion'
	warns instr_underflow 'a fault that the logging itself may have caused'
	warns system_killed 'record with --fn-skip=__spawni_child'
}

test_a_shared_log_is_warned_of() {
	for name in fork_shared fork_exec_untraced fork_exec_overwritten fork_exec_hole fork_exec_fd \
		system_fn_skip; do
		warns $name 'was written by two processes at once'
	done
	compile endings
	callgrind shared.log ./endings fork
	callgrind silent.log --child-silent-after-fork=yes ./endings fork
	expect 2 cgdiff silent.log shared.log
	has err 'shared.log, but two processes were writing there'
	has err 'give Valgrind --log-file=run.%p.log'
	lacks err 'silent.log was written'
}

test_sharing_is_warned_of_before_the_end() {
	recording fork_shared
	yes '   . > tick(0x0, 0x0, ...) [fork / 0x1]' | head -n 1000000 >>fork_shared.log
	expect 1 cgdiff --first --format json fork_shared.log "$TESTDATA/logs/basic.log.zst"
	json '[.complete, (.warnings[0] | contains("two processes"))]' '[false,true]'
}

test_a_file_that_is_no_log_is_refused() {
	cure='record a log with: valgrind --tool=callgrind --ct-verbose=1'
	is_refused missing.log 'cannot open missing.log: No such file'
	: >empty.log
	is_refused empty.log "empty.log is empty; $cure"
	printf '\n \r\n' >blank.log
	is_refused blank.log "blank.log is empty; $cure"
	cp "$SOURCE/LICENSE" prose.txt
	is_refused prose.txt "prose.txt is not a callgrind log, a dump or a profile; $cure"
	compile endings
	is_refused endings "endings is a binary file, not a trace; $cure"
}

test_a_log_without_calls_is_refused() {
	compile endings
	callgrind terse.log --ct-verbose=0 ./endings
	is_refused terse.log 'terse.log has no calls: --ct-verbose=1 was missing'
	has err 'valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --log-file=run.log PROGRAM'
	valgrind --tool=none --log-file=other.log ./endings
	is_refused other.log 'was written by another Valgrind tool'
	recording dwarf5_giveup
	is_refused dwarf5_giveup.log 'rebuild with -gdwarf-4'
}
