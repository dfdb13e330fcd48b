#!/bin/sh
# speed.sh BUILD [ROWS]: records three logs of about 30 kB a row, and times cgdiff against wc -l.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"
rows=${2:-35000}

# b is another build, with one odd row near the end. c has other keys in every row.
cc -o first "$BENCH/ledger.c" -l:libsqlite3.a -lm
cc -o second "$BENCH/ledger.c" -no-pie -l:libsqlite3.a -lm
record --ct-verbose=1 --log-file=a.log ./first "$rows" 0 1
record --ct-verbose=1 --log-file=b.log ./second "$rows" $((rows * 9 / 10)) 1
record --ct-verbose=1 --log-file=c.log ./first "$rows" 0 2
cgdiff pack b.log -o b.cgd
sync
wc -l a.log b.log c.log >/dev/null # Into the page cache.

# shellcheck disable=SC2016 # For the inner shell.
PIPELINE='calls() { grep -F "> " "$1" | cut -d"(" -f1; }; diff <(calls a.log) <(calls b.log)'
for _ in 1 2 3 4 5; do
	measure wc 0 wc -l a.log b.log
	measure logs 1 cgdiff a.log b.log
	measure dense 1 cgdiff a.log c.log
	measure early 1 cgdiff --first a.log c.log
	measure pack 0 cgdiff pack a.log -o a.cgd
	cp a.cgd equal.cgd
	measure dumps 1 cgdiff a.cgd b.cgd
	measure equal 0 cgdiff -q a.cgd equal.cgd
	measure pipeline 1 bash -c "$PIPELINE"
done

row() {
	printf '%-36s %9.3f %9.3f %9.0f\n' "$2" "$(ratio "$1" wc)" "$(median "$1.seconds")" \
		"$(largest "$1.mib")"
}

describe_machine
echo "Logs of $(($(wc -c <a.log) / 1000000)) MB and $(grep -c '> ' a.log) calls each"
printf '%-36s %9s %9s %9s\n' '' 'x wc -l' seconds 'peak MiB'
row wc 'wc -l on both logs'
row pipeline 'grep | cut | diff'
row logs 'two logs of two builds'
row dense 'two logs that differ throughout'
row early '--first, early divergence'
row pack 'pack one log'
row dumps 'two dumps of two builds'
row equal '-q, equal dumps'
awk -v dump="$(wc -c <a.cgd)" -v zstd="$(zstd -3 -cq a.log | wc -c)" \
	'BEGIN { printf "A dump takes %d bytes, %.3f of zstd -3 of its log\n", dump, dump / zstd }'
