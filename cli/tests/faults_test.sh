# shellcheck shell=sh
# Writes and reads that the system refuses end in exit 2 with the reason, and nothing is lost.

# wide_log COUNT PREFIX: main calls so many functions, each with its own name.
wide_log() {
	tree_log "main($(seq -f "$2%.0f" "$1"))"
}

# with_full_disk COMMAND...: no file may grow past 4 KiB.
with_full_disk() {
	(ulimit -f 8 && exec "$@")
}

# Root may read anything, unless it gives that right up.
unprivileged() {
	[ "$(id -u)" -ne 0 ] || set -- setpriv --bounding-set -dac_override,-dac_read_search "$@"
	"$@"
}

test_full_standard_output() {
	wide_log 3 f >a.log
	for command in 'a.log a.log' '--format json a.log a.log' '--format html a.log a.log' \
		'show a.log' 'show --stats a.log' 'pack a.log -o -' --help --version; do
		expect 2 sh -c "cgdiff $command >/dev/full"
		has err 'No space left on device'
	done
}

test_full_disk_keeps_the_old_file() {
	wide_log 20000 f >a.log
	wide_log 20000 g >b.log
	mkdir kept
	echo old >kept/result
	for command in '--format unified a.log b.log' 'show a.log' 'pack a.log' \
		'pack --hide main a.log'; do
		expect 2 with_full_disk sh -c "cgdiff $command -o kept/result"
		has err 'File too large'
		equal "$(ls -A kept) $(cat kept/result)" 'result old'
	done
	expect 2 with_full_disk cgdiff pack a.log -o kept/new.cgd
	equal "$(ls -A kept)" result
}

test_full_scratch_folder_gives_no_partial_report() {
	tree_log "main($(seq -f 'f%.0f(a)' 500))" >a.log
	tree_log "main($(seq -f 'f%.0f(b)' 500))" >b.log
	for format in text json; do
		{
			with_full_disk cgdiff --all --format $format a.log b.log 2>err || echo $? >status
		} | cat >report
		equal "$(cat status)" 2
		has err TMPDIR
		[ ! -s report ] || fail "half a $format report was printed"
	done
}

# A thread waits in the scratch file until the main threads have been compared.
test_full_disk_while_calls_are_set_aside() {
	{
		tree_log 'main' | head -n 3
		echo '>> thread 2 (was 1)'
		yes ' > work(0x0, 0x0, ...) [demo / 0x1000]' | head -n 3000000
	} | cgdiff pack - -o threads.cgd 2>/dev/null
	expect 2 with_full_disk cgdiff threads.cgd threads.cgd
	has err 'scratch file'
	expect 2 env TMPDIR=absent cgdiff threads.cgd threads.cgd
	has err 'scratch file in absent'
}

test_reader_that_leaves_early() {
	wide_log 20000 f >a.log
	wide_log 20000 g >b.log
	for command in 'show a.log' '--format unified a.log b.log'; do
		sh -c "cgdiff $command 2>err; echo \$? >status" | head -n 1 >out
		equal "$(cat status) $(wc -l <out) $(wc -c <err)" '2 1 0'
	done
}

test_closed_standard_streams() {
	wide_log 3 f >a.log
	cp a.log before.log
	expect 2 sh -c 'cgdiff a.log a.log >&-'
	has err 'cannot write standard output'
	expect 2 sh -c 'cgdiff a.log - <&-'
	has err 'cannot read standard input'
	expect 0 sh -c 'cgdiff pack a.log -o a.cgd <&- >&- 2>&-'
	expect 0 cgdiff a.cgd before.log
	cmp a.log before.log
}

test_unreadable_file() {
	wide_log 3 f >a.log
	cp a.log secret
	chmod 0 secret
	unprivileged test ! -r secret || skip 'this user may read any file'
	for command in 'a.log secret' '-q secret a.log' 'show secret' 'pack secret -o new.cgd' \
		'--rules secret a.log a.log'; do
		expect 2 unprivileged sh -c "cgdiff $command"
		has err 'secret: Permission denied'
	done
	[ ! -e new.cgd ] || fail 'a dump was written'
}

test_folder_that_cannot_be_written() {
	wide_log 3 f >a.log
	mkdir locked
	echo old >locked/a.cgd
	chmod 555 locked
	unprivileged test ! -w locked || skip 'this user may write anywhere'
	expect 2 unprivileged cgdiff pack a.log -o locked/a.cgd
	has err 'locked/a.cgd: Permission denied'
	equal "$(cat locked/a.cgd)" old
}

# B is a FIFO, whose writer gets to run only once cgdiff has opened A and turned to B.
test_file_that_shrinks_while_it_is_read() {
	wide_log 60000 f >whole.log
	mkfifo b.log
	for size in 0 1500000; do
		cp whole.log a.log
		{ truncate -s $size a.log && cat whole.log; } >b.log &
		expect 2 cgdiff a.log b.log
		wait
		has err 'a.log shrank while it was read'
		[ ! -s out ] || fail 'a report was printed'
	done
}

# Only the checksum at the very end can show that the calls which were compared are the right ones.
test_early_answer_from_a_damaged_compressed_log() {
	need_feature gzip
	yes ' > f(0x0, 0x0, ...) [demo / 0x1000]' | head -n 1500000 >long.log
	tree_log 'f(other)' >other.log
	for tool in zstd gzip; do
		$tool -1 <long.log >whole
		{ head -c -4 whole && printf junk; } >damaged
		for extent in --first -q; do
			expect 1 cgdiff $extent whole other.log
			expect 2 cgdiff $extent damaged other.log
			has err "damaged: cannot decode its $tool data"
		done
	done
}
