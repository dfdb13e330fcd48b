# Turns a call tree such as main(load(read) run) into a level 1 log, one call to a line from line 3.
# A word such as @2 goes on in that thread.
BEGIN {
	thread = 1
	print "==1== Callgrind, a call-graph generating cache profiler"
	print "==1== Command: ./demo"
	depth = 1
}
{
	gsub(/[()]/, " & ")
	for (i = 1; i <= NF; i++) {
		if ($i == "(" || $i == ")") {
			depth += $i == "(" ? 1 : -1
			continue
		}
		if ($i ~ /^@/) {
			printf ">> thread %d (was %d)\n", substr($i, 2), thread
			thread = substr($i, 2)
			continue
		}
		for (column = 1; column <= depth && column <= 40; column++)
			printf "%s", column % 4 ? " " : "."
		printf "> %s(0x0, 0x0, ...) [demo / 0x1000]\n", $i
	}
}
END {
	print "==1== Events    : Ir"
	print "==1== Collected : 1"
}
