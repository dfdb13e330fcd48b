# shellcheck shell=sh
# Reading the manual.

# source_of PAGE...: the pages without their fonts and escapes.
source_of() {
	(cd "$SOURCE/man" && sed 's/\\f[BIRP]//g; s/\\-/-/g; s/\\(aq/'\''/g; s/\\e/\\/g' "$@")
}

# example PAGE N: the page's Nth example.
example() {
	source_of "$1" | awk -v n="$2" '/^\.EE/ { on = 0 } on && seen == n; /^\.EX/ { on = 1; seen++ }'
}
