# shellcheck shell=sh
# cgdiff batch --manifest

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"
# shellcheck source=cli/tests/pages.sh
. "$SOURCE/cli/tests/pages.sh"

test_the_manuals_example() {
	put 'main' suite/old/parse.cgd suite/new/parse.log 'suite/old/big file.cgd' \
		'suite/new/big file.log.zst'
	named_example cgdiff-batch.1 manifest >suite/list
	expect 0 cgdiff batch --format json --manifest suite/list
	json '[.pairs[] | [.name, .a]]' \
		'[["new/parse","suite/old/parse.cgd"],["new/big file","suite/old/big file.cgd"]]'
}

test_fields() {
	put 'main' a.log 'é 1.log' "it's.log" 'say "x".log' ./- '#1.log'
	printf '%s\n' 'é 1.log	a.log	my.log' "a.log   it's.log" "a.log 'it''s.log'" \
		'a.log "say ""x"".log"' 'a.log		"é 1.log"' 'a.log -' "a.log $PWD/#1.log" >list
	expect 0 cgdiff --format json --manifest list
	json '[.pairs[:6][].name]' '["my.log","it'\''s","it'\''s","say \"x\"","é 1","-"]'
	json '.pairs[6].b' "\"$PWD/#1.log\""
}

test_as_editors_save_it() {
	need iconv
	put 'main(a)' a.log 'bé 1.log'
	put 'main(b)' b.log
	printf 'a.log\tbé 1.log\na.log b.log\n' >clean
	expect 1 cgdiff batch --format json --manifest clean
	json '[.pairs[].verdict]' '["same","diverged"]'
	mv out wanted
	sed 's/$/\r/' clean >crlf
	tr '\n' '\r' <clean >cr
	printf '\357\273\277' | cat - crlf >bom
	iconv -f UTF-8 -t UTF-16LE bom >utf16le
	iconv -f UTF-8 -t UTF-16BE bom >utf16be
	sed 's/.*/\n \t\n  & \t /; s/log\t/log \t /' clean >spaces
	printf %s "$(cat clean)" >unended
	for variant in crlf cr bom utf16le utf16be spaces unended; do
		expect 1 cgdiff batch --format json --manifest $variant
		cmp out wanted
	done
}

test_from_a_pipe_paths_start_here() {
	put 'main' a.log b.log
	echo 'a.log b.log' >list
	for name in - /dev/stdin; do
		echo 'a.log b.log' | expect 0 cgdiff batch --manifest $name
		expect 0 cgdiff batch --manifest $name <list
	done
}

test_a_bad_line_is_its_own_error() {
	put 'main' a.log
	printf '%s\n' 'a.log' 'a.log my file.log' '"a.log a.log' 'a.log, a.log' '"" a.log' \
		'a	b	c	d' 'old new' 'a.log gone.log' 'gone.log a.log' 'a.log a.log' >list
	expect 2 cgdiff batch --format json --manifest list
	json .summary '{"same":1,"diverged":0,"unknown":0,"missing":2,"errors":7}'
	json '.pairs[8].message' '"only in B: gone.log does not exist"'
	for message in '1: expected two paths' '2: expected two paths' '3: a quote is not closed' \
		'4: expected two paths' '5: a path is empty' '6: expected two paths and at most' \
		'7: neither old nor new exists'; do
		has err "list:$message"
	done
}

test_what_lists_nothing_is_trouble() {
	echo '# Nothing yet.' >list
	expect 2 cgdiff batch --manifest list
	has err 'list lists no pairs'
	expect 2 cgdiff batch --manifest absent
	has err 'cannot open absent'
	printf 'old.log new\0.log\n' >list
	expect 2 cgdiff batch --manifest list
	has err 'list:1: has a NUL byte'
}
