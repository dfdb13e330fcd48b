#!/bin/sh
# run.sh                            builds every fuzz target, and replays testdata/fuzz/NAME/ on each
# run.sh NAME                       the same for one target
# run.sh NAME SECONDS [-FLAG=X]...  fuzzes it; the flags are libFuzzer's
# The corpus grows in build-fuzz/corpus/NAME/. A finding is saved in build-fuzz/findings/: once it
# is mended, keep it in testdata/fuzz/NAME/.
set -eu
cd "$(dirname "$0")/../.."
BUILD='build-fuzz'
# A zstd frame may ask for a window of 2 GiB, which is within our limits.
LIMITS=-malloc_limit_mb=2100
export UBSAN_OPTIONS="${UBSAN_OPTIONS:-print_stacktrace=1}"

every_name() {
	find lib cli -path '*/fuzz/*_fuzz.c' | sed 's|.*/||; s|_fuzz\.c$||' | sort
}

replay() {
	name=$1
	set -- "testdata/fuzz/$name"/*
	[ -f "$1" ] || { echo "fuzz: testdata/fuzz/$name/ holds no input" >&2 && exit 1; }
	"$BUILD/fuzz/$name" -timeout=120 $LIMITS "$@" >$BUILD/replay.log 2>&1 ||
		{ tail -n 80 $BUILD/replay.log >&2 && exit 1; }
	echo "fuzz: $name passes on $# kept inputs"
}

fuzz() {
	name=$1 seconds=$2
	shift 2
	mkdir -p "$BUILD/corpus/$name" $BUILD/findings
	[ ! -f "testdata/fuzz/$name.dict" ] || set -- -dict="testdata/fuzz/$name.dict" "$@"
	exec "$BUILD/fuzz/$name" -max_total_time="$seconds" -timeout=60 $LIMITS -print_final_stats=1 \
		-artifact_prefix="$BUILD/findings/$name-" "$@" \
		"$BUILD/corpus/$name" "testdata/fuzz/$name"
}

if [ $# -gt 0 ] && ! every_name | grep -qxF -- "$1"; then
	echo "fuzz: '$1' is not one of: $(every_name | xargs)" >&2
	exit 2
fi
cmake -B $BUILD -U '*_FOUND' --log-level=WARNING -DCMAKE_C_COMPILER=clang -DCGDIFF_FUZZ=ON \
	-DCGDIFF_WERROR=ON \
	-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DCGDIFF_SANITIZE=address,undefined >/dev/null
targets=${1:-$(every_name)}
# shellcheck disable=SC2046,SC2086 # Each name is one word.
cmake --build $BUILD -j "$(getconf _NPROCESSORS_ONLN)" --target $(printf '%s_fuzz ' $targets) >/dev/null
[ $# -lt 2 ] || fuzz "$@"
for target in $targets; do
	replay "$target"
done
