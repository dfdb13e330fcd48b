# shellcheck shell=sh
# cgdiff run.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

test_two_runs_are_compared_without_leaving_files() {
	prepare orders
	mkdir scratch
	expect 0 env TMPDIR="$PWD/scratch" cgdiff run './orders d 2' './orders d 2' -- 5
	equal "$(cat err)" ''
	expect 1 cgdiff run --format json './orders d 2' './orders d 9' -- 5
	json '.first | [.stack, .ordinal, .a.next, .b.next]' \
		'[["main","commit"],2,"rebuild_index","write_audit"]'
	json '.inputs.b | [.command, .exit_status]' '["./orders d 9 5",0]'
	equal "$(find . -type f | sort | xargs)" './err ./orders ./out'
}

# shellcheck disable=SC2016
test_commands_are_split_as_by_a_shell_but_none_is_started() {
	prepare
	expect 1 cgdiff run "COLOUR='deep red' ./habits save a 'x  y' \"q\\\"\" '' X=1 b\\ c" \
		'./habits save b $(touch ran) ;' -- 'to both'
	equal "$(cat a)" 'COLOUR=deep red [x  y] [q"] [] [X=1] [b c] [to both]'
	equal "$(cat b)" 'COLOUR= [$(touch] [ran)] [;] [to both]'
	has err 'no shell is started'
	expect 2 cgdiff run "./habits 'open" ./habits
	has err 'a quote is not closed'
	expect 2 cgdiff run ./habits X=1
	has err 'names no program'
}

test_both_get_the_same_input_and_their_output_is_kept_out() {
	prepare
	echo 'zzzzq' >input
	expect 1 cgdiff run --format json --stdin input './habits copy q' './habits copy x'
	json '[.first.ordinal, .first.a.next]' '[5,"tock"]'
	lacks out zzzz
	lacks err zzzz
	echo 'zzq' | expect 1 cgdiff run --format json --stdin - './habits copy q' './habits copy x'
	json .first.ordinal 3
	echo 'zzq' | expect 1 cgdiff run --format json './habits copy q' './habits copy x'
	json .first.ordinal 3
	expect 1 cgdiff run --format json './habits copy q' './habits copy x' <input
	json .first.ordinal 5
	echo 'zzq' | expect 0 cgdiff run --stdin /dev/null './habits copy q' './habits copy x'
}

test_first_stops_runs_that_would_never_end() {
	prepare
	for option in --first -q; do
		rm -f a b
		expect 1 cgdiff run $option './habits part 0 a' './habits part 1 b'
		gone a || fail 'A lives on'
		gone b || fail 'B lives on'
		equal "$(cat err)" ''
	done
}

test_a_focus_that_only_one_side_enters_is_a_divergence() {
	prepare orders
	expect 1 cgdiff run --focus rebuild_index --format json './orders d 0 3' './orders d 2 3'
	json '.first | [.a.next, .b.next]' '[null,"rebuild_index"]'
}

test_a_crash_is_the_divergence() {
	prepare
	expect 1 cgdiff run --format json './habits crash 0' './habits crash 1'
	json '[.first.kind, .inputs.b.signal, .first.a.next]' '["ended","SIGSEGV","tock"]'
}

test_threads_and_system_raise_no_false_alarm() {
	prepare
	expect 0 cgdiff run './habits threads 1' './habits threads 1'
	expect 0 cgdiff run --compare calls --no-children './habits shell "exit 3"' './habits shell "exit 4"'
	has err "A's exit status was 3 and B's 4"
}

# time_out STATUS ARGUMENT...: as expect, with ever longer timeouts until both runs have had the
# time to reach their hang, which the sentence in $wanted shows.
time_out() {
	timeout_status=$1
	shift
	for seconds in 3 10 40; do
		status=0
		cgdiff run --timeout $seconds "$@" >out 2>err || status=$?
		! cat out err | grep -q -- "$wanted" || [ $status -ne "$timeout_status" ] || return 0
	done
	fail "exit $status, or nothing like: $wanted"
}

test_a_timeout_says_where_a_side_is_stuck() {
	prepare
	wanted='B was stuck when the timeout .* last: main > hang > wait_for_ever > pause'
	time_out 1 './habits hang n a' './habits hang w b'
	has out 'exit status 0'
	gone b || fail 'B lives on'
}

test_a_timeout_names_the_line_of_a_loop_without_calls() {
	prepare
	spin=$(line_of habits spin)
	wanted="B was stuck .* stopped in main (habits.c:[0-9]*) > hang (habits.c:\\($spin\\|$((spin + 1))\\))"
	time_out 1 './habits hang n a' './habits hang s b'
}

test_a_timeout_is_no_verdict() {
	prepare
	wanted='B was stuck .* last: main > hang > wait_for_ever > pause'
	time_out 2 --compare calls './habits hang w a' './habits hang w b'
	has out 'No verdict'
	has out 'A was '
	wanted='A was still making calls .* last: main > hang > tick'
	time_out 2 --compare calls './habits hang c a' './habits hang c b'
	expect 2 cgdiff run -q --compare calls --timeout 2 './habits hang c a' './habits hang c b'
}

test_no_process_outlives_cgdiff() {
	prepare
	for signal in KILL:137 TERM:143; do
		rm -f a b
		cgdiff run --at-once './habits daemon a wait' './habits hang s b' >out 2>err &
		started_job
		eventually test -f a -a -f b
		kill -s "${signal%:*}" "$job"
		ends_with "${signal#*:}" "$job"
		eventually gone a
		eventually gone b
	done
}

