# shellcheck shell=sh
# CTF out and in, against the real babeltrace2, LTTng and perf.

LOGS=$TESTDATA/logs

# print_whole FOLDER: what babeltrace2 prints, in the file out.
print_whole() {
	need babeltrace2
	expect 0 babeltrace2 "$1"
	[ ! -s err ] || fail "babeltrace2 complained of $1"
}

test_export_has_an_event_for_each_call() {
	tree_log 'main(load(read) run)' >a.log
	expect 0 cgdiff show --format ctf -o trace a.log
	print_whole trace
	equal "$(sed 's/^\[[0-9:]*\.0*\([0-9]\)\].* call: .*name = "\(.*\)", object = .*, depth = \(.*\), thread = \(.*\) }$/\1 \2 \3 \4/' out | xargs)" \
		'0 main 1 1 1 load 2 1 2 read 3 1 3 run 2 1'
}

test_export_of_threads() {
	expect 0 cgdiff show --format ctf -o trace "$LOGS/threads.log.zst"
	print_whole trace
	has out 'name = "pthread_create", object = "libc.so.6", depth = 2, thread = 1 }'
	has out 'depth = 1, thread = 2 }'
	equal "$(wc -l <out)" "$(cgdiff show "$LOGS/threads.log.zst" | grep -cv '^==')"
}

test_export_of_millions_of_calls() {
	need babeltrace2
	compile phases
	callgrind a.log ./phases 0 500000 0
	expect 0 cgdiff show --focus phase --format ctf -o trace a.log
	babeltrace2 trace -c sink.utils.counter -p step=+0 >out 2>err || fail 'babeltrace2 failed'
	[ ! -s err ] || fail 'babeltrace2 complained'
	has out ' 2000012 Event messages'
}

test_export_of_nothing_is_trouble_but_readable() {
	tree_log 'main(f)' >a.log
	: >empty.log
	expect 2 cgdiff show --format ctf -o filtered --ignore main a.log
	has err 'the rules leave no call'
	expect 2 cgdiff show --format ctf -o empty empty.log
	for folder in filtered empty; do
		print_whole $folder
		equal "$(cat out)" ''
	done
	need_feature babeltrace2
	expect 2 cgdiff empty empty
	has err 'empty is a CTF trace with no calls'
}

test_export_spares_what_is_there() {
	tree_log 'main(f)' >a.log
	tree_log 'main(g)' >b.log
	mkdir trace
	expect 0 cgdiff show --format ctf -o trace a.log
	expect 0 cgdiff show --format ctf -o trace/ b.log
	expect 2 cgdiff show --format ctf -o trace --ignore main a.log
	head -c 3000 "$LOGS/basic.log.zst" >cut.zst
	expect 2 cgdiff show --format ctf -o trace cut.zst
	equal "$(find trace -mindepth 1 | sort | xargs)" 'trace/calls trace/metadata'
	print_whole trace
	has out 'name = "g"'
	expect 2 cgdiff show --format ctf -o new cut.zst
	[ ! -e new ] || fail 'a failed export left a folder'
	expect 2 cgdiff show --format ctf -o . a.log
	has err '. holds other files than an earlier export'
	expect 2 cgdiff show --format ctf -o b.log a.log
	has err 'cannot write the folder b.log'
	expect 2 cgdiff show --format ctf a.log
	has err 'give -o'
}

test_export_is_the_same_as_its_source() {
	need_feature babeltrace2
	for name in basic basic_noplt threads signal_nested deep crash_segv level2 syscalls; do
		for view in --view=program --view=all --syscalls; do
			[ $view != --syscalls ] || [ $name = syscalls ] || continue
			expect 0 cgdiff show $view --format ctf -o trace "$LOGS/$name.log.zst"
			expect 0 cgdiff $view --format json trace "$LOGS/$name.log.zst"
			json '[.inputs[] | del(.path, .format, .calls)] | unique | length' 1
			equal "$(cgdiff show $view trace 2>err | cksum)" \
				"$(cgdiff show $view "$LOGS/$name.log.zst" 2>err | cksum)"
		done
	done
	json '.inputs.a.format' '"ctf"'
	expect 2 cgdiff --view all trace "$LOGS/syscalls.log.zst"
	has err 'can be read only so'
}

