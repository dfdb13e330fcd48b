# shellcheck shell=sh
# The whole of each kind of report, against testdata/expected. After a change that is meant:
#   RENEW=1 ctest --test-dir build -R '^layout\.' && git diff testdata/expected

# shellcheck source=cli/tests/suites.sh
. "$SOURCE/cli/tests/suites.sh"
# shellcheck source=cli/tests/families.sh
. "$SOURCE/cli/tests/families.sh"

# prints NAME STATUS ARGUMENT...: the output of cgdiff is that file. A page's style sheet, which
# the browser tests cover, and its version are left out.
prints() {
	expected=$TESTDATA/expected/$1 status=$2
	shift 2
	expect "$status" cgdiff "$@"
	sed '/^<style>$/,/^<\/style>$/d; s/<footer>cgdiff [^ ]*/<footer>cgdiff/; s/\x1b/ESC/g' out >actual
	[ -z "${RENEW:-}" ] || cp actual "$expected"
	diff -u "$expected" actual || fail "cgdiff $* prints something else"
}

three_differences() {
	put 'main(load(read read) check(size) check(size sum) save(open close) stop)' a.log
	put 'main(load(read read) check(size) check(size warn(print) sum) save(create close))' b.log
}

# profile MAIN_COST CHECKS EXTRA_CALLEE
profile() {
	printf 'cmd: ./shop\nevents: Ir Dr\nfn=main\n1 %s 4\ncfn=load\ncalls=1 1\n1 50 2\n' "$1"
	printf 'fn=load\n1 10 1\ncfn=check\ncalls=%s 1\n1 30 1\ncfn=%s\ncalls=1 1\n1 10\n' "$2" "$3"
	printf 'fn=check\n1 %s0 1\nfn=%s\n1 10\n' "$2" "$3"
}

test_a_pair() {
	three_differences
	prints pair.txt 1 a.log b.log
	prints pair-all.txt 1 --all -C 2 a.log b.log
	prints pair-first.txt 1 --first a.log b.log
	prints pair-color.txt 1 --color always a.log b.log
	prints pair-side-by-side.txt 1 -y a.log b.log
	prints pair.diff 1 --format unified -C 1 a.log b.log
	prints pair.json 1 --format json a.log b.log
	prints pair.html 1 --format html -C 1 a.log b.log
}

test_the_firsts() {
	cp "$TESTDATA"/dumps/v2-till*.cgd .
	prints firsts-value.txt 1 v2-till.cgd v2-till-rate.cgd
	prints firsts-value.json 1 --format json v2-till.cgd v2-till-rate.cgd
	prints firsts-call.txt 1 v2-till.cgd v2-till-limit.cgd
	prints firsts-call.html 1 --format html v2-till.cgd v2-till-limit.cgd
}

test_each_kind_of_difference() {
	while IFS='|' read -r kind a b; do
		put "$a" a.log
		put "$b" b.log
		expect 1 cgdiff --format json a.log b.log
		json .first.kind "\"$kind\""
		prints "kind-$kind.txt" 1 a.log b.log
	done <<-'ROWS'
		inserted|main(open close)|main(open sync(write) close)
		removed|main(open sync(write) close)|main(open close)
		replaced|main(open read close)|main(open map close)
		loop|main(step(a) step(a) stop)|main(step(a) step(a) step(a) step(a) stop)
		reordered|main(lock(a) read(b) stop)|main(read(b) lock(a) stop)
		wrapped|main(open(a) read(b) stop)|main(load(open(a) read(b)) stop)
	ROWS
	put 'main(open read close)' a.log
	{ sed '/close/,$d' a.log && echo '==1== Process terminating with default action of signal 11 (SIGSEGV)'; } >b.log
	prints kind-ended.txt 1 a.log b.log
	sed '/Events/i\
>> thread 2 (was 1)\
 > serve(0x0, 0x0, ...) [demo / 0x1000]' a.log >b.log
	prints kind-thread.txt 1 a.log b.log
}

