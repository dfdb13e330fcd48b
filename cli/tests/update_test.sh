# shellcheck shell=sh
# cgdiff batch --update

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"

files() {
	find "$1" -type f | LC_ALL=C sort | xargs
}

test_starts_a_folder_of_baselines() {
	put 'main(a)' B/one.log B/deep/er/two.log
	expect 0 cgdiff --update A B
	has out '2 pairs: 2 accepted.'
	equal "$(files A)" 'A/deep/er/two.cgd A/one.cgd'
	expect 0 cgdiff --format json A B
	json '[.pairs[].report.inputs.a.format]' '["dump","dump"]'
}

test_rewrites_only_what_changed() {
	put 'main(a)' B/changed.log B/gone.log B/same.log
	expect 0 cgdiff batch --update A B
	mkdir before
	ln A/* before
	rm B/gone.log
	put 'main(b)' B/changed.log B/new.log
	expect 1 cgdiff batch --update --format json A B
	json '[.pairs[].updated]' '["A/changed.cgd",null,"A/new.cgd",null]'
	equal "$(find A -type f -links 2 | sort | xargs)" 'A/gone.cgd A/same.cgd'
	# The old dump was replaced, not written into.
	expect 0 cgdiff before/changed.cgd B/same.log
	expect 0 cgdiff A/changed.cgd B/changed.log
	equal "$(files A)" 'A/changed.cgd A/gone.cgd A/new.cgd A/same.cgd'
}

test_prune_removes_the_dumps_of_tests_that_are_gone() {
	put 'main(a)' B/gone.log B/kept.log
	expect 0 cgdiff batch --update A B
	rm B/gone.log
	expect 2 cgdiff batch --prune A B
	expect 0 cgdiff batch --update --prune --format json A B
	json '[.pairs[] | select(.removed) | .name]' '["gone"]'
	equal "$(files A)" A/kept.cgd
	# An empty folder is more likely a mistake than a suite without tests.
	rm B/kept.log
	expect 2 cgdiff batch --update --prune A B
	equal "$(files A)" A/kept.cgd
}

test_a_log_stays_beside_its_successor() {
	put 'main(a)' A/one.log kept.log
	put 'main(b)' B/one.log
	expect 0 cgdiff batch -q --update A B
	cmp A/one.log kept.log
	expect 0 cgdiff batch A B
	has err 'A/one.log is not used, since A/one.cgd is there'
}

test_never_overwrites_what_is_no_dump() {
	put 'main(a)' A/log.cgd
	put 'main(b)' B/log.log B/notes.log B/link.log B/folder.log
	echo 'Only copy.' >A/notes.cgd
	ln -s nowhere A/link.cgd
	mkdir A/folder.cgd
	cp -RP A before
	expect 2 cgdiff batch --update --format json A B
	json '[.summary.errors, ([.pairs[].updated] | unique)]' '[4,[null]]'
	has err 'A/log.cgd is not a dump'
	diff -r --no-dereference A before
}

test_a_bad_trace_leaves_its_baseline() {
	put 'main(a)' B/one.log
	expect 0 cgdiff batch --update A B
	cp -R A before
	echo 'No trace.' | tee B/one.log >B/new.log
	expect 2 cgdiff batch --update A B
	diff -r A before
}

test_a_part_of_a_run_is_no_baseline() {
	put 'main(a b)' B/old.log
	expect 0 cgdiff batch --update A B
	cp -R A before
	tree_log 'main(a)' | sed '/Events/,$d' | tee B/old.log >B/new.log
	callgrind wrapper.log env true
	mv wrapper.log B
	for option in -q --first --all; do
		expect 2 cgdiff batch $option --update A B
		has err 'old: not updated: B/old.log is cut off'
		has err 'new: not updated: B/new.log is cut off'
		has err 'wrapper: not updated: B/wrapper.log ends where'
		diff -r A before
	done
}

test_a_baseline_keeps_its_children() {
	need_tracer
	echo 'int main(int c, char **v) { if (!fork()) _exit(0); wait(0); if (c > 1) getpid(); }' |
		"$CC" -w -include unistd.h -include sys/wait.h -x c - -o t
	mkdir A B
	cgdiff record -o A/t.cgd ./t
	cgdiff record --no-children -o B/t.cgd ./t odd
	cp -R A before
	expect 2 cgdiff batch --update A B
	has err 'the baseline holds child processes'
	diff -r A before
	cgdiff record -o B/t.cgd ./t odd
	expect 0 cgdiff batch --update A B
	expect 0 cgdiff A/t.cgd B/t.cgd
}

test_a_cut_off_baseline_may_be_renewed() {
	mkdir A B
	tree_log 'main(a)' | sed '/Events/,$d' | cgdiff pack - -o A/server.cgd
	tree_log 'main(b)' | sed '/Events/,$d' >B/server.log
	expect 2 cgdiff batch --update A B
	has err 'add --accept cut-off'
	expect 0 cgdiff batch --update --accept cut-off A B
	expect 0 cgdiff --accept cut-off A/server.cgd B/server.log
}

# kept_baseline TEXT [OPTION]...: the update is refused for this reason.
kept_baseline() {
	reason=$1
	shift
	rm -rf before
	cp -R A before
	expect 2 cgdiff batch -q --update "$@" A B
	has err "$reason"
	diff -r A before
}

test_a_baseline_keeps_what_it_held() {
	need_tracer
	echo 'int main(int c, char **v) { if (c > 1) getpid(); }' | "$CC" -w -g -include unistd.h -x c - -o t
	mkdir A B
	cgdiff record --keep values,counts -o A/t.cgd ./t
	cgdiff record --keep counts -o B/t.cgd ./t odd
	kept_baseline 'record it with --keep values'
	cgdiff record --keep values -o B/t.cgd ./t odd
	kept_baseline 'record it with --keep counts'
	cgdiff record --keep calls -o A/t.cgd ./t
	cgdiff record --keep calls --ignore puts -o B/t.cgd ./t odd
	kept_baseline "was pruned by 'ignore puts'"
	rm B/t.cgd
	callgrind t.log ./t odd
	mv t.log B
	kept_baseline 'the baseline holds the exit status'
}

test_a_hole_never_replaces_a_whole_run() {
	put 'main(a b)' B/t.log
	expect 0 cgdiff batch --update A B
	tree_log 'main(a lost b)' | sed 's/lost(.*/lo/' >B/t.log
	kept_baseline 'not updated: B/t.log has broken lines'
	tree_log 'main(c)' | sed '/Events/,$d' >B/t.log
	kept_baseline 'the baseline holds the end of the run' --accept cut-off
}

