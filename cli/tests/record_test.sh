# shellcheck shell=sh
# cgdiff record.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

test_the_program_keeps_its_streams_and_its_status_is_stored() {
	prepare
	printf xyx | expect 0 cgdiff record -o run.cgd -- ./habits copy y
	equal "$(cat out)" xyx
	has err 'xyxcgdiff: wrote run.cgd: '
	has err 'exit status 7'
	equal "$(ls)" "$(printf 'err\nhabits\nout\nrun.cgd')"
	expect 0 cgdiff show --focus pick run.cgd
	equal "$(tr -d ' \n' <out)" picktickpicktockpicktick
	expect 0 cgdiff --format json run.cgd run.cgd
	json '.inputs.a | [.command, .ending, .exit_status]' '["./habits copy y","exit",7]'
	json .warnings '[]'
}

test_a_dump_matches_a_log_of_the_same_run() {
	prepare orders
	callgrind run.log ./orders l 2 3
	expect 0 cgdiff record -o run.cgd ./orders l 2 3
	expect 0 cgdiff run.log run.cgd
}

test_system_works_and_the_fork_is_reported() {
	prepare
	expect 0 cgdiff record --no-children -o run.cgd ./habits shell 'echo from the shell; exit 4'
	equal "$(cat out)" 'from the shell'
	has err 'exit status 4'
	has err 'forks'
	lacks err 'two processes'
	lacks err 'may have failed'
}

test_without_the_symbols_of_libc_the_risk_to_system_is_named() {
	need objcopy ldd
	use_callgrind
	prepare
	objcopy -R .note.gnu.build-id -R .gnu_debuglink --strip-all \
		"$(ldd habits | sed -n 's/.*libc.so.6 => \(.*\) (.*/\1/p')" libc.so.6
	program="LD_LIBRARY_PATH=. ./habits shell 'exit 4'"
	expect 0 cgdiff run --no-children "$program" "$program"
	has err 'system(), popen() or posix_spawn() may have failed'
	has err libc6-dbg
	expect 0 env LD_LIBRARY_PATH=. cgdiff record -o run.cgd ./habits shell 'exit 4'
	has err 'may have failed'
	expect 0 env LD_LIBRARY_PATH=. cgdiff record --exact -o run.cgd ./habits shell 'exit 4'
	has err 'exit status 4'
	lacks err 'may have failed'
}

test_a_crash_is_stored() {
	prepare
	expect 0 cgdiff record -o run.cgd ./habits crash 1
	has err 'died of SIGSEGV'
	expect 0 cgdiff --format json run.cgd run.cgd
	json '.inputs.a.crash_report | contains("crash (habits.c:")' true
}

test_threads_are_kept_apart() {
	prepare
	expect 0 cgdiff record -o good.cgd ./habits threads 9
	expect 0 cgdiff record -o bad.cgd ./habits threads 1
	expect 1 cgdiff --format json good.cgd bad.cgd
	json '[.inputs.a.threads, .first.stack, .first.ordinal, .totals.hunks]' \
		'[4,["run_worker","pick"],13,1]'
}

test_system_calls_are_recorded() {
	prepare
	touch there
	expect 0 cgdiff record -o a.cgd ./habits once there
	expect 0 cgdiff record -o b.cgd ./habits once there
	expect 1 cgdiff a.cgd b.cgd
	has out 'unlink("there")'
	has out ENOENT
}

test_an_interrupt_leaves_a_dump_that_is_cut_off() {
	prepare
	for signal in INT:130 TERM:143; do
		rm -f pid
		cgdiff record -o run.cgd ./habits hang c pid 2>err &
		started_job
		eventually test -f pid
		kill -s "${signal%:*}" "$job"
		ends_with "${signal#*:}" "$job"
		gone pid || fail 'the program lives on'
		expect 2 cgdiff --format json run.cgd run.cgd
		json '.inputs.a | [.ending, .signal]' '["cut-off",null]'
		has err 'is cut off: cgdiff was interrupted'
	done
}

test_a_timeout_keeps_the_dump_and_says_where_the_program_was() {
	prepare
	for seconds in 2 10 40; do
		cgdiff record --timeout $seconds -o run.cgd ./habits hang s pid 2>err || :
		! grep -q 'last: .* > rename$' err || ! grep -q ' > hang (habits.c:[0-9]*)$' err || break
	done
	has err ') > hang (habits.c:'
	has err 'last: main > hang > announce'
	expect 0 cgdiff show run.cgd
	has err "is cut off: the timeout of $seconds s ran out"
}

