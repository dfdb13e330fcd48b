#!/bin/sh
# Runs one test: harness.sh BUILD_DIR FILE_test.sh NAME
# The function test_NAME starts in an empty folder, under set -eu, with cgdiff on its PATH.
set -eu

BUILD=$(cd "$1" && pwd)
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
TESTDATA=$SOURCE/testdata
PATH=$BUILD:$PATH
[ -z "${EMULATED:-}" ] || PATH=$SOURCE/cli/tests/systems/qemu:$PATH
: "${CC:=cc}" "${SANITIZE:=}"
# A sanitizer's default status is 1, which here would pass for "diverged".
ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 TSAN_OPTIONS=exitcode=99
export BUILD SOURCE TESTDATA PATH CC SANITIZE ASAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS
unset NO_COLOR COLUMNS

fail() {
	printf 'FAILED: %s\n' "$*" >&2
	for file in out err; do
		[ ! -s $file ] || { echo "--- $file" && head -n 60 $file; } >&2
	done
	exit 1
}

# Skips visibly on a user's machine. CI skips nothing.
skip() {
	[ -z "${CI:-}" ] || fail "$*"
	echo "SKIPPED: $*"
	exit 77
}

need() {
	for tool; do
		command -v "$tool" >/dev/null || skip "$tool is not installed"
	done
}

has_tracer() {
	for tracer in "$BUILD"/cgdiff-*-linux; do
		[ ! -x "$tracer" ] || return 0
	done
	return 1
}

need_tracer() {
	need valgrind
	has_tracer || skip 'the tracer was not built'
}

# need_feature NAME: an optional part, as --version lists it.
need_feature() {
	features=$(cgdiff --version)
	echo "$features" | grep -qw -- "$1" || skip "cgdiff was built without $1"
}

# expect STATUS COMMAND...: runs it into the files out and err.
expect() {
	wanted_status=$1 actual_status=0
	shift
	"$@" >out 2>err || actual_status=$?
	[ "$actual_status" -eq "$wanted_status" ] || fail "exit $actual_status, not $wanted_status: $*"
}

# has FILE TEXT and lacks FILE TEXT look for a fixed string.
has() {
	grep -qaF -- "$2" "$1" || fail "$1 lacks: $2"
}

lacks() {
	[ -f "$1" ] || fail "$1 does not exist"
	! grep -qaF -- "$2" "$1" || fail "$1 has: $2"
}

equal() {
	[ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# json FILTER VALUE: what jq -c makes of the file out.
json() {
	need jq
	equal "$(jq -c "$1" out)" "$2"
}

# compile NAME [FLAG]...: testdata/programs/NAME.c becomes ./NAME, unless a flag says -o.
compile() {
	program_name=$1
	shift
	"$CC" -g -O0 -o "$program_name" "$TESTDATA/programs/$program_name.c" -pthread "$@"
}

# callgrind LOG [VALGRIND_OPTION]... COMMAND...: records with the real Valgrind.
callgrind() {
	need valgrind
	log_name=$1
	shift
	valgrind --tool=callgrind --ct-verbose=1 --callgrind-out-file=/dev/null \
		--log-file="$log_name" "$@" >"$log_name.out" 2>&1 || [ -s "$log_name" ] ||
		fail "valgrind wrote no $log_name"
}

# tree_log 'main(load(read) run)': prints a log of these calls.
tree_log() {
	printf '%s\n' "$1" | awk -f "$SOURCE/cli/tests/tree_log.awk"
}

# A test that starts something in the background redefines this to stop it.
clean_up() {
	:
}

# shellcheck source=/dev/null
. "$2"
scratch=$(mktemp -d)
trap 'clean_up; cd /; chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
cd "$scratch"
"test_$3"
