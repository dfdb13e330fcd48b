# shellcheck shell=sh
# The first branch that goes two ways, call sites, and the code that changed between two builds.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

prepare_forks() {
	need_tracer
	need_feature libdw
	compile forks "$@"
}

# keep DUMP COMMAND...
keep() {
	dump=$1
	shift
	expect 0 cgdiff record --keep branches -o "$dump" -- "$@"
}

# forks_at WORD ARGUMENT...: cgdiff ARGUMENT... names the line of forks.c with that comment.
forks_at() {
	line=$(line_of forks "$1")
	shift
	expect 1 cgdiff "$@" --compare branches --format json
	json .firsts.branch.line "$line"
}

test_a_branch_that_makes_no_call() {
	prepare_forks
	keep a.cgd ./forks clamp 0
	keep b.cgd ./forks clamp 1
	forks_at clamp a.cgd b.cgd
	json '.firsts.branch | [.function, .ordinal, .a.next_line - .line, .b.next_line - .line]' \
		'["clamp",42,2,1]'
	json '.firsts.branch.sources | map(.line) | .[-2:]' "[$(line_of forks site),$line]"
	expect 1 cgdiff a.cgd b.cgd
	has out "in the 42nd call of clamp, A goes from line $line to line $((line + 2)), B to line"
	has out 'if (*level > 100) /* clamp */'
	has out 'their branches differ'
	expect 1 cgdiff -q --compare branches a.cgd b.cgd
	expect 0 cgdiff --compare branches a.cgd a.cgd

	expect 0 cgdiff --compare branches --ignore clamp a.cgd b.cgd
	forks_at clamp --focus clamp a.cgd b.cgd
	forks_at clamp --hide clamp a.cgd b.cgd
	json .firsts.branch.function '"clamp_all"'
	for dump in a b; do
		expect 0 cgdiff pack --hide clamp -o pruned_$dump.cgd $dump.cgd
	done
	forks_at clamp pruned_a.cgd pruned_b.cgd

	rm forks
	expect 1 cgdiff --compare branches a.cgd b.cgd
	grep -q 'clamp, only [AB] takes the jump at clamp+0x[0-9a-f]*$' out || fail 'no offset'
}

test_loops_switches_and_one_line() {
	prepare_forks
	forks_at loop run './forks loop 70000' './forks loop 70001'
	has out "B runs a round of the loop on line $line where A leaves it"
	forks_at switch run './forks switch 2' './forks switch 5'
	json '.firsts.branch | [.a.next_line, .b.next_line]' \
		"[$(line_of forks two),$(line_of forks five)]"
	forks_at both run './forks both 0' './forks both 2'
	json '.firsts.branch | [.a.next_line - .line, .b.next_line - .line]' '[2,1]'
	forks_at choice run './forks choice 0' './forks choice 1'
	has out 'line '"$line"
}

test_after_a_million_random_branches() {
	prepare_forks -O1
	keep a.cgd ./forks random 0
	LARGER=$(seq 1000) keep again.cgd ./forks random 0
	keep b.cgd ./forks random 1000000
	expect 0 cgdiff --compare branches a.cgd again.cgd
	expect 0 cgdiff --format json a.cgd again.cgd
	json .unread '[]'
	forks_at odd a.cgd b.cgd
}

test_in_a_thread_and_in_a_child() {
	prepare_forks
	forks_at clamp run './forks thread 0' './forks thread 1'
	json .firsts.branch.thread 2
	forks_at clamp run --children './forks child 0' './forks child 1'
	json '.firsts.branch.process' '"./forks child 0"'
}

# The signal comes in another round, but both runs take the same steps.
test_a_signal_is_no_branch() {
	prepare_forks
	expect 0 cgdiff run --compare branches './forks signal 3' './forks signal 8'
	has out 'The runs have the same branches'
	lacks out 'could not'
}

test_why_names_the_branch_that_parted_the_calls() {
	prepare_forks
	forks_at harmless run --why './forks later 0' './forks later 1'
	json .first.branch.line "$(line_of forks decisive)"
	expect 1 cgdiff run --first --format json './forks later 0' './forks later 1'
	json .firsts.branch.line "$line"
}

test_a_stack_has_call_sites_but_none_for_a_return() {
	caller=$(line_of orders caller)
	need_tracer
	need_feature libdw
	prepare orders
	keep a.cgd ./orders h 0 9
	keep b.cgd ./orders h 5 9
	expect 1 cgdiff b.cgd a.cgd
	grep -q "> commit_checked .*orders.c:$((caller + 1))\$" out || fail 'no call site'
	cat >t.c <<-'C'
		void step(void) {}
		int main(int count, char **words) {
			step();
			if (count > 1)
				step();
		}
	C
	"$CC" -g t.c -o t
	keep short.cgd ./t
	keep long.cgd ./t more
	expect 1 cgdiff short.cgd long.cgd
	grep -q '^  main .*t.c:5$' out || fail "not the site of B's call, but the first line or A's stale site"
}

