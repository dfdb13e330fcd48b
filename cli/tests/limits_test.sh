# shellcheck shell=sh
# Input at a limit is read. Input that goes past one, mostly without end, is refused in little memory.

CALL='> f(0x0, 0x0, ...) [demo / 0x1000]'
SIGNAL='>> pre_signal(TID 1, sig 10, alt_st no)'

# confined COMMAND...: with 512 MiB of address space. A sanitizer needs terabytes of it.
confined() {
	(
		# shellcheck disable=SC3045 # Not POSIX, but every sh has it.
		[ -n "$SANITIZE" ] || ulimit -v 524288
		# Each arena reserves address space that it may never use.
		MALLOC_ARENA_MAX=1 exec "$@"
	)
}

# refused TEXT: standard input is refused by a comparison, with this in the reason.
refused() {
	tree_log main >a.log
	expect 2 confined cgdiff a.log -
	has err "$1"
}

letters() {
	tr '\0' x </dev/zero
}

test_line_length() {
	tree_log "main($(letters | head -c 1000000))" >long.log
	expect 0 confined cgdiff -q long.log long.log
	letters | refused 'limit of 16 MiB'
	letters | zstd -1 | refused 'limit of 16 MiB'
	letters | expect 2 confined cgdiff --rules - a.log a.log
	has err 'limit of 16 MiB'
}

test_depth() {
	{ tree_log main | head -n 3 && yes "$SIGNAL" | head -n 100000; } >deep.log
	expect 0 confined cgdiff -q --accept cut-off deep.log deep.log
	{ tree_log main | head -n 3 && yes "$SIGNAL"; } | refused 'deeper than 1,000,000'
}

test_thread_number() {
	printf '%s\n' " $CALL" '>> thread 1000000 (was 1)' " $CALL" >last.log
	expect 0 confined cgdiff -q --accept cut-off last.log last.log
	sed 's/1000000/1000001/' last.log | refused 'from 1 to 1,000,000'
}

test_thread_count() {
	threads() {
		printf '%s\n' " $CALL" '>> thread 2 (was 1)'
		yes " > start_thread(0x0, 0x0, ...) [libc.so.6 / 0x1000]
  $CALL"
	}
	threads | head -n 20002 >many.log
	expect 0 confined cgdiff -q --accept cut-off many.log many.log
	threads | refused 'more than 1,000,000 threads'
}

test_distinct_names() {
	seq -f " > f%.0f(0x0, 0x0, ...) [demo / 0x1000]" inf | head -n 100000 >many.log
	expect 0 confined cgdiff -q --accept cut-off many.log many.log
	# The limit itself takes gigabytes to reach, so here memory ends first.
	[ -n "$SANITIZE" ] ||
		seq -f " > f%.0f(0x0, 0x0, ...) [demo / 0x1000]" inf | refused 'out of memory'
}

test_block_size_in_a_dump() {
	header='\211CGD\r\n\032\n\1\0\0\0\3\0\0\0'
	for sizes in '\377\377\377\377\1\0\0\0' '\1\0\0\0\1\0\0\4'; do
		# shellcheck disable=SC2059 # The escapes are the data.
		{ printf "$header$sizes" && cat /dev/zero; } | refused 'limit of 64 MiB'
	done
}

test_zstd_window_that_does_not_fit() {
	tree_log main | zstd --long=31 >long.zst
	expect 0 cgdiff -q long.zst long.zst
	[ -n "$SANITIZE" ] || refused 'memory' <long.zst
}

test_regular_expression() {
	tree_log 'main(job_12_run)' >a.log
	tree_log 'main(job_345_run)' >b.log
	expect 0 confined cgdiff --rename '(^|::)(.*::)*\bjob_[][:digit:](]{1,64}(_.*)?$=job' a.log b.log
	for case in '((a{1000}){1000}){1000}:too large' "$(letters | head -c 50000 | tr x '('):too large" \
		'.++++++++++++++++++++++++++++++:too large' '(^|$|\b){40}:too large' \
		'(|)(\1\1)*:back-reference' '(a*)*{60}{60}:can be empty' '{closure#0}:regular expression'; do
		expect 2 confined cgdiff --rename "${case%:*}=x" a.log b.log
		has err "${case##*:}"
	done
}
