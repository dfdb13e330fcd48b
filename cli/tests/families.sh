# shellcheck shell=sh
# Folders of logs, one for each process.

# started FOLDER PID PARENT COMMAND TREE: the log of a process that runs a program from its start.
started() {
	mkdir -p "$1"
	tree_log "$5" | sed "s|^==1== Command: .*|==1== Command: $4\n==$2== Parent PID: $3\n>> thread 1 (was 0)|
		s/^==1==/==$2==/; /> \(fork\|wait\|unlink\|execve\)(/s/\[demo /[libc.so.6 /" >"$1/$2.log"
}

# forked FOLDER PID PARENT COMMAND TREE: the log of a fork. It lacks the frames called `inherited`.
forked() {
	started "$@"
	sed -i '/>> thread 1 (was 0)/d; /> inherited(/d' "$1/$2.log"
}

# A script whose compiler differs, and which starts one more process in B. Its pids differ too.
two_builds() {
	started A 10 9 'sh build.sh' 'main(run(fork wait) run(fork wait))'
	forked A 11 10 'sh build.sh' 'inherited(inherited(echo))'
	started A 12 10 'cc a.c' 'main(parse emit)'
	started B 30 9 'sh build.sh' 'main(run(fork wait) run(fork wait complain) run(fork wait))'
	forked B 31 30 'sh build.sh' 'inherited(inherited(echo))'
	started B 32 30 'cc b.c' 'main(parse error(print))'
	started B 33 30 'rm b.o' 'main(unlink)'
}
