# shellcheck shell=sh
# cgdiff pack, and dumps in the place of logs. lib/tests/damage_test.c alters every byte of one.

LOGS=$TESTDATA/logs

# Prints all that a command says. The traces are always named a and b, so that reports can be equal.
outcome() {
	cgdiff "$@" 2>&1 || echo "exit $?"
}

# long_log COUNT: a log with so many calls of 1,000 functions, which takes several blocks to store.
long_log() {
	awk -v count="$1" 'BEGIN {
		print " > main(0x0, 0x0, ...) [demo / 0x1000]"
		for (i = 1; i < count; i++)
			printf "  > f%d(0x0, 0x0, ...) [demo / 0x1000]\n", i * i % 1999
		print "==1== Events    : Ir\n==1== Collected : 1"
	}'
}

# overwrite FILE OFFSET BYTES: the bytes may be written as escapes such as \0377.
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_shows_what_its_log_shows() {
	for log in "$LOGS"/*.log.zst; do
		if ! cgdiff pack "$log" -o dump 2>err; then
			expect 2 cgdiff show --view all "$log"
			continue
		fi
		for source in "$log" dump; do
			cp "$source" a
			{
				outcome show a
				outcome show --view all --syscalls a
				outcome show --stats --max-depth 3 a | grep -vi format
			} >"from-${source##*.}"
		done
		diff from-zst from-dump || fail "$log differs as a dump"
		cat from-dump >>shown
	done
	has shown start_thread
	has shown SIGUSR1
}

test_reports_what_its_log_reports_on_either_side() {
	for pair in basic:basic_noplt basic:kill9 crash_segv:deep threads:signal_nested; do
		cp "$LOGS/${pair%:*}.log.zst" a.log
		cp "$LOGS/${pair#*:}.log.zst" b.log
		cgdiff pack a.log -o a.cgd 2>err
		cgdiff pack b.log -o b.cgd 2>err
		for kinds in log:log cgd:log log:cgd cgd:cgd; do
			cp "a.${kinds%:*}" a
			cp "b.${kinds#*:}" b
			{
				outcome --all a b
				outcome --format json --view all a b | grep -v '"format"'
				outcome --format unified --ignore 'mall*' --max-depth 4 a b
			} >"$kinds"
			diff log:log "$kinds" || fail "$pair differs as $kinds"
		done
		lacks log:log 'exit 2'
	done
}

test_through_pipes() {
	tree_log 'main(load(read) run)' >a.log
	tree_log 'main(load(read seek) run)' >b.log
	expect 1 cgdiff a.log - <b.log
	mv out from-log
	cgdiff pack - -o - <b.log | expect 1 cgdiff a.log -
	cmp out from-log
	cgdiff pack b.log -o - | zstd | expect 1 cgdiff a.log -
	cmp out from-log
	mkfifo fifo
	cgdiff pack b.log -o fifo &
	expect 0 cgdiff -q fifo b.log
	wait $!
}

test_same_log_gives_the_same_bytes() {
	long_log 600000 >run.log
	cgdiff pack run.log -o first.cgd
	cgdiff pack run.log -o second.cgd
	cmp first.cgd second.cgd
	# Neither the file's name nor the pieces that it arrives in may matter.
	dd if=run.log bs=1021 status=none | cgdiff pack - -o - | cmp first.cgd -
	zstd -1 <run.log | cgdiff pack - -o - | cmp first.cgd -
	cgdiff pack first.cgd -o - | cmp first.cgd -
	expect 0 cgdiff run.log first.cgd
}

test_interrupt_or_kill_spares_the_target() {
	long_log 400000 >run.log
	tree_log 'main(old)' | cgdiff pack - -o old.cgd
	cp old.cgd before.cgd
	mkfifo fifo
	for signal in INT TERM KILL; do
		for target in old.cgd new.cgd; do
			env --default-signal=INT cgdiff pack fifo -o $target &
			# Once this has been read a block is written, and the log has not ended.
			exec 3>fifo
			cat run.log >&3
			kill -s $signal $!
			! wait $! || fail "pack succeeded in spite of SIG$signal"
			exec 3>&-
		done
		cmp old.cgd before.cgd
		[ ! -e new.cgd ] || fail "SIG$signal left new.cgd behind"
	done
}

test_bad_input_spares_the_target() {
	echo old >kept.cgd
	long_log 400000 | zstd -1 | head -c -20 >cut.zst
	expect 2 cgdiff pack cut.zst -o kept.cgd
	has err 'stops short'
	expect 2 cgdiff pack /dev/null -o kept.cgd
	has err 'is empty'
	expect 2 cgdiff pack kept.cgd -o kept.cgd
	has err 'is an input'
	equal "$(cat kept.cgd)" old
}

# The damage lies far beyond where --first and -q know their answer.
test_damage_after_the_divergence_gives_no_verdict() {
	long_log 2000000 | cgdiff pack - -o whole.cgd
	tree_log 'main(other)' >other.log
	head -c -300 whole.cgd >cut.cgd
	cp whole.cgd altered.cgd
	overwrite altered.cgd $(($(wc -c <whole.cgd) - 600)) 'junk'
	cat whole.cgd whole.cgd >doubled.cgd
	for case in 'cut:it is cut off' 'altered:checksum is wrong' 'doubled:other data follows'; do
		for extent in --first -q; do
			expect 2 cgdiff $extent other.log "${case%:*}.cgd"
			has err "${case#*:}"
			[ ! -s out ] || fail 'a report was printed'
			dd if="${case%:*}.cgd" status=none | expect 2 cgdiff $extent - other.log
			has err "${case#*:}"
		done
	done
}

test_line_ends_converted_by_git_are_named() {
	tree_log 'main(run)' | cgdiff pack - -o - | sed '1s/\r$//' >text.cgd
	expect 2 cgdiff show text.cgd
	has err 'line ends were converted'
}

test_newer_version_is_refused() {
	tree_log 'main(run)' | cgdiff pack - -o new.cgd
	overwrite new.cgd 8 '\04'
	expect 2 cgdiff -q new.cgd new.cgd
	has err 'format version 4'
	has err 'use a newer cgdiff'
}

test_equal_digests_do_not_excuse_damage() {
	long_log 2000000 | cgdiff pack - -o a.cgd
	cp a.cgd b.cgd
	expect 0 cgdiff -q a.cgd b.cgd
	overwrite b.cgd $(($(wc -c <b.cgd) - 600)) 'junk'
	for pair in 'a.cgd b.cgd' 'b.cgd a.cgd' 'b.cgd b.cgd'; do
		expect 2 sh -c "cgdiff -q $pair"
		has err 'b.cgd is a damaged dump'
	done
}

test_digest_of_another_dump_does_not_make_it_the_same() {
	tree_log 'main(one)' | cgdiff pack - -o a.cgd
	tree_log 'main(two)' | cgdiff pack - -o b.cgd
	expect 1 cgdiff -q a.cgd b.cgd
	{ head -c -48 b.cgd && tail -c 48 a.cgd; } >mixed.cgd
	expect 2 cgdiff -q a.cgd mixed.cgd
	has err "the file's checksum is wrong"
}

test_equal_digests_do_not_excuse_an_empty_view() {
	tree_log 'main(run)' | cgdiff pack - -o a.cgd
	expect 2 cgdiff -q --focus absent a.cgd a.cgd
	has err 'the rules leave no call'
	tree_log 'main(run)' | sed 's/\[demo/[ld-linux-x86-64.so.2/' | cgdiff pack - -o loader.cgd
	expect 2 cgdiff -q loader.cgd loader.cgd
	has err 'no call of the program itself'
	expect 0 cgdiff -q --view all loader.cgd loader.cgd
}

# These files stand for what users have stored. They are never made again.
test_version_1_still_opens() {
	for name in crash_segv deep level2 scope signal_thread syscalls; do
		for view in program all; do
			cp "$LOGS/$name.log.zst" a
			outcome show --view $view a >wanted
			outcome --view $view --format json a "$LOGS/basic.log.zst" | grep -v '"format"' >>wanted
			cp "$TESTDATA/dumps/v1-$name.cgd" a
			outcome show --view $view a >got
			outcome --view $view --format json a "$LOGS/basic.log.zst" | grep -v '"format"' >>got
			diff -u wanted got || fail "v1-$name.cgd"
			expect 0 cgdiff --view $view a "$LOGS/$name.log.zst"
		done
	done
	expect 0 cgdiff --syscalls "$TESTDATA/dumps/v1-syscalls.cgd" "$LOGS/syscalls.log.zst"
}

# A pruned dump holds calls as a view named and sorted them, so it also fixes how views do that.
test_pruned_version_1_still_matches_its_log() {
	expect 0 cgdiff "$TESTDATA/dumps/v1-threads.cgd" "$LOGS/threads.log.zst"
	expect 0 cgdiff "$TESTDATA/dumps/v1-words.cgd" "$TESTDATA/noise/good1.cgd"
	expect 0 cgdiff show "$TESTDATA/dumps/v1-threads.cgd"
	has out job_a
	lacks out pthread_join
}

RELEASED=$TESTDATA/dumps/released

version_of() {
	od -An -tu1 -j8 -N1 "$1" | xargs
}

test_dumps_of_each_release_match_their_logs() {
	for release in 0.1 0.2; do
		equal "$(version_of "$RELEASED/$release-plain.cgd")" 1
		expect 0 cgdiff --view all "$RELEASED/$release-plain.cgd" "$LOGS/signal_thread.log.zst"
		expect 0 cgdiff "$RELEASED/$release-pruned.cgd" "$LOGS/threads.log.zst"
		expect 1 cgdiff "$RELEASED/$release-pruned.cgd" "$LOGS/threads_many.log.zst"
	done
}

clock_log() {
	tree_log 'main(time_syscall load __gettimeofday_syscall draw)' |
		sed '/_syscall/s/\[demo/[libc.so.6/' >clock.log
}

test_stored_rules_meet_the_names_of_their_day() {
	old=$RELEASED/0.2-clock-pruned.cgd
	clock_log
	expect 0 cgdiff "$old" clock.log
	expect 0 cgdiff show "$old"
	has out '  gettimeofday'
	cgdiff pack --ignore time_syscall --ignore gettimeofday --unordered main -o new.cgd clock.log
	expect 2 cgdiff "$old" new.cgd
	has err 'knew time by another name'
	cgdiff pack --unordered main -o sorted.cgd clock.log
	expect 2 cgdiff "$RELEASED/0.2-clock-sorted.cgd" sorted.cgd
	has err 'by another name'
	expect 0 cgdiff "$RELEASED/0.2-clock-sorted.cgd" clock.log
}

test_an_old_dump_without_children_is_to_be_recorded_again() {
	expect 2 cgdiff "$RELEASED/holes/0.2-forks.cgd" "$RELEASED/holes/0.2-forks.cgd"
	has out 'its children are not recorded; record it again'
}

test_recordings_of_version_2_open_whole() {
	equal "$(version_of "$RELEASED/0.2-all.cgd")" 2
	expect 0 cgdiff show "$RELEASED/0.2-all.cgd"
	has out 'with_tax(cents=5000) = 6000'
	expect 0 cgdiff show --view all "$RELEASED/0.2-all.cgd"
	equal "$(wc -l <out)" 1129
	expect 0 cgdiff --compare all "$RELEASED/0.2-all-pruned.cgd" "$RELEASED/0.2-all.cgd"
	expect 1 cgdiff --compare values "$RELEASED/0.2-all.cgd" "$TESTDATA/dumps/v2-till-rate.cgd"
	expect 1 cgdiff --compare output "$RELEASED/0.2-all.cgd" "$TESTDATA/dumps/v2-till-limit.cgd"
	expect 0 cgdiff --compare branches "$RELEASED/0.2-all.cgd" "$TESTDATA/dumps/v2-till.cgd"
	expect 0 cgdiff show "$RELEASED/0.2-children.cgd"
	has out 'process ./till 300'
	has out 'process ./till 6000'
	has out ask_manager
}

test_old_dumps_lose_nothing_in_version_3() {
	for old in "$RELEASED"/*.cgd "$TESTDATA"/dumps/*.cgd; do
		expect 0 cgdiff pack "$old" -o new.cgd
		equal "$(version_of new.cgd)" 3
		for source in "$old" new.cgd; do
			cp "$source" a
			{
				outcome show a
				outcome show --view all --syscalls a
				outcome --format json a "$TESTDATA/dumps/v2-till-limit.cgd"
				outcome --format json a "$LOGS/deep.log.zst"
			} >"from-$(version_of a)"
		done
		diff "from-$(version_of "$old")" from-3 || fail "$old differs in version 3"
		expect 0 cgdiff "$old" new.cgd
	done
}
