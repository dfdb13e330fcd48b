# shellcheck shell=sh
# Profiles, as the real callgrind writes them. lib/tests/profile_test.c covers the grammar and rules.

# profile FILE [VALGRIND_OPTION]... COMMAND...
profile() {
	need valgrind
	profile_name=$1
	shift
	valgrind -q --tool=callgrind --callgrind-out-file="$profile_name" "$@" 2>valgrind.err ||
		fail "valgrind failed: $(cat valgrind.err)"
}

small_profile() {
	printf 'events: Ir\nfn=main\n1 10\ncfn=%s\ncalls=%s 1\n1 5\n' "$1" "$2"
}

test_new_calls_are_listed_outermost_first() {
	compile phases
	profile a ./phases 0 3 0
	profile b ./phases 2 3 0
	expect 1 cgdiff a b
	has out 'Profiles hold no order'
	has out '  main > phase'
	has out 'phase calls repair once in B, but never in A.'
	has out '2 differences: 0 calls only in A, 3 only in B.'
	expect 1 cgdiff --format json a b
	json '[.schema, .verdict, .ordered, .totals]' \
		'[1,"diverged",false,{"hunks":2,"only_a":0,"only_b":3}]'
	json '.first | [.kind, .stack, .a.next, .b.next, .part]' \
		'["inserted",["main","phase"],null,"repair",null]'
	json '[.hunks[] | [.caller, .callee, .a.count, .b.count]]' \
		'[["phase","repair",0,1],["repair","mix",0,2]]'
	expect 1 cgdiff --format json b a
	json '.first | [.kind, .a.next]' '["removed","repair"]'
	expect 0 cgdiff --ignore repair a b
	expect 1 cgdiff -q a b
	equal "$(cat out err)" ''
}

test_sums_agree_with_callgrind_annotate() {
	need callgrind_annotate
	compile phases
	profile a --cache-sim=yes --branch-sim=yes ./phases 1 3 0 thread
	expect 0 cgdiff --format json a a
	json '.inputs.a.calls' "$(awk -F '[= ]' '/^calls=/ { n += $2 } END { print n }' a)"
	callgrind_annotate --auto=no --show-percs=no a >annotated
	json '[.inputs.a.events[]]' \
		"[$(sed -n 's/,//g; s/ *PROGRAM TOTALS.*//p' annotated | xargs | tr ' ' ,)]"
	json '.inputs.a.events | keys_unsorted[0:3]' '["Ir","Dr","Dw"]'
	expect 0 cgdiff show --stats --focus spin --leaf spin a
	has out "$(sed -n 's/^ *\([0-9,]*\) .*phases.c:spin .*/\1/p' annotated)     spin"
}

test_edges_agree_with_the_log_of_the_same_run() {
	compile phases
	profile a --ct-verbose=1 --skip-plt=no --log-file=a.log ./phases 2 3 0 thread
	cgdiff show --ignore descend a.log | awk '!/^==/ {
		depth = match($0, /[^ ]/)
		frame[depth] = $1
		caller = depth == 1 || frame[depth - 2] == "qsort" ? "(runtime)" : frame[depth - 2]
		calls[caller " > " $1]++
	} END { for (edge in calls) print calls[edge], edge }' | sort >logged
	has logged '12 phase > mix'
	expect 0 cgdiff show --ignore descend a
	equal "$(sed '1d; s/^ *//; s/  */ /g' out | sort)" "$(cat logged)"
}

test_ways_of_recording_do_not_matter() {
	compile phases
	profile plain ./phases 2 3 0 thread
	for options in '--compress-strings=no --compress-pos=no --skip-plt=no' \
		'--dump-instr=yes --dump-bb=yes --collect-jumps=yes' \
		'--dump-bbs=yes --dump-line=no --collect-systime=yes' \
		'--separate-callers=3 --separate-recs=5 --compress-mangled=yes' \
		'--separate-threads=yes --combine-dumps=yes --dump-after=phase'; do
		# shellcheck disable=SC2086 # They are several words.
		profile other $options ./phases 2 3 0 thread
		expect 0 cgdiff --format json plain other
		# 46 of descend, 14 of mix, 4 each of phase, qsort and by_value, and 13 others.
		json '.inputs.b.compared' 85
		lacks err 'damaged'
		lacks err 'unknown'
	done
}