test_without_children_a_daemon_neither_holds_it_up_nor_survives() {
	prepare
	expect 0 cgdiff record --no-children -o run.cgd ./habits daemon pid
	has err 'left processes running'
	gone pid || fail 'the daemon lives on'
}

test_focus_prunes_the_dump() {
	prepare orders
	compile habits
	expect 0 cgdiff record --focus commit_aloud -o part.cgd ./orders l 2 3
	expect 0 cgdiff record -o whole.cgd ./orders l 2 3
	expect 0 cgdiff show --focus commit_aloud whole.cgd
	mv out wanted
	expect 0 cgdiff show part.cgd
	equal "$(cat out)" "$(cat wanted)"
	expect 0 cgdiff whole.cgd part.cgd
	expect 2 cgdiff record --focus rebuild_index -o none.cgd ./orders d 0 3
	has err "the rule 'focus rebuild_index' matches nothing"
	[ ! -e none.cgd ] || fail 'an empty dump was written'

	printf '#include <unistd.h>\nvoid work(void) {}\nint main(void) { fork(); work(); }\n' >forks.c
	"$CC" -o forks forks.c
	expect 0 cgdiff record --no-children --focus work -o forks.cgd ./forks
	has err 'its children are not recorded'

	expect 0 cgdiff record --focus pick -o threads.cgd ./habits threads 1
	expect 0 cgdiff show threads.cgd
	equal "$(grep -c pick out) $(grep -c run_worker out || :)" '60 0'
}

test_exact_sees_nesting_beyond_the_depth_cap() {
	use_callgrind
	prepare deep_nesting
	expect 0 cgdiff record --exact -o a.cgd ./deep_nesting 0
	expect 0 cgdiff record --exact -o b.cgd ./deep_nesting 1
	expect 1 cgdiff --format json a.cgd b.cgd
	json '.first | [(.stack | length > 60), .stack[-1], .b.next]' '[true,"commit","audit"]'
}

test_the_map_that_the_process_leaves_names_its_code() {
	need_x86_64
	prepare
	expect 0 cgdiff record -o run.cgd ./habits jit b pid
	rm "/tmp/perf-$(cat pid).map"
	expect 0 cgdiff show --focus generate run.cgd
	has out '  beta'
}

test_a_map_is_found_where_llvm_leaves_it() {
	need valgrind
	cat >leave.c <<-'END'
		#include <stdio.h>
		#include <unistd.h>
		int main(int c, char **v)
		{
			char path[200];
			sprintf(path, "%s/jit-%d.dump", v[1], getpid());
			return fputs("not a map\n", fopen(path, "w")) < 0;
		}
	END
	"$CC" -o leave leave.c
	folder='a [1]/.debug/jit/llvm-IR-jit-20260101-abcdef'
	mkdir -p "$folder"
	for variable in JITDUMPDIR HOME; do
		expect 0 env $variable='a [1]' cgdiff record -o run.cgd ./leave "$folder"
		has err "generated code stays unnamed: $folder/jit-"
		expect 0 cgdiff run "$variable='a [1]' ./leave" "$variable='a [1]' ./leave" -- "$folder"
		has err "generated code stays unnamed: $folder/jit-"
	done
}

test_no_input_is_replaced() {
	echo 'void used(void) {}' | "$CC" -shared -fPIC -x c -o libused.so -
	prepare habits -Wl,--no-as-needed,-rpath,"$PWD" -L. -lused
	echo 'ignore x' >input
	cat input libused.so >before
	for words in '--rules input ./habits' '--jit-map input ./habits' './habits once input' \
		'./habits once --file=input'; do
		# shellcheck disable=SC2086
		expect 2 cgdiff record -o ./input $words
		has err 'is an input'
	done
	expect 2 cgdiff record -o ./input ./habits copy x <input
	has err 'is an input'
	expect 2 cgdiff record -o libused.so ./habits
	has err 'is an input'
	cat input libused.so | cmp - before
	expect 0 cgdiff show libused.so.1
	expect 2 cgdiff record --jit-map late -o late ./habits save late
	has late COLOUR
	expect 0 cgdiff record -o x ./habits copy x </dev/null
	expect 0 cgdiff record -o x ./habits copy x </dev/null
}

test_the_dump_moves_aside_for_a_file_that_the_program_used() {
	need_tracer
	echo precious >data
	expect 2 cgdiff record -o data -- sh -c 'cat data'
	equal "$(cat data)" precious
	expect 2 cgdiff record -o made -- sh -c 'echo result >made'
	equal "$(cat made)" result
	expect 0 cgdiff show data.1
	expect 0 cgdiff show made.1
	expect 0 cgdiff record -o made.1 -- ls -l
}

