# shellcheck shell=sh
# --format html, as markup and in a real browser.

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"
# shellcheck source=cli/tests/browser.sh
. "$SOURCE/cli/tests/browser.sh"

# steps FIRST LAST: calls that match and are all unlike.
steps() {
	seq -f 's%g' "$1" "$2" | xargs
}

# 100 calls in A, with differences a quarter, half and three quarters of the way.
three_differences() {
	put "main($(steps 1 23) one(x) $(steps 26 48) two(old) $(steps 51 73) six(y) $(steps 76 99))" a.log
	put "main($(steps 1 23) one(x extra(inner)) $(steps 26 48) two(new) $(steps 51 73) six $(steps 76 99))" b.log
	expect 1 cgdiff --format html -o pair.html a.log b.log
}

links_have_targets() {
	xpath "$1" 'count(//a[not(substring(@href, 2) = //@id)])' 0
	equal "$(grep -o ' id="[^"]*"' "$1" | sort | uniq -d)" ''
}

test_says_what_the_text_report_says() {
	three_differences
	xpath pair.html 'string(//section//p[1])' 'The runs diverge after 26 matching calls, in one:'
	xpath pair.html 'string(//p[@class="lead"])' 'B calls extra, where A returns.'
	has pair.html '<b>3 differences:</b> 2 calls only in A, 3 only in B. The runs end in step.'
	xpath pair.html 'count(//svg/a)' 3
	links_have_targets pair.html
	expect 0 cgdiff --format html --ignore nothing a.log a.log
	xpath out 'concat(//h1, count(//svg))' 'The runs made the same calls0'
	xpath out 'contains(//p[@class="warning"], "nothing")' true
	expect 1 cgdiff --format html --first a.log b.log
	has out 'Reading stopped here'
	links_have_targets out
}

test_profiles_without_calls_claim_none() {
	printf 'events: Ir\nfn=main\n1 10\n' >costs
	expect 0 cgdiff --format html --cost-limit 1 costs costs
	xpath out 'string(//h1)' 'The profiles do not diverge'
	xpath out 'string(//tr[@class="total"]/td[1])' 10
}

test_lists_learnt_noise() {
	put 'main(poll(a) work)' a.log
	put 'main(poll(b) work)' good.log b.log
	expect 0 cgdiff --format json --noise good.log a.log b.log
	rule=$(jq -r '.noise[0]' out)
	expect 0 cgdiff --format html --noise good.log a.log b.log
	xpath out 'string(//h2[contains(., "noise")]/following-sibling::ul/li)' "$rule"
}

test_many_differences_share_marks() {
	put "main($(seq 3000 | sed 's/.*/s&(x)/' | xargs))" a.log
	put "main($(seq 3000 | sed 's/.*/s&(x y)/; 2000s/y/big(p q r)/' | xargs))" b.log
	expect 1 cgdiff --format html a.log b.log
	links_have_targets out
	xpath out 'count(//svg/a) <= 60 and count(//svg/a) = count(//details[@class="item"])' true
	# Together the marks stand for every difference, to the end of the runs.
	equal "$(sed -n 's/.*<title>Difference .* largest of \([0-9]*\) .*/\1/p; t; /<title>Diff/c1' out |
		awk '{ sum += $1 } END { print sum }')" 3000
	xpath out '//svg/a[last()]/rect[2]/@x + //svg/a[last()]/rect[2]/@width' 2000
	xpath out 'contains(//summary[@id="d2000"], "B calls big")' true
	expect 1 cgdiff --format html --all a.log b.log
	xpath out 'count(//details[@class="item"])' 3000
	equal "$(grep -c '^<a href\|"/><a href' out)" "$(xmllint --xpath 'count(//svg/a)' out)"
}

test_long_names_and_deep_stacks_are_cut() {
	long=$(printf 'n%020000d' 0)
	put "$(seq -f 'f%g(' 30 | xargs) $long(a)" a.log
	put "$(seq -f 'f%g(' 30 | xargs) $long(${long}b)" b.log
	expect 1 cgdiff --format html a.log b.log
	lacks out "$(printf '%01000d' 0)"
	xpath out 'string(//ol/li[@class="faint"])' '15 frames'
}

test_batch_explains_each_group_once() {
	mixed_suite
	expect 2 cgdiff batch --format html A B
	xpath out 'string(//h1)' '7 of 8 pairs failed'
	xpath out 'concat(count(//details[contains(@class, "group")]), count(//article))' 22
	xpath out 'count(//details[contains(@class, "group")][1]/ul/li)' 3
	xpath out 'contains(//*[@id="errors"]/following-sibling::ul, "B/bad.log is not")' true
	links_have_targets out
	expect 2 cgdiff batch --format html --all A B
	xpath out 'count(//article)' 4
	links_have_targets out
}

test_pair_in_a_browser() {
	three_differences
	start_browser
	visit pair.html
	page_is_self_contained
	page '{ const box = node => node.getBoundingClientRect();
		const lane = box(document.querySelector("rect"));
		[...document.querySelectorAll("svg a rect:first-of-type")].map(mark =>
			Math.round(4 * (box(mark).left - lane.left) / lane.width)) }' '[1,2,3]'

	# A call folds its callees away, and comes back.
	inner='[...document.querySelectorAll("section code")].find(code => code.textContent == "inner")'
	tab_to 'section .b summary'
	press Enter
	page "$inner.checkVisibility()" false
	press Enter
	page "$inner.checkVisibility()" true

	# A mark opens its difference, whose sides stand level, A on the left.
	tab_to 'a[href="#d2"]'
	page 'document.getElementById("d2").parentElement.open' false
	press Enter
	page '{ const [a, b] = [...document.querySelectorAll("#d2 ~ .tree .fork code")];
		const [left, right] = [a, b].map(code => code.getBoundingClientRect());
		[document.activeElement.id, a.textContent, b.textContent, a.checkVisibility(),
			left.top == right.top, left.right < right.left, left.top < innerHeight] }' \
		'["d2","old","new",true,true,true,true]'
	page_is_self_contained

	# Where scripts are forbidden, it takes one more key.
	cp pair.html again.html
	request Emulation.setScriptExecutionDisabled '{"value": true}'
	visit again.html
	tab_to 'a[href="#d3"]'
	press Enter
	page '[document.activeElement.id, document.activeElement.parentElement.open]' '["d3",false]'
	press Enter
	page 'document.querySelector("#d3 ~ .tree").checkVisibility()' true
}