test_a_deep_stack() {
	put "$(seq -f 'f%g(' 20 | xargs) old" a.log
	put "$(seq -f 'f%g(' 20 | xargs) new" b.log
	prints deep.txt 1 -C 1 a.log b.log
}

test_a_crash() {
	put 'main(load check save)' a.log
	sed '/save/,$d' a.log >b.log
	cat >>b.log <<-'LOG'
		==1== Process terminating with default action of signal 11 (SIGSEGV)
		==1==  Access not within mapped region at address 0x0
		==1==    at 0x1004: check (demo.c:7)
		==1==    by 0x1010: main (demo.c:12)
		==1==
		==1== Events    : Ir
	LOG
	prints crash.txt 1 a.log b.log
	prints crash.html 1 --format html -C 0 a.log b.log
}

test_the_same_calls() {
	put 'main(note poll(a) work)' a.log
	put 'main(note poll(b) work)' good.log b.log
	cgdiff pack --ignore note a.log -o a.cgd
	sed '/Events/,$d' a.log >cut.log
	prints same.txt 0 a.log a.log
	prints unknown.txt 2 cut.log cut.log
	prints same-limited.txt 0 --accept cut-off cut.log cut.log
	prints unknown.json 2 --format json cut.log cut.log
	prints same-rules.txt 0 --noise good.log a.cgd b.log
	prints same-rules.html 0 --format html --noise good.log a.cgd b.log
}

test_a_batch() {
	mixed_suite
	sed '/Events/,$d' A/idle.log | tee A/server.log >B/server.log
	prints batch.txt 2 batch A B
	prints batch.diff 2 batch --format unified A B
	prints batch.html 2 batch --format html -C 0 A B
	prints batch.xml 2 batch -q --junit - A B
	rm -r A/net B/net A/user.log B/user.log A/boot.log B/boot.log A/idle.log B/idle.log
	prints batch.json 2 batch --format json A B
	rm A/cart.log A/bad.log B/bad.log
	prints batch-update.txt 2 batch --update A B
}

test_profiles() {
	profile 100 3 parse >a
	profile 100 5 cache >b
	profile 150 3 parse >slow
	prints profiles.txt 1 a b
	prints profiles-color.txt 1 --color always a b
	prints profiles.json 1 --format json a b
	prints profiles.html 1 --format html a b
	prints profiles-same.txt 0 a slow
	prints profiles-cost.txt 1 --cost-limit 5 a slow
}

test_processes() {
	two_builds
	prints processes.txt 1 --children -C 1 A B
	prints processes-all.txt 1 --children --all -C 1 A B
	prints processes.diff 1 --children --format unified -C 1 A B
	prints processes.json 1 --children --format json A B
	prints processes.html 1 --children --format html -C 0 A B
	prints show-processes.txt 0 show --children B
	prints show-processes.json 0 show --children --format chrome --focus emit --focus echo A
	mkdir old new
	cgdiff pack --children A -o old/build.cgd
	cgdiff pack --children B -o new/build.cgd
	prints processes.xml 1 batch -q -C 0 --junit - old new
}

test_counts() {
	cp "$TESTDATA"/counts/*.cgd .
	prints counts.txt 1 --cost-limit 10 light.cgd heavy.cgd
	prints counts.json 1 --format json --cost-limit 10 light.cgd heavy.cgd
	prints counts-and-calls.txt 1 -C 2 --focus main heavy.cgd longer.cgd
	prints counts-side-by-side.txt 1 -y -C 1 --first heavy.cgd longer.cgd
	prints counts.html 1 --format html -C 1 --cost-limit 10 light.cgd longer.cgd
	prints show-counts.txt 0 show --stats --focus main light.cgd
}

test_one_trace() {
	three_differences
	profile 100 3 parse >costs
	prints show.txt 0 show b.log
	prints show-stats.txt 0 show --stats --ignore open a.log
	prints show-chrome.json 0 show --format chrome --focus save a.log
	prints show-profile.txt 0 show costs
	prints show-profile-stats.txt 0 show --stats costs
}
