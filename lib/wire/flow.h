/*
 * The flow of a run: every value that its instructions computed, loaded and stored. The tracer
 * sends it packed in FLOW records, and dumps keep it as it is here. Who wrote each value is worked
 * out by the reader.
 *
 * It is a sequence of little-endian u64 words. A record starts with a head: a cg_flow_kind in the
 * low byte, and a value above that. Text is padded with zero bytes to whole words.
 */
#ifndef CG_WIRE_FLOW_H
#define CG_WIRE_FLOW_H

/* Each comment says what the value is, and which words follow. */
enum cg_flow_kind {
	/* A block runs. Its number, and above CG_FLOW_CUT_SHIFT the offset plus 1 of the
	 * instruction that faulted, if one did. The words that its effects take follow. */
	CG_FLOW_RUN,
	/* Describes the next block, numbered from 0. The number of its effects. Then its link-time
	 * address, its address in memory, the words that a run takes, the words of text, the text
	 * (the base name of its object, and its function), and a word for each effect. */
	CG_FLOW_BLOCK,
	CG_FLOW_PROCESS, /* The pid that later records belong to. The reader of the stream adds it.
			  */
	CG_FLOW_START,   /* Nothing. A new program starts, with no memory and no blocks. */
	CG_FLOW_FORK,    /* The parent's pid. The process is a copy of it. */
	CG_FLOW_THREAD,  /* The thread that later records belong to. */
	CG_FLOW_NEW_THREAD, /* The number of one that is being made. */
	CG_FLOW_SIGNAL,     /* Nothing. The registers are saved for a handler, */
	CG_FLOW_SIGNAL_END, /* and restored. */
	CG_FLOW_RESULT,     /* The offset of the register that a system call sets; its value. */
	CG_FLOW_FILLED, /* The length of the memory that the system call has written; its address.
			 */
	CG_FLOW_MAPPED, /* Likewise, of memory whose content is new. */
	/* A channel is a file, a pipe, or a string of the command line or the environment. */
	CG_FLOW_CHANNEL, /* The words of its name; its id, and the name. */
	/* The number of bytes; the channel's id, the offset there or CG_FLOW_NEXT, the address in
	 * memory, and the bytes. */
	CG_FLOW_READ,
	CG_FLOW_WRITE,
	CG_FLOW_UNWRITTEN, /* How many of the last bytes were not written after all; the channel. */
	CG_FLOW_END,       /* Nothing. The budget of instructions is spent. */
	CG_FLOW_KINDS,
};

#define CG_FLOW_NEXT (~0ULL)

enum {
	CG_FLOW_KIND_BITS = 8,
	CG_FLOW_CUT_SHIFT = 40,
	CG_FLOW_MOST_WORDS = 2048, /* In one record. */
	/* In a piece of whole records. To look at one instruction, the walk back replays its piece.
	 */
	CG_FLOW_USUAL_WORDS = 2048,
	/* Registers are bytes of Valgrind's guest state. Those after it hold a block's temporaries.
	 */
	CG_FLOW_GUEST_BYTES = 1024,
	CG_FLOW_REGISTER_BYTES = 4096,
	CG_FLOW_WIDEST = 32, /* The bytes of a value. */
};

/* What an instruction does. Unless a comment says otherwise, it takes no word of a run. */
enum cg_effect_kind {
	CG_EFFECT_INSTRUCTION, /* One starts at offset `place`; `other` stands for its operation. */
	CG_EFFECT_ALIAS,       /* The register at `place` can later be read at `other` too. */
	CG_EFFECT_READ,        /* Of the register at `place`. */
	CG_EFFECT_LOAD,   /* It takes the address, which is 0 if nothing is loaded; the value. */
	CG_EFFECT_WRITE,  /* To the register at `place`, which DWARF numbers `other`; the value. */
	CG_EFFECT_STORE,  /* As a load. */
	CG_EFFECT_TEST,   /* It takes 1 if the block is left here. `other` is 1 for a branch. */
	CG_EFFECT_CALL,   /* It takes the stack pointer afterwards, as if a call pushed its return
			     address. */
	CG_EFFECT_RETURN, /* Likewise. */
	CG_EFFECT_JUMP,   /* To a computed address. */
	CG_EFFECT_SYSCALL,
	CG_EFFECT_KINDS,
};

enum cg_effect_flag {
	CG_EFFECT_FOR_ADDRESS = 1, /* What is read only serves to find a place in memory. */
	CG_EFFECT_SAME_VALUE = 2,  /* The value takes no words: it is the last one that did. */
	CG_EFFECT_OF_FLAGS = 4,    /* The register holds condition codes. */
	CG_EFFECT_ON_STACK = 8,    /* The instruction is a push or a pop. */
};

#define CG_NO_DWARF_REGISTER 0xffff

struct cg_flow_effect {
	unsigned char kind, flags, size, unused;
	unsigned short place, other;
};

#endif
