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

test_spare_a_program_that_a_trace_names() {
	compile shop
	mkdir A B
	cgdiff record -o A/t.cgd ./shop
	cp A/t.cgd B
	refused shop batch -o shop A B
	refused shop batch -q --junit shop A B
	expect 2 cgdiff batch -o report --junit ./report A B
}

test_spare_a_folder_of_logs() {
	mkdir logs
	callgrind t.log true
	mv t.log logs
	refused logs pack --children logs -o logs/t.log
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

mode_of() {
	stat -c %a "$@" | xargs
}

test_a_dump_of_the_programs_data_is_private() {
	need_tracer
	umask 022
	echo 'int main(void) { puts("swordfish"); }' | "$CC" -w -g -include stdio.h -x c - -o t
	touch replaced.cgd
	mkdir B
	cgdiff record --keep output -o replaced.cgd ./t
	cgdiff record --keep values -o B/t.cgd ./t
	equal "$(mode_of replaced.cgd B/t.cgd)" '600 600'
	chmod 644 B/t.cgd
	cgdiff pack B/t.cgd -o packed.cgd
	cgdiff pack --ignore puts B/t.cgd -o pruned.cgd
	cgdiff pack - -o - <B/t.cgd >redirected.cgd
	expect 0 cgdiff batch --update A B
	equal "$(mode_of packed.cgd pruned.cgd redirected.cgd A/t.cgd)" '600 600 600 600'
}

test_a_dump_of_a_log_is_as_private_as_the_log() {
	umask 022
	put 'main(a)' open.log private.log
	chmod 600 private.log
	cgdiff pack open.log -o open.cgd
	cgdiff pack private.log -o private.cgd
	equal "$(mode_of open.cgd private.cgd)" '644 600'
}

# hidden_in DUMP: the words of the program below that no block of the dump holds.
hidden_in() {
	need zstd od
	at=12
	end=$(($(wc -c <"$1") - 48))
	while [ $at -lt $end ]; do
		size=$(od -An -tu4 -j$((at + 4)) -N4 "$1")
		tail -c +$((at + 13)) "$1" | head -c $((size)) | zstd -dq
		at=$((at + size + 20))
	done >content
	for word in argued filed printed varied; do
		grep -qa $word content || echo $word
	done | xargs
}

test_what_a_rule_ignores_is_not_stored() {
	need_tracer
	need_feature libdw
	cat >t.c <<-'EOF'
		#include <stdio.h>
		#include <stdlib.h>
		void login(const char *phrase, const char *user) {}
		int main(int c, char **v) {
			login("argued", v[1]);
			fgetc(fopen("data", "r"));
			getenv("COLOUR");
			puts("printed");
		}
	EOF
	"$CC" -w -g t.c -o t
	echo filed >data
	export COLOUR=varied
	set -- --ignore-value login:phrase --ignore-input data --ignore-input COLOUR --ignore-output stdout
	cgdiff record --keep all -o whole.cgd ./t alice
	cgdiff record --keep all -o other.cgd ./t bob
	cgdiff record --keep all "$@" -o recorded.cgd ./t alice
	cgdiff pack "$@" --ignore getenv whole.cgd -o pruned.cgd
	equal "$(hidden_in whole.cgd)" ''
	for dump in recorded.cgd pruned.cgd; do
		equal "$(hidden_in $dump)" 'argued filed printed varied'
		expect 0 cgdiff $dump whole.cgd
		expect 1 cgdiff $dump other.cgd
		has out '"alice" in A'
	done
}
