# shellcheck shell=sh
# cgdiff run --why.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

prepare_why() {
	need_feature libdw
	need_tracer
	prepare "$@"
}

# branches_at PROGRAM WORD ARGUMENT...
branches_at() {
	branch="[\"$1.c\",$(line_of "$1" "$2")]"
	shift 2
	expect 1 cgdiff run --why --format json "$@"
	json '.first.branch | [(.file // "" | sub(".*/"; "")), .line]' "$branch"
}

test_the_branch_is_named_with_its_source() {
	prepare_why orders
	expect 1 cgdiff run --why './orders d 0 9' './orders d 5 9'
	grep -q "^The runs take different branches at .*orders.c:$(line_of orders direct):" out ||
		fail 'no branch'
	has out '    if (order == odd) /* direct */'
}

test_a_branch_in_a_helper_that_has_returned() {
	prepare_why orders
	branches_at orders helper './orders h 0 9' './orders h 5 9'
	has out "orders.c:$(line_of orders caller)"
}

test_a_branch_before_a_call_that_both_arms_make() {
	prepare_why orders
	branches_at orders early './orders e 0 9' './orders e 5 9'
}

test_a_call_through_a_pointer_and_a_call_into_the_library() {
	prepare_why orders
	branches_at orders pointer './orders p 0 9' './orders p 5 9'
	branches_at orders library './orders l 5 9' './orders l 0 9'
}

test_a_loop_that_ends_sooner() {
	prepare_why orders
	branches_at orders loop './orders d 0 8' './orders d 0 9'
}

test_beyond_the_depth_cap() {
	prepare_why orders
	branches_at orders direct './orders n 0 4' './orders n 3 4'
}

test_between_two_builds() {
	prepare_why orders
	compile orders -DSHIFT=3 -o shifted
	branches_at orders helper './orders h 6 9' './shifted h 1 9'
	compile orders -O2 -o fast
	compile orders -O2 -DSHIFT=3 -o fast_shifted
	branches_at orders direct './fast d 6 9' './fast_shifted d 1 9'
	branches_at orders direct './orders d 6 9' './fast d 4 9'
}

test_between_two_versions_whose_lines_have_moved() {
	prepare_why orders
	mkdir new
	{ printf '\n\n' && cat "$TESTDATA/programs/orders.c"; } >new/orders.c
	"$CC" -g -O0 -o new/orders new/orders.c
	branches_at orders helper './orders h 0 9' 'new/orders h 5 9'
	branches_at orders early './orders e 5 9' 'new/orders e 0 9'
}

test_in_a_thread() {
	prepare_why habits
	branches_at habits pick './habits threads 9' './habits threads 1'
}

test_builds_whose_code_differs_have_no_branch() {
	need_tracer
	need_feature libdw
	printf 'void a(void) {}\nvoid b(void) {}\nint main(void)\n{\n#if A\na();\n#else\nb();\n#endif\n}\n' >two.c
	"$CC" -g -DA=1 -o one two.c
	"$CC" -g -DA=0 -o two two.c
	expect 1 cgdiff run --why ./one ./two
	has out 'no branch of the program'
}

test_without_debug_information_it_says_so() {
	# This library runs first, but the runs do not part in it.
	echo '__attribute__((constructor)) void early(void) {}' |
		"$CC" -shared -fPIC -x c -o libearly.so -
	prepare_why orders -g0 -Wl,--no-as-needed,-rpath,"$PWD" -L. -learly
	expect 1 cgdiff run --why './orders d 0 9' './orders d 5 9'
	has out 'orders has no debug information'
	lacks out 'different branches'
}

test_a_quiet_valgrind_and_a_debuglink_are_no_obstacle() {
	need objcopy
	prepare_why orders -Wl,--build-id=none
	objcopy --only-keep-debug orders orders.debug
	objcopy --strip-debug --add-gnu-debuglink=orders.debug orders
	branches_at orders direct --valgrind-arg=-q './orders d 0 9' './orders d 5 9'
}

test_only_the_part_without_debug_information_is_blamed() {
	need_tracer
	need_feature libdw
	echo 'void a(void) {} void b(void) {} void pick(int c) { if (c > 1) a(); else b(); }' >pick.c
	echo 'void pick(int); int main(int c, char **v) { pick(c); }' >main.c
	"$CC" -c -fPIC pick.c
	"$CC" -g -o static main.c pick.o
	"$CC" -g -o other pick.o main.c
	for b in static other; do
		expect 1 cgdiff run --why ./static "./$b x"
		has out 'the runs diverge in a piece of static that has no debug information'
	done
	"$CC" -shared -o libpick.so pick.o
	"$CC" -g -o shared main.c -L. -lpick -Wl,-rpath,"$PWD"
	expect 1 cgdiff run --why ./shared './shared x'
	has out 'libpick.so has no debug information'
}

test_a_binary_that_is_gone_is_not_said_to_lack_debug_information() {
	need_tracer
	need_feature libdw
	printf '#include <unistd.h>\nvoid a(void) {}\nint main(int c, char **v) { sleep(2); unlink(*v); if (c > 1) a(); }\n' >gone.c
	"$CC" -g -o one gone.c
	cp one two
	expect 1 cgdiff run --why ./one './two x'
	has out 'the file of one was not found'
}

test_system_calls_are_no_branches() {
	prepare_why habits
	expect 1 cgdiff run --why --syscalls './habits once here' './habits once there'
	has out 'the runs diverge at a system call'
	lacks out 'the code itself'
	echo zzq >input
	branches_at habits pick --syscalls --stdin input './habits copy q' './habits copy x'
}

test_callgrind_gives_the_ordinary_report_and_runs_once() {
	use_callgrind
	prepare orders
	make_spy
	expect 1 cgdiff run --why --valgrind ./spy './orders d 0 9' './orders d 5 9'
	has out 'The runs diverge after'
	has out "needs both runs recorded by cgdiff's own tracer"
	equal "$(grep -c tool=callgrind flags)" 2
}

test_two_dumps_can_be_asked() {
	prepare_why orders
	cgdiff record --keep branches -o a.cgd ./orders d 0 9
	cgdiff record --keep branches -o b.cgd ./orders d 5 9
	expect 1 cgdiff --why --format json a.cgd b.cgd
	json .first.branch.line "$(line_of orders direct)"
}

test_exec_and_children_are_followed() {
	prepare_why orders
	make_spy
	branches_at orders direct --valgrind ./spy 'env ./orders d 0 9' 'env ./orders d 5 9'
	lacks flags callgrind
	branches_at orders direct --keep calls --children "sh -c './orders d 0 9; :'" \
		"sh -c './orders d 5 9; :'"
}