test_linking_and_environment_do_not_matter() {
	compile phases
	profile a ./phases 2 3 0
	for flags in '-fno-plt' '-no-pie -Wl,-z,now' '-falign-functions=256 -fcf-protection=full'; do
		# shellcheck disable=SC2086 # They are several words.
		compile phases $flags
		PADDING=$(printf '%0500d' 0) profile b ./phases 2 3 0
		expect 0 cgdiff a b
	done
	expect 1 cgdiff --view all a b
}

test_stripped_program_keeps_its_calls() {
	compile phases -s
	profile a ./phases 0 3 0
	profile b ./phases 2 3 0
	expect 1 cgdiff --format json a b
	json '[.totals.only_a, .totals.only_b]' '[0,3]'
}

test_cost_counts_only_with_a_limit() {
	compile phases
	profile a --cache-sim=yes ./phases 0 3 000000
	profile b --cache-sim=yes ./phases 0 3 100000
	expect 0 cgdiff a b
	has out 'The runs made the same calls.'
	has out 'Dw, data writes: +'
	expect 1 cgdiff --cost-limit 50 a b
	has out 'over the limit'
	expect 1 cgdiff --cost-limit 50 --format json a b
	json '[.verdict, .first.kind, .totals.hunks]' '["diverged","cost",0]'
	json '[.costs[0:3][] | [.event, .over_limit, .functions[0].name]]' \
		'[["Ir",true,"spin"],["Dr",true,"spin"],["Dw",true,"spin"]]'
	json '.costs[2].functions[0] | .b - .a' 200000
	expect 0 cgdiff --cost-limit 50 --ignore spin a b
	expect 0 cgdiff --cost-limit 100000 a b
}

test_first_part_that_differs() {
	compile phases
	profile a --dump-before=phase --combine-dumps=yes ./phases 0 3 0
	profile b --dump-before=phase --combine-dumps=yes ./phases 3 3 0
	expect 1 cgdiff a b
	has out 'in 5 parts'
	has out 'The first part that differs is part 4 (ended by --dump-before=phase).'
	expect 1 cgdiff --format json a b
	json '.first | [.part, .precision, .callee]' '[4,"exact","repair"]'
	# The same calls in all, but at another time.
	profile c --dump-before=phase --combine-dumps=yes ./phases 1 3 0
	expect 1 cgdiff --format json b c
	json '.first | [.part, .kind]' '[2,"inserted"]'
}

test_parts_in_separate_files() {
	compile phases
	profile a --dump-before=phase ./phases 0 3 0
	profile b --dump-before=phase ./phases 1 3 0
	expect 1 cgdiff --format json a b
	json '[.inputs.a.parts, .first.part, .warnings]' '[5,2,[]]'
	cat b b.3 b.1 b.4 b.2 >joined
	expect 0 cgdiff b joined
	expect 2 cgdiff a.3 b.3
	has err 'a.3 is not the whole run: it starts at part 3'
	cp a.2 b.2
	expect 2 cgdiff a b
	has err 'b.2 should be an earlier part of b, but another process wrote it'
}

test_parts_cut_by_time() {
	compile phases
	set -- --dump-every-bb=100000 --combine-dumps=yes ./phases
	profile a "$@" 0 100000 0
	profile b "$@" 4 100000 0
	expect 1 cgdiff --format json a b
	json '.first | [.part > 3, .precision, .callee]' '[true,"approximate","repair"]'
	# A longer loop makes more parts, and no more calls.
	profile c "$@" 0 100000 500000
	expect 0 cgdiff --format json a c
	json '.inputs.b.parts > .inputs.a.parts' true
}

test_one_thread() {
	compile phases
	profile a --separate-threads=yes --combine-dumps=yes ./phases 0 3 0 thread
	profile b --separate-threads=yes --combine-dumps=yes ./phases 2 3 0 thread
	expect 0 cgdiff --format json --thread 2 a b
	json '.inputs.a.compared' 2
	expect 1 cgdiff --thread 1 a b
	small_profile f 1 >c
	expect 2 cgdiff --thread 1 c c
	has err '--separate-threads=yes'
}

test_cut_off_profile_is_trouble() {
	compile phases
	profile a ./phases 0 3 0
	for lines in 6 1000 2001; do
		head -n $lines a >short
		expect 2 cgdiff a short
		has err 'short is a profile that is cut off'
	done
}

test_cachegrind_profile_needs_a_cost_limit() {
	need valgrind
	compile phases
	valgrind -q --tool=cachegrind --cachegrind-out-file=a ./phases 0 3 0 2>err
	expect 2 cgdiff a a
	has err 'a has costs but no call counts; --cost-limit'
	expect 0 cgdiff --cost-limit 0 --format json a a
	json '[.inputs.a.calls, .inputs.a.events.Ir]' "[0,$(awk '/^summary:/ { print $2 }' a)]"
}

