# shellcheck shell=sh
# A pair, a batch, `run` and the library go through one driver, and so say the same of the same runs.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# The runs differ in a value, a branch, a call, their output and their status. A library without
# debug information and an idle rule add two limits.
set_up() {
	need_tracer
	need_feature libdw
	echo 'int twice(int n) { return 2 * n; }' | "$CC" -shared -fPIC -x c - -o libtwice.so
	cat >t.c <<-'C'
		#include <stdio.h>
		int twice(int);
		void good(void) { puts("good"); }
		void bad(void) { puts("bad"); }
		int pick(int level) { if (twice(level) > 96) bad(); else good(); return level - 48; }
		int main(int c, char **v) { return pick(v[1][0]); }
	C
	"$CC" -g -w t.c ./libtwice.so -o t
	mkdir A B
	cgdiff record --keep input,values,branches,output,flow -o A/t.cgd ./t 0 >/dev/null 2>&1
	cgdiff record --keep input,values,branches,output,flow -o B/t.cgd ./t 1 >/dev/null 2>&1
}

test_every_way_in_gives_the_same_findings_and_limits() {
	set_up
	result='{verdict, cause, first, firsts, hunks, totals, limits, unread, warnings}'
	expect 1 cgdiff --why --ignore nothing --format json A/t.cgd B/t.cgd
	json '[(.firsts | map_values(select(.)) | keys), .first.sources[1].line, .first.branch.line]' \
		'[["branch","call","output","status","value"],5,5]'
	json '[(.limits | map(.kind) | unique), (.warnings | length)]' '[["unread"],1]'
	wanted=$(jq -c "$result" out)
	jq -r '(.firsts | to_entries[] | select(.value) | .value.sentence // "A exits with 0, B with 1"),
		.limits[].text, .warnings[]' out >wanted.txt

	expect 1 cgdiff run --why --ignore nothing --format json './t 0' './t 1'
	json "$result" "$wanted"
	expect 1 cgdiff batch --why --ignore nothing --format json A B
	json ".pairs[0].report | $result" "$wanted"

	"$BUILD/lib/tests/print_result" A/t.cgd B/t.cgd nothing >library.txt || equal $? 1
	equal "$(cat library.txt)" "$(cat wanted.txt)"
}

# shows_all COMMAND...: each sentence of the JSON report is in this one, with the source lines.
shows_all() {
	expect 1 "$@"
	sed "s/&#34;/\"/g; s/&#39;/'/g" out >plain
	while read -r sentence; do
		has plain "$sentence"
	done <sentences
	has plain t.c:5
}

test_every_format_shows_them() {
	set_up
	expect 1 cgdiff --format json A/t.cgd B/t.cgd
	jq -r '(.firsts[] | select(.) | .sentence // empty), .unread[].text' out >sentences
	equal "$(wc -l <sentences)" 5
	for format in text html; do
		shows_all cgdiff --format $format A/t.cgd B/t.cgd
		shows_all cgdiff batch --format $format A B
		shows_all cgdiff run --format $format './t 0' './t 1'
	done
	shows_all cgdiff batch -q --junit - A B

	expect 1 cgdiff --format unified A/t.cgd B/t.cgd
	has out 'value: pick gets level = 48 in A, 49 in B'
	has out '+pick: level: 49'
	mv out pair.diff
	expect 1 cgdiff batch --format unified A B
	equal "$(sed 1d out)" "$(cat pair.diff)"
	expect 1 cgdiff run --format unified './t 0' './t 1'
	equal "$(grep -v '^[-+][-+][-+]' out)" "$(grep -v '^[-+][-+][-+]' pair.diff)"
}