# The least contrast of any visible text with what is behind it, and the page's own brightness.
CONTRAST='{
	const light = color => color.match(/[\d.]+/g).slice(0, 3).map(part => part / 255)
		.map(part => part < 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
		.reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = node => getComputedStyle(node).backgroundColor == "rgba(0, 0, 0, 0)"
		? behind(node.parentElement) : light(getComputedStyle(node).backgroundColor);
	const ratios = [...document.querySelectorAll("main *:not(svg *)")].map(node =>
		light(getComputedStyle(node).color) / behind(node));
	[Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio))) >= 4.5,
		behind(document.body) > 0.5 ? "light" : "dark"] }'

test_batch_in_a_browser() {
	mixed_suite
	expect 2 cgdiff batch --format html --all --ignore nothing -o batch.html A B
	start_browser
	visit 'batch.html#p6-d2'
	page_is_self_contained
	page 'document.querySelector("#p6-d2 ~ .tree").checkVisibility()' true
	for scheme in light dark; do
		request Emulation.setEmulatedMedia \
			"{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$scheme\"}]}"
		page "$CONTRAST" "[true,\"$scheme\"]"
	done
	request Emulation.setDeviceMetricsOverride \
		'{"width": 400, "height": 700, "deviceScaleFactor": 1, "mobile": false}'
	page 'document.documentElement.scrollWidth <= innerWidth' true
}
