#!/bin/sh
# Fails on an include that goes against the order of the folders, which lib/README.md lists.
# include_order.sh [ROOT]
set -eu
cd "${1:-$(dirname "$0")/../..}"

# shellcheck disable=SC2016
find lib cli -name '*.[ch]' ! -path '*/tests/*' ! -path '*/fuzz/*' ! -path '*/bench/*' \
	-exec awk '
	# The deepest folder of the table that a path lies in.
	function folder_of(path) {
		while (sub(/[^\/]*\/?$/, "", path) && path != "" && !(path in rank))
			continue
		return path
	}
	FILENAME == "lib/README.md" {
		if (split($0, cells, "`") > 2 && cells[1] == "| " && cells[2] ~ /\/$/)
			rank[cells[2]] = ++folders
		next
	}
	/^#include "/ && $2 !~ /^"cgdiff(_support)?\.h"$/ {
		own = folder_of(FILENAME)
		split($2, quoted, "\"")
		used = folder_of(substr(FILENAME, 1, 4) quoted[2])
		if (own == "" && FILENAME != "cli/main.c" || own != "" && rank[used] > rank[own]) {
			printf "%s:%d: %s goes against the order in lib/README.md\n", FILENAME, FNR, $2
			failed = 1
		}
	}
	END { exit failed }' lib/README.md {} +
