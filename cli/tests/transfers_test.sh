# shellcheck shell=sh
# The first input and the first output that differ. The program's arguments are its steps.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

set_up() {
	need_tracer
	prepare scribe -w -ldl
	scribe=$PWD/scribe
}

# keep NAME STEP...: records NAME.cgd.
keep() {
	dump=$1.cgd
	shift
	cgdiff record --children --keep input,output -o "$dump" -- "$scribe" "$@" >printed 2>err ||
		fail "cannot record $*"
}

# says ASPECT A B SENTENCE: of two dumps; null if they agree.
says() {
	cgdiff --format json "$2.cgd" "$3.cgd" >out 2>err || equal $? 1
	need jq
	json ".firsts | has(\"$1\")" true
	equal "$(jq -r ".firsts.$1.sentence" out)" "$4"
}

test_streams() {
	set_up
	keep a put one/two/
	equal "$(xargs <printed)" 'one two'
	keep pieces put on pieces e/tw put o/
	keep other put "one/t$(printf '\033')o/"
	keep longer put one/two/three/
	keep open put one/two
	keep moved put one/two/ swap exec put late
	says output a pieces null
	says output a other 'line 2 of stdout is "two" in A, "t\033o" in B'
	json '.firsts.output | [.stream, .line, .offset, .a, .b, .stack]' \
		'["stdout",2,5,"two","t\u001bo",["main","put","write"]]'
	says output a longer 'stdout ends after line 2 in A; in B it goes on with "three"'
	json '.firsts.output | [.line, .a, .b]' '[3,null,"three"]'
	says output a open 'line 2 of stdout ends without a newline in B'
	says output a moved 'only B writes to stderr: "late"'
	expect 0 cgdiff -q --compare output a.cgd pieces.cgd
	expect 1 cgdiff -q --compare output a.cgd other.cgd
	expect 1 cgdiff --compare output --ignore put a.cgd other.cgd
	cgdiff pack --hide put a.cgd -o pruned.cgd
	says output pruned other 'line 2 of stdout is "two" in A, "t\033o" in B'
}

test_the_flush_at_exit_has_no_stack() {
	set_up
	expect 1 cgdiff run --compare output --format json './scribe print 1' './scribe print 2'
	json '.firsts.output | [.a, .b, has("stack")]' '["1","2",false]'
}

test_files_as_the_run_leaves_them() {
	set_up
	mkdir elsewhere
	printf 'one\ntwo\n' >source
	keep a create result put one/two/
	keep renamed temporary put one/two/ rename result
	keep rewritten create result put xxxxtwo/ at 0 one/
	keep copied create result copy source
	(cd elsewhere && keep ../far create result put one/ append result put two/)
	for same in renamed rewritten copied far; do
		says output a $same null
	done
	keep named create other put one/too/
	says output a named "line 2 is \"two\" in A's result, \"too\" in B's other"
	keep removed temporary put junk unlink
	says output a removed 'only A writes to result: "one"'
	keep gap create result at 4 two/
	says output a gap 'at offset 0, result has 6f 6e 65 0a in A, 00 in B'
	json .firsts.output.line null
	keep mapped create result map x
	says output a mapped null
	json '[.unread[].text]' '["result, which was written through a memory mapping"]'
}

test_two_runs_append_to_one_file() {
	set_up
	echo old >log
	expect 1 cgdiff run --compare output './scribe append log put a/b/' './scribe append log put a/c/'
	has out 'line 2 of what is added to log is "b" in A, "c" in B'
}

test_much_output() {
	set_up
	keep a lines 6 put a/ create big endless 6 put a
	keep b lines 6 put b/ create big endless 6 put a
	keep c lines 6 put a/ create big endless 6 put c
	says output a b 'line 98,305 of stdout is "a" in A, "b" in B'
	says output a c 'line 1 of big is ..."xxxxxxxxxxxxxxxxxxxxxxx a" in A, ..."xxxxxxxxxxxxxxxxxxxxxxx c" in B'
	json .firsts.output.offset 6291456
}

