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

test_buffered_bytes_belong_to_the_call_that_wrote_them() {
	set_up
	keep a print one printf two/ print three
	keep b print one printf too/ print three
	keep c print one printf two/ print tree
	says output a b 'line 2 of stdout is "two" in A, "too" in B'
	json .firsts.output.stack '["main","print","printf"]'
	says output a c 'line 3 of stdout is "three" in A, "tree" in B'
	json .firsts.output.stack '["main","puts"]'
}

test_output_that_starts_with_an_empty_line() {
	set_up
	keep a put ''
	keep b put /panic/
	says output a b 'only B writes to stdout: an empty line, then "panic"'
}

test_files_as_the_run_leaves_them() {
	set_up
	mkdir elsewhere
	printf 'one\ntwo\n' >source
	umask 077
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
	says output a gap 'at offset 0, result has 6f 6e 65 0a in A, 00 00 00 00 in B'
	json .firsts.output.line null
	keep mapped create result map x
	says output a mapped 'line 1 of result is "one" in A, "x" in B'
	json '.firsts.output.stack' '["main","put","write"]'
	keep public create result put one/two/ chmod 644
	says output a public 'result has the permissions 600 in A, but 644 in B'
	keep in_folder mkdir new create new/result put one/ move new folder
	rm -r folder
	keep direct mkdir folder create folder/result put two/
	says output in_folder direct 'line 1 of folder/result is "one" in A, "two" in B'
}

test_files_that_are_made_emptied_and_removed() {
	set_up
	keep nothing put ''
	echo old | tee emptied removed >journal
	keep emptied create emptied
	keep removed remove removed
	keep removed_again remove removed
	keep made create made
	keep folder mkdir folder
	keep one symlink one link
	keep two remove link symlink two link
	keep added append journal put new/
	keep replaced create journal put new/
	keep opened open journal
	says output nothing emptied 'only B empties emptied'
	says output nothing removed 'only B removes removed'
	json '.firsts.output.stack' '["main","remove"]'
	says output removed removed_again null
	says output made nothing 'only A makes the empty file made'
	says output nothing folder 'only B makes the folder folder'
	says output one two 'the link link leads to "one" in A, "two" in B'
	says output added replaced 'journal keeps its old content in A, but is overwritten in B'
	says output nothing opened null
}

test_a_name_counts_unless_the_run_was_given_it() {
	set_up
	keep a mine put x
	keep b mine put x
	says output a b null
	ln -s one link
	keep one create link put x
	ln -sf two link
	keep two create link put x
	says output one two 'A writes one, where B writes two'
}

# Under that limit the tracer cannot add to its list of files.
test_output_that_cannot_be_kept_is_a_hole() {
	need_tracer
	cgdiff record --keep output -o a.cgd -- sh -c 'ulimit -f 0 && : >made'
	expect 2 cgdiff a.cgd a.cgd
	has err 'both traces lack what was written to some files'
	expect 0 cgdiff --compare calls a.cgd a.cgd
	expect 0 cgdiff --accept missing-output a.cgd a.cgd
}

test_circumstances_are_masked() {
	need_tracer
	for side in old longer; do
		mkdir -p $side/src bin_$side
		cp "$SOURCE/testdata/programs/scribe.c" $side/src
		"$CC" -g -w -pthread "$PWD/$side/src/scribe.c" -o bin_$side/scribe -ldl
		scribe=$PWD/bin_$side/scribe
		mkdir in_$side
		(cd in_$side && keep ../$side temporary unlink circumstances print $side)
	done
	says output old longer 'line 3 of stdout is "old" in A, "longer" in B'
	json '[.unread[].text | split(" (")[0]] | sort' \
		"[\"the checkout's path, as in __FILE__\",\"the folder of each run\",\"the ids of processes and threads\",\"the names of temporary files\",\"the program's own path\"]"
}

