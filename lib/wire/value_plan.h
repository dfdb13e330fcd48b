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
	CG_LONGEST_TEXT = 128,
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
	CG_BASE_STACK = 253,  /* Memory, from the stack pointer on entry. */
	CG_BASE_RESULT = 254, /* Memory, from the address that the function returns. */
	CG_BASE_NONE = 255,
};

/* Where some bits are: at most 64, with the `shift` that are skipped. */
struct cg_value_location {
	int offset; /* In bytes. */
	unsigned char base, shift, bits;
};

enum cg_read_kind {
	CG_READ_BITS,
	CG_READ_INTEGER,     /* It may hold an address. */
	CG_READ_POINTER,     /* Gives 0 or 1. */
	CG_READ_LONG_DOUBLE, /* Gives a double, which is all that Valgrind computes with. */
	CG_READ_TEXT,
	CG_READ_TEXT_OF_LENGTH,
	CG_READ_TEXT_UP_TO,
};

struct cg_read {
	struct cg_value_location spot, bound; /* The bound is a text's length, or its end. */
	unsigned kind;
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
	unsigned argument_reads, result_reads, signature_bytes;
	struct cg_read reads[2 * CG_MOST_READS];
	char signature[CG_SIGNATURE_BYTES]; /* See signature.h. The message ends with it. */
};

/*
 * Each read gives a byte with its form above a count, then that many bytes of a number, whose upper
 * bytes are zero. For a text, that number is the length, and the text follows.
 */
enum cg_form {
	CG_FORM_NUMBER,
	CG_FORM_ADDRESS, /* A number that is also an address in the program's memory. */
	CG_FORM_TEXT,
	CG_FORM_START_OF_TEXT,
	CG_FORM_MISSING, /* The memory could not be read. */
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
	CG_READING_VARIABLE,      /* NAME=value. It is searched for secrets, and never stored. */
};

#endif
