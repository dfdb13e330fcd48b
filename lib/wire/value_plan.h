/*
 * How the Valgrind tool learns where a function's values are, and how it writes them down. The tool
 * includes this file too, so it includes nothing.
 *
 * The tool cannot read debug information. Before a function first runs, it sends a question over a
 * SOCK_SEQPACKET socket, and waits for the plan. Both ends are on one machine.
 */
#ifndef CG_VALUE_PLAN_H
#define CG_VALUE_PLAN_H

enum {
	CG_MOST_READS = 28, /* For the arguments, and again for the result. They fit a payload. */
	CG_MOST_BUFFERS = 8,
	CG_LONGEST_TEXT = 512, /* Of a longer one, the start is kept, with a hash of the rest. */
	CG_TEXT_START_BYTES = 128,
	CG_OBJECT_PATH_BYTES = 4096,
	CG_SIGNATURE_BYTES = 4096,
};

struct cg_plan_request {
	unsigned long long tag;     /* An answer may be left over from a process that was killed. */
	unsigned long long address; /* Of the function, at link time. */
	char path[CG_OBJECT_PATH_BYTES]; /* The message ends with its zero byte. */
};

/* Below these, a base is a register by its number in DWARF. */
enum cg_base {
	CG_BASE_RESULT_ADDRESS = 253, /* Where the caller wanted a result in memory. */
	CG_BASE_ENTRY_SP =
		254, /* The stack pointer on entry, as if a call pushed its return address. */
	CG_BASE_NONE = 255,
};

/* Where at most 64 bits are. With no load they are in the base. With one they are in memory, at the
 * base plus the first offset. With two, that memory holds a pointer, and the second is added. */
struct cg_value_location {
	int offsets[2];
	unsigned char base, loads;
	unsigned char shift, bits; /* The lowest `shift` bits are skipped. */
};

enum cg_read_kind {
	CG_READ_BITS,
	CG_READ_INTEGER,     /* It may hold an address, or the number of a line. */
	CG_READ_POINTER,     /* Gives 0 or 1. */
	CG_READ_LONG_DOUBLE, /* Gives a double, which is all that Valgrind computes with. */
	/* The first three kinds of text end at a zero byte, if not at their bound. */
	CG_READ_TEXT,
	CG_READ_TEXT_OF_LENGTH,
	CG_READ_TEXT_UP_TO,
	CG_READ_STRING,        /* The bound is its exact length. */
	CG_READ_LIBCXX_STRING, /* The location is the first word of libc++'s std::string. */
};

enum cg_read_flag {
	CG_READ_MAY_BE_OUTPUT = 1, /* The callee may be meant to fill the memory, not to read it. */
	CG_READ_MAY_BE_BINARY = 2, /* It is a text only if it has no control characters. */
	CG_READ_NAMES_LINE = 4,    /* By its name, it is the number of a line. */
	CG_READ_BOUND_IS_GUESS = 8, /* It does not hold for a text that surely has an end. */
};

struct cg_read {
	struct cg_value_location at, bound; /* The bound is a text's length, or its end. */
	unsigned char kind, flags;
};

/* Local variables that the function may pass on before it has set all their bytes. */
struct cg_buffer {
	struct cg_value_location start; /* With one load. */
	unsigned bytes;
	unsigned ends_texts; /* It is one array, and shares its place with nothing else. */
};

enum cg_plan_kind {
	CG_PLAN_NONE,
	CG_PLAN_NONE_IN_OBJECT, /* There is no use in asking again. A signature may say why. */
	CG_PLAN_READ,
};

/* The first byte of a signature. */
enum cg_signature_kind {
	CG_SIGNATURE_OF_FUNCTION, /* Its fields follow. */
	CG_SIGNATURE_OF_OBJECT,   /* Its name follows, empty for any, and why it has no values. */
};

struct cg_plan {
	unsigned long long tag;
	unsigned kind;
	unsigned delay; /* The arguments are in place this many bytes into the function. */
	unsigned argument_reads, result_reads, buffer_count, signature_bytes;
	struct cg_buffer buffers[CG_MOST_BUFFERS];
	struct cg_read reads[2 * CG_MOST_READS];
	char signature[CG_SIGNATURE_BYTES]; /* See signature.h. The message ends with it. */
};

/*
 * Each read gives a byte with its form above a count, then that many bytes of a number, whose upper
 * bytes are zero. For a text, that number is the length, and the text follows.
 */
enum cg_form {
	CG_FORM_NUMBER,
	CG_FORM_MAPPED, /* A number that lies within the program's memory, perhaps by chance. */
	CG_FORM_TEXT,
	CG_FORM_START_OF_TEXT,
	CG_FORM_MISSING, /* The memory could not be read. */
	CG_FORM_ADDRESS, /* A number that the program has also used as a pointer. */
	/* These are notes on the value that follows. */
	CG_FORM_SET_BYTES, /* How many of its bytes were surely set. The others may be stale. */
	CG_FORM_REST_HASH, /* Of all that follows the start of a text. */
	CG_FORM_CALL_LINE, /* The line that made the call, if the value could stand for it. */
	CG_FORMS,
};

enum {
	CG_FORM_SHIFT = 4
};

/* A reading is one of these as a u64, and then a u64 or a name. */
enum cg_reading_kind {
	CG_READING_PID,           /* Or a thread's id. */
	CG_READING_CLOCK,         /* In nanoseconds. */
	CG_READING_PROGRAM,       /* Its name, as it was started. */
	CG_READING_INVENTED_NAME, /* The last part of a path that mkstemp or a similar function made
				     up. */
	CG_READING_SECRET,        /* A fingerprint, as trace/secrets.h describes. */
	CG_READING_CUT_TEXT, /* Nothing. A long text was not read to its end, and more may follow.
			      */
	CG_READING_VARIABLE, /* NAME=value. It is searched for secrets, and never stored. */
};

#endif
