# shellcheck shell=sh
# cgdiff listen.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# listen COUNT OPTION...: starts cgdiff listen as $listener, and waits for its instructions.
listen() {
	need valgrind
	count=$1
	shift
	: >err
	cgdiff listen "$@" >out 2>err &
	started_job
	listener=$job
	eventually has_instructions
}

has_instructions() {
	[ "$(grep -c 'PROGRAM$' err)" -eq "$count" ]
}

# told N: the Nth Valgrind command that it printed.
told() {
	sed -n 's/ PROGRAM$//p' err | sed -n "$1p"
}

test_sides_may_start_one_after_the_other() {
	compile orders
	listen 2 --port-a 0 --port-b 0 --format json
	has err '--log-socket=127.0.0.1:'
	# Far more than a socket and the queues hold: B must end while nothing is known of A.
	$(told 2) ./orders d 70000 80000
	$(told 1) ./orders d 0 80000
	ends_with 1 "$listener"
	json '[.first.ordinal, .first.b.next, .totals.hunks, .warnings]' '[70000,"rebuild_index",1,[]]'
}

test_one_port_stores_a_dump() {
	compile orders
	listen 1 --port-a 0 -o run.cgd
	$(told 1) ./orders d 2 3
	ends_with 0 "$listener"
	callgrind run.log ./orders d 2 3
	expect 0 cgdiff run.log run.cgd
}

test_a_side_that_disconnects_early_is_reported() {
	compile habits
	listen 2 --port-a 0 --port-b 0
	$(told 1) ./habits hang n a
	$(told 2) ./habits hang s b &
	started_job
	eventually test -f b
	kill -KILL "$job"
	ends_with 137 "$job"
	ends_with 2 "$listener"
	has err 'B disconnected early'
	has out 'cut off'
}

test_a_side_that_never_comes_is_trouble() {
	expect 2 cgdiff listen --port-a 0 --port-b 0 --timeout 0.2
	has err 'no call had been logged when the timeout of 0.2 s ran out'
}

test_a_port_in_use_and_wrong_options_are_refused() {
	listen 1 --port-a 0 -o run.cgd --bind localhost
	port=$(told 1 | sed 's/.*://')
	expect 2 cgdiff listen --port-a "$port" -o other.cgd
	has err "cannot listen on 127.0.0.1:$port: Address already in use"
	expect 2 cgdiff listen --port-a 0
	expect 2 cgdiff listen --port-a 70000 --port-b 0
	expect 2 cgdiff listen --port-a 0 --port-b 0 --bind nowhere
	has err 'IPv4'
}

test_other_connections_do_not_hold_a_port() {
	need bash
	compile orders
	listen 1 --port-a 0 -o run.cgd
	# shellcheck disable=SC2016
	bash -c 'for i in $(seq 200); do
			exec {fd}<>"/dev/tcp/127.0.0.1/$1"
			case $i in
			*0) printf "GET / HTTP/1.1\r\nHost: localhost\r\n" >&$fd ;;
			*1) printf "==" >&$fd ;;
			*2) exec {fd}>&- ;;
			esac
		done
		touch connected
		exec sleep 600' bash "$(told 1 | sed 's/.*://')" &
	started_job
	eventually test -f connected
	$(told 1) ./orders d 2 3
	ends_with 0 "$listener"
	equal "$(grep -c 'send no Valgrind log' err)" 1
	callgrind run.log ./orders d 2 3
	expect 0 cgdiff run.log run.cgd
}

test_the_manuals_command_keeps_a_child_out_of_the_log() {
	need bash
	echo 'int fork(void), wait(int *); void child(void) {} void parent(void) {}
		int main(void) { if (fork()) { wait(0); parent(); } else child(); }' >forks.c
	"$CC" -w -o forks forks.c
	listen 1 --port-a 0 -o run.cgd
	lacks err --child-silent-after-fork
	bash -c "$(told 1 | sed 's,--log-socket=\(.*\):,--child-silent-after-fork=yes --log-fd=200 ./forks 200>/dev/tcp/\1/,')"
	ends_with 0 "$listener"
	expect 0 cgdiff show run.cgd
	has out parent
	lacks out child
	lacks err 'two processes'
}

test_no_input_is_replaced() {
	echo 'ignore x' >input
	for option in --rules --jit-map-a --binary-a; do
		expect 2 cgdiff listen --port-a 0 $option input -o ./input
		has err 'is an input'
		expect 2 cgdiff listen --port-a 0 --port-b 0 $option input -o ./input
		has err 'is an input'
	done
	equal "$(cat input)" 'ignore x'
}