test_the_mask_rule() {
	set_up
	keep a put 'took 5 ms/total 120/'
	keep slow put 'retry/took 31 ms/total 120/'
	keep wrong put 'retry/took 7 ms/total 116/'
	set -- --compare output --mask '[0-9]+ ms' --mask '^retry$'
	expect 0 cgdiff "$@" a.cgd slow.cgd
	expect 1 cgdiff "$@" a.cgd wrong.cgd
	has out 'line 2 of stdout is "total 120" in A; line 3 is "total 116" in B'
	expect 0 cgdiff --compare output --noise slow.cgd a.cgd slow.cgd
	expect 1 cgdiff --compare output --noise slow.cgd a.cgd wrong.cgd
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
	keep pair put start/ thread 1/2/ child 3/
	keep around put start/ child 3/ thread 1/2/
	keep reversed put start/ child 3/ thread 2/1/
	keep more put start/ child 3/4/ thread 1/2/
	says output pair around null
	says output pair reversed 'line 2 of stdout is "1" in A; line 3 is "2" in B'
	says output pair more 'line 3 of stdout is "4" in B, and has no counterpart in A'
}

test_threads_share_a_buffer_or_a_file() {
	set_up
	keep a thread-printf 1/ thread-printf 2/ create log thread 1/ thread 2/
	keep b thread-printf 2/ thread-printf 1/ create log thread 2/ thread 1/
	keep one printf 1/ printf 2/
	keep other printf 2/ printf 1/
	says output a b null
	says output one other 'line 1 of stdout is "1" in A, "2" in B'
}

test_surroundings_are_named_once_something_differs() {
	set_up
	mkdir a b a/folder b/folder
	touch a/folder/one b/folder/two
	touch -d 2020-01-02 a/made b/made
	touch -d 2020-01-01 a/source
	echo 1 >b/source
	for side in a b; do
		cd $side || return
		keep ../listed_$side list folder
		keep ../newer_$side newer source made
		keep ../random_$side random
		keep ../unused_$side newer source source
		cd ..
	done
	says input listed_a listed_b 'the folder folder lists "one" in A, "two" in B'
	says input newer_a newer_b 'source is older than made in A, but newer in B'
	says input random_a random_b 'getrandom gives A and B different random bytes; --pin makes them the same'
	says input unused_a unused_b null
}

test_a_run_that_was_stopped_is_not_said_to_end() {
	set_up
	keep a put one/ put two/ create result put x
	cgdiff record --keep output -o stopped.cgd -- ./scribe mkdir made put one/ hang >so_far 2>err &
	started_job
	eventually grep -qs one so_far
	kill -TERM "$job"
	wait "$job" || :
	says output a stopped null
	json '[.limits[] | select(.hole).kind] | unique' '["cut-off"]'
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

test_what_is_masked_is_not_stored() {
	set_up
	export KEY=key-1234
	echo "$KEY" >conf
	set -- --mask 'key-[0-9]+' --ignore-output stdout:2:2
	cgdiff record --keep all "$@" -o a.cgd -- ./scribe getenv KEY read conf put ke put y-12 put 34/took \
		put ' sec' put ret/end create copy copy conf >printed
	equal "$(xargs <printed)" 'key-1234 took secret end'
	KEY=other
	keep variable getenv KEY put one/two/
	blank='\032\032\032\032\032\032\032\032'
	says input a variable "getenv(\"KEY\") is \"$blank\" in A, \"other\" in B"
	says output a variable 'line 2 of stdout is "took xxxxxx" in A; line 1 is "one" in B'
	KEY=key-56789
	echo "$KEY" >conf
	keep b getenv KEY read conf put "$KEY/took longer/end" create copy copy conf
	keep c getenv KEY read conf put "$KEY/took longer/END" create copy copy conf
	says output a b null
	says input a b null
	says output a c 'line 3 of stdout is "end" in A, "END" in B'
}

test_jobs_may_move_between_writers() {
	set_up
	keep a thread x/y/x/y/ thread y/x/ thread x/
	keep moved thread y/y/ thread y/x/x/x/x/
	keep twins thread x/y/ thread x/y/
	keep reversed thread y/x/ thread y/x/
	says output a moved null
	says output twins reversed 'line 1 of stdout is "x" in A, "y" in B'
}

test_a_fifo_is_a_stream() {
	set_up
	mkfifo fifo
	exec 5<>fifo
	keep a append fifo put one/
	keep b append fifo put two/
	says output a b 'line 1 of what is added to fifo is "one" in A, "two" in B'
}

test_old_bytes_disturb_only_if_they_survive() {
	need_tracer
	echo 1 >one
	echo 22 >two
	expect 1 cgdiff run --compare output 'sort -o sorted two' 'sort -o sorted one'
	expect 2 cgdiff run --compare output 'dd status=none conv=notrunc if=two of=mixed' \
		'dd status=none conv=notrunc if=one of=mixed'
	has err 'B found mixed as A had left it'
}
