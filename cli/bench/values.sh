#!/bin/sh
# values.sh BUILD [ROWS]: times the keeping of values, in a program that has debug information
# throughout. A row takes about 30 calls.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"
rows=$((${2:-100000} * 4))

cc -g -O1 -fno-inline -o prices "$BENCH/prices.c"
cc -g -O1 -fno-inline -pg -o prices-pg "$BENCH/prices.c"
good="./prices $rows 0.9" bad="./prices $rows 0.8"

# shellcheck disable=SC2086 # The commands are meant to be split.
{
	cgdiff record --keep values -o bad.cgd $bad >/dev/null 2>&1
	for _ in 1 2 3; do
		measure none 0 valgrind -q --tool=none $good
		measure native 0 $good
		measure uftrace 0 uftrace record --auto-args -d traced ./prices-pg "$rows" 0.9
		measure record 0 cgdiff record -o calls.cgd $good
		measure values 0 cgdiff record --keep values -o good.cgd $good
		measure all 0 cgdiff record --keep all -o all.cgd $good
		measure run 1 cgdiff run --compare values "$good" "$bad"
		measure dumps 1 cgdiff --compare values good.cgd bad.cgd
	done
}

echo "A program with debug information prices $rows rows: $(calls_in good.cgd) calls"
heading
measured_row none 'valgrind --tool=none'
measured_row native 'the program alone'
measured_row record 'record' calls.cgd
measured_row values 'record --keep values' good.cgd
measured_row all 'record --keep all' all.cgd
measured_row uftrace 'uftrace record --auto-args' traced
measured_row run 'run, both sides'
measured_row dumps 'comparing the values of two dumps'
