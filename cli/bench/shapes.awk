# Writes side 0 or 1 of a pair of logs that stretches one dimension. Set shape, size and side.
function call(depth, name, object) {
	# As in a real log, each function has an address of its own.
	if (shape != "names" && !(name in address))
		address[name] = ++functions
	printf "%s> %s(0x0, 0x0, ...) [%s / 0x%x0]\n", substr("   ", 1, depth), name, object,
		shape == "names" ? ++functions : address[name]
}

function enter(thread) {
	printf ">> thread %d (was %d)\n", thread, current
	current = thread
}

function start(thread, entry) {
	enter(thread)
	call(1, "start_thread", "libc.so.6")
	call(2, entry, "demo")
}

function work(thread,    i) {
	enter(thread)
	for (i = 0; i < size / 2; i++)
		call(3, "task" thread "_" i * i % 97, "demo")
}

BEGIN {
	current = 1
	call(1, "main", "demo")
	for (i = 0; shape == "names" && i < size; i++)
		call(2, "f" i, "demo")
	for (i = 0; shape == "differences" && i < size; i++) {
		call(2, "step" i % 7, "demo")
		call(3, side ? "new" : "old", "demo")
	}
	for (i = 0; shape == "threads" && i < size; i++) {
		start(2, "serve")
		call(3, "request" (side ? size - 1 - i : i) % 1000, "demo")
		call(3, side && i % 10 == 0 ? "retry" : "reply", "demo")
	}
	# The threads are all alive at once, and take turns of five calls.
	for (i = 0; shape == "busy" && i < size; i++)
		start(i + 2, "serve")
	for (i = 0; shape == "busy" && i < size * 800; i++) {
		enter(i % size + 2)
		for (k = 0; k < 5; k++)
			call(3, "f" (i % size * 7 + int(i / size) + k) % 50, "demo")
	}
	# Each side runs one worker to its end before the other, in opposite orders.
	if (shape == "skew") {
		start(2, "left")
		start(3, "right")
		work(2 + side)
		work(3 - side)
	}
	enter(1)
	call(2, side ? "fail" : "finish", "demo")
	print "==1== Events    : Ir\n==1== Collected : 1"
}
