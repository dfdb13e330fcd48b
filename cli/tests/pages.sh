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

# named_example PAGE NAME: the one that follows the comment "example: NAME".
named_example() {
	source_of "$1" | sed -n "/ example: $2\$/,/^\\.EE/p" | sed '/^\./d; s/\\&//g' | grep '' ||
		fail "$1 has no example $2"
}