test_found_by_content_compressed_or_piped() {
	need zstd
	small_profile f 2 >a.log
	small_profile f 3 | zstd -q >b.cgd
	expect 1 cgdiff a.log b.cgd
	has out 'main calls f 2 times in A, but 3 times in B.'
	# The header may come in any pieces.
	{ printf 'version: 1\ncmd: x\neve' && sleep 0.1 && small_profile f 2 | tail -c +4; } |
		expect 0 cgdiff a.log -
	{ printf 'events: many\nversion: 2\n' && tree_log 'main(f)'; } >mixed.log
	expect 0 cgdiff --format json mixed.log mixed.log
	json '.inputs.a.format' '"log"'
}

test_what_needs_order_is_refused() {
	small_profile f 2 >a
	tree_log 'main(f f)' >a.log
	expect 2 cgdiff a a.log
	has err 'a.log is not a profile'
	expect 2 cgdiff a.log a
	for options in '--format unified' --gdb; do
		# shellcheck disable=SC2086 # It may be two words.
		expect 2 cgdiff $options a a
		has err "$options needs the order of calls"
	done
	expect 2 cgdiff --syscalls a a
	for command in pack 'show --format ctf' 'show --format chrome'; do
		# shellcheck disable=SC2086 # It may be several words.
		expect 2 cgdiff $command -o made a
		has err 'a is a profile, which counts calls but holds no order'
		[ ! -e made ] || fail "$command left a file"
	done
}

test_names_stay_text() {
	small_profile "$(printf '<b>\033[2J"')" 1 >a
	small_profile f 1 >b
	expect 1 cgdiff a b
	has out '<b>\x1b[2J"'
	lacks out "$(printf '\033')"
	expect 1 cgdiff --format json a b
	json '[.hunks[].callee]' '["<b>\u001b[2J\"","f"]'
	expect 1 cgdiff --format html a b
	has out '&#60;b&#62;\x1b[2J&#34;'
	lacks out '<b>\x1b'
}

test_long_lists_are_capped_unless_all() {
	small_profile f 1 >a
	{ cat a && seq 150 | sed 's/.*/cfn=g&\ncalls=1 1\n1 1/'; } >b
	expect 1 cgdiff a b
	has out 'and 130 more; --all lists them'
	expect 1 cgdiff --format json a b
	json '[.totals.hunks, (.hunks | length)]' '[150,100]'
	expect 1 cgdiff --format json --all a b
	json '.hunks | length' 150
}

test_own_function_named_like_the_runtime() {
	for name in start_thread _init _fini _start frame_dummy; do
		for call in "$name(argv)" "pthread_create(&t, 0, $name, argv), pthread_join(t, 0)"; do
			cat >own.c <<-EOF
				#include <pthread.h>
				#include <unistd.h>
				static void *$name(void *argv) { if (((char **)argv)[1]) unlink("none"); return 0; }
				int main(int argc, char **argv) { pthread_t t; $call; return 0; }
			EOF
			"$CC" -g -o own own.c -pthread
			profile a ./own
			profile b ./own odd
			expect 1 cgdiff --format json a b
			json '[.hunks[].callee]' '["unlink"]'
		done
	done
}

test_a_cold_part_is_no_call() {
	cat >cold.c <<-'EOF'
		volatile int sink;
		__attribute__((noinline, cold)) void complain(int i) { sink -= i; }
		__attribute__((noinline)) void step(void) { sink++; }
		__attribute__((noinline)) void check(int i)
		{
			if (i == 21) { complain(i); complain(sink); sink += 7; }
			step();
			sink++;
		}
		int main(void) { for (int i = 0; i < 40; i++) check(i); return 0; }
	EOF
	need gcc
	gcc -O2 -o split cold.c
	gcc -O2 -fno-reorder-blocks-and-partition -o whole cold.c
	profile a ./whole
	profile b ./split
	has b check.cold
	expect 0 cgdiff a b
}

test_only_a_static_program_is_called_static() {
	compile phases
	profile dynamic ./phases 0 3 0
	valgrind -q --tool=cachegrind --cachegrind-out-file=cached ./phases 0 3 0 2>valgrind.err
	for name in dynamic cached; do
		expect 0 cgdiff --cost-limit 1 $name $name
		lacks err static
	done
	compile phases -static
	profile whole ./phases 0 3 0
	expect 0 cgdiff whole whole
	has err 'whole is of a static program'
}
