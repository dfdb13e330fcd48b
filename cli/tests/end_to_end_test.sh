# shellcheck shell=sh
# Small programs, recorded with the real Valgrind, and what cgdiff says of them.

# orders FILE [LINE_311]: 400 plain orders, but for one.
orders() {
	awk -v odd="${2:-pen 1}" 'BEGIN { for (i = 1; i <= 400; i++) print i == 311 ? odd : "pen 1" }' >"$1"
}

record_shop() {
	compile shop
	orders a.txt
	orders b.txt "$1"
	callgrind a.log ./shop a.txt
}

test_another_environment_and_other_data_are_no_difference() {
	record_shop 'a-much-longer-item-name-than-before 7'
	PADDING=$(printf '%03000d' 0) LD_BIND_NOW=1 callgrind b.log ./shop b.txt
	expect 0 cgdiff a.log b.log
	has out 'The runs made the same calls, but some callers in B were guessed.'
	has out 'inside the loader and the C runtime'
	expect 1 cgdiff --view all a.log b.log
}

test_other_ways_to_link_and_record_are_no_difference() {
	record_shop 'pen 1'
	callgrind exact.log --skip-plt=no ./shop a.txt
	expect 0 cgdiff a.log exact.log
	for flags in -fno-plt -Wl,-z,now '-no-pie -fno-pie'; do
		# shellcheck disable=SC2086 # One of them is two flags.
		compile shop -o relinked $flags
		callgrind b.log ./relinked a.txt
		expect 0 cgdiff a.log b.log
	done
}

test_names_the_record_that_differs() {
	record_shop 'pen 5000'
	callgrind b.log ./shop b.txt
	expect 1 cgdiff a.log b.log
	has out 'in the 311th call of validate:'
	has out 'B calls flag_for_review, where A returns.'
	has out 'B calls add_freight, where A calls add_postage'
	expect 1 cgdiff --format json a.log b.log
	json '.first | [.kind, .stack, .ordinal, .a.next, .b.next]' \
		'["inserted",["main","process","validate"],311,null,"flag_for_review"]'
	json .totals.hunks 2
	sed -n "$(jq .first.b.line out)p" b.log >line
	has line '> flag_for_review('
}

test_a_crash_comes_with_valgrinds_report() {
	record_shop '!gift 1'
	callgrind b.log ./shop b.txt 2>/dev/null
	expect 1 cgdiff a.log b.log
	has out 'B died of SIGSEGV in look_up_gift'
	has out 'Access not within mapped region at address 0x0'
	has out 'The runs do not end in step.'
}

test_a_hang_names_what_was_repeating() {
	record_shop '?rare 1'
	valgrind --tool=callgrind --ct-verbose=1 --callgrind-out-file=/dev/null --log-fd=1 \
		./shop b.txt | head -n 30000 >b.log
	expect 1 cgdiff a.log b.log
	has out 'B was still repeating poll_supplier when its log ended'
	has err 'b.log'
}

test_hints_at_what_happened_inside_libc() {
	record_shop 'pen 1'
	callgrind b.log ./shop no.txt
	expect 1 cgdiff a.log b.log
	has out 'B calls use_sample_order'
	has out 'Just before, fopen took another path inside libc'
}

test_inlining_is_a_frame_that_one_side_lacks() {
	record_shop 'pen 1'
	sed 's/^static void price/__attribute__((always_inline)) static inline void price/' \
		"$TESTDATA/programs/shop.c" >inlined.c
	"$CC" -o inlined inlined.c
	callgrind b.log ./inlined a.txt
	expect 1 cgdiff --format json a.log b.log
	json '[.first.kind, .totals.hunks, .totals.only_a, .totals.only_b]' '["wrapped",400,400,0]'
}

test_threads_pair_by_what_they_do() {
	compile workers
	callgrind a.log --fair-sched=yes ./workers 0
	callgrind b.log ./workers 0 reversed
	expect 0 cgdiff a.log b.log
	callgrind b.log ./workers 3 reversed
	expect 1 cgdiff --format json a.log b.log
	json '[.first.stack, .first.ordinal, .first.b.next, .totals.hunks]' \
		'[["work","run_job"],17,"retry_job",1]'
	expect 0 cgdiff --thread 1 a.log b.log
}

test_a_stripped_program_is_doubted_only_across_builds() {
	need valgrind
	compile shop -s
	compile shop -s -O1 -o rebuilt
	orders a.txt
	orders b.txt 'pen 5000'
	expect 1 cgdiff run "./shop 'a.txt'" 'MODE=fast ./shop b.txt'
	lacks err 'known by their offsets'
	equal "$(head -n 2 out | grep -o '\./shop' | wc -l)" 2
	expect 1 cgdiff run './shop a.txt' './rebuilt a.txt'
	has err 'known by their offsets'
}

# Without the lazy resolver's lines, a log holds less evidence of its stubs than its partner does.
test_binding_and_linking_are_no_difference_in_cxx() {
	need g++
	for level in -O0 -O2; do
		g++ $level -o gallery "$TESTDATA/programs/gallery.cc"
		g++ $level -fno-pie -no-pie -o fixed "$TESTDATA/programs/gallery.cc"
		callgrind lazy.log ./gallery 99
		callgrind exact.log --skip-plt=no ./gallery 99
		callgrind fixed.log ./fixed 99
		LD_BIND_NOW=1 callgrind now.log ./gallery 99
		LD_BIND_NOW=1 callgrind odd.log ./gallery 20
		for other in now exact fixed; do
			expect 0 cgdiff lazy.log $other.log
			expect 0 cgdiff $other.log lazy.log
		done
		expect 0 cgdiff lazy.log exact.log
		lacks err guessed
		expect 0 cgdiff now.log exact.log
		has err 'in now.log the callers of some library calls had to be guessed'
		expect 1 cgdiff --format json lazy.log odd.log
		json .first.b.next '"rehang"'
	done
}

test_signals_are_told_apart() {
	compile endings
	for how in x w h t 1 2; do
		callgrind $how.log ./endings $how 2>/dev/null
	done
	expect 1 cgdiff --focus before --focus after x.log w.log
	has out 'B died of SIGABRT in give_up (another thread)'
	expect 1 cgdiff h.log t.log
	has out 'B died of SIGTERM in act, where A died of SIGHUP.'
	expect 1 cgdiff 1.log 2.log
	has out 'B handles the signal with on_two, A with on_one.'
}
