# shellcheck shell=sh
# The hunts of the manual and the README: their commands are run, and print what they show.

# shellcheck source=cli/tests/pages.sh
. "$SOURCE/cli/tests/pages.sh"
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# till BINARY SED_SCRIPT [FLAG]...: builds the till, with a bug planted, beside its source.
till() {
	need_tracer
	need_feature libdw
	binary=$1
	mkdir -p "$(dirname "$binary")"
	sed "$2" "$TESTDATA/demo/till.c" >"$(dirname "$binary")/till.c"
	shift 2
	"$CC" -g "$@" "$(dirname "$binary")/till.c" -o "$binary"
}

# replay STATUS: runs the commands of the transcript on standard input, and looks for its lines.
replay() {
	cat >transcript
	expect "$1" sh -ec "$(sed -n 's/^\$ //p' transcript)"
	grep -v -e '^\$ ' -e '^\.\.\.$' transcript >shown || fail 'the transcript shows no output'
	equal "$(grep -Fxf shown out | grep -v '^$' | uniq)" "$(grep -v '^$' shown)"
}

hunt() {
	example cgdiff-hunts.7 "$1" | sed 's/^\\&//'
}

test_a_regression_between_two_commits() {
	till old/till ''
	till new/till 's/> 5000/>= 5000/'
	hunt 1 | replay 1
}

# These are the edits of ./dev demo.
test_a_cause_behind_harmless_changes() {
	till old/till ''
	till new/till 's|strtol(argv.i., NULL, 10)|atol(argv[i])|; s|stock = 2|&0|; s|/ 5;|/ 6;|'
	# shellcheck disable=SC2016 # A prompt, not a variable.
	sed -n '/^\$ cgdiff run old/,/^```/p' "$SOURCE/README.md" | sed '$d' | replay 1
	example cgdiff-cause.7 1 | sed 's/^\\&//' | replay 1
	cp old/till .
	expect 1 sh -ec "$(example cgdiff-cause.7 3)"
	has out 'cause   B reads "6" at offset 0 of argv[1]'
}

test_debug_against_release() {
	in_assert='s/const bool in_stock = .*/bool in_stock = true; assert((in_stock = take_from_stock()) || 1);/'
	till ./debug "$in_assert"
	till ./release "$in_assert" -O2 -DNDEBUG
	hunt 2 | replay 1
}

test_a_wrong_number() {
	till old/till ''
	till new/till 's|/ 5;|/ 6;|'
	hunt 3 | replay 1
}

test_works_on_my_machine() {
	till ./till ''
	hunt 4 | replay 1
}

test_a_flaky_test() {
	need_tracer
	need_feature libdw
	cp "$TESTDATA/demo/seats.c" .
	"$CC" -g -pthread seats.c -o seats
	hunt 5 | replay 1
	has out 'one switch is enough'
}

test_a_suite_in_ci() {
	till old/till ''
	till new/till 's|/ 5;|/ 6;|'
	hunt 6 | replay 1
}