test_exports_diverge_where_their_sources_do() {
	need_feature babeltrace2
	tree_log 'main(load(read) log run)' >a.log
	tree_log 'main(load(read retry) run)' >b.log
	cgdiff show --format ctf -o a a.log
	cgdiff show --format ctf -o b b.log
	expect 1 cgdiff --format json a.log b.log
	wanted=$(jq -c '[.first, .hunks]' out)
	expect 1 cgdiff --format json a b
	json '[.first, .hunks]' "$wanted"
	cgdiff pack a -o a.cgd
	expect 0 cgdiff a.cgd a.log
}

test_export_remembers_its_rules() {
	need_feature babeltrace2
	tree_log 'main(load(read) log run)' >a.log
	cgdiff show --format ctf -o pruned --ignore log --rename '^(ru)n=\1"%41é' a.log
	cgdiff show --format ctf -o whole a.log
	cgdiff pack --ignore log a.log -o pruned.cgd
	print_whole pruned
	expect 0 cgdiff pruned a.log
	expect 0 cgdiff whole pruned
	expect 0 cgdiff whole pruned.cgd
	expect 0 cgdiff pruned.cgd whole
}

# libbabeltrace2 2.1 hands the entries over in another order than 2.0.
test_export_environment_may_come_in_any_order() {
	need_feature babeltrace2
	tree_log 'main(load(read) log run)' >a.log
	cgdiff show --format ctf -o trace --ignore log --rename '^run=go' --rename '^go=went' a.log
	cp -r trace reversed
	{
		sed '/^env {/q' trace/metadata
		sed '1,/^env {/d; $d' trace/metadata | tac
		echo '};'
	} >reversed/metadata
	expect 0 cgdiff reversed a.log
	expect 0 cgdiff reversed trace
}

test_damaged_folder_is_trouble() {
	need_feature babeltrace2
	cgdiff show --view all --format ctf -o good "$LOGS/basic.log.zst"
	cp -r good cut
	head -c 5000 good/calls >cut/calls
	expect 2 cgdiff --view all good cut
	has err 'cut is a CTF trace that libbabeltrace2 cannot read'
	tree_log 'main(f)' >a.log
	cgdiff show --view all --format ctf -o other a.log
	cp other/calls cut/calls
	expect 2 cgdiff --view all good cut
	has err 'cut has lost events: it holds 2 of its'
	echo '/* CTF 1.8 */ trace {' >cut/metadata
	# libbabeltrace2's parser leaks on a syntax error. Only a full stack shows whose leak it is.
	echo leak:bt_graph_add_source_component >leaks
	expect 2 env LSAN_OPTIONS=suppressions=leaks:print_suppressions=0:fast_unwind_on_malloc=0 \
		cgdiff show cut
	equal "$(wc -l <err)" 1
	mkdir plain
	expect 2 cgdiff show plain
	has err 'plain is a folder, but neither a CTF trace nor an LTTng session'
}

test_build_without_babeltrace_says_so() {
	tree_log 'main(f)' >a.log
	cgdiff show --format ctf -o trace a.log
	cat >read.c <<-'EOF'
		#include <stdio.h>
		#include "formats/ctf/decoder.h"
		int main(void)
		{
			struct cgdiff_error err = { 0 };
			const int opened = cg_ctf_decoder_new("trace", NULL, NULL, NULL, &err) != NULL;
			puts(err.message);
			return opened;
		}
	EOF
	"$CC" -I"$SOURCE/lib" -I"$SOURCE/lib/include" -D_XOPEN_SOURCE=700 -o read read.c \
		"$SOURCE/lib/formats/ctf/decoder.c" "$SOURCE/lib/base/error.c"
	expect 0 ./read
	has out 'trace is a CTF trace, which this build does not read; install libbabeltrace2'
}

# become_user SECONDS COMMAND...: replaces the shell. When the time is up, or on SIGTERM, timeout
# ends the command with all that it started. Root's session daemon would be the whole machine's,
# so root's tests run theirs as nobody.
become_user() {
	seconds=$1
	shift
	[ "$(id -u)" -ne 0 ] || set -- setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
	exec timeout -k 10 "$seconds" "$@"
}

