/*
 * The stream from the Valgrind tool in cli/tracer/ to its reader. Both include this file, which is
 * the specification. It includes no system header, since the tool has no C library.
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

#include "wire/transfers.h"

/* In Valgrind's banner, which is the first line unless -q is given. */
#define CG_TRACER_NAME "cgdiff"

/* Valgrind's words before the path of a file that it cannot read. The tool uses them too. */
#define CG_UNREAD_FILE_MESSAGE "When reading debug info from "
/* What the tool says among Valgrind's text, where Valgrind itself changes a program in silence or
 * does not say enough. formats/valgrind_limits.c reads both. */
#define CG_SAYS_ROUNDING "The program sets a rounding mode"
#define CG_SAYS_SUBNORMAL "A subnormal number was not flushed to zero"
#define CG_SAYS_LONG_DOUBLE "The program computes with long double"
#define CG_SAYS_HEAP "The program's own brk was refused"
#define CG_SAYS_MAPPING "A mapping that the kernel grants was refused; bytes: "
#define CG_SAYS_STACK "The stack ended short of its limit; bytes: "
#define CG_SAYS_NOT_STARTED "The program ended before its entry point"
#define CG_SAYS_GO "Go programs are not supported"

/* The key of a FACT record that follows the frames which a forked child inherits. */
#define CG_FACT_INHERITED "inherited"
/* The process dies rather than overwrite this file, which the other run has written. */
#define CG_FACT_WOULD_MIX "would-mix"

/* The tool sees more of some calls than callgrind does, and puts one of these behind the name. */
#define CG_MARK_TAIL_CALL " [tail call]" /* A jump to a function without a symbol. */
#define CG_MARK_CALLBACK " [callback]"   /* The program gave this function to the C library. */
#define CG_MARK_RESUMED " [resumed]"     /* An open frame of a coroutine that goes on. */

/* How the names start that Catch2 and doctest give test cases; a number follows. Where it can, the
 * tool puts TEST_CASE("the title") in their place. */
#define CG_NUMBERED_TESTS                                                                          \
	"____C_A_T_C_H____T_E_S_T____", "C_A_T_C_H_T_E_S_T_", "CATCH2_INTERNAL_TEST_",             \
		"C_A_T_C_H_T_E_M_P_L_A_T_E_", "CATCH2_INTERNAL_TEMPLATE_", "_DOCTEST_ANON_FUNC_",  \
		"DOCTEST_ANON_FUNC_", "DOCTEST_ANON_TMP_"
#define CG_TEST_TITLE "TEST_CASE(\""

#define CG_RETPOLINE_NAME "__x86_indirect_thunk"

enum {
	CG_PROTOCOL_VERSION = 2,
	CG_PACKET_MARKER = 0xc600,
	CG_PACKET_HEADER_BYTES = 8,
	CG_PACKET_BYTES = 4096, /* At most, with the header. */
	CG_RECORD_BYTES = 4,
	CG_RECORD_KIND_BITS = 8,
	CG_RECORD_MAX_VALUE = 0xffffff,
	CG_RECORD_MAX_DATA = 1 << 20,
	CG_LONGEST_WAY = 64, /* The most steps in one path. */
};

/* Each comment says what the value is. */
enum cg_record_kind {
	/* A target. Each kind up to this one is a call, and says how many frames ended before it.
	 * If more did, a RETURN comes first. */
	CG_RECORD_LAST_CALL = 63,
	/* How many frames have ended. */
	CG_RECORD_RETURN,
	/* How many bytes follow, before padding to a whole record. They join the data. */
	CG_RECORD_DATA,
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
	/* The kinds of detail that follow, as cg_kept_aspect bits. It comes before the first call.
	 */
	CG_RECORD_KEEPS,
	/* The next path's number, from 0. It has one step. Data: u64 object, u64 cg_way, and
	 * the u64 offsets of the instruction, of its function, of where it went and of where else
	 * it could have gone; 0 for none. */
	CG_RECORD_STEP,
	/* Likewise. Data: the u64 numbers of a path, and of one with one step that follows it. */
	CG_RECORD_LONGER_PATH,
	/* A path that the innermost frame has taken. */
	CG_RECORD_PATH,
	/* Nothing. Data: the folder in which the image starts. */
	CG_RECORD_FOLDER,
	/* A cg_transfer_kind, for both. Data: u64 number, name, and any bytes. */
	CG_RECORD_INPUT,
	CG_RECORD_OUTPUT,
	/* The target just named. Data: the signature that came with its plan; see value_plan.h. */
	CG_RECORD_SIGNATURE,
	/* How many frames lie above the one that gets them. Data: u32 target, then the values. */
	CG_RECORD_ARGUMENTS,
	/* Likewise, for the result of a frame that is about to end. */
	CG_RECORD_RETURNED,
	/* Nothing. Data: a reading, as value_plan.h describes. */
	CG_RECORD_READING,
	/* How many words. Data: whole records of flow; see flow.h and packed_words.h. */
	CG_RECORD_FLOW,
	/* Nothing. Data: a key of variation.h, and its value. */
	CG_RECORD_FACT,

	/* The version. A new image starts in thread 1; in a known process, it came by exec. This
	 * kind keeps its number, so that every reader can refuse another version by name. */
	CG_RECORD_START = 226,
};

/* The numbers are those of enum cgdiff_aspect. */
enum cg_kept_aspect {
	CG_KEPT_INPUT = 1,
	CG_KEPT_VALUES = 4,
	CG_KEPT_BRANCHES = 8,
	CG_KEPT_OUTPUT = 32,
};

/* Where control goes from a step. Dumps have these numbers too. */
enum cg_way {
	CG_WAY_ON,      /* A conditional branch is not taken. */
	CG_WAY_JUMP,    /* A conditional branch is taken. */
	CG_WAY_LANDING, /* An indirect jump stays in the function. */
	CG_WAY_CALL,    /* A call, a tail call or a system call. */
	CG_WAYS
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
