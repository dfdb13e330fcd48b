#!/bin/sh
# cause.sh BUILD [ROUNDS]: times the walk from a wrong total back to its cause, which lies nine
# tenths into the run. SQLite is a real program, and prices does little but make calls.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"
rounds=${2:-3}

cc -g -O1 -fno-inline -o prices "$BENCH/prices.c"
cc -g -O1 -o ledger "$BENCH/ledger.c" -l:libsqlite3.a -lm

# command_for PROGRAM ROWS SIDE, where the side is 0 or 1.
command_for() {
	case $1 in
	prices) echo "./prices $2 0.$((9 - $3))" ;;
	ledger) printf './ledger %d %06d 1 SELECT(count(account))FROM(ledger)\n' "$2" $(($2 * $3 * 9 / 10)) ;;
	esac
}

instructions_of() {
	# shellcheck disable=SC2046 # The command is meant to be split.
	record $(command_for "$1" "$2" 0) 2>&1 | sed -n 's/.*Collected : //p'
}

# measure_size PROGRAM MILLIONS
measure_size() {
	rows=$(($2 * 1000000 * 1000 / ($(instructions_of "$1" 2000) - $(instructions_of "$1" 1000))))
	good=$(command_for "$1" $rows 0) bad=$(command_for "$1" $rows 1)
	rm -f ./*.seconds ./*.mib
	for _ in $(seq "$rounds"); do
		# shellcheck disable=SC2086
		measure none 0 valgrind -q --tool=none $good
		measure plain 1 cgdiff run --keep all "$good" "$bad"
		measure why 1 cgdiff run --why "$good" "$bad"
	done
	printf '%-24s %9.2f %9.2f %9.2f %9.0f\n' "$1, $2 million" "$(ratio why none)" \
		"$(ratio why plain)" "$(median why.seconds)" "$(largest why.mib)"
}

echo 'run --why, against one side under --tool=none, and against run without the walk'
printf '%-24s %9s %9s %9s %9s\n' instructions 'x none' 'x run' seconds 'peak MiB'
for program in ledger prices; do
	for millions in 3 25 100; do
		measure_size $program $millions
	done
done
