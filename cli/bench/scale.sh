#!/bin/sh
# scale.sh BUILD: compares traces that are extreme in one way, at a size and at ten times that.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"

cc -o descend "$BENCH/descend.c"
cc -g -o scatter "$BENCH/scatter.c"
cc -g -O1 -fno-inline -o prices "$BENCH/prices.c"
cc -g -O1 -o tally "$BENCH/tally.c" -pthread

# write_trace SHAPE SIZE SIDE FILE. Only a level 2 log can be deep, so that one is recorded.
write_trace() {
	case $1 in
	frames) record --ct-verbose=2 --main-stacksize=268435456 --log-file="$4" ./descend "$2" "$3" ;;
	files) rm -rf scattered && cgdiff record --keep all -o "$4" ./scatter "$2" "$3" 2>/dev/null ;;
	walk) cgdiff record --keep all,flow -o "$4" ./prices "$2" "0.$((9 - $3))" >/dev/null 2>&1 ;;
	flaky) ;;
	*) awk -v shape="$1" -v size="$2" -v side="$3" -f "$BENCH/shapes.awk" >"$4" ;;
	esac
}

# row SHAPE SIZE LABEL
row() {
	for times in 1 10; do
		write_trace "$1" $(($2 * times)) 0 a
		write_trace "$1" $(($2 * times)) 1 b
		for _ in 1 2 3; do
			case $1 in
			walk) measure "$1$times" 1 cgdiff --why a b ;;
			flaky) measure "$1$times" 1 cgdiff flaky -- ./tally $(($2 * times)) ;;
			*) measure "$1$times" 1 cgdiff a b ;;
			esac
		done
	done
	printf '%-36s %9.3f %9.1f %9.0f %9.0f\n' "$3" "$(median "${1}1.seconds")" \
		"$(ratio "${1}10" "${1}1")" "$(largest "${1}1.mib")" "$(largest "${1}10.mib")"
}

printf '%-36s %9s %9s %9s %9s\n' '' seconds '10x time' 'peak MiB' '10x MiB'
row names 1000000 '1,000,000 distinct names'
row threads 10000 '10,000 short threads'
row busy 500 '500 busy threads'
row frames 99000 '99,000 frames deep'
row differences 1000000 '1,000,000 differences'
row skew 5000000 '5,000,000 calls in skewed threads'
row files 13100 '13,100 small files'
row walk 10000 'the walk back, 4 million instructions'
row flaky 10000 'flaky, a race after 10,000 calls'
