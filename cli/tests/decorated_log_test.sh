# shellcheck shell=sh disable=SC2016
# Logs that went through a terminal, a CI system, a mail program or a compressor.

# Between them: signals, threads, system calls, a scope, no banner, and both levels.
SAMPLES='signal_plain threads syscalls scope quiet level2'

# harm SAMPLE COMMAND...: makes clean.log, and harmed.log through the command.
harm() {
	zstd -qdc "$TESTDATA/logs/$1.log.zst" >clean.log
	shift
	"$@" <clean.log >harmed.log
	! cmp -s clean.log harmed.log || fail "no change by: $*"
}

# reads_as_clean COMMAND...: no call of any sample changes, and nothing is warned of.
reads_as_clean() {
	for sample in $SAMPLES; do
		harm "$sample" "$@"
		expect 0 cgdiff --view all --format json clean.log harmed.log
		json '.inputs | [.a.calls == .b.calls, .a.command == .b.command]' '[true,true]'
		json .warnings '[]'
	done
}

# refused SAMPLE CAUSE COMMAND...
refused() {
	sample=$1 cause=$2
	shift 2
	harm "$sample" "$@"
	for option in --all -q; do
		expect 2 cgdiff $option harmed.log harmed.log
		has err "$cause"
	done
}

with_head() {
	printf %b "$1"
	cat
}

# in_two COMMAND...: each half of the input through the command, cut in mid-line.
in_two() {
	cat >whole
	head -c 333 whole | "$@"
	tail -c +334 whole | "$@"
}

test_line_ends() {
	reads_as_clean sed 's/$/\r/'
	reads_as_clean sed 's/$/\r\r/'
	reads_as_clean sed 's/$/  \t/'
	reads_as_clean sed G
	reads_as_clean head -c -1
	refused basic 'lines end in a bare carriage return' tr '\n' '\r'
	refused level2 'lines end in a bare carriage return' tr '\n' '\r'
}

test_encodings() {
	reads_as_clean with_head '\0357\0273\0277'
	reads_as_clean sh -c 'sed "s/$/\r/" | iconv -t UTF-16'
	reads_as_clean sh -c 'printf "\376\377"; iconv -t UTF-16BE'
	reads_as_clean iconv -t UTF-16LE
	reads_as_clean iconv -t UTF-16BE
	refused basic 'iconv -f UTF-32' iconv -t UTF-32
}

test_utf16_keeps_names_beyond_ascii() {
	tree_log 'main(größe 関数 𝑓)' >a.log
	iconv -f UTF-8 -t UTF-16 a.log >b.log
	expect 0 cgdiff a.log b.log
}

test_text_above_the_banner() {
	reads_as_clean with_head 'Hello,\n\n  > did it fail (again)?\n+ valgrind ./basic\n\n'
	reads_as_clean with_head '... '
	reads_as_clean with_head 'Running the test: '
}

test_prefixes() {
	reads_as_clean sed 's/^/12: /'
	reads_as_clean sed 's/^/> /'
	reads_as_clean sed 's/^/    /'
	reads_as_clean sed 's/^/build (ubuntu)\tRun tests\t2024-05-01T10:00:01.1234567Z /'
	reads_as_clean awk '{ printf "[2024-05-01T10:00:%02d.%03dZ] %s\n", NR % 60, NR, $0 }'
	reads_as_clean awk '{ printf "%s %2d 10:00:01 %s\n", NR < 9 ? "Jan" : "Feb", NR < 9 ? 31 : 1, $0 }'
	reads_as_clean awk '{ printf "[%7.3f] %s\n", NR / 7, $0 }'
	reads_as_clean awk '{ print "app-1  | " $0 } NR % 9 == 0 { print "db-1   | 2 > 1" }'
}

test_a_prefixed_log_keeps_its_line_numbers() {
	tree_log 'main(load run)' >a.log
	tree_log 'main(load stop)' | with_head 'one\ntwo\n' | sed 's/^/3: /' >b.log
	expect 1 cgdiff --format json a.log b.log
	json '[.first.a.line, .first.b.line]' '[5,7]'
}

test_escapes() {
	reads_as_clean sed 's/^/\x1b[1;31m/; s/$/\x1b[0m\x1b[K/'
	reads_as_clean sed 's/^/\x1b[36mapp_1  |\x1b[0m /'
	reads_as_clean sed 's/0x/\x1b[1m&\x1b(B\x1b[m/'
	reads_as_clean sed 's/^/\x1b_bk;t=1700000000\x07/'
	reads_as_clean sed 's/$/\x1b]8;;\x1b\\/'
}

test_upper_case_hex() {
	reads_as_clean sed 's/0x\([0-9a-f]*\)/0x\U\1/g'
}

test_zstd() {
	reads_as_clean in_two zstd -q
	reads_as_clean zstd -q --long=30
	reads_as_clean sh -c 'iconv -t UTF-16 | zstd -q'
	refused basic 'its zstd data stops short' sh -c 'zstd -q | head -c -5'
}

test_gzip() {
	need_feature gzip
	reads_as_clean in_two gzip
	reads_as_clean sh -c 'gzip; head -c 512 /dev/zero'
	refused basic 'its gzip data stops short' sh -c 'gzip | head -c -5'
}

test_other_compressors_are_named() {
	refused basic 'pipe it through `xz -dc`' with_head '\03757zXZ\0'
	refused basic 'pipe it through `bzip2 -dc`' with_head BZh9
}

test_lost_indentation_is_refused() {
	for sample in basic scope; do
		refused "$sample" 'lost its indentation' sed 's/^ *//'
		refused "$sample" 'lost its indentation' sed 's/^ *//; s/^/12: /'
		refused "$sample" 'lost its indentation' sed 's/^[ .]*//'
		refused "$sample" 'lost its indentation' sed 's/^ //'
		refused "$sample" 'lost its indentation' tr -s ' '
	done
}

test_wrapped_or_cut_lines_are_refused() {
	for width in 40 72 80; do
		refused basic 'lines were wrapped' fold -w $width
		refused basic 'lines were wrapped' fold -s -w $width
	done
	refused basic 'too many broken lines' cut -c 1-80
	refused basic 'too many broken lines' sed 's/  /\xc2\xa0 /g'
	refused basic 'too many broken lines' sed 's/>/\&gt;/g'
}

test_one_wrapped_line_is_warned_of() {
	harm basic sed '500s/, \.\.\./,\n.../'
	expect 1 cgdiff --view all clean.log harmed.log
	has err 'harmed.log has 1 broken line, left out; the first is line 500'
	harm syscalls sed 's/Failure(0x9)/Fail\nure(0x9)/'
	expect 1 cgdiff --syscalls clean.log harmed.log
	has err 'harmed.log has 1 broken line'
}

test_paths_with_spaces_and_accents() {
	cp "$TESTDATA/logs/basic.log.zst" 'früher lauf (1).txt'
	expect 0 cgdiff --format json 'früher lauf (1).txt' "$TESTDATA/logs/basic.log.zst"
	json .inputs.a.path '"früher lauf (1).txt"'
}
