#!/bin/sh
# record.sh BUILD [ROWS]: times recording against valgrind --tool=none, which is the least that any
# Valgrind tool costs. A row takes about 480 calls.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"
rows=${2:-100000}

cc -g -o ledger "$BENCH/ledger.c" -l:libsqlite3.a -lm
good="./ledger $rows 0 1" bad="./ledger $rows $((rows * 9 / 10)) 1"
cgdiff_record='cgdiff record --tracer cgdiff'

# shellcheck disable=SC2086 # The commands are meant to be split.
{
	$cgdiff_record -o bad.cgd $bad 2>/dev/null
	for _ in 1 2 3; do
		measure native 0 $good
		measure none 0 valgrind -q --tool=none $good
		measure record 0 $cgdiff_record -o good.cgd $good
		measure all 0 $cgdiff_record --keep all -o all.cgd $good
		measure calls 1 cgdiff run --keep calls "$good" "$bad"
		measure run 1 cgdiff run "$good" "$bad"
		measure dumps 1 cgdiff good.cgd bad.cgd
		# -P . patches every function, which the static SQLite needs: it has no -pg.
		if command -v uftrace >/dev/null; then
			rm -rf uftrace.data
			measure uftrace 0 uftrace record -P . $good
		fi
	done
	# These take long, so they run once.
	measure callgrind 0 cgdiff record --tracer callgrind -o old.cgd $good
	measure tenfold 0 $cgdiff_record -o tenfold.cgd ./ledger $((rows * 10)) 0 1
	measure tenfold_none 0 valgrind -q --tool=none ./ledger $((rows * 10)) 0 1
}

describe_machine
echo "SQLite inserts $rows rows: $(calls_in good.cgd) calls"
heading
measured_row native 'native'
measured_row none 'valgrind --tool=none'
measured_row record 'record' good.cgd
measured_row tenfold 'record, ten times the rows' tenfold.cgd tenfold_none
measured_row all 'record --keep all' all.cgd
measured_row calls 'run --keep calls, both sides'
measured_row run 'run, both sides'
measured_row dumps 'comparing two dumps'
measured_row callgrind 'record --tracer callgrind' old.cgd
[ ! -d uftrace.data ] || measured_row uftrace 'uftrace record -P .' uftrace.data
