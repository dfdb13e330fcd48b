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
	compile orders
	objcopy --only-keep-debug orders orders.debug
	objcopy --strip-debug --add-gnu-debuglink=orders.debug orders
	record_pair d
	expect 1 cgdiff --format json a.cgd b.cgd
	shows_lines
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
	expect 1 cgdiff run --gdb --format json --stdin 'in put' "$program copy ' '" "$program copy x"
	debug a up up 'print c'
	has gdb.out '= 32'
}
