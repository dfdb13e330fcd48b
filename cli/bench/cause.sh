#!/bin/sh
# cause.sh BUILD: times the walk from a wrong total back to its cause, which lies nine tenths into
# the run.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"

cc -g -O1 -fno-inline -o prices "$BENCH/prices.c"

instructions_of() {
	record ./prices "$1" 0.9 2>&1 | sed -n 's/.*Collected : //p'
}

per_row=$((($(instructions_of 2000) - $(instructions_of 1000)) / 1000))

# measure_size MILLIONS
measure_size() {
	rows=$(($1 * 1000000 / per_row))
	good="./prices $rows 0.9" bad="./prices $rows 0.8"
	rm -f ./*.seconds ./*.mib
	for _ in 1 2 3; do
		# shellcheck disable=SC2086 # The command is meant to be split.
		measure none 0 valgrind -q --tool=none $good
		measure plain 1 cgdiff run --keep all "$good" "$bad"
		measure why 1 cgdiff run --why "$good" "$bad"
	done
	printf '%-24s %9.2f %9.2f %9.2f %9.0f\n' "$1 million" "$(ratio why none)" "$(ratio why plain)" \
		"$(median why.seconds)" "$(largest why.mib)"
}

echo 'run --why, against one side under --tool=none, and against run without the walk'
printf '%-24s %9s %9s %9s %9s\n' instructions 'x none' 'x run' seconds 'peak MiB'
for millions in 3 25 100; do
	measure_size $millions
done
