# shellcheck shell=sh
# What the tests of record, run, listen and ctl share.

started=''

# From here on, record and run get --tracer callgrind.
use_callgrind() {
	PATH=$SOURCE/cli/tests/with_callgrind:$PATH
}

has_tracer || use_callgrind

# program: ./t, from the C on standard input.
program() {
	{
		printf '#include <%s.h>\n' stdlib string unistd fcntl signal sys/wait
		echo 'void good(void) {} void bad(void) {}'
		cat
	} >t.c
	"$CC" -g -w t.c -o t
}

# build_with_sink [FLAG]...: builds ./t from standard input.
build_with_sink() {
	need_tracer
	need_feature libdw
	{
		printf '#include <%s.h>\n' stdio stdlib string
		echo 'volatile long sink; void good(void) { sink++; } void bad(void) { sink--; }'
		cat
	} >t.c
	"$CC" -w -g "$@" t.c -o t
}

# earlier_build SED_SCRIPT [FLAG]...: builds old/t from an edited copy.
earlier_build() {
	mkdir old
	sed "$1" t.c >old/t.c
	shift
	(cd old && "$CC" -w -g "$@" t.c -o t)
}

# prepare [PROGRAM [FLAG]...]: compiles it; habits by default.
prepare() {
	need valgrind
	[ $# -gt 0 ] || set -- habits
	compile "$@"
}

need_x86_64() {
	[ "$(uname -m)" = x86_64 ] || skip 'the test program generates x86-64 code'
}

# make_spy: ./spy is a Valgrind that adds its arguments to the file flags.
make_spy() {
	printf '#!/bin/sh\necho "$@" >>flags\nexec valgrind "$@"\n' >spy
	chmod +x spy
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
	tries=0
	until "$@"; do
		[ $((tries += 1)) -lt 1200 ] || fail "never came true: $*"
		sleep 0.1
	done
}

# started_job: notes the last background job as $job, to be stopped when the test ends.
started_job() {
	job=$!
	started="$started $job"
}

# ends_with STATUS JOB
ends_with() {
	job_status=0
	wait "$2" || job_status=$?
	started=$(echo "$started" | sed "s/ $2\$//; s/ $2 / /")
	equal "$job_status" "$1"
}

# gone FILE: the process whose id is in the file has ended.
gone() {
	[ -s "$1" ] || fail "$1 holds no process id"
	! kill -0 "$(cat "$1")" 2>/dev/null
}

# line_of PROGRAM WORD: the line of testdata/programs/PROGRAM.c whose comment is that word.
line_of() {
	grep -n "/\* $2 \*/" "$TESTDATA/programs/$1.c" | cut -d: -f1
}

# start_of PROGRAM FUNCTION: the line of its opening brace.
start_of() {
	echo $(($(grep -n "^[a-zA-Z].* $2(" "$TESTDATA/programs/$1.c" | cut -d: -f1) + 1))
}

clean_up() {
	for job in $started; do
		kill -KILL "$job" 2>/dev/null || :
	done
}
