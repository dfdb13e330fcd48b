# shellcheck shell=sh
# Folders of logs with --children.

# shellcheck source=cli/tests/families.sh
. "$SOURCE/cli/tests/families.sh"

test_a_child_comes_before_its_parents_reaction() {
	two_builds
	for extent in --all --first; do
		expect 1 cgdiff --children $extent --format json A B
		json '[.first.process, .first.b.process, .first.b.next]' '["cc a.c","cc b.c","error"]'
	done
	expect 1 cgdiff --children -q A B
	expect 0 cgdiff --children A A
}

test_pids_do_not_count() {
	started A 500 9 ./server 'main(first(fork) second(fork))'
	forked A 501 500 ./server 'inherited(inherited(one))'
	forked A 502 500 ./server 'inherited(inherited(two))'
	started B 32766 9 ./server 'main(first(fork) second(fork))'
	forked B 32767 32766 ./server 'inherited(inherited(one))'
	forked B 300 32766 ./server 'inherited(inherited(two))'
	expect 0 cgdiff --children A B
}

test_a_library_call_in_an_inherited_frame_counts() {
	for parent in 10 1; do
		rm -rf A B
		started A 10 9 ./server 'main(fork)'
		started B 10 9 ./server 'main(fork)'
		forked A 11 $parent ./server 'inherited(wait)'
		forked B 11 $parent ./server 'inherited(unlink)'
		expect 1 cgdiff --children --format json A B
		json .first.b.next '"unlink"'
	done
	json .first.stack '["(before the fork)"]'
}

test_children_from_before_an_exec_take_no_fork() {
	started A 10 9 ./server 'main(serve(fork))'
	started A 11 10 dirname 'main(print)'
	forked A 12 10 ./server 'inherited(inherited(work))'
	expect 0 cgdiff show --children A
	equal "$(xargs <out)" 'main serve fork == process dirname main print == process ./server main serve fork work'
}

test_dumps_compression_and_noise() {
	need zstd
	two_builds
	cgdiff pack --children A -o a.cgd
	zstd -q --rm A/10.log A/12.log
	touch A/callgrind.out.10 A/.hidden
	expect 0 cgdiff --children A a.cgd
	expect 1 cgdiff --children --format json a.cgd B
	json '[.inputs[].processes, .first.process]' '[3,4,"cc a.c"]'
	expect 0 cgdiff --children --noise a.cgd A A
}

test_a_lost_child_limits_the_verdict() {
	started A 10 9 sh 'main(fork fork)'
	forked A 11 10 sh 'inherited(execve)'
	sed -i '/Events/,$d' A/11.log
	expect 2 cgdiff --children --format json A A
	json '[.limits[].kind] | unique' '["missing-calls"]'
	has err 'lacks 1 program that its processes started; give Valgrind --trace-children=yes'
	forked A 11 10 sh 'inherited(work)'
	forked A 12 10 sh ''
	expect 2 cgdiff --children --format json A A
	json '[.limits[].kind] | unique' '["missing-calls"]'
}

test_many_and_deep_with_few_descriptors() {
	started A 1 0 ./chain 'main(fork)'
	started seed 0 0 ./chain 'main(fork)'
	awk '{ lines[NR] = $0 } END {
		for (pid = 2; pid <= 2000; pid++) {
			file = "A/" pid ".log"
			for (i = 1; i <= NR; i++) {
				line = lines[i]
				sub(/==0==/, "==" pid "==", line)
				sub(/PID: 0/, "PID: " (pid <= 200 ? pid - 1 : 2), line)
				print line >file
			}
			close(file)
		}
	}' seed/0.log
	expect 0 sh -c 'ulimit -n 64 && cgdiff --children --format json A A'
	json '.inputs.a | [.processes, .compared]' '[2000,4000]'
}

test_wrong_folders() {
	two_builds
	refused() {
		expect 2 cgdiff --children A "$1"
		has err "$2"
	}
	mkdir empty
	refused empty 'empty has no logs'
	refused absent 'cannot open absent'
	echo notes >B/README
	refused B 'B/README is not a Valgrind log'
	rm B/README
	mkfifo B/pipe
	refused B 'B/pipe is not a Valgrind log'
	rm B/pipe
	cp B/31.log B/copy.log
	refused B 'B/31.log and B/copy.log are both of process 31'
	mv B/copy.log empty
	refused empty 'lacks the log of the first process'
	started empty 5 4 sh main
	started empty 6 7 sh main
	started empty 7 6 sh main
	refused empty 'their own ancestors'
	cp A/* B
	refused B 'B/10.log and B/30.log have no parent among the logs, so they are of two runs'
	expect 2 cgdiff pack --children A -o A/10.log
	has err 'a part of an input'
}

test_a_folder_without_the_option_names_it() {
	two_builds
	expect 1 cgdiff A B
	has err 'cgdiff --children'
	expect 2 cgdiff show A
	has err 'give --children'
}

# logs FOLDER [VALGRIND_OPTION]... COMMAND...
logs() {
	need valgrind
	mkdir "$1"
	folder=$1
	shift
	valgrind --tool=callgrind --ct-verbose=1 --skip-plt=no --callgrind-out-file=/dev/null \
		--log-file="$folder/%p.log" "$@"
}

test_real_forks_and_execs() {
	cat >t.c <<-'C'
		#include <sys/wait.h>
		#include <unistd.h>
		void spawn(char **v) { if (fork()) wait(0); else execl("/bin/true", "true", (char *)0); }
		void nest(char **v) { if (!fork()) { if (v[1][0] == '1') getuid(); _exit(0); } wait(0); }
		int main(int c, char **v) { if (fork()) wait(0); else if (c > 2) spawn(v); else nest(v); }
	C
	"$CC" -w t.c -o t
	logs A ./t 0
	logs B ./t 1
	expect 1 cgdiff --children --format json A B
	json '[.first.stack, .first.b.next, .inputs.a.processes, .warnings]' '[["main","nest"],"getuid",3,[]]'
	need_tracer
	cgdiff record --children -o a.cgd -- ./t 0
	expect 0 cgdiff --children A a.cgd
	logs C --trace-children=yes ./t 0 exec
	cgdiff record --children -o c.cgd -- ./t 0 exec
	expect 2 cgdiff --children C c.cgd
	has err 'only one side of each exec'
}
