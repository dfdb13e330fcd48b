# shellcheck shell=sh
# Trace Event JSON, as jq and Chromium's Performance panel read it.

# shellcheck source=cli/tests/browser.sh
. "$SOURCE/cli/tests/browser.sh"

test_calls_nest_in_time() {
	tree_log 'main(load(read) run)' >a.log
	expect 0 cgdiff show --format chrome a.log
	json '[.traceEvents[] | select(.ph != "M") | "\(.ph)\(.ts)\(.name)"] | join(" ")' \
		'"B0main B1load B2read E3read E3load B3run E4run E4main"'
	expect 0 cgdiff show --format chrome --rename '^run=a"\b' -o trace.json a.log
	cp trace.json out
	json '[.traceEvents[] | select(.ph == "B")][3].name' '"a\"\\b"'
	expect 2 cgdiff show --format chrome --ignore main a.log
	json '[.traceEvents[].ph]' '["M"]'
	expect 2 cgdiff show --format chrome --stats a.log
}

test_each_thread_has_a_track() {
	expect 0 cgdiff show --format chrome "$TESTDATA/logs/threads.log.zst"
	json '[.traceEvents[] | select(.name == "thread_name") | .tid] | unique | length' 6
	json '[.traceEvents[] | select(.ph != "M")] | group_by(.tid) |
		map(map(if .ph == "B" then 1 else -1 end) | add)' '[0,0,0,0,0,0]'
	json '.traceEvents[-1].args.name' '"./threads"'
}

# What the panel makes of a list of events, laid out as cgdiff show does.
PANEL_TREE='async events => {
	const engine = await import(location.href);
	const model = engine.TraceModel.Model.createWithAllHandlers();
	await model.parse(events);
	const parsed = model.parsedTrace();
	const label = ({ name, args }) => args.handler ? name + " (" + args.handler + ")" : name;
	const lines = indent => node =>
		[indent + label(node.entry), ...node.children.flatMap(lines(indent + "  "))];
	return [...(parsed.data ?? parsed).Renderer.processes.values()]
		.flatMap(process => [...process.threads.values()])
		.flatMap(thread => ["== " + thread.name, ...[...thread.tree.roots].flatMap(lines(""))])
		.slice(1).join("\n");
}'

test_chromium_sees_the_calls_that_show_prints() {
	start_browser
	open_url devtools://devtools/bundled/models/trace/trace.js
	for name in threads signal_nested crash_segv deep; do
		expect 0 cgdiff show --format chrome "$TESTDATA/logs/$name.log.zst" -o trace.json
		expect 0 cgdiff show "$TESTDATA/logs/$name.log.zst"
		page "($PANEL_TREE)($(jq -c .traceEvents trace.json))" "$(cat out)"
	done
}
