# shellcheck shell=sh
# What the benchmarks share. It leaves the shell in a scratch folder, with the build on its PATH.
set -eu
# shellcheck disable=SC2034 # For the scripts that use this one.
BENCH=$(cd "$(dirname "$0")" && pwd)
PATH=$(cd "$1" && pwd):$PATH
scratch=$(mktemp -d)
trap 'cd /; rm -rf "$scratch"' EXIT
trap 'exit 2' INT TERM
cd "$scratch"

record() {
	valgrind --tool=callgrind --callgrind-out-file=/dev/null "$@"
}

describe_machine() {
	echo "$(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores"
}

# measure NAME STATUS COMMAND...: adds a line to NAME.seconds and to NAME.mib.
measure() {
	name=$1 wanted=$2 status=0
	shift 2
	start=$(date +%s%N)
	env time -q -f %M -o peak "$@" >/dev/null 2>errors || status=$?
	end=$(date +%s%N)
	[ $status -eq "$wanted" ] || { cat errors && echo "bench: exit $status from $*" && exit 2; } >&2
	awk -v ns=$((end - start)) 'BEGIN { print ns / 1e9 }' >>"$name.seconds"
	awk '{ print $1 / 1024 }' peak >>"$name.mib"
}

median() {
	sort -g "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

largest() {
	sort -g "$@" | tail -n 1
}

# ratio NAME BASE: the median, over the rounds, of one's time divided by the other's.
ratio() {
	paste "$1.seconds" "$2.seconds" | awk '$1 && $2 { print $1 / $2 }' | median -
}

calls_in() {
	cgdiff --format json "$1" "$1" | sed -n 's/^ *"calls": \([0-9]*\),$/\1/p' | head -n 1
}

heading() {
	printf '%-36s %9s %9s %9s %9s\n' '' 'x none' seconds 'peak MiB' 'MB stored'
}

# measured_row NAME TITLE [OUTPUT [BASE]]
measured_row() {
	printf '%-36s %9.2f %9.2f %9.0f %9s\n' "$2" "$(ratio "$1" "${4:-none}")" "$(median "$1.seconds")" \
		"$(largest "$1.mib")" "${3:+$(du -sb "$3" | awk '{ printf "%.2f", $1 / 1e6 }')}"
}
