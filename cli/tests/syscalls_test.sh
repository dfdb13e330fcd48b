# shellcheck shell=sh
# System calls in logs made with --trace-syscalls=yes.

# record_config LOG CONTENT [ARGUMENT]: an empty CONTENT stands for no app.conf.
record_config() {
	[ -x config_reader ] || compile config_reader
	rm -f app.conf
	[ -z "$2" ] || printf %s "$2" >app.conf
	callgrind "$1" --trace-syscalls=yes ./config_reader ${3:+"$3"}
}

# with_syscalls TREE NAME LINE...: a log of the tree, with these lines after the call of NAME.
with_syscalls() {
	tree=$1 name=$2
	shift 2
	printf '%s\n' "$@" >lines
	tree_log "$tree" | sed "/> $name(/r lines"
}

test_a_failure_explains_the_divergence() {
	record_config a.log hello
	record_config b.log ''
	hint='Just before, openat("app.conf") succeeded in A and failed with ENOENT in B'
	expect 1 cgdiff a.log b.log
	has out "$hint"
	cgdiff pack a.log -o a.cgd
	cgdiff pack b.log -o b.cgd
	expect 1 cgdiff --format json a.cgd b.cgd
	equal "$(jq -r '.first.hints[]' out)" "$hint"
	json '[.first.a.next, .first.b.next]' '["read","use_defaults"]'
}

test_bytes_read_explain_a_much_later_divergence() {
	record_config a.log "$(printf %0100d 0)"
	record_config b.log "$(printf %0101d 0)"
	expect 1 cgdiff --format json a.log b.log
	json .first.hints '["101 calls before, read() got 100 bytes in A and got 101 bytes in B"]'
}

test_they_count_only_on_request() {
	record_config a.log x
	: >optional.conf
	record_config b.log x
	expect 0 cgdiff a.log b.log
	cgdiff pack b.log -o b.cgd
	expect 1 cgdiff --syscalls --format json a.log b.cgd
	json '[.totals.hunks, .first.stack]' '[1,["main","access"]]'
	equal "$(jq -r .first.a.next out)" 'syscall access("optional.conf") = ENOENT'
	equal "$(jq -r .first.b.next out)" 'syscall access("optional.conf")'
}

test_addresses_pids_and_random_names_never_count() {
	record_config a.log x passing
	export PADDING=moves-the-stack LD_LIBRARY_PATH=/makes/the/loader/search
	record_config b.log x passing
	expect 0 cgdiff --syscalls a.log b.log
	expect 0 cgdiff show --syscalls a.log
	has out 'syscall openat("/proc/PID/status")'
	has out 'syscall rename("scratch-XXXXXX", "kept), odd\x0aname")'
	lacks out ld.so.cache
	expect 0 cgdiff show --syscalls --view all a.log
	has out ld.so.cache
}

test_a_trace_without_them_cannot_be_compared_by_them() {
	record_config a.log x
	callgrind b.log ./config_reader
	expect 0 cgdiff a.log b.log
	for option in --all --first -q; do
		expect 2 cgdiff --syscalls $option a.log b.log
		has err 'b.log has no system calls; record it with --trace-syscalls=yes'
	done
}

test_a_pruned_dump_keeps_them() {
	record_config a.log x
	cgdiff pack --syscalls --ignore 'syscall close' a.log -o a.cgd
	expect 0 cgdiff --syscalls a.cgd a.log
	expect 0 cgdiff show --syscalls a.cgd
	has out 'syscall read = 1'
	lacks out 'syscall close'
}

test_they_leave_signal_handlers_as_they_are() {
	expect 0 cgdiff "$TESTDATA/logs/syscalls_signal.log.zst" "$TESTDATA/logs/signal_plain.log.zst"
	expect 0 cgdiff show --syscalls "$TESTDATA/logs/syscalls_signal.log.zst"
	equal "$(grep -m1 -A2 tgkill out)" '      syscall tgkill = ?
      signal SIGUSR1 (h_plain)
        in_handler'
}

test_a_result_finds_its_thread() {
	expect 0 cgdiff show --syscalls "$TESTDATA/logs/syscalls.log.zst"
	equal "$(grep -A2 '^reader' out)" 'reader
  read
    syscall read = 1'
	has out 'syscall close = EBADF'
	has out 'syscall #435 = ENOSYS'
	lacks out futex
}

test_a_call_that_never_returns_explains_a_hang() {
	start='SYSCALL[1,1](0) sys_read ( 0, 0x522becf, 9 ) --> [async] ... '
	with_syscalls 'main(read parse)' read "$start" \
		'SYSCALL[1,1](0) ... [async] --> Success(0x1) ' >a.log
	with_syscalls 'main(read)' read "$start" | sed 's/Events.*/Process terminating with default action of signal 15 (SIGTERM)/' >b.log
	expect 1 cgdiff --format json a.log b.log
	json .first.hints '["Just before, read() got 1 byte in A and did not finish in B"]'
}

test_another_path_is_a_hint() {
	for side in a b; do
		with_syscalls "main(unlink $side)" unlink \
			"SYSCALL[1,1](87) sys_unlink ( 0x10a004($side.tmp) )[sync] --> Success(0x0) " >$side.log
	done
	expect 1 cgdiff a.log b.log
	has out 'Just before, A called unlink("a.tmp") where B called unlink("b.tmp")'
}

test_a_scoped_log_has_only_those_of_its_windows() {
	compile config_reader
	callgrind a.log --ct-verbose=0 --ct-verbose1=load_config --trace-syscalls=yes ./config_reader x
	expect 0 cgdiff show --syscalls a.log
	equal "$(grep syscall out)" '    syscall openat("app.conf") = ENOENT'
}

test_many_threads_may_still_wait_at_the_end() {
	tree_log 'main(run)' >a.log
	seq 2 20001 | sed 's/.*/SYSCALL[1,&](34) sys_pause ( ) --> [async] ... /' >>a.log
	expect 0 cgdiff show --syscalls a.log
	equal "$(grep -c 'syscall pause = ?' out)" 20000
}
