# shellcheck shell=sh
# Source lines, and the commands of --gdb.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# record_pair MANNER: a.cgd and b.cgd, which part at the fifth order.
record_pair() {
	need valgrind
	cgdiff record -o a.cgd ./orders "$1" 0 9 >/dev/null 2>&1
	cgdiff record -o b.cgd ./orders "$1" 5 9 >/dev/null 2>&1
}

shows_lines() {
	json '.first | [.sources[].line, .a.source.line, .b.source.line]' \
		"[$(for name in main commit write_audit rebuild_index; do start_of orders $name; done |
			paste -s -d, -)]"
	json '.first.b.source.file | endswith("programs/orders.c")' true
}

shows_no_lines() {
	json '.first | [has("sources"), (.a | has("source"))]' '[false,false]'
}

test_a_dump_knows_its_binaries() {
	need_feature libdw
	compile orders
	record_pair d
	expect 1 cgdiff --format json a.cgd b.cgd
	shows_lines
	expect 1 cgdiff a.cgd b.cgd
	grep -q "> commit  *.*orders.c:$(start_of orders commit)\$" out || fail 'no line in the text'

	mv orders moved
	expect 1 cgdiff --format json a.cgd b.cgd
	shows_no_lines
	expect 1 cgdiff --format json --binary-a moved --binary-b moved a.cgd b.cgd
	shows_lines
	expect 2 cgdiff --binary-a absent a.cgd b.cgd
	has err 'cannot read absent'
}

test_a_rust_function_is_in_its_own_file() {
	need rustc
	need_feature libdw
	cat >t.rs <<-'RUST'
		#[inline(never)] fn good(v: usize) { std::hint::black_box(v); }
		#[inline(never)] fn bad(v: usize) { std::hint::black_box(v + 1); }
		fn main() { let n = std::env::args().last().unwrap().len(); if n > 1 { bad(n) } else { good(n) } }
	RUST
	rustc -g -O t.rs
	expect 1 cgdiff run './t a' './t bb'
	grep -q 'A calls t::good  *.*t.rs:1$' out || fail 'good is not placed in t.rs'
	lacks out hint.rs
}

test_a_rebuilt_binary_is_never_used() {
	need_feature libdw
	for build_id in sha1 none; do
		compile orders -Wl,--build-id=$build_id
		record_pair d
		# Every line moves, and no function does.
		{ echo && cat "$TESTDATA/programs/orders.c"; } >moved.c
		"$CC" -g -O0 -o orders moved.c -pthread -Wl,--build-id=$build_id
		expect 1 cgdiff --gdb --format json a.cgd b.cgd
		shows_no_lines
		json '.first.a | has("gdb")' false
		has err 'orders has changed since a.cgd was recorded'
		expect 1 cgdiff --format json --binary-a orders a.cgd b.cgd
		shows_no_lines
		has err 'orders does not match a.cgd'
	done
}

test_a_log_is_checked_against_the_binary() {
	need_feature libdw
	compile orders
	callgrind a.log -v ./orders d 0 9
	callgrind b.log ./orders d 5 9
	expect 1 cgdiff --format json --binary-b orders a.log b.log
	shows_lines
	compile orders -DSHIFT=3 -o other
	touch -t 200001010000 a.log
	expect 1 cgdiff --format json --binary-b other a.log b.log
	shows_no_lines
	has err 'orders has changed since a.log'
	has err 'other does not match b.log'
}

test_a_separate_debug_file_is_found() {
	need_feature libdw
	need objcopy
	for build_id in sha1 none; do
		compile orders -Wl,--build-id=$build_id
		objcopy --only-keep-debug orders orders.debug
		objcopy --strip-debug --add-gnu-debuglink=orders.debug orders
		record_pair d
		expect 1 cgdiff --format json a.cgd b.cgd
		shows_lines
		compile orders -DSHIFT=3 -Wl,--build-id=$build_id -o orders.debug
		expect 1 cgdiff --format json --binary-a orders a.cgd b.cgd
		shows_no_lines
		has err 'orders has its debug information in a separate file, which is missing or is of another build'
	done
}

# Newer versions of libdw can read it.
test_debug_information_in_zstd_is_not_called_missing() {
	need_feature libdw
	need objcopy
	compile orders
	callgrind a.log ./orders d 0 9
	callgrind b.log ./orders d 5 9
	objcopy --compress-debug-sections=zstd orders || skip 'objcopy lacks zstd'
	expect 1 cgdiff --format json --binary-a orders --binary-b orders a.log b.log
	grep -q 'orders has debug information that this libdw cannot decompress' err || shows_lines
	lacks err 'no debug information'
}

