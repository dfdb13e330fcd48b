/* Decodes machine code with Capstone, into terms that are the same for every machine. */
#ifndef CG_DECODER_H
#define CG_DECODER_H

#include "base/text.h"

enum cg_flow {
	CG_FLOW_NEXT,
	CG_FLOW_JUMP, /* To the address in `immediate`, perhaps on a condition. */
	CG_FLOW_CALL, /* To the address in `immediate`. */
	CG_FLOW_RETURN,
	CG_FLOW_INDIRECT, /* A jump or a call. */
};

/* From the least to the most far-reaching. */
enum cg_effect {
	CG_EFFECT_NONE, /* It changes only registers. */
	CG_EFFECT_STORES_ON_STACK,
	CG_EFFECT_STORES_IN_FRAME, /* Through the register that a frame pointer would be in. */
	CG_EFFECT_STORES_ELSEWHERE,
	CG_EFFECT_OTHER, /* Such as a system call, a fence, or reading the clock. */
};

/* A number in an instruction that the linker may have filled in. Zeroed if there is none. */
struct cg_operand {
	uint64_t value;
	bool is_address;    /* If not, it may still be one in a program with fixed addresses. */
	bool is_taken;      /* The value itself is the instruction's result. */
	uint8_t bytes_read; /* At that very address. */
};

struct cg_instruction {
	uint64_t address;
	uint8_t size;
	bool is_padding;
	enum cg_flow flow;
	enum cg_effect effect;
	struct cg_operand memory, immediate;
	uint8_t pattern[16]; /* Equal for instructions that differ only in those two operands. */
};

struct cs_insn;

/* What differs by machine. Each is in arch/, and has a row in decoder.c. */
struct cg_instruction_set {
	uint16_t machine; /* As ELF numbers them. */
	int capstone_arch, capstone_mode;
	/* The instruction comes in zeroed, but for its address, size and flow. False if Capstone
	 * has misread it. */
	bool (*describe)(const struct cs_insn *decoded, struct cg_span before,
			 struct cg_instruction *instruction);
	bool (*sets_up_frame_pointer)(struct cg_span function);
	/* Where a program's block of thread variables starts, from the thread pointer. */
	uint64_t (*thread_block_offset)(uint64_t size, uint64_t alignment);
};

extern const struct cg_instruction_set cg_amd64_instructions, cg_arm64_instructions;

/* Zeroed is closed. One thread at a time may use it. */
struct cg_decoder {
	const struct cg_instruction_set *set;
	size_t capstone;
	struct cs_insn *decoded;
};

/* False if there is none for the machine; `err` is set only if memory runs out. Close it either
 * way. */
bool cg_decoder_open(struct cg_decoder *decoder, uint16_t machine, struct cgdiff_error *err);
void cg_decoder_close(struct cg_decoder *decoder);
/* Decodes the instruction at this offset of `code`, which lies at `address`. False if it is not
 * known. */
bool cg_decode(const struct cg_decoder *decoder, struct cg_span code, size_t offset,
	       uint64_t address, struct cg_instruction *instruction);

#endif
