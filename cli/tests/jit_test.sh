# shellcheck shell=sh
# Names for generated code.

# record_jit FOLDER SHIFT ORDER [VALGRIND_OPTION]: leaves FOLDER/run.log and the three maps.
record_jit() {
	[ "$(uname -m)" = x86_64 ] || skip 'the test program generates x86-64 code'
	[ -x jit_compiler ] || compile jit_compiler
	mkdir "$1"
	(cd "$1" && callgrind run.log ${4:+"$4"} ../jit_compiler "$2" "$3")
}

# generated_log ADDRESS...: a log in which main calls each.
generated_log() {
	tree_log main | sed '/Events/,$d'
	for address; do
		printf '  > 0x%016x(0x0, 0x0, ...) [??? / 0x%x]\n' "0x$address" "0x$address"
	done
	echo 'finish()'
}

test_each_kind_of_map_names_the_code() {
	record_jit a 0 aba
	record_jit b 3 aba --ct-verbose=2
	cgdiff pack a/run.log -o a/run.cgd
	for map in perf.map jit.dump oprofile.dump; do
		for trace in a/run.log a/run.cgd b/run.log; do
			expect 0 cgdiff show --focus run --jit-map "${trace%/*}/$map" $trace
			equal "$(tr '\n' , <out)" 'run,  alpha,run,  beta (hot),    callback,run,  alpha,'
			equal "$(cat err)" ''
		done
	done
}

# It has every kind of record: code with and without a copy, line numbers, an unload, the close.
test_a_dump_that_libopagent_wrote() {
	expect 0 cgdiff show --focus run --jit-map "$TESTDATA/jit/opagent.dump" \
		"$TESTDATA/jit/opagent.log.zst"
	equal "$(tr '\n' , <out)" 'run,  alpha,run,  beta (hot),    callback,run,  gamma,'
	equal "$(cat err)" ''
}

test_names_count_and_addresses_do_not() {
	record_jit a 0 aba
	record_jit moved 5 aba
	record_jit other 0 abb
	expect 0 cgdiff --jit-map-a a/perf.map --jit-map-b moved/jit.dump a/run.log moved/run.log
	cgdiff pack --jit-map other/oprofile.dump other/run.log -o other.cgd
	expect 1 cgdiff --format json --jit-map-a a/perf.map a/run.log other.cgd
	json '.first | [.stack, .ordinal, .a.next, .b.next]' '[["main","run"],3,"alpha","beta (hot)"]'
}

test_a_map_names_the_code_in_a_profile() {
	record_jit a 0 aba --callgrind-out-file=profile
	record_jit moved 5 aba --callgrind-out-file=profile
	record_jit other 0 abb --callgrind-out-file=profile
	expect 0 cgdiff --jit-map-a a/perf.map --jit-map-b moved/jit.dump a/profile moved/profile
	equal "$(cat err)" ''
	expect 1 cgdiff --format json --jit-map-a a/perf.map --jit-map-b other/perf.map \
		a/profile other/profile
	json '[.hunks[] | [.caller, .callee, .a.count, .b.count]]' \
		'[["run","alpha",2,1],["run","beta (hot)",1,2],["beta (hot)","callback",1,2]]'
	# A map that names nothing changes nothing.
	: >empty.map
	expect 0 cgdiff show --jit-map empty.map a/profile
	equal "$(cat out)" "$(cgdiff show a/profile)"
	has err 'is that the map of this run?'
}

test_equal_dumps_differ_under_two_maps() {
	generated_log 1000 >a.log
	cgdiff pack a.log -o a.cgd
	echo '1000 10 f' >f.map
	echo '1000 10 g' >g.map
	expect 1 cgdiff -q --jit-map-a f.map --jit-map-b g.map a.cgd a.cgd
}

test_a_range_holds_its_first_and_last_byte_only() {
	generated_log fff 1000 100f 1010 9000 >a.log
	# Enough entries to be sorted, under one that spans them all.
	{
		printf '0x1000\t0x10  first \r\n\n8000 100000 wide\n'
		seq 2000 | awk '{ printf "%x 1 f%d\n", 32768 + 2 * $1 + 1, $1 }'
		printf '2000 1 no newline'
	} >a.map
	expect 0 cgdiff show --view all --jit-map a.map a.log
	equal "$(tr '\n' , <out)" 'main,  0xfff,  first,  first,  0x1010,  wide,'
}

test_tiers_and_addresses_in_names_do_not_count() {
	generated_log 1000 2000 >a.log
	printf '1000 9 JS:~f a.js:1\n2000 9 Lambda/0x0000000800c01234::run\n' >a.map
	printf '1000 9 JS:*f a.js:1\n2000 9 Lambda/0x0000000800c09999::run\n' >b.map
	expect 0 cgdiff --jit-map-a a.map --jit-map-b b.map a.log a.log
}

test_moved_code_keeps_its_name() {
	record_jit a 0 a
	from=$(awk 'NR == 1 { print $1 }' a/perf.map)
	# A record of type 1 and 64 bytes, from alpha to 0x1000.
	for word in 0x4000000001 0 0 0 "0x$from" 0x1000 3 0; do
		for bit in 0 8 16 24 32 40 48 56; do
			printf %b "\\0$(printf %o $((word >> bit & 255)))"
		done
	done >>a/jit.dump
	generated_log 1002 >moved.log
	expect 0 cgdiff show --jit-map a/jit.dump moved.log
	has out alpha
}

test_a_doubtful_map_is_warned_of() {
	generated_log 1000 >a.log
	printf '1000 10 old\n1000 20 new\n' >reused.map
	expect 0 cgdiff show --jit-map reused.map a.log
	has out old
	has err 'at 1 place that its map names in several ways'
	echo '5000 10 f' >other.map
	expect 0 cgdiff show --jit-map other.map a.log
	has err 'a.log has no unnamed code that other.map names; is that the map of this run?'
}

test_a_bad_map_is_refused() {
	generated_log 1000 >a.log
	expect 2 cgdiff show --jit-map missing.map a.log
	has err 'cannot open missing.map'
	printf '1000 10 f\n1010,10,g\n' >bad.map
	expect 2 cgdiff show --jit-map bad.map a.log
	has err 'bad.map, line 2: expected START SIZE NAME'
	printf 'DTiJ\1\0\0\0\1\0\0\0\0\0\0\0' >bad.dump
	expect 2 cgdiff show --jit-map bad.dump a.log
	has err 'bad.dump is a damaged jitdump'
}

test_a_cut_off_jitdump_serves_as_far_as_it_goes() {
	record_jit a 0 ab
	head -c -10 a/jit.dump >cut.dump
	expect 0 cgdiff show --jit-map cut.dump a/run.log
	has out alpha
	lacks out beta
}

test_every_tier_of_v8_is_one_function() {
	generated_log 1000 >a.log
	for tier in '~' '^' + "+'" '*' "*'"; do
		echo "1000 9 JS:${tier}f a.js:1" >a.map
		expect 0 cgdiff show --jit-map a.map a.log
		equal "$(tail -n 1 out)" '  JS:f a.js:1'
	done
}

test_a_name_of_v8_may_have_several_lines() {
	generated_log 1000 2000 >a.log
	printf '1000 9 JS:~two\n\na b c\nlines a.js:1\n2000 9 JS:~g a.js:2\n' >a.map
	sed s/lines/rows/ a.map >b.map
	expect 1 cgdiff --format json --jit-map-a a.map --jit-map-b b.map a.log a.log
	json '[.first.a.next, .totals.only_a]' '["JS:two\na b c\nlines a.js:1",1]'
}