# Calls arrive 8 bytes into a function on ppc64le, and on arm64 jumps are logged as calls.
test_the_binaries_of_other_architectures_match_their_logs() {
	need_feature libdw
	ln -s "$TESTDATA"/architectures/* .
	for pair in arm64:ppc64le ppc64le:arm64; do
		own=${pair%:*} other=${pair#*:}
		expect 1 cgdiff --format json --binary-a "$own.debug" --binary-b "$own.debug" \
			"$own-a.log.zst" "$own-b.log.zst"
		lacks err 'does not match'
		json '.first.sources[0]' "{\"file\":\"./hops.c\",\"line\":$(start_of hops main)}"
		expect 1 cgdiff --binary-a "$other.debug" "$own-a.log.zst" "$own-b.log.zst"
		has err "$other.debug does not match"
	done
}

test_a_report_never_replaces_a_binary_that_the_trace_names() {
	compile orders
	cp orders before
	record_pair d
	expect 2 cgdiff -o orders a.cgd b.cgd
	has err 'orders is an input'
	cmp orders before
}

test_gdb_says_truly_why_it_has_no_command() {
	prepare
	expect 1 cgdiff run --gdb --syscalls './habits once here' './habits once there'
	has out 'a system call has no address to stop at'
	lacks out pruned
	expect 0 cgdiff record --focus pick -o a.cgd ./habits threads 9
	expect 0 cgdiff record --focus pick -o b.cgd ./habits threads 1
	expect 1 cgdiff --gdb a.cgd b.cgd
	has out 'its trace was pruned'
}

# From version 16 on, gdb ends each row of its list of mappings in a space.
test_gdb_finds_the_library_in_rows_that_end_in_a_space() {
	compile orders
	record_pair l
	cat >.gdbinit <<-'END'
		python
		plain = gdb.execute
		def padded(command, **options):
		    text = plain(command, **options)
		    return text and text.replace("\n", " \n")
		gdb.execute = padded
		end
	END
	expect 1 cgdiff --gdb --format json a.cgd b.cgd
	debug b up 'print order'
	has gdb.out 'in commit_aloud (order=5)'
}

# A debuginfod client would make its cache before it asked for anything.
test_debug_files_are_never_fetched() {
	need_feature libdw
	compile orders -g0
	record_pair d
	expect 1 env DEBUGINFOD_URLS="file://$PWD/server" DEBUGINFOD_CACHE_PATH="$PWD/cache" \
		cgdiff --binary-a orders a.cgd b.cgd
	has err 'orders has no debug information'
	[ ! -e cache ] || fail 'debuginfod was asked'
}

# debug SIDE GDB_COMMAND...: runs the side's command from the JSON in out, then these, into gdb.out.
debug() {
	need gdb jq
	command=$(jq -r ".first.$1.gdb" out)
	shift
	printf '%s\n' "$@" | HOME=$PWD DEBUGINFOD_URLS='' sh -c "$command" >gdb.out 2>&1 || :
	grep -q 'Breakpoint [0-9], ' gdb.out || fail "gdb did not stop: $command: $(cat gdb.out)"
}

test_gdb_stops_at_the_divergent_call() {
	compile orders
	record_pair d
	mkdir elsewhere
	cd elsewhere || exit
	expect 1 cgdiff --gdb --format json ../a.cgd ../b.cgd
	debug a up 'print order'
	has gdb.out ', write_audit ('
	has gdb.out '= 5'
	debug b up 'print order'
	has gdb.out ', rebuild_index ('
	has gdb.out '= 5'
}

test_gdb_stops_in_the_library() {
	compile orders
	record_pair l
	expect 1 cgdiff --gdb --format json a.cgd b.cgd
	json '.first | [.a.next, .b.next]' '["strlen","puts"]'
	for side in a b; do
		debug $side up 'print order'
		has gdb.out 'in commit_aloud (order=5)'
	done
}

# shellcheck disable=SC2016
test_gdb_stops_in_a_stripped_program_from_a_log() {
	for linking in -pie -no-pie; do
		compile orders -O1 -fPIE $linking -o debugged
		strip -o orders debugged
		callgrind a.log ./orders d 0 9
		callgrind b.log ./orders d 5 9
		expect 1 cgdiff --gdb --format json a.log b.log
		debug a 'symbol-file debugged' 'info symbol $pc' up 'print order'
		has gdb.out 'write_audit in section'
		has gdb.out '= 5'
	done
}

# shellcheck disable=SC2016
test_gdb_repeats_the_arguments_the_environment_and_the_input() {
	need valgrind
	mkdir "it's here"
	compile habits -o "it's here/my habits"
	odd=$(printf 'tab\tnew\nline\033$(touch ran)"')
	program="\"it's here/my habits\""
	expect 1 cgdiff run --gdb --format json "$program save a" "COLOUR=' a;b' $program save b" -- \
		'' "$odd" '*'
	mv b wanted
	debug b
	has gdb.out ', tock ('
	equal "$(cat b)" "$(cat wanted)"
	[ ! -e ran ] || fail 'an argument was run'
	echo 'zz z' >'in put'
	expect 1 cgdiff run --gdb --keep calls,branches --format json --stdin 'in put' \
		"$program copy ' '" "$program copy x"
	debug a up up 'print c'
	has gdb.out '= 32'
}

test_gdb_stops_in_the_program_behind_a_wrapper() {
	need_tracer
	need_feature libdw
	compile orders
	printf '#!/bin/sh\nexec env ./orders "$@"\n' >wrapper
	chmod +x wrapper
	expect 1 cgdiff run --gdb --format json './wrapper d 0 9' './wrapper d 5 9'
	debug b up 'print order'
	has gdb.out 'in commit (order=5'
	expect 1 cgdiff run --gdb --format json './wrapper l 0 9' './wrapper l 5 9'
	debug b up 'print order'
	has gdb.out 'in commit_aloud (order=5)'
}
