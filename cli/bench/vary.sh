#!/bin/sh
# vary.sh BUILD: times the schedule of a pinned run, and the varied runs of `cgdiff flaky`.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"

cc -g -O1 -fno-inline -o prices "$BENCH/prices.c"
cc -g -O1 -fno-inline -pthread -o tellers "$BENCH/tellers.c"

# row TITLE COMMAND...
row() {
	title=$1
	shift
	rm -f ./*.seconds ./*.mib
	for seed in 1 2 3 4 5; do
		measure plain 0 cgdiff record -o t.cgd "$@"
		measure pinned 0 cgdiff record --pin -o t.cgd "$@"
		measure varied 0 cgdiff record --vary all --seed $seed -o t.cgd "$@"
	done
	printf '%-24s %9.2f %9.2f %9.2f\n' "$title" "$(median plain.seconds)" "$(ratio pinned plain)" \
		"$(ratio varied plain)"
}

echo 'record --pin and record --vary all, against a plain recording'
printf '%-24s %9s %9s %9s\n' '' seconds pinned varied
row 'one thread' ./prices 1000000 0.9
row 'four threads' ./tellers 40000