test_threads_and_children_share_a_stream() {
	set_up
	keep a thread 1/ child 2/
	keep swapped thread 2/ child 1/
	keep other thread 1/ child 3/
	says output a swapped null
	json '[.unread[].text]' '["the order of the lines of stdout, which several threads or processes wrote"]'
	says output a other 'line 2 of stdout is "2" in A, "3" in B'
	json '.firsts.output | [has("process"), .stack[-3:]]' '[true,["in_child","put","write"]]'
}

test_a_run_that_was_stopped_is_not_said_to_end() {
	set_up
	keep a put one/ put two/ create result put x
	cgdiff record --keep output -o stopped.cgd -- ./scribe put one/ hang >so_far 2>err &
	started_job
	eventually grep -qs one so_far
	kill -TERM "$job"
	wait "$job" || :
	says output a stopped null
}

test_variables_and_locales() {
	set_up
	unset LC_ALL LC_CTYPE LANG POSIXLY_CORRECT
	set -- getenv MODE getopt newlocale
	keep a "$@" locale
	(export MODE='a"b' && keep mode "$@" locale)
	(export POSIXLY_CORRECT='' && keep strict "$@" locale)
	(export UNREAD=1 LANG=POSIX && keep idle "$@" locale)
	(export LC_CTYPE=C.UTF-8 && keep wide "$@" locale)
	(export LC_TIME=none && keep broken "$@" locale)
	keep own setenv MODE x "$@" locale
	says input a mode 'getenv("MODE") is unset in A, "a\"b" in B'
	json '.firsts.input | [.name, .a, .b, .stack[0]]' '["MODE",null,"a\"b","main"]'
	says input a strict 'getenv("POSIXLY_CORRECT") is unset in A, "" in B'
	says input a idle null
	says input a own null
	says input a wide 'newlocale(LC_CTYPE, "") gives "C" in A, "C.UTF-8" in B; LC_CTYPE differs'
	says input a broken 'setlocale(LC_ALL, "") gives "C" in A, no locale in B; LC_TIME differs'
}

test_files_that_are_read() {
	set_up
	set -- read /proc/self/stat temporary put "$$" reread unlink read conf view data stdin
	printf 'one\ntwo\n' | tee conf >data
	echo in | keep a "$@"
	echo on | keep typed "$@"
	printf 'one\n' >data
	echo in | keep short "$@"
	printf 'one\ntoo\n' >conf
	echo in | keep edited "$@"
	says input a typed 'line 1 of stdin is "in" in A, "on" in B'
	says input a short 'data ends after line 1 in B; in A it goes on with "two"'
	says input a edited 'line 2 of conf is "two" in A, "too" in B'
	expect 0 cgdiff run --compare calls './scribe read conf' './scribe read data'
	has out "A's conf"
	expect 0 cgdiff run --compare calls --format json './scribe temporary put 1 reread' './scribe temporary put 2 reread'
	json .firsts.input null
}

test_calls_that_fail() {
	set_up
	keep missing look conf
	touch conf
	keep found look conf
	keep other look typo
	keep parted look typo read conf look none
	says input found missing 'access("conf") succeeds in A, fails with ENOENT in B'
	json '[.first.hints, (.firsts | keys_unsorted[:2])]' '[[],["input","call"]]'
	says input found other 'access("conf") succeeds in A, access("typo") fails with ENOENT in B'
	says input other parted null
}

test_libraries() {
	set_up
	mkdir one two copy
	for folder in one two; do
		echo "int $folder;" | "$CC" -shared -fPIC -xc - -o $folder/libx.so
	done
	cp one/libx.so copy
	for folder in one two copy; do
		(export LD_LIBRARY_PATH="$PWD/none:$PWD/$folder" && keep $folder load libx.so)
	done
	keep none load libx.so
	says input one two 'A loads one/libx.so, B loads two/libx.so'
	says input one copy null
	says input none one 'only B loads one/libx.so'
	# The preload reaches cgdiff too, which under ASan would refuse to start.
	ASAN_OPTIONS=${ASAN_OPTIONS:?}:verify_asan_link_order=0 LD_PRELOAD=libm.so.6 \
		LD_LIBRARY_PATH="$PWD/one" keep math load libx.so
	says input one math null
	says input two math 'A loads two/libx.so, B loads one/libx.so'
}
