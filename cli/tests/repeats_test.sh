# shellcheck shell=sh
# Loops: one odd round under --ignore-repeats, and show --fold.

# times_over N TEXT
times_over() {
	awk -v n="$1" -v text="$2" 'BEGIN { while (n-- > 0) printf "%s ", text }'
}

# differ TREE_A TREE_B: leaves the JSON report in out.
differ() {
	tree_log "$1" >a.log
	tree_log "$2" >b.log
	expect 1 cgdiff --ignore-repeats --format json a.log b.log
}

test_one_odd_round_is_shown_as_that() {
	steady="main($(times_over 300 'take(add)') report)"
	odd="main($(times_over 57 'take(add)') take(clamp add) $(times_over 282 'take(add)') report)"
	differ "$steady" "$odd"
	json '[.totals.hunks, .first.b.next, .first.stack]' '[1,"clamp",["main","take"]]'
	expect 1 cgdiff --ignore-repeats a.log b.log
	has out 'after 116 matching calls, in the 58th call of take:'
	has out '602 calls'
	has out '300 -> 340'
	expect 1 cgdiff --ignore-repeats b.log a.log
	has out 'after 116 matching calls, in the 58th call of take:'
	has out 'A calls clamp, where B goes on to add.'
	expect 1 cgdiff --ignore-repeats --format unified a.log b.log
	equal "$(grep -c '^[-+] ' out)" 1
}

test_the_odd_round_may_be_anywhere() {
	rounds=$(times_over 5 'read parse(word)')
	differ "main($rounds)" "main(read parse(error) $rounds)"
	json '[.totals.hunks, .first.b.next]' '[1,"error"]'
	differ "main($rounds)" "main($rounds read parse(error))"
	json '[.totals.hunks, .first.b.next]' '[1,"error"]'
	differ "main($rounds read)" "main($rounds read parse(error) $rounds read)"
	json '[.totals.hunks, .first.b.next]' '[1,"error"]'
	differ "main($rounds)" "main($rounds read retry parse(word) $rounds)"
	json '[.totals.hunks, .totals.only_a, .totals.only_b, .first.b.next]' '[1,0,1,"retry"]'
	differ "main($rounds)" "main($rounds read parse(error) $rounds read(wait) parse(word) $rounds)"
	expect 1 cgdiff --ignore-repeats --all a.log b.log
	has out '2 differences'
	has out 'in the 6th call of parse'
	has out 'in the 12th call of read'
}

test_an_odd_round_in_nested_loops_after_another_difference() {
	row="row($(times_over 4 'cell(add)'))"
	differ "main(old $row $row $row)" "main(new $row $row row(cell(add) cell(clamp) cell(add)) $row)"
	expect 1 cgdiff --ignore-repeats --all a.log b.log
	has out '2 differences'
	has out 'in the 10th call of cell'
}

test_a_call_that_is_no_loop_gets_no_further_round() {
	differ 'main(take(add) report)' 'main(take(add) take(clamp) report)'
	json '[.first.b.next, .first.stack]' '["take",["main"]]'
}

test_show_folds_loops() {
	tree_log "main($(times_over 9000 poll) $(times_over 4 'read parse(x x x)') a(b) a(b) a(b c) z z)" >a.log
	expect 0 cgdiff show --fold a.log
	equal "$(tr -s ' \n' ' ' <out)" \
		'main poll x 9,000 read x 4 in turn parse x 4 in turn x x 3 a b a b a b c z z '
	expect 2 cgdiff show --fold --stats a.log
	has err 'excludes --stats'
}
