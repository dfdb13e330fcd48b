# shellcheck shell=sh
# No output replaces an input.

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"

# refused FILE ARGUMENT...: cgdiff says that FILE is an input, and leaves it as it was.
refused() {
	input=$1
	shift
	rm -rf before
	cp -RL "$input" before
	expect 2 cgdiff "$@"
	has err 'an input, so it cannot be the output too'
	diff -r "$input" before
}

test_spare_every_rule_file() {
	put 'main(a)' A/t.log B/t.log
	echo 'ignore x' | tee first >second
	ln -s first link
	for output in first second link; do
		set -- --rules first --rules second
		refused $output "$@" -o $output A/t.log B/t.log
		refused $output "$@" --noise B/t.log --save-rules $output A/t.log B/t.log
		refused $output batch -o $output "$@" A B
		refused $output batch --junit $output "$@" A B
		refused $output show -o $output "$@" A/t.log
		refused $output pack -o $output "$@" A/t.log
	done
}

test_spare_maps_binaries_and_manifests() {
	put 'main(a)' a.log b.log
	echo '7000000 10 hot' >map
	echo 'a.log b.log' >list
	compile shop
	for side in a b; do
		refused map --jit-map-$side map -o map a.log b.log
		refused shop --binary-$side shop -o ./shop a.log b.log
	done
	refused map show --jit-map map -o map a.log
	refused map pack --jit-map map -o map a.log
	refused list batch --manifest list --junit list
	refused b.log batch --manifest list -o b.log
}

test_spare_standard_input() {
	put 'main(a)' a.log b.log
	# shellcheck disable=SC2094 # That is the mistake to be caught.
	refused a.log -o a.log - b.log <a.log
	expect 0 cgdiff -o /dev/null --rules /dev/null a.log b.log
}

test_spare_a_ctf_folder() {
	need_feature babeltrace2
	put 'main(a)' a.log
	expect 0 cgdiff show --format ctf -o ctf a.log
	refused ctf -o ctf/metadata ctf a.log
	refused ctf show --format ctf --ignore a -o ctf ctf
}
