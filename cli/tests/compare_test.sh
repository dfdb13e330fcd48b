# shellcheck shell=sh
# The command line of cgdiff A B.

test_same_calls_exit_0() {
	tree_log 'main(load(read) run)' >a.log
	cp a.log b.log
	expect 0 cgdiff --format json a.log b.log
	json '[.verdict, .first, .inputs.a.calls]' '["same",null,4]'
}
