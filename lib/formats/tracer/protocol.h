/*
 * The stream from the Valgrind tool in cli/tracer/ to its reader. Both include this file, which is
 * the specification. It includes nothing, since the tool has no C library.
 *
 * All processes of a run write to the descriptor of Valgrind's log. So the stream is a mixture of
 * Valgrind's text, which has no zero byte, and of packets, which start with one. A packet may come
 * in the middle of a line. While there may be several writers, it is one write of at most PIPE_BUF
 * bytes, which none of them can tear.
 *
 *	u16 CG_PACKET_MARKER, u16 bytes of records that follow, u32 pid, records
 *
 * Numbers are little-endian. A record is a u32 with a kind in its low byte and a value above that.
 * More than a value travels ahead of its record, in DATA records, and is called its data below.
 * Strings there end in a zero byte.
 *
 * A process starts with START or FORK. Its targets and objects are its own, and last until its next
 * START. Threads are numbered as Valgrind does, but a forked child's first thread is always 1.
 */
#ifndef CG_TRACER_PROTOCOL_H
#define CG_TRACER_PROTOCOL_H

/* In Valgrind's banner, which is the first line unless -q is given. */
#define CG_TRACER_NAME "cgdiff"

enum {
	CG_PROTOCOL_VERSION = 1,
	CG_PACKET_MARKER = 0xc600,
	CG_PACKET_HEADER_BYTES = 8,
	CG_PACKET_BYTES = 4096, /* At most, with the header. */
	CG_RECORD_BYTES = 4,
	CG_RECORD_KIND_BITS = 8,
	CG_RECORD_MAX_VALUE = 0xffffff,
	CG_RECORD_MAX_DATA = 1 << 20,
	CG_LONGEST_PATH = 64, /* In steps. */
};

/* Each comment says what the value is. */
enum cg_record_kind {
	/* A target. Every kind up to this one is a call, after as many frames have ended. */
	CG_RECORD_LAST_CALL = 223,
	/* How many frames have ended. */
	CG_RECORD_RETURN,
	/* How many bytes follow, before padding to a whole record. They join the data. */
	CG_RECORD_DATA,
	/* The version. A new image starts in thread 1; in a known process, it came by exec. */
	CG_RECORD_START,
	/* The parent's pid. The parent waits until this is written. Calls for the open frames and
	 * signals for the running handlers follow. */
	CG_RECORD_FORK,
	/* Nothing. Data: a string for each word of the command. */
	CG_RECORD_COMMAND,
	/* The next object's number, from 1. Data: its path. */
	CG_RECORD_OBJECT,
	/* The next target's number, from 0, or an earlier one whose code was replaced.
	 * Data: u64 offset, u64 object or 0 for none, name. */
	CG_RECORD_TARGET,
	/* The thread that later records belong to. */
	CG_RECORD_THREAD,
	/* Nothing. The thread has ended, and its number is free. */
	CG_RECORD_THREAD_END,
	/* The signal whose handler starts. */
	CG_RECORD_SIGNAL,
	/* The signal whose handler has ended. */
	CG_RECORD_SIGNAL_END,
	/* The target that was that handler. */
	CG_RECORD_HANDLER,
	/* The number of a system call that starts. Data: its name, empty if unknown, and paths. */
	CG_RECORD_SYSCALL,
	/* Nothing. Data: the u64 result of the thread's system call, negative for an error. */
	CG_RECORD_RESULT,
	/* A target. Data: a u64 to add to each of its counts, in the order of cg_count_kind. */
	CG_RECORD_COUNTS,
	/* Nothing. The process has forked a child that is not recorded. */
	CG_RECORD_UNRECORDED_CHILD,
	/* The pid of a child that is over. Data: u64 signal that killed it, or 0. */
	CG_RECORD_REAPED,
	/* The exit status. It is the process's last record. */
	CG_RECORD_EXIT,
	/* Nothing. The same for a fatal signal, which Valgrind's report has named. */
	CG_RECORD_KILLED,
	/* The kinds of detail that follow, as bits of cg_kept. It comes before the first call. */
	CG_RECORD_KEEPS,
	/* The next path's number, from 0. It has one step. Data: u64 object, u64 cg_step_kind, and
	 * the u64 offsets of the instruction, of its function, of where it went and of where else
	 * it could have gone; 0 for none. */
	CG_RECORD_STEP,
	/* Likewise. Data: the u64 numbers of a path, and of one with one step that follows it. */
	CG_RECORD_LONGER_PATH,
	/* A path that the innermost frame has taken. */
	CG_RECORD_PATH,
};

/* The numbers are those of enum cgdiff_aspect. */
enum cg_kept {
	CG_KEPT_INPUT = 1,
	CG_KEPT_VALUES = 4,
	CG_KEPT_BRANCHES = 8,
	CG_KEPT_OUTPUT = 32,
};

enum cg_step_kind {
	CG_STEP_GOES_ON, /* A conditional branch is not taken. */
	CG_STEP_JUMPS,   /* It is. */
	CG_STEP_LANDS,   /* An indirect jump stays in the function. */
	CG_STEP_CALLS,   /* A call, a tail call or a system call. */
};

enum cg_count_kind {
	CG_COUNT_INSTRUCTIONS,
	CG_COUNT_INTEGER_OPERATIONS,
	CG_COUNT_FLOAT_OPERATIONS,
	CG_COUNT_LOADS,
	CG_COUNT_STORES,
	CG_COUNT_KERNEL_READ_BYTES,
	CG_COUNT_KERNEL_WRITTEN_BYTES,
	CG_COUNT_KINDS,
};

#endif
