# shellcheck shell=sh disable=SC2016
# Function, file and test names stay text in every output.

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"
# shellcheck source=cli/tests/browser.sh
. "$SOURCE/cli/tests/browser.sh"

# Markup, quotes, formats, C0 and C1 controls, a direction override, invalid UTF-8.
NAME=$(printf '<script>alert`1`<\\script>]]>&lt;"'\''%%s%%n\007\302\233\342\200\256\377é')
SHOWN='<script>alert`1`<\script>]]>&lt;"'\''%s%n\x07\xc2\x9b\xe2\x80\xae\xffé'
IN_JSON='"<script>alert`1`<\\script>]]>&lt;\"'\''%s%n\u0007\u009b\u202e\ufffd\u00e9"'
# A log's own escapes are taken for colours and dropped, so the escape is in the file's name.
PAIR="$NAME
<b>$(printf '\033]0;t\007')next"

# odd_log TREE FILE: in the tree, and in the command, ODD stands for the name.
odd_log() {
	tree_log "$1" | sed 's/demo$/demo ODD/' | NAME=$NAME LC_ALL=C awk '
		(at = index($0, "ODD")) { $0 = substr($0, 1, at - 1) ENVIRON["NAME"] substr($0, at + 3) }
		{ print }' >"$2"
}

odd_suite() {
	mkdir A B
	odd_log 'main(ODD(a) b(c) d)' "A/$PAIR.log"
	odd_log 'main(ODD(a ODD2) b(c ODD3) d)' "B/$PAIR.log"
	cp "A/$PAIR.log" "A/$PAIR 2.log"
	cp "B/$PAIR.log" "B/$PAIR 2.log"
	cp "A/$PAIR.log" "A/$PAIR gone.log"
	echo 'No trace.' | tee "A/$PAIR bad.log" "A/$PAIR.txt" >"B/$PAIR bad.log"
}

# The files are valid UTF-8, with no control but newlines and no direction override.
is_plain() {
	need iconv
	cat "$@" >everything
	iconv -f UTF-8 -t UTF-8 everything >/dev/null || fail "invalid UTF-8 in $*"
	equal "$(LC_ALL=C tr -d '\n -~\200-\377' <everything | od -c)" 0000000
	lacks everything "$(printf '\302\233')"
	lacks everything "$(printf '\342\200\256')"
}

# The newline in a file's name starts no line.
stays_on_its_line() {
	equal "$(cat "$@" | grep -c '^<b>')" 0
}

test_in_text() {
	odd_suite
	for options in '' -y --all '--format unified' "--ignore no$NAME"; do
		# shellcheck disable=SC2086
		expect 1 cgdiff $options "A/$PAIR.log" "B/$PAIR.log"
		is_plain out err
		stays_on_its_line out err
		has out "${SHOWN}2"
		has out "B/$SHOWN\\x0a<b>"
		# shellcheck disable=SC2086
		expect 2 cgdiff batch $options A B
		is_plain out err
		stays_on_its_line out err
		has out "${SHOWN}2"
		has err "$SHOWN\\x0a<b>\\x1b]0;t\\x07next bad: "
	done
	expect 2 cgdiff batch --update A B
	is_plain out err
	stays_on_its_line out err
}

test_in_show() {
	odd_suite
	cgdiff pack "B/$PAIR.log" -o "$PAIR.cgd"
	for trace in "B/$PAIR.log" "$PAIR.cgd"; do
		for option in '' --stats; do
			expect 0 cgdiff show $option "$trace"
			is_plain out err
			stays_on_its_line out err
			has out "${SHOWN}2"
		done
	done
}

test_in_json() {
	odd_suite
	expect 1 cgdiff --format json "A/$PAIR.log" "B/$PAIR.log"
	is_plain out
	json "$IN_JSON as \$name | [.first.stack[1] == \$name, .first.b.next == \$name + \"2\",
		.inputs.a.path == \"A/\" + \$name + \"\\n<b>\\u001b]0;t\\u0007next.log\"]" '[true,true,true]'
	expect 2 cgdiff batch --format json A B
	is_plain out
	json "$IN_JSON as \$name | [.groups[0].place == \$name, .pairs[0].report.first.stack[1] == \$name,
		.pairs[0].name == \$name + \"\\n<b>\\u001b]0;t\\u0007next\"]" '[true,true,true]'
}

test_in_junit() {
	odd_suite
	expect 2 cgdiff batch --junit calls.xml A B
	is_plain calls.xml
	xpath calls.xml 'count(//*)' 11
	xpath calls.xml 'string(//testcase/@name)' "$SHOWN\\x0a<b>\\x1b]0;t\\x07next"
	xpath calls.xml 'string(//failure/@message)' "B calls ${SHOWN}2, where A returns"
	xmllint --xpath 'string(//failure)' calls.xml >body
	has body "main > $SHOWN"
}

test_in_html() {
	odd_suite
	expect 1 cgdiff --format html --ignore "no$NAME" -o pair.html "A/$PAIR.log" "B/$PAIR.log"
	expect 2 cgdiff batch --format html --update -o batch.html A B
	is_plain pair.html batch.html
	xpath pair.html 'count(//script)' 1
	xpath batch.html 'count(//script)' 1
	start_browser
	for file in pair.html batch.html; do
		visit $file
		page 'document.querySelector(".lead").textContent' "B calls ${SHOWN}2, where A returns."
		page 'document.querySelector(".fork code").textContent' "${SHOWN}2"
		page 'document.querySelector(".inputs code").textContent' \
			"A/$SHOWN\\x0a<b>\\x1b]0;t\\x07next.log"
		page_is_self_contained
	done
}

test_an_escape_in_a_function_name() {
	tree_log 'main(f)' >a.log
	tree_log 'main(f g)' >b.log
	cgdiff pack --rename "g=$(printf '\033[2J')" b.log -o b.cgd
	for format in text unified json html; do
		expect 1 cgdiff --format $format a.log b.cgd
		is_plain out err
		has out '1b[2J'
	done
}
