# shellcheck shell=sh
# Trees of processes.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# ./t WORD... forks a child for each word, all at once. A digit makes that many calls.
prepare_tree() {
	need_tracer
	program <<-'EOF'
		void work(char *word) {
			for (int i = atoi(word); i > 0; i--) good();
			if (strchr(word, 'b')) bad();
			if (strchr(word, 'k')) kill(getpid(), SIGKILL);
			if (strchr(word, 's')) *(int *)0 = 0;
			if (strchr(word, 'x')) execl("./t", "t", word + 2, NULL);
			_exit(strchr(word, 'e') != 0);
		}
		int status;
		int spawn(char **words) { while (*++words) if (!fork()) work(*words); while (wait(&status) > 0) {} }
		int main(int c, char **v) { spawn(v); }
	EOF
}

test_children_pair_by_what_they_do() {
	prepare_tree
	expect 0 cgdiff run './t 1 2 3' './t 3 1 2'
	has out 'in 4 processes'
	expect 1 cgdiff run --format json './t 1 2 3' './t 3 2b 1'
	json '[.first.b.next, .first.stack[-1], .totals.hunks]' '["bad","work",1]'
}

test_a_process_that_only_one_side_starts() {
	prepare_tree
	expect 1 cgdiff run --ignore fork --ignore wait --format json './t 1 2' './t 1 7 2'
	json '[.totals.hunks, .first.kind, .inputs.a.processes, .inputs.b.processes]' '[1,"process",3,4]'
}

test_how_a_child_ends() {
	prepare_tree
	expect 1 cgdiff run --ignore strchr --ignore kill --ignore getpid './t 1 2' './t 1 2k'
	has out SIGKILL
	expect 1 cgdiff run './t 1 2' './t 1 2s'
	has out SIGSEGV
	expect 1 cgdiff run --compare status './t 1 2' './t 1 2e'
	has out 'exits with 0 in A, with 1 in B'
}

test_a_child_is_named_by_what_it_executes() {
	prepare_tree
	expect 1 cgdiff run --gdb --format json './t 1 2x3' './t 1 2x3b'
	json '[.first.b.next, .inputs.b.processes, (.first.b | has("gdb"))]' '["bad",4,false]'
	json '.first.process | test("^./t 3")' true
	has out 'the call is in a child process'
}

test_children_that_one_side_lacks_are_no_difference() {
	prepare_tree
	expect 0 cgdiff record --valgrind-arg --child-silent-after-fork=yes -o tree.cgd ./t 1 2
	has err 'in 3 processes'
	expect 0 cgdiff record --no-children -o alone.cgd ./t 1 2b
	has err "children are not recorded"
	expect 0 cgdiff tree.cgd alone.cgd
	has out "B's children are not recorded"
}

test_a_child_that_outlives_the_program_is_waited_for() {
	need_tracer
	program <<-'EOF'
		int main(int c, char **v) {
			int ends[2]; char byte;
			if (pipe(ends) || fork()) return 3;
			close(ends[1]); read(ends[0], &byte, 1); usleep(300000); bad();
			if (c > 1) close(creat("ready", 0600)), pause();
		}
	EOF
	expect 0 cgdiff record -o run.cgd ./t
	has err 'in 2 processes, exit status 3'
	lacks err killed
	expect 0 cgdiff show run.cgd
	has out bad

	cgdiff record --control socket -o run.cgd ./t wait 2>messages &
	started_job
	eventually test -f ready
	expect 0 cgdiff ctl socket status
	grep -q 'process ../t wait., thread 1, .* main > pause$' out || fail 'the child is not listed'
	expect 0 cgdiff ctl socket stop
	ends_with 0 "$job"
	has messages 'cut off'
}

# The child ends before or after the parent has moved on, as the argument says.
test_the_moment_of_sigchld_does_not_count() {
	need_tracer
	program <<-'EOF'
		volatile int seen;
		void notice(int number) { seen = 1; }
		void await(int now) { while (now && !seen) {} }
		int main(int c, char **v) {
			int ends[2]; char byte;
			signal(SIGCHLD, notice); pipe(ends);
			if (!fork()) read(ends[0], &byte, 1), _exit(0);
			write(ends[1], "", c > 1); await(c > 1); good();
			write(ends[1], "", 1); await(1);
		}
	EOF
	expect 0 cgdiff record -o late.cgd ./t
	expect 0 cgdiff record -o early.cgd ./t early
	expect 0 cgdiff late.cgd early.cgd
	has out 'but handlers of SIGCHLD were not compared'
	expect 1 cgdiff --view all late.cgd early.cgd
	expect 0 cgdiff run --compare calls ./t './t early'
	expect 1 cgdiff run --no-children ./t './t early'
	has out "--ignore 'signal SIGCHLD'"
}

test_a_script_equals_itself() {
	need_tracer
	# shellcheck disable=SC2016
	echo 'x=$(echo hi); (true); echo "$x" | cat' >job.sh
	expect 0 cgdiff run 'sh job.sh' 'sh job.sh'
	expect 0 cgdiff run --no-children 'sh job.sh' 'sh job.sh'
}

# Bash reaps a child in its handler, or else afterwards.
test_a_wrapper_in_bash_equals_itself() {
	need_tracer
	need bash
	# shellcheck disable=SC2016
	echo 'a=$(echo a); b=$(echo b); c=$(uname); d=$(echo d); exec true' >job.sh
	expect 0 cgdiff run --no-children 'bash job.sh' 'bash job.sh'
}