test_exact_sees_nesting_beyond_the_depth_cap() {
	use_callgrind
	prepare deep_nesting
	expect 0 cgdiff run './deep_nesting 0' './deep_nesting 1'
	has err 'depth cap'
	expect 1 cgdiff run --exact --format json './deep_nesting 0' './deep_nesting 1'
	json '.first | [.stack[-1], .b.next]' '["commit","audit"]'
}

test_generated_code_is_compared_by_the_maps_left_at_the_end() {
	need_x86_64
	prepare
	expect 1 cgdiff run --format json './habits jit a a' './habits jit b b'
	rm "/tmp/perf-$(cat a).map" "/tmp/perf-$(cat b).map"
	json '.first | [.a.next, .b.next]' '["alpha","beta"]'
}

test_a_damaged_or_missing_map_is_no_divergence() {
	need_x86_64
	prepare
	expect 0 cgdiff run --compare calls "./habits jit a a ''" './habits jit a b 7f'
	rm "/tmp/perf-$(cat a).map" "/tmp/perf-$(cat b).map"
	has err "generated code stays unnamed: /tmp/perf-$(cat b).map, line 3"
	expect 0 cgdiff run --compare calls "./habits jit a a ''" './habits jit a b none'
	rm "/tmp/perf-$(cat a).map"
	has err 'only one side left a map'
}

test_a_command_that_cannot_start_is_trouble() {
	prepare
	expect 2 cgdiff run './habits save a' 'no-such-command x'
	has err 'cannot run no-such-command: command not found'
	expect 2 cgdiff run --binary-b absent './habits save a' ./habits
	has err 'cannot read absent'
	[ ! -e a ] || fail 'A ran'
	expect 2 cgdiff run --stdin absent ./habits ./habits
	has err 'cannot open absent'
	expect 2 cgdiff run ./habits save a
	has err 'each quoted as one argument'
	expect 2 cgdiff run --valgrind-arg --no-such-option ./habits ./habits
	has err ' said: valgrind: Unknown option: --no-such-option'
	echo 'void lost(void) {}' | "$CC" -shared -x c -o liblost.so -
	compile habits -o needy -Wl,--no-as-needed -L. -llost
	expect 2 cgdiff run ./habits ./needy
	has err 'liblost.so'
}

test_wrappers_are_followed() {
	need_tracer
	compile deep_nesting
	printf '#!/bin/sh\nexec env ./deep_nesting "$@"\n' >wrapper
	chmod +x wrapper
	expect 1 cgdiff run --format json './wrapper 0' './wrapper 1'
	json '[.first.stack[-1], .first.b.next, .warnings]' '["commit","audit",[]]'
}

test_wrappers_give_no_verdict_with_callgrind() {
	need valgrind
	use_callgrind
	expect 2 cgdiff run 'env /bin/true' 'env /bin/echo'
	has out 'No verdict'
	has out 'ends where the process started another program with exec'
}

test_no_input_is_replaced() {
	prepare
	echo 'ignore x' >input
	for option in --rules --jit-map-b --binary-a --stdin; do
		expect 2 cgdiff run $option input -o ./input ./habits ./habits
		has err 'is an input'
	done
	expect 2 cgdiff run -o input ./habits './habits once input'
	has err 'is an input'
	equal "$(cat input)" 'ignore x'
}

test_the_report_moves_aside_for_a_file_that_the_program_read() {
	need_tracer
	echo precious >data
	expect 2 cgdiff run -o data "sh -c 'read x <data'" "sh -c 'read x <data'"
	equal "$(cat data)" precious
	has err 'writing data.1 instead'
	has data.1 'The runs have the same'
}

test_a_program_gets_the_stack_and_threads_that_it_may_use() {
	need_tracer
	program <<-'EOF'
		#include <pthread.h>
		void dig(int n) { volatile char room[1 << 16]; room[0] = 1; if (n) dig(n - 1); }
		void *idle(void *p) { pause(); }
		int main(int c, char **v) {
			pthread_t t; pthread_attr_t small;
			pthread_attr_init(&small); pthread_attr_setstacksize(&small, 65536);
			for (int i = 0; c > 1 && i < 600; i++) if (pthread_create(&t, &small, idle, 0)) return 1;
			dig(400);
		}
	EOF
	sh -c 'ulimit -s 65536' || skip 'the stack is limited'
	expect 0 sh -c 'ulimit -s 65536; cgdiff record --pass-status -o run.cgd ./t threads'
	expect 0 cgdiff record --pass-status -o run.cgd sh -c 'ulimit -s 65536; ./t'
}

test_two_runs_with_callgrind() {
	use_callgrind
	test_two_runs_are_compared_without_leaving_files
	test_first_stops_runs_that_would_never_end
}

test_a_timeout_with_callgrind() {
	use_callgrind
	test_a_timeout_says_where_a_side_is_stuck
}

# GNU grep stops at the first match, and prints nothing, if it sees that it writes to /dev/null.
test_a_program_cannot_tell_that_its_output_is_dropped() {
	need_tracer
	echo 'cherry 7' >a
	echo 'cherry 8' >b
	expect 1 cgdiff run 'grep cherry a' 'grep cherry b'
	has out '"cherry 7" in A, "cherry 8" in B'
}
