#!/bin/sh
# scale.sh BUILD: compares traces that are extreme in one way, at a size and at ten times that.
# shellcheck source=cli/bench/measure.sh
. "$(dirname "$0")/measure.sh"

cc -o descend "$BENCH/descend.c"

# write_log SHAPE SIZE SIDE. Only a level 2 log can be deep, so that one is recorded.
write_log() {
	if [ "$1" = frames ]; then
		record --ct-verbose=2 --main-stacksize=268435456 --log-fd=1 ./descend "$2" "$3"
	else
		awk -v shape="$1" -v size="$2" -v side="$3" -f "$BENCH/shapes.awk"
	fi
}

# row SHAPE SIZE LABEL
row() {
	for times in 1 10; do
		write_log "$1" $(($2 * times)) 0 >a.log
		write_log "$1" $(($2 * times)) 1 >b.log
		for _ in 1 2 3; do
			measure "$1$times" 1 cgdiff a.log b.log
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
