# shellcheck shell=sh
# --control and cgdiff ctl.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# serve OPTION...: records a server that has two threads, as $server.
serve() {
	need valgrind
	[ -x habits ] || compile habits
	rm -f requests answers
	mkfifo requests answers
	cgdiff record --control socket "$@" ./habits serve threaded <requests >answers 2>record.err &
	started_job
	server=$job
	exec 3>requests 4<answers
	read -r _ <&4
	eventually is_idle
}

is_idle() {
	cgdiff ctl socket status >out && grep -q 'serve > read$' out && grep -q '> pause$' out
}

request() {
	printf %s "$1" >&3
	read -r _ <&4
	eventually is_idle
}

# capture DUMP REQUEST: keeps one request among others.
capture() {
	serve --paused -o "$1"
	for _ in $3; do
		request b
	done
	expect 0 cgdiff ctl socket resume
	request "$2"
	expect 0 cgdiff ctl socket pause
	request b
	expect 0 cgdiff ctl socket stop
	[ -f "$1" ] || fail 'stop did not wait for the dump'
	ends_with 0 "$server"
}

test_status_answers_while_the_program_sleeps() {
	serve -o run.cgd
	grep -q '^./habits: recording, \([0-9,]*\) calls, \1 kept$' out || fail 'no counts'
	grep -q '^  thread 1, [0-9,]* calls, last: main > serve > read$' out || fail 'no thread 1'
	grep -q '^  thread 2, .*: idle_worker > wait_for_ever > pause$' out || fail 'no thread 2'
	equal "$(find socket -type s -perm 600)" socket
	exec 3>&-
	ends_with 0 "$server"
	[ ! -e socket ] || fail 'the socket is left'
}

test_a_good_and_a_bad_request_can_be_compared() {
	capture good.cgd g 'once'
	expect 0 cgdiff show good.cgd
	equal "$(grep -v '^thread' out | tr -d ' ' | xargs)" 'main serve read handle pick tick write read'
	capture again.cgd g 'once twice thrice'
	expect 0 cgdiff good.cgd again.cgd
	capture bad.cgd b 'once twice'
	expect 1 cgdiff --gdb --format json good.cgd bad.cgd
	json '[.first.stack, .first.b.next, .totals.hunks]' \
		'[["main","serve","handle","pick"],"tock",1]'
	has out 'holds only part of the run'
}

test_a_snapshot_leaves_the_recording_undisturbed() {
	serve -o run.cgd
	request g
	mkdir elsewhere
	(cd elsewhere && expect 0 cgdiff ctl ../socket snapshot now.cgd)
	expect 2 cgdiff ctl socket snapshot absent/now.cgd
	has err 'cannot write'
	request b
	exec 3>&-
	ends_with 0 "$server"
	expect 0 cgdiff show --focus handle elsewhere/now.cgd
	equal "$(xargs <out)" 'handle pick tick'
	has err 'snapshot'
	expect 0 cgdiff show --focus handle run.cgd
	equal "$(xargs <out)" 'handle pick tick handle pick tock'
	lacks err 'cut off'
}

test_a_recording_that_was_never_resumed_is_trouble() {
	serve --paused -o run.cgd
	has out 'paused'
	has out ' 0 kept'
	exec 3>&-
	ends_with 2 "$server"
	has record.err 'paused throughout'
}

both_wait() {
	[ "$(cgdiff ctl socket status | grep -c '> pause$')" -eq 2 ]
}

test_both_sides_of_a_run_are_steered() {
	need valgrind
	compile habits
	cgdiff run --compare calls --control socket './habits hang w a' './habits hang w b' >report 2>run.err &
	started_job
	eventually test -f a -a -f b
	eventually both_wait
	expect 0 cgdiff ctl socket snapshot now.cgd
	expect 0 cgdiff --compare calls --accept cut-off now.a.cgd now.b.cgd
	expect 0 cgdiff ctl socket stop
	has report 'The runs made the same calls'
	has report 'cut off'
	ends_with 0 "$job"
	gone a || fail 'A lives on'
}

answers() {
	cgdiff ctl socket status >out 2>err
}

test_a_socket_is_taken_over_only_when_abandoned() {
	cgdiff listen --control socket --port-a 0 --port-b 0 2>listen.err &
	started_job
	eventually answers
	has out 'waiting for Valgrind'
	expect 2 cgdiff listen --control socket --port-a 0 --port-b 0
	has err 'in use'
	kill -KILL "$job"
	ends_with 137 "$job"
	expect 2 cgdiff ctl socket status
	has err 'cannot reach socket'
	expect 2 cgdiff listen --control socket --port-a 0 --port-b 0 --timeout 0.1
	has err 'timeout'
	echo precious >file
	expect 2 cgdiff listen --control file --port-a 0 --port-b 0
	equal "$(cat file)" precious
}

test_wrong_requests_are_refused() {
	expect 2 cgdiff ctl socket dance
	has err 'the verb must be'
	expect 2 cgdiff ctl socket snapshot
	has err 'needs the path'
	expect 2 cgdiff ctl socket status now.cgd
	has err 'only snapshot'
}

test_a_snapshot_never_replaces_an_input() {
	echo 'ignore tick' >rules
	serve --rules rules -o run.cgd
	expect 2 cgdiff ctl socket snapshot rules
	has err 'is an input'
	equal "$(cat rules)" 'ignore tick'
	exec 3>&-
	ends_with 0 "$server"
}

test_steering_with_callgrind() {
	use_callgrind
	test_a_good_and_a_bad_request_can_be_compared
}