as_user() {
	(become_user 60 "$@") >out 2>err || fail "exit $?: $*"
}

clean_up() {
	[ -z "${daemon:-}" ] || { kill "$daemon" && wait "$daemon"; } || :
}

start_lttng() {
	need lttng lttng-sessiond timeout
	need_feature babeltrace2
	need_feature libdw
	compile phases -finstrument-functions
	chmod 777 . phases
	mkdir -m 777 home
	export LTTNG_HOME="$PWD/home"
	become_user 500 lttng-sessiond --no-kernel >daemon.out 2>&1 &
	daemon=$!
	as_user sh -c 'until lttng --no-sessiond list; do sleep 0.1; done'
	channel=--blocking-timeout=inf variant='' contexts='-t vpid -t vtid'
	events='lttng_ust_cyg_profile*,lttng_ust_statedump:*,lttng_ust_lib:*'
}

# lttng_record FOLDER COMMAND...: under the settings that start_lttng makes.
# shellcheck disable=SC2086 # A setting may be several words.
lttng_record() {
	folder=$1
	shift
	as_user lttng --no-sessiond create "$folder" --output="$PWD/$folder"
	as_user lttng enable-channel -u $channel calls
	as_user lttng enable-event -u -c calls "$events"
	[ -z "$contexts" ] || as_user lttng add-context -u -c calls $contexts
	as_user lttng start
	as_user env LTTNG_UST_ALLOW_BLOCKING=1 LTTNG_UST_REGISTER_TIMEOUT=-1 \
		LD_PRELOAD="liblttng-ust-cyg-profile$variant.so" "$@"
	as_user lttng destroy
}

