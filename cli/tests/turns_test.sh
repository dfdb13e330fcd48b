# shellcheck shell=sh
# The two sides of a run share one folder, and never disturb each other unnoticed.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# with_main STATEMENTS: ./t, whose argument is the number k.
with_main() {
	need_tracer
	program <<-EOF
		#include <dirent.h>
		#include <stdio.h>
		#include <sys/stat.h>
		int main(int c, char **v) { int k = atoi(v[1]); struct stat s; $1 }
	EOF
}

# is_disturbed PATH: the command differs from itself, and nothing is blamed for it.
is_disturbed() {
	expect 2 cgdiff run --format json './t 0' './t 0'
	json '[.verdict, .first, [.limits[] | select(.hole).kind]]' '["unknown",null,["disturbed"]]'
	has err "B found $1 as A had left it"
}

test_b_starts_after_a_has_ended() {
	need valgrind
	echo '(sleep 1; echo A >>order) &' >a.sh
	echo 'echo B >>order' >b.sh
	expect 1 cgdiff run 'sh a.sh' 'sh b.sh'
	equal "$(xargs <order)" 'A B'
}

test_at_once_lets_the_runs_meet() {
	with_main 'close(creat(k ? "b" : "a", 0600)); while (access(k ? "a" : "b", F_OK)) usleep(9999);'
	expect 0 cgdiff run --at-once --compare status './t 0' './t 1'
	has err 'A and B ran at the same time and both used'
}

test_what_a_made_changed_or_removed_is_not_blamed_on_the_program() {
	with_main 'if (mkdir("results", 0777)) bad();'
	is_disturbed results
	with_main 'if (unlink("job")) bad();'
	touch job
	is_disturbed job
	with_main 'FILE *f = fopen("count", "r+"); if (getc(f) == 49) bad(); rewind(f); putc(49, f);'
	echo 0 >count
	is_disturbed count
	with_main 'for (DIR *d = opendir("spool"); readdir(d);) good(); creat("spool/new", 0600);'
	mkdir spool
	is_disturbed spool/new
	rm spool/new
	expect 2 cgdiff run -q './t 0' './t 0'
	rm spool/new
	expect 1 cgdiff run --accept disturbed './t 0' './t 0'
}

test_a_difference_before_the_meeting_stands() {
	with_main 'if (k) bad(); good(); good(); mkdir("results", 0777);'
	expect 1 cgdiff run './t 0' './t 1'
	has out 'B calls bad'
}

test_overwriting_appending_and_locking_disturb_nobody() {
	with_main 'close(open("lock", O_RDWR | O_CREAT | O_EXCL, 0600)); unlink("lock");
		stat("old", &s); fputs(v[1], fopen("old", "w"));
		fputs("x", fopen("new", "w")); fputs("x", fopen("log", "a")); if (k) bad();'
	echo before >old
	expect 0 cgdiff run './t 0' './t 0'
	equal "$(cat err)" ''
	rm new log
	expect 1 cgdiff run './t 0' './t 1'
	has out 'B calls bad'
}

test_each_side_gets_the_whole_timeout() {
	with_main 'creat(v[1], 0600); if (k) bad(); pause();'
	expect 1 cgdiff run --timeout 8 './t 0' './t 1'
	has out 'B calls bad'
}

test_an_interrupt_keeps_b_from_starting() {
	with_main 'creat(v[1], 0600); pause();'
	cgdiff run './t 0' './t 1' >out 2>err &
	started_job
	eventually test -f 0
	kill -s TERM "$job"
	ends_with 143 "$job"
	has err './t 1 had not been started when cgdiff was interrupted'
	[ ! -e 1 ] || fail 'B was started'
}

test_runs_that_overlap_leave_no_mixed_file() {
	with_main 'if (!k) {
			s.st_size = write(creat("result", 0600), "aaaa", 4);
			mkdir("written", 0700);
			while (access("done", F_OK)) usleep(9999);
			return 0;
		}
		while (access("written", F_OK)) usleep(9999);
		if (!fork()) return write(open("result", O_WRONLY), "1", 1) != 1;
		wait(0);
		return mkdir("done", 0700);'
	expect 1 cgdiff run --control socket --accept disturbed './t 0' './t 1'
	has err 'was killed before it could overwrite result'
	equal "$(cat result)" aaaa
	rmdir written 'done'
	expect 1 cgdiff run --at-once './t 0' './t 1'
	equal "$(cat result)" 1aaa
}

test_callgrind_shows_what_a_left_behind() {
	with_main 'if (access("marker", F_OK) == 0) bad(); creat("marker", 0600);'
	expect 2 cgdiff run --tracer callgrind './t 0' './t 0'
	has err 'B found marker as A had left it'
	with_main 'if (mkdir("results", 0777)) bad();'
	expect 2 cgdiff run --tracer callgrind './t 0' './t 0'
	has err 'B found results as A had left it'
	with_main 'close(open("lock", O_RDWR | O_CREAT | O_EXCL, 0600)); unlink("lock");
		mkdir("results", 0777); fputs("x", fopen("new", "w")); if (k) bad();'
	expect 1 cgdiff run --tracer callgrind './t 0' './t 1'
	has out 'B calls bad'
}

test_callgrind_takes_paths_as_they_were_logged() {
	for name in RAPID tXXXXXX; do
		with_main "if (mkdir(\"$name\", 0777)) bad();"
		expect 2 cgdiff run --tracer callgrind './t 0' './t 0'
		has err "B found $name as A had left it"
	done
	with_main 'char name[32] = "tXXXXXX"; mkstemp(name);
		sprintf(name, "p%d", getpid()); if (mkdir(name, 0777)) bad();'
	expect 0 cgdiff run --tracer callgrind './t 0' './t 0'
}

test_a_run_that_has_ended_keeps_its_status_after_an_early_stop() {
	build_with_sink -O0 <<-'C'
		int main(int c, char **v) {
			if (c > 1)
				bad();
			for (int i = 0; i < 2000000; i++)
				good();
			return 7;
		}
	C
	expect 1 cgdiff run --in-turn --first --format json ./t './t 1'
	json .inputs.a.exit_status 7
}
