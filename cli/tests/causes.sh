# shellcheck shell=sh
# What the tests of the walk back share. The guilty line of a program ends in /*!*/.

# blames FUNCTION: the JSON report names it first, with the guilty line.
blames() {
	json '.cause | [.function, .line, .stands_out]' \
		"[\"$1\",$(grep -n '/\*!\*/' t.c | cut -d: -f1),true]"
}

# starts_at TEXT: the chain's first sentence has it.
starts_at() {
	jq -r '.cause.steps[0].sentence' out >first
	has first "$1"
}

# passes_through FUNCTION...: the chain has them, in this order.
passes_through() {
	jq -r '[.cause.steps[].function // empty] | join(" ")' out >functions
	grep -q "$(echo "$@" | sed 's/ /.*/g')" functions || fail "the chain is: $(cat functions)"
}

# walk ARGUMENT...: the runs differ, and the report is JSON.
walk() {
	expect 1 cgdiff run --format json "$@"
}

# walk_builds SED_SCRIPT [FLAG]...: the program on standard input, against an edited copy. Both can
# read "abc".
walk_builds() {
	edit=$1
	shift
	build_with_sink "$@"
	earlier_build "$edit" "$@"
	echo abc >input
	walk --stdin input old/t ./t
}

# walk_flags FLAG_OF_A FLAG_OF_B [FLAG]...: one source, built in two ways.
walk_flags() {
	of_a=$1
	shift
	build_with_sink "$@"
	shift
	earlier_build '' "$of_a" "$@"
	walk old/t ./t
}

# blames_only FUNCTION: and names no other suspect.
blames_only() {
	blames "$1"
	json .cause.others '[]'
}

# suspects FUNCTION: it comes first, but does not stand out.
suspects() {
	json '.cause | [.function, .stands_out]' "[\"$1\",false]"
}