test_lttng_finds_a_divergence() {
	start_lttng
	lttng_record a ./phases 0 3 0 thread
	lttng_record b ./phases 3 3 0 thread
	expect 1 cgdiff --format json a b
	json '.first | [.kind, .stack, .ordinal, .b.next]' '["inserted",["main","phase"],3,"repair"]'
	json '[.totals.only_a, .totals.only_b, .inputs.a.threads, .warnings]' '[0,3,2,[]]'
	expect 0 cgdiff show --stats a
	has out 'Depth    47'
	expect 0 cgdiff a a/ust/uid/*/*-bit
	variant=-fast
	lttng_record fast ./phases 3 3 0 thread
	expect 0 cgdiff b fast
	# Callgrind sees the same, and the C library too.
	compile phases -o plain
	callgrind b.log --skip-plt=no ./plain 3 3 0 thread
	expect 0 cgdiff --hide '@libc*' --leaf descend b b.log
}

test_lttng_recovers_from_a_longjmp() {
	start_lttng
	lttng_record a ./phases 0 0 0 jump
	expect 0 cgdiff show --ignore number_of a
	equal "$(head -n 4 out)" "$(printf 'main\n  attempt\n    give_up\n  phase')"
}

test_lttng_needs_the_build_that_ran() {
	start_lttng
	lttng_record a ./phases 0 3 0
	cgdiff pack a -o a.cgd
	mv phases old
	expect 0 cgdiff a a
	has err 'a has offsets in place of names for'
	compile phases -finstrument-functions -no-pie
	chmod 777 phases
	lttng_record b ./phases 0 3 0
	expect 0 cgdiff a.cgd b
	expect 2 cgdiff a b
	has err 'a was recorded from another build of'
	mkdir a/bin
	mv old a/bin/phases
	expect 0 cgdiff a b
}

test_lttng_without_state_or_contexts() {
	start_lttng
	events='lttng_ust_cyg_profile*' contexts=''
	lttng_record a ./phases 0 3 0
	lttng_record b ./phases 0 3 0
	lttng_record c ./phases 1 3 0
	expect 0 cgdiff a b
	has err 'a does not say which file some functions are in'
	has err 'a does not tell threads apart'
	expect 1 cgdiff --format json a c
	json '[.totals.only_a, .totals.only_b]' '[0,3]'
}

test_lttng_loss_is_no_divergence() {
	start_lttng
	lttng_record whole ./phases 0 20000 0
	# Drained once a second, these buffers would need a minute for the program's events.
	channel='--subbuf-size=16384 --num-subbuf=2 --read-timer=1000000'
	lttng_record lossy ./phases 0 20000 0
	for options in --all --first -q; do
		expect 2 cgdiff $options whole lossy
		has err 'lossy has lost events: the tracer discarded'
	done
	expect 2 cgdiff pack lossy -o lossy.cgd
	channel="$channel --overwrite"
	lttng_record overwritten ./phases 0 20000 0
	expect 2 cgdiff whole overwritten
	has err 'overwritten has lost events'
}

# libbabeltrace2 says nothing of packets that are missing before the first that it finds.
test_lttng_lost_start_is_no_divergence() {
	start_lttng
	lttng_record whole ./phases 0 20000 0
	channel="$channel --subbuf-size=65536 --tracefile-size=65536"
	lttng_record split ./phases 0 20000 0
	expect 0 cgdiff whole split
	channel="$channel --tracefile-count=2"
	lttng_record ring ./phases 0 20000 0
	for options in --all --first -q; do
		expect 2 cgdiff $options whole ring
		has err 'ring has lost events: the tracer discarded'
	done
}

# The shell is traced too, but has no function events.
test_lttng_rotated_session_is_one_trace() {
	start_lttng
	# shellcheck disable=SC2016 # The inner shell expands these.
	twice='./phases 0 2000 0; $1; ./phases 0 2000 0; $1; ./phases $2 2000 0'
	lttng_record plain sh -c "$twice" - : 0
	lttng_record rotated sh -c "$twice" - 'lttng rotate' 0
	lttng_record other sh -c "$twice" - 'lttng rotate' 2
	equal "$(find rotated/archives -name metadata | wc -l)" 3
	expect 0 cgdiff plain rotated
	equal "$(cat err)" ''
	expect 1 cgdiff --format json rotated other
	json '[.first.b.next, .totals.only_a, .totals.only_b]' '["repair",0,3]'
	for chunk in 0 1; do
		cp -r rotated lacks_$chunk
		rm -r lacks_$chunk/archives/*-$chunk
		expect 2 cgdiff plain lacks_$chunk
		has err "lacks_$chunk has lost events"
	done
}

# words BYTES NUMBER...: each in little-endian order.
words() {
	width=$1
	shift
	for word; do
		for byte in $(seq 0 $((width - 1))); do
			printf %b "\\0$(printf %o $((word >> 8 * byte & 255)))"
		done
	done
}

# As LTTng wrote before 2.8: where the packet's number is now, there is an event.
test_lttng_without_packet_numbers() {
	need_feature babeltrace2
	mkdir old
	cat >old/metadata <<-'EOF'
		/* CTF 1.8 */
		typealias integer { size = 32; align = 8; } := u32;
		typealias integer { size = 64; align = 8; } := u64;
		trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u32 magic; }; };
		env { tracer_name = "lttng-ust"; tracer_major = 2; tracer_minor = 7; };
		clock { name = monotonic; freq = 1000000000; };
		typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time;
		stream {
		packet.context := struct {
		time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size; u32 cpu_id;
		};
		event.header := struct { time timestamp; };
		};
		event { name = "lttng_ust_cyg_profile:func_entry"; fields := struct { u64 _addr; }; };
	EOF
	{ words 4 0xc1fc1fc1 && words 8 1 9 704 704 && words 4 3 && words 8 2 16 3 32 4 48; } \
		>old/calls_3
	expect 0 cgdiff show old
	equal "$(wc -l <out)" 3
}

test_lttng_trace_that_babeltrace_copied() {
	need babeltrace2
	start_lttng
	lttng_record a ./phases 0 3 0
	expect 0 babeltrace2 a -o ctf -w copy
	expect 0 cgdiff a "$(dirname "$(find copy -name metadata)")"
}

