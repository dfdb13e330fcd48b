# shellcheck shell=sh
# Matching the functions of two builds where their names alone would mislead.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# two_handlers FILE FILE: each has a static function called handle.
two_handlers() {
	need_tracer
	need_feature libdw
	echo 'static int n; static void handle(void) { n += 1; } void (*give)(void) = handle;' >"$1"
	echo 'static int n; static void handle(void) { n -= 7; } void (*take)(void) = handle;' >"$2"
	echo 'extern void (*give)(void), (*take)(void); int main(void) { CALLS; }' >main.c
}

test_namesakes_are_told_apart_by_their_files() {
	mkdir in out.d
	for files in 'give.c take.c' 'in/util.c out.d/util.c'; do
		# shellcheck disable=SC2086
		set -- $files
		two_handlers "$@"
		"$CC" -g '-DCALLS=give(); take()' main.c "$1" "$2" -o old
		"$CC" -g '-DCALLS=give(); take()' main.c "$2" "$1" -o relinked
		"$CC" -g '-DCALLS=take(); give()' main.c "$1" "$2" -o swapped
		expect 0 cgdiff run ./old ./relinked
		expect 1 cgdiff run ./old ./swapped
		expect 1 cgdiff run -q ./old ./swapped
	done
}

test_a_namesake_may_move_to_another_file() {
	two_handlers give.c take.c
	"$CC" -g '-DCALLS=give(); take()' main.c give.c take.c -o old
	cp take.c debit.c
	"$CC" -g '-DCALLS=give(); take()' main.c give.c debit.c -o new
	expect 0 cgdiff run ./old ./new
}

# methods STATUS OLD_MEMBERS OLD_CALL NEW_MEMBERS NEW_CALL
methods() {
	need c++
	need_tracer
	need_feature libdw
	echo "struct Tag { $2 }; int main() { Tag t; t.$3; }" >old.cc
	echo "struct Tag { $4 }; int main() { Tag t; t.$5; }" >new.cc
	for build in old new; do
		c++ -w -g -fkeep-inline-functions $build.cc -o $build
	done
	expect "$1" cgdiff run ./old ./new
}

test_a_changed_signature_is_the_same_function() {
	methods 0 'void f() {}' 'f()' 'void f() const {}' 'f()'
	has err 'Tag::f() in A is taken for Tag::f() const in B'
	methods 0 'void f(int n) {}' 'f(1)' 'void f(bool b, int n) {}' 'f(true, 1)'
	expect 0 cgdiff run -q ./old ./new
	methods 1 'void f(int n) {}' 'f(1)' 'void f(int n, bool b) {}' 'f(2, true)'
	has out 'n = 1 in A, 2 in B'
}

test_another_overload_is_another_function() {
	both='void f(int) {} void f(int, int) {}'
	methods 1 "$both" 'f(1)' "$both" 'f(1, 2)'
	methods 1 'void f(int) {}' 'f(1)' 'void f(char *) {}' 'f(0)'
}
