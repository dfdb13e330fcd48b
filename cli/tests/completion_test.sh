# shellcheck shell=sh
# The completions, in a real interactive bash and zsh.

# prepare SHELL: zsh's zpty module provides the terminal for either.
prepare() {
	need zsh "$1"
	SHELL_NAME=$1
	mkdir files
	touch files/run.log 'files/with space.log'
	cat >type.zsh <<'END'
zmodload zsh/zpty
cd files
export TERM=dumb HOME=$PWD INPUTRC=/dev/null
if [[ $1 == bash ]]; then
	zpty shell bash --norc --noprofile -i
	zpty -w shell 'unset HISTFILE; . "$SOURCE/cli/completion/cgdiff.bash"'
else
	zpty shell zsh -fi
	zpty -w shell 'fpath+=($SOURCE/cli/completion); autoload compinit; compinit -uD; bindkey -e'
fi
zpty -w shell 'typed() { printf "%s\n" "$*" >>../completed; echo GOT$((6 * 7)); }; typed ready'
zpty -r shell seen '*GOT42*'
while read -r line; do
	# Tab, then turn the line into the arguments of typed.
	zpty -w shell "$line"$'\t\x01typed '
	zpty -r shell seen '*GOT42*'
done
zpty -d shell
END
}

# Each line of standard input is TYPED:COMPLETED.
completes() {
	cat >cases
	cut -d: -f1 cases | zsh -f type.zsh "$SHELL_NAME"
	{ echo ready && cut -d: -f2 cases; } | diff - completed || fail "$SHELL_NAME completes otherwise"
	rm completed
}

check_completions() {
	completes <<'END'
cgdiff pac:cgdiff pack
cgdiff wi:cgdiff with space.log
cgdiff show ru:cgdiff show run.log
cgdiff run.log pac:cgdiff run.log pac
cgdiff --sid:cgdiff --side-by-side
cgdiff show --sta:cgdiff show --stats
cgdiff --stat:cgdiff --stat
cgdiff --format j:cgdiff --format json
cgdiff --color=n:cgdiff --color=never
cgdiff pack --view p:cgdiff pack --view program
cgdiff record --pi:cgdiff record --pin
cgdiff record --pin ru:cgdiff record --pin run.log
cgdiff run --tracer ca:cgdiff run --tracer callgrind
cgdiff run --keep cou:cgdiff run --keep counts
cgdiff run --keep calls,cou:cgdiff run --keep calls,counts
cgdiff record --keep all,fl:cgdiff record --keep all,flow
cgdiff --wh:cgdiff --why
cgdiff --rules ru:cgdiff --rules run.log
cgdiff -o ru:cgdiff -o run.log
cgdiff -- --sid:cgdiff -- --sid
END
}

test_bash() {
	prepare bash
	check_completions
}

test_zsh() {
	prepare zsh
	check_completions
}