test_the_status_of_the_program_can_be_passed_on() {
	prepare
	expect 7 cgdiff record --pass-status -o run.cgd ./habits copy y </dev/null
	expect 139 cgdiff record --pass-status -o run.cgd ./habits crash 1
	expect 0 cgdiff record --pass-status -o run.cgd ./habits crash 0
}

test_a_child_that_is_saving_is_waited_for() {
	need valgrind
	program <<-'EOF'
		int main(void) { if (!fork()) sleep(7), write(creat("saved", 0600), "state", 5); }
	EOF
	expect 0 cgdiff record -o run.cgd ./t
	equal "$(cat saved)" state
	has err 'waiting for what it left running'
	rm saved
	expect 0 cgdiff record --tracer callgrind -o run.cgd ./t
	equal "$(cat saved)" state
}

test_what_cannot_work_is_refused_before_the_run() {
	prepare
	echo precious >run.cgd
	expect 2 cgdiff record -o run.cgd ./absent
	has err 'cannot run ./absent: No such file or directory'
	expect 2 cgdiff record -o run.cgd habits
	has err 'write ./habits'
	expect 2 cgdiff record -o absent/run.cgd ./habits save ran
	has err 'cannot write absent/run.cgd'
	expect 2 cgdiff record -o habits ./habits save ran
	has err 'is an input'
	expect 2 cgdiff record -o - ./habits save ran
	expect 2 cgdiff record ./habits save ran
	expect 2 cgdiff record --paused -o run.cgd ./habits save ran
	has err '--paused needs --control'
	expect 2 cgdiff record --valgrind-arg --log-file=x -o run.cgd ./habits save ran
	expect 2 env PATH="$BUILD" cgdiff record -o run.cgd ./habits save ran
	has err 'apt install valgrind'
	expect 2 cgdiff record --valgrind-arg --no-such-option -o run.cgd ./habits save ran
	has err '--no-such-option'
	has err 'Valgrind ended before it started the program'
	[ ! -e ran ] || fail 'the program ran'
	equal "$(cat run.cgd)" precious
}

test_streams_status_and_crash_with_callgrind() {
	use_callgrind
	test_the_program_keeps_its_streams_and_its_status_is_stored
	test_a_crash_is_stored
	test_system_works_and_the_fork_is_reported
}

test_system_calls_and_maps_with_callgrind() {
	use_callgrind
	test_system_calls_are_recorded
	test_the_map_that_the_process_leaves_names_its_code
}

test_a_timeout_with_callgrind() {
	use_callgrind
	test_a_timeout_keeps_the_dump_and_says_where_the_program_was
}

test_progress_keeps_to_the_margin_of_a_terminal() {
	need valgrind script
	echo 'int main(void) { write(1, "name? ", 6); for (int i = 0; i < 30; i++) usleep(100000); }' |
		program
	expect 0 script -qec 'stty cols 100; cgdiff record -o run.cgd ./t' /dev/null
	has out "$(printf '\0337\033[68G')"
	has out ' calls]'
	lacks out "$(printf '\033[K')"
}

# records_with TRACER ARGUMENT...: it is the Valgrind tool that the program runs under.
records_with() {
	tool=$1
	shift
	expect 0 "$@" -o run.cgd cat /proc/self/maps
	has out "/$tool-"
}

test_callgrind_serves_where_our_tracer_cannot() {
	need_tracer
	records_with cgdiff cgdiff record --valgrind-arg --num-callers=9
	lacks err callgrind
	records_with callgrind cgdiff record --valgrind-arg --separate-recs=1
	has err 'with callgrind, which is slower, because --separate-recs=1 is an option of callgrind'

	cp "$BUILD/cgdiff" alone
	records_with callgrind ./alone record
	has err 'tracer is not installed'
	cp /bin/false cgdiff-amd64-linux
	records_with callgrind ./alone record
	has err "valgrind cannot start cgdiff's own tracer"

	printf '\177ELF\001' >small
	printf '#! ./small -x\n' >script
	chmod +x small script
	for option in --tracer=cgdiff --children --pin --keep=counts; do
		expect 2 cgdiff record $option -o none.cgd ./script
		has err "${option%=*}"
		has err './small is a 32-bit program'
		expect 2 ./alone run $option true true
	done
	expect 2 cgdiff run --tracer callgrind --cost-limit 5 true true
	has err "--cost-limit needs cgdiff's own tracer"
}

test_wrong_words_for_the_tracer_are_refused() {
	for option in --keep=calls,colours --keep= '--keep=calls,' --pin= --pin=-1 --pin=1x \
		--pin=99999999999999999999 --tracer=memcheck; do
		expect 2 cgdiff record $option -o run.cgd true
		has err "${option%=*} takes"
	done
}
