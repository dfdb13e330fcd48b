# shellcheck shell=sh
# Comparing the counts of operations that --keep counts records.

counted_runs() {
	cp "$TESTDATA"/counts/*.cgd .
}

test_costs_count_only_with_a_limit() {
	counted_runs
	expect 0 cgdiff --format json light.cgd heavy.cgd
	json '.inputs.a.events | keys_unsorted' '["Ir","Iop","Fop","Dr","Dw","Kr","Kw"]'
	json '.costs[] | select(.event == "Fop") | .functions' '[{"name":"dot","a":20000,"b":30000}]'
	for quick in -q --first --all; do
		expect 1 cgdiff $quick --cost-limit 49 light.cgd heavy.cgd
		expect 0 cgdiff $quick --cost-limit 50 light.cgd heavy.cgd
		expect 0 cgdiff $quick --cost-limit 0 light.cgd light.cgd
	done
	expect 1 cgdiff --format unified --cost-limit 10 light.cgd heavy.cgd
	has out 'over the limit'
	expect 1 cgdiff --syscalls --view all --cost-limit 10 - heavy.cgd <light.cgd
}

test_the_calls_still_count() {
	counted_runs
	expect 1 cgdiff --format json --cost-limit 1000 heavy.cgd longer.cgd
	json '[.first.b.next, any(.costs[]; .over_limit)]' '["load",false]'
}

test_rules_narrow_the_costs() {
	counted_runs
	expect 0 cgdiff --cost-limit 0 --ignore solve light.cgd heavy.cgd
	expect 0 cgdiff --cost-limit 0 --focus load light.cgd heavy.cgd
	expect 1 cgdiff --cost-limit 10 --focus solve light.cgd heavy.cgd
	expect 1 cgdiff --cost-limit 10 --hide dot light.cgd heavy.cgd
	expect 1 cgdiff --cost-limit 10 --rename dot=product light.cgd heavy.cgd
	has out product
	# shellcheck disable=SC2002 # A pipe, which has to be kept for a second reading.
	cat light.cgd | expect 0 cgdiff --cost-limit 0 --ignore solve - heavy.cgd
	expect 0 cgdiff show --stats --ignore solve light.cgd
	lacks out dot
}

test_rules_that_cannot_narrow_say_so() {
	counted_runs
	expect 1 cgdiff --cost-limit 10 --thread 1 light.cgd heavy.cgd
	has err 'all threads together'
	cgdiff pack --ignore solve light.cgd -o pruned.cgd
	expect 0 cgdiff --cost-limit 0 --ignore solve pruned.cgd light.cgd
	has err 'pruned.cgd was pruned of calls, but not of their counts'
}

test_a_limit_needs_counts() {
	counted_runs
	tree_log 'main(load)' >plain.log
	expect 2 cgdiff --cost-limit 10 light.cgd plain.log
	has err 'plain.log holds no costs for --cost-limit; record it with --keep counts'
	expect 1 cgdiff --format json light.cgd plain.log
	json '[.inputs[] | has("events")]' '[true,false]'
}

test_a_batch() {
	counted_runs
	mkdir A B
	tee A/one.cgd A/two.cgd A/same.cgd <light.cgd >B/same.cgd
	tee B/one.cgd <heavy.cgd >B/two.cgd
	expect 0 cgdiff batch A B
	expect 1 cgdiff batch -q --cost-limit 10 A B
	expect 1 cgdiff batch --format json --junit cases.xml --cost-limit 10 A B
	json '.groups | map([.kind, .place, .pairs])' '[["cost","dot",["one","two"]]]'
	has cases.xml '<failure type="cost" message="Ir is'
	expect 0 cgdiff batch --update --cost-limit 10 A B
	expect 0 cgdiff batch --cost-limit 0 A B
}

test_a_run() {
	need valgrind
	need_tracer
	compile costs
	expect 1 cgdiff run --format json --cost-limit 10 --focus solve './costs 1000' './costs 2000'
	json '[.first.kind, .costs[0].functions[0].name]' '["cost","dot"]'
}
