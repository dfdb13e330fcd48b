# shellcheck shell=sh
# The README and the manual say what the command does.

# shellcheck source=cli/tests/pages.sh
. "$SOURCE/cli/tests/pages.sh"
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

long_options() {
	grep -oE -- '--[a-z][a-z-]*[a-z]' | sort -u
}

options_in_help() {
	cgdiff "$@" --help | grep -oE '^ +(-., )?--[a-z-]+' | long_options
}

# The lines that head an option's paragraph.
options_in_pages() {
	source_of "$@" | sed -n '/^\.SH OPTIONS/,/^\.SH/p' |
		awk 'tag && /^(\.B[IR]? "?)?-/; { tag = /^\.T[PQ]/ }' | long_options
}

demo_logs() {
	zstd -qd "$TESTDATA/demo/good.log.zst" -o good.log
	zstd -qd "$TESTDATA/demo/bad.log.zst" -o bad.log
}

test_every_option_is_in_the_manual() {
	for command in show pack batch record run check flaky listen ctl; do
		options_in_help $command >offered
		has offered --help
		[ -f "$SOURCE/man/cgdiff-$command.1" ] && own=cgdiff-$command.1 || own=cgdiff.1
		equal "$(options_in_pages cgdiff.1 "$own" | comm -13 - offered)" ''
	done
	options_in_help >offered
	equal "$(options_in_pages cgdiff.1 cgdiff-batch.1 | comm -13 - offered)" ''
}

test_every_option_of_the_manual_exists() {
	for command in batch record run check flaky listen; do
		{ options_in_help && options_in_help $command; } | sort -u >offered
		options_in_pages cgdiff-$command.1 >described
		[ -s described ] || fail "cgdiff-$command.1 describes no option"
		equal "$(comm -13 offered described)" ''
	done
	{ options_in_help && options_in_help show; } | sort -u >offered
	equal "$(options_in_pages cgdiff.1 | comm -13 offered -)" ''
}

test_every_json_key_is_in_the_manual() {
	need jq
	compile shop
	echo 'pen 1' >a.txt
	echo '!gift 5000' >b.txt
	need valgrind
	expect 1 cgdiff run --why --gdb --format json './shop a.txt' './shop b.txt'
	source_of cgdiff-json.5 >pages
	for key in $(jq -r '[paths[] | strings] | unique[]' out); do
		grep -qw "$key" pages || fail "$key is not documented"
	done
}

test_every_function_is_in_the_manual() {
	source_of libcgdiff.3 >page
	grep -o 'cgdiff_[a-z_]*(' "$SOURCE/lib/include/cgdiff.h" | tr -d '(' | sort -u >declared
	equal "$(grep -ow 'cgdiff_[a-z_]*' page | sort -u | comm -13 - declared)" ''
}

test_readme_shows_the_real_report() {
	cd "$TESTDATA/demo" || exit
	# shellcheck disable=SC2016 # A prompt, not a variable.
	shown=$(sed -n '/^\$ cgdiff good.log.zst bad.log.zst$/,/^\.\.\.$/p' "$SOURCE/README.md" | sed '1d; $d')
	[ "$(echo "$shown" | wc -l)" -gt 10 ] || fail 'the README has no report'
	equal "$(cgdiff good.log.zst bad.log.zst | head -n "$(echo "$shown" | wc -l)")" "$shown"
}

test_readme_lists_every_page() {
	equal "$(grep -o '(man/[^)]*)' "$SOURCE/README.md" | tr -d '()' | sort -u)" \
		"$(cd "$SOURCE" && printf '%s\n' man/* | sort)"
}

test_readme_commands_find_the_divergence() {
	need valgrind
	compile shop
	echo 'pen 1' >monday.txt
	echo 'pen 5000' >tuesday.txt
	sed -n "/^cgdiff run '/,/^cgdiff good.log/p" "$SOURCE/README.md" >commands
	expect 1 sh commands
	equal "$(grep -c 'B calls flag_for_review, where A returns\.' out)" 2
	need_feature libdw
	need_tracer
	has out 'cause   B reads'
}

test_examples() {
	need jq zstd
	demo_logs
	cp good.log new.log
	expect 1 sh -c "$(example cgdiff.1 2)"
	expect 0 sh -ec "$(example cgdiff.1 3)"
	[ -s good.cgd ] || fail 'the example made no dump'
	equal "$(sh -c "$(example cgdiff.1 4)")" validate
	equal "$(sh -c "$(example cgdiff-json.5 1)" | xargs)" '1 inserted 1 replaced'
	example cgdiff-rules.5 1 >rules
	expect 1 cgdiff --rules rules good.log bad.log
	has err "the rule 'unordered flush_cache' matches nothing"
	cp "$TESTDATA"/noise/*.cgd .
	expect 1 sh -c "$(example cgdiff-rules.5 2)"
	has out '1 difference:'
}
