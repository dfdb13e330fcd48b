# shellcheck shell=sh
# What decides a verdict, on stored recordings of the till: see testdata/README.md.

DUMPS=$TESTDATA/dumps LOGS=$TESTDATA/logs

test_only_the_named_aspects_decide() {
	old=$DUMPS/v2-till.cgd rate=$DUMPS/v2-till-rate.cgd limit=$DUMPS/v2-till-limit.cgd
	while read -r aspects with_rate with_limit; do
		for extent in --all --first -q; do
			expect 0 cgdiff --compare "$aspects" $extent "$old" "$old"
			expect "$with_rate" cgdiff --compare "$aspects" $extent "$old" "$rate"
			expect "$with_limit" cgdiff --compare "$aspects" $extent "$old" "$limit"
		done
	done <<-ROWS
		calls 0 1
		values 1 0
		output 1 1
		status 0 0
		calls,status 0 1
		all 1 1
	ROWS
	expect 0 cgdiff --compare status "$old" "$limit"
	has out 'The runs have the same status, but their calls and output differ'
}

test_an_aspect_that_a_trace_lacks_is_refused() {
	expect 2 cgdiff --compare all "$DUMPS/v2-till.cgd" "$DUMPS/v2-family.cgd"
	has err 'v2-family.cgd holds no values, branches or output to compare'
	has err '--keep values,branches,output'
	expect 2 cgdiff --compare status "$LOGS/basic.log.zst" "$LOGS/basic.log.zst"
	has err 'the traces do not both show the status'
	expect 2 cgdiff --compare input "$DUMPS/v2-till.cgd" "$DUMPS/v2-till.cgd"
	has err "not 'input'"
}

test_a_batch_groups_by_the_aspects_that_decide() {
	mkdir a b
	for pair in one:till-rate two:till-rate three:till-limit four:till; do
		cp "$DUMPS/v2-till.cgd" "a/${pair%:*}.cgd"
		cp "$DUMPS/v2-${pair#*:}.cgd" "b/${pair%:*}.cgd"
	done
	for aspects in all output; do
		expect 1 cgdiff --compare $aspects a b
		has out '4 pairs: 1 same, 3 diverged in 2 groups'
	done
	expect 1 cgdiff --compare values a b
	has out '2 pairs diverge in with_tax'
	expect 1 cgdiff a b
	has out '4 pairs: 1 same, 3 diverged in 2 groups'
	expect 1 cgdiff --compare calls a b
	has out '3 same (2 with limits), 1 diverged'
}

test_rules_narrow_counts_beside_details() {
	expect 0 cgdiff --ignore with_tax --cost-limit 1 --compare values "$DUMPS/v2-till.cgd" \
		"$DUMPS/v2-till.cgd"
	has out 'Every cost is within the limit'
	expect 0 cgdiff --view own --ignore 'sell -> with_tax' --cost-limit 1 "$DUMPS/v2-till.cgd" \
		"$DUMPS/v2-till.cgd"
}

# These files stand for what users have stored. They are never made again.
test_version_2_still_opens() {
	expect 0 cgdiff show "$DUMPS/v2-till.cgd"
	has out 'with_tax(cents=5000) = 6000'
	expect 1 cgdiff --format json "$DUMPS/v2-till.cgd" "$DUMPS/v2-till-rate.cgd"
	json '.firsts | [.value.a, .value.b, .output.a, .branch, .input]' '["360","350","total 6456",null,null]'
	json '.inputs.a.events.Ir > 100000' true
	expect 0 cgdiff --format json "$DUMPS/v2-family.cgd" "$DUMPS/v2-family.cgd"
	json .inputs.a.processes 3
	expect 0 cgdiff show "$DUMPS/v2-family.cgd"
	has out ask_manager

	expect 0 cgdiff pack "$DUMPS/v2-till.cgd" -o again.cgd
	expect 0 cgdiff --compare all "$DUMPS/v2-till.cgd" again.cgd
	expect 0 cgdiff --compare all "$DUMPS/v2-till-pruned.cgd" again.cgd
	expect 1 cgdiff --compare values "$DUMPS/v2-till-pruned.cgd" "$DUMPS/v2-till-rate.cgd"
	has out 'with_tax returns 360 in A, 350 in B'
}