test_a_whole_run_replaces_a_hole() {
	put 'main(a)' B/t.log
	mkdir A
	sed '/Events/,$d' B/t.log | cgdiff pack - -o A/t.cgd
	expect 0 cgdiff batch --update A B
	expect 0 cgdiff batch A B
}

test_a_failure_is_not_stored_in_silence() {
	echo 'int main(int c, char **v) { if (c > 2) getpid(); if (c > 1) abort(); return 3; }' |
		"$CC" -w -include stdlib.h -include unistd.h -x c - -o t
	mkdir A B
	cgdiff record -o B/t.cgd ./t crash || true
	kept_baseline 'crashed with SIGABRT'
	cgdiff pack B/t.cgd -o A/t.cgd
	cgdiff record -o B/t.cgd ./t crash later || true
	expect 0 cgdiff batch --update A B
	cgdiff record -o B/t.cgd ./t || true
	expect 0 cgdiff batch -q --update A B
	has err 'A/t.cgd now holds a run that exits with 3'
}

test_a_refused_write_leaves_the_baseline() {
	put 'main(a)' B/one.log
	expect 0 cgdiff batch --update A B
	cp -R A before
	put "main($(seq -f 'f%g' 5000 | xargs))" B/one.log
	expect 2 sh -c 'ulimit -f 2 && exec cgdiff batch -q --update A B'
	has err 'one: not updated'
	diff -r A before
}

test_keeps_a_baselines_pruning_and_adds_none() {
	put 'main(note a)' old.log
	put 'main(note b skip)' B/pruned.log B/new.log
	mkdir A
	cgdiff pack --ignore note old.log -o A/pruned.cgd
	expect 0 cgdiff batch --update --ignore skip A B
	expect 0 cgdiff show A/pruned.cgd
	equal "$(xargs <out)" 'main b skip'
	expect 0 cgdiff show A/new.cgd
	equal "$(xargs <out)" 'main note b skip'
}

test_follows_a_manifest() {
	put 'main(a)' old.log kept.log
	put 'main(b)' new.log
	printf '%s new.log\n' made/new.cgd old.log shared.cgd ./shared.cgd >list
	cgdiff pack old.log -o shared.cgd
	expect 2 cgdiff batch --update --format json --manifest list
	json '[.pairs[].updated]' '["made/new.cgd",null,null,null]'
	has err 'old.log is not a dump'
	has err 'shared.cgd is used more than once'
	cmp old.log kept.log
	expect 0 cgdiff shared.cgd old.log
}
