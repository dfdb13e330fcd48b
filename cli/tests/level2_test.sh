# shellcheck shell=sh
# Logs made with --ct-verbose=2.

test_sees_nesting_that_level_1_cannot() {
	compile deep_nesting
	for level in 1 2; do
		callgrind a$level.log --ct-verbose=$level ./deep_nesting 0
		callgrind b$level.log --ct-verbose=$level ./deep_nesting 1
	done
	expect 0 cgdiff a1.log b1.log
	has err 'at the depth cap of 40'
	cgdiff pack b2.log -o b2.cgd
	expect 1 cgdiff --format json a2.log b2.cgd
	json '[(.first.stack | length), .first.stack[-1], .first.a.next, .first.b.next, .warnings]' \
		'[62,"commit",null,"audit",[]]'
	sed -n "$(jq .first.b.line out)p" b2.log >line
	has line ':audit deep_nesting'
}

test_agrees_with_level_1() {
	compile config_reader
	callgrind one.log ./config_reader
	for options in --ct-verbose=2 --ct-verbose=3 '--ct-verbose=2 --separate-callers=3' \
		'--ct-verbose=2 --trace-syscalls=yes -v -v' '--ct-verbose2=load_config'; do
		# shellcheck disable=SC2086
		callgrind two.log $options ./config_reader
		expect 0 cgdiff --format json one.log two.log
		json '[.inputs.a.calls == .inputs.b.calls, .warnings]' '[true,[]]'
		expect 0 cgdiff --view all one.log two.log
	done
}

# Bound at start-up, a library call leaves level 1 no sign of the level that its stub takes.
test_returns_give_the_true_parent() {
	cat >parent.c <<-'EOF'
		#include <signal.h>
		#include <unistd.h>
		static void sibling(void) {}
		static void handler(int number) { getppid(); sibling(); getuid(); (void)number; }
		int main(void) { sibling(); signal(SIGUSR1, handler); sibling(); return raise(SIGUSR1); }
	EOF
	"$CC" -o parent -Wl,-z,now parent.c
	callgrind a.log --ct-verbose=2 ./parent
	expect 0 cgdiff show a.log
	equal "$(cat out)" 'main
  sibling
  signal
  sibling
  raise
    signal SIGUSR1 (handler)
      getppid
      sibling
      getuid
      end of handler handler'
}

test_names_survive_spaces_in_paths() {
	mkdir 'my sources'
	cp "$TESTDATA/programs/deep_nesting.c" 'my sources/deep nesting.c'
	"$CC" -g -o 'my program' 'my sources/deep nesting.c'
	callgrind a.log --ct-verbose=2 './my program'
	expect 0 cgdiff show --ignore-repeats --hide descend --focus '@my program' a.log
	equal "$(cat out)" 'main
  commit
  audit'
}

test_a_loaded_library_may_have_spaces_in_its_name() {
	echo 'void plugin_entry(void) {}' >plugin.c
	"$CC" -g -shared -fPIC -o 'my plugin [2].so' plugin.c
	cat >host.c <<-'EOF'
		#include <dlfcn.h>
		int main(int argc, char **argv)
		{
			((void (*)(void))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "plugin_entry"))();
		}
	EOF
	"$CC" -o host host.c -ldl
	callgrind a.log --ct-verbose=2 ./host './my plugin [2].so'
	expect 0 cgdiff show --focus '@my plugin*' a.log
	equal "$(cat out)" plugin_entry
}

test_a_stripped_program_agrees_with_level_1() {
	compile config_reader -s
	callgrind one.log ./config_reader
	callgrind two.log --ct-verbose=2 ./config_reader
	callgrind shown.log --ct-verbose=2 --skip-plt=no ./config_reader
	expect 0 cgdiff one.log two.log
	expect 0 cgdiff two.log shown.log
}

test_scoped_logs_agree_across_levels() {
	expect 0 cgdiff "$TESTDATA/logs/level2.log.zst" "$TESTDATA/logs/level3.log.zst"
	equal "$(cat err)" ''
	expect 0 cgdiff --focus outer "$TESTDATA/logs/level2.log.zst" "$TESTDATA/logs/basic.log.zst"
}

test_harmed_lines_are_never_misread() {
	zstd -qdc "$TESTDATA/logs/level2.log.zst" >clean.log
	sed 's/^ *//; s/  */ /g' clean.log >squeezed.log
	expect 0 cgdiff --view all clean.log squeezed.log
	for width in 60 72; do
		fold -w $width clean.log >wrapped.log
		expect 2 cgdiff clean.log wrapped.log
		has err 'lines were wrapped'
	done
	grep -v '0010915f/T' clean.log >lossy.log
	expect 1 cgdiff clean.log lossy.log
	has err 'lossy.log has 2 broken lines'
}
