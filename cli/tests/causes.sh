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