test_ctf_2_is_read_or_the_cure_is_named() {
	if pkg-config --atleast-version=2.1 babeltrace2; then
		tree_log 'main(load(read) run)' >a.log
		expect 0 cgdiff show --format ctf -o one a.log
		expect 0 babeltrace2 one -c sink.ctf.fs -p 'path="two",ctf-version="2"'
		has "$(find two -name metadata)" '"preamble"'
		expect 0 cgdiff a.log "$(dirname "$(find two -name metadata)")"
		return
	fi
	mkdir -p plain session/ust/uid/0/64-bit
	printf '\36{"type":"preamble","version":2}\n' >plain/metadata
	{ words 4 0x75d11d57 0 0 0 0 0 616 616 0x02000000 0 352 && cat plain/metadata; } \
		>session/ust/uid/0/64-bit/metadata
	for folder in plain session; do
		expect 2 cgdiff $folder $folder
		has err "$folder is in CTF 2"
		has err 'lttng create --trace-format=ctf-1.8'
	done
}

# perf_record FOLDER EVENTS COMMAND...
perf_record() {
	need perf timeout
	need_feature babeltrace2
	folder=$1 events=$2
	shift 2
	timeout -k 10 60 perf record --no-buildid-cache -o "$folder.data" -e "$events" "$@" >perf.out 2>&1 ||
		skip "perf may not trace system calls here: $(head -n 3 perf.out)"
	perf data convert -i "$folder.data" --to-ctf "$folder" >perf.out 2>&1 ||
		skip 'this perf does not write CTF'
}

test_perf_system_calls() {
	compile phases
	calls='syscalls:sys_*_openat,syscalls:sys_*_read,syscalls:sys_*_mmap'
	echo 12345 >data
	perf_record a "$calls" ./phases 0 3 0 ./data
	echo 1 >data
	perf_record short "$calls" ./phases 0 3 0 ./data
	rm data
	perf_record missing "$calls" ./phases 0 3 0 ./data
	expect 1 cgdiff --format json a missing
	json '[.first.a.next, .totals.only_a, .totals.only_b]' '["read",1,0]'
	equal "$(jq -r '.first.hints[]' out | sed 's/openat([^)]*)/openat/')" \
		'Just before, openat succeeded in A and failed with ENOENT in B'
	expect 0 cgdiff a short
	expect 1 cgdiff --syscalls --format json a short
	json '.first | [.a.next, .b.next]' '["syscall read = 6","syscall read = 2"]'
	expect 0 cgdiff show a
	lacks out mmap
	expect 0 cgdiff show --view all a
	has out mmap
}

test_perf_raw_and_half_events() {
	compile phases
	perf_record a 'raw_syscalls:*' ./phases 0 3 0 thread
	perf_record b raw_syscalls:sys_enter ./phases 0 3 0 thread
	expect 0 cgdiff --format json a b
	json '.inputs.a.threads' 2
	[ "$(uname -m)" = x86_64 ] || return 0
	perf_record named 'syscalls:sys_enter_set_robust_list,syscalls:sys_enter_exit*' \
		./phases 0 3 0 thread
	expect 0 cgdiff --focus set_robust_list --focus 'exit*' a named
}

# perf writes no mark where it lost events. Filtering some out leaves just such a gap.
test_perf_loss_is_no_divergence() {
	compile phases
	perf_record whole 'raw_syscalls:*' ./phases 0 3 0 ./missing
	perf_record lossy raw_syscalls:sys_exit --filter 'ret != -2' -e raw_syscalls:sys_enter \
		./phases 0 3 0 ./missing
	expect 2 cgdiff whole lossy
	has err 'lossy has lost events'
}

test_ctf_of_another_kind() {
	compile phases
	perf_record samples cpu-clock ./phases 0 3 50000000
	expect 2 cgdiff samples samples
	has err 'samples is a CTF trace with no calls'
}

test_what_is_one_step_from_a_trace_names_the_step() {
	tree_log 'main(f)' >a.log
	cgdiff show --format ctf -o trace a.log
	for part in trace/*; do
		expect 2 cgdiff show "$part"
		has err 'is a part of a CTF trace; give its folder'
	done
	perf_record samples cpu-clock true
	expect 2 cgdiff show samples.data
	has err 'perf data convert --to-ctf'
}