test_a_branch_in_a_system_header() {
	need_tracer
	need_feature libdw
	need g++
	cat >t.cc <<-'C'
		#include <algorithm>
		int numbers[100];
		int main(int argc, char **) {
			numbers[40] = argc;
			return *std::find(numbers, numbers + 99, 2) > 5;
		}
	C
	g++ -g -O2 t.cc -o t
	expect 1 cgdiff run --compare branches --format json ./t './t x'
	json '.firsts.branch | [(.file | test("/include/")), .inlined_at]' \
		'[true,{"file":"t.cc","line":5}]'
}

# edit FOLDER SED_SCRIPT [FLAG]...: builds FOLDER/forks from an edited copy.
edit() {
	folder=$1
	mkdir "$folder"
	sed "$2" "$TESTDATA/programs/forks.c" >"$folder/forks.c"
	shift 2
	"$CC" -g -pthread "$folder/forks.c" -o "$folder/forks" "$@"
}

# changes FUNCTION SED_SCRIPT [FLAG]...: that function alone differs from ./forks, which made a.log.
changes() {
	function=$1
	shift
	rm -rf new
	edit new "$@"
	callgrind b.log -v new/forks all 0
	cgdiff --format json a.log b.log >out || :
	json '.firsts | [has("code"), .code.function, .code.others // []]' "[true,$function,[]]"
}

PADDING='1i int more[99] = { 1 }; _Thread_local int own[9]; const char *pad(void) { return "padding"; }'

check_changes() {
	need valgrind
	need_feature libdw
	need_x86_64
	compile forks "$@"
	callgrind a.log -v ./forks all 0
	changes null "$PADDING" "$@"
	changes '"clamp"' "$PADDING
s/level > 100/level > 101/" "$@"
	changes '"scale"' 's/0\.75/0.625/' "$@"
	changes '"scale"' 's/"scaled/"Scaled/' "$@"
	changes '"scale"' 's/getuid/getgid/' "$@"
	changes '"scale"' 's/spare += /work += /' "$@"
}

test_changed_code_is_told_from_moved_code() {
	check_changes -O2
}

test_changed_code_at_fixed_addresses() {
	check_changes -O0 -fno-pie -no-pie
}

# change_of_text A B FUNCTION: what has changed between two builds that print those strings.
change_of_text() {
	echo 'int puts(const char *); int main(void) { return puts(TEXT) < 0; }' | tee old/t.c >newer/t.c
	"$CC" "-DTEXT=$1" old/t.c -o old/t
	"$CC" "-DTEXT=$2" newer/t.c -o newer/t
	callgrind a.log -v old/t
	callgrind b.log -v newer/t
	expect 0 cgdiff --format json a.log b.log
	json '.firsts | [has("code"), .code.function]' "[true,$3]"
}

test_the_folder_of_a_checkout_is_no_change() {
	need valgrind
	need_feature libdw
	need_x86_64
	mkdir old newer
	change_of_text __FILE__ __FILE__ null
	change_of_text '"t.cpp"' '"/src/t.cpp"' null
	change_of_text '"old/t.c"' '"old/u.c"' '"main"'
	change_of_text '"old/t.conf"' '"newer/t.conf"' '"main"'
	change_of_text '"error in old/t.c"' '"warning in old/t.c"' '"main"'
}

test_the_branches_of_two_builds() {
	prepare_forks
	need_x86_64
	keep a.cgd ./forks clamp 0
	edit new "$PADDING
s/= 100 + odd/= 101 + odd/"
	keep b.cgd new/forks clamp 0
	forks_at clamp a.cgd b.cgd
	json '.firsts | [keys_unsorted[:2], .code.function, .branch.b.source.line]' \
		"[[\"code\",\"branch\"],\"clamp_all\",$((line + 1))]"
	expect 0 cgdiff --format json a.cgd a.cgd
	json '.firsts | [has("code"), .code]' '[true,null]'

	compile forks -O2 -o fast
	expect 0 cgdiff run --why --format json './forks all 0' './fast all 0'
	json '.firsts | [.branch, .code.function]' '[null,null]'
	has out 'compiled differently'
	json '.unread | map(.aspect) | index("branches") != null' true
}

test_a_static_program_in_a_larger_environment() {
	need_tracer
	echo 'char *getenv(const char *); int main(void) { return !!getenv("UNSET"); }' >t.c
	"$CC" -static t.c -o t || skip 'no static C library'
	keep a.cgd ./t
	export MORE=and_more
	keep b.cgd ./t
	expect 0 cgdiff --compare branches a.cgd b.cgd
}

test_a_branch_in_a_signal_handler() {
	need_tracer
	program <<-'EOF'
		volatile int k, n;
		void handle(int number) {
			if (k == 1) n = 1;
			good();
			if (k == 2) n = 2;
		}
		int main(int c, char **v) { k = atoi(v[1]); signal(SIGUSR1, handle); raise(SIGUSR1); }
	EOF
	for k in 1 2; do
		expect 1 cgdiff run --compare branches './t 0' "./t $k"
		has out "if (k == $k)"
	done
}

test_branches_that_cannot_be_lined_up_are_no_same() {
	need_tracer
	echo 'volatile int n; int main(void) { if (n) n = 1; }' | program
	mv t old
	echo 'volatile int n; int main(void) { for (int i = 0; i < 3; i++) n += i; }' | program
	expect 0 cgdiff run ./old ./t
	expect 2 cgdiff run --compare branches ./old ./t
	has err 'could not be lined up'
}
