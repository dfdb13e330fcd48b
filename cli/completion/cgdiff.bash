# shellcheck shell=bash
# Bash completion for cgdiff. Commands, options and their choices are read from --help.

# _cgdiff_offer WORDS START
_cgdiff_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_cgdiff() {
	local program=${1/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]}
	local previous=${COMP_WORDS[COMP_CWORD - 1]} commands command='' options argument word
	COMPREPLY=()
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word != -- ]] || return 0
	done
	# Bash splits --option=value into three words.
	if [[ $current == = ]]; then
		current=''
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	commands=$("$program" --help 2>/dev/null | sed -n 's/^   *cgdiff \([a-z][a-z]*\) .*/\1/p')
	for word in $commands; do
		[[ $COMP_CWORD -eq 1 || $word != "${COMP_WORDS[1]}" ]] || command=$word
	done
	# One line for each option: -o:--output:FILE. The help of a LIST ends with its words.
	options=$("$program" ${command:+"$command"} --help 2>/dev/null |
		sed -nE -e 's/ LIST  .* ([a-z]+,[a-z,]+)$/ \1/' \
			-e 's/^  (    |(-.), )(--[a-z0-9-]+)( ([^ ]+))?.*/\2:\3:\5/p')
	argument=$(awk -F: -v name="$previous" '$1 == name || $2 == name { print $3 }' <<<"$options")

	# Where nothing is offered, Bash completes file names.
	case $argument in
	*'|'*) _cgdiff_offer "${argument//|/ }" "$current" ;;
	*,*)
		word=${current%"${current##*,}"}
		_cgdiff_offer "$word${argument//,/ $word}" "$current"
		;;
	?*) ;;
	*)
		if [[ $current == -* ]]; then
			_cgdiff_offer "$(cut -d: -f2 <<<"$options")" "$current"
		elif [[ $COMP_CWORD -eq 1 ]]; then
			_cgdiff_offer "$commands" "$current"
			mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$current")
		fi
		;;
	esac
}

complete -o default -o filenames -F _cgdiff cgdiff
