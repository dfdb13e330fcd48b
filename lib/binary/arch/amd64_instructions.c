/* The operands of x86-64 instructions. Capstone lists them in Intel's order: destination first. */
#include <capstone.h>
#include <elf.h>

#include "base/bytes.h"
#include "binary/decoder.h"

/* Moves a field of four or eight bytes out of the pattern. A shorter one holds no address. */
static uint64_t take_field(struct cg_instruction *instruction, size_t start, size_t end)
{
	uint8_t *field = instruction->pattern + start;
	if (start == 0 || end < start + sizeof(uint32_t))
		return 0;
	const bool is_wide = end - start >= sizeof(uint64_t);
	const uint64_t value = is_wide ? cg_load_u64(field) : (uint64_t)(int32_t)cg_load_u32(field);
	memset(field, 0, is_wide ? sizeof(uint64_t) : sizeof(uint32_t));
	return value;
}

/*
 * Capstone gives some scalar instructions the size of a whole register, such as comisd and the EVEX
 * form of vmulss. Their names tell the type that they read: at the end, or before the 2 of
 * cvtss2sd.
 */
static uint8_t size_of_operand(const cs_insn *decoded, const cs_x86_op *operand)
{
	struct cg_span name = cg_span_of(decoded->mnemonic);
	cg_take(&name, "v");
	if (operand->size != 16 || cg_starts_with(name, "p"))
		return operand->size;
	if (cg_starts_with(name, "cvt"))
		name.length = strcspn(name.at, "2");
	return cg_ends_with(name, "ss")   ? sizeof(float)
	       : cg_ends_with(name, "sd") ? sizeof(double)
					  : operand->size;
}

/* For a first operand in memory. Capstone's own flags take many stores for loads, such as movups.
 */
static bool only_reads(const cs_insn *decoded)
{
	const struct cg_span name = cg_span_of(decoded->mnemonic);
	return cg_starts_with(name, "prefetch") ||
	       cg_is_one_of(name,
			    "cmp test bt push nop mul imul div idiv fld fild fadd fiadd fsub "
			    "fsubr fisub fisubr fmul fimul fdiv fdivr fidiv fidivr fcom fcomp "
			    "ficom ficomp");
}

static enum cg_effect effect_of(const cs_insn *decoded)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const x86_op_mem *to = &x86->operands[0].mem;
	if (x86->prefix[0] == X86_PREFIX_LOCK ||
	    cg_is_one_of(
		    cg_span_of(decoded->mnemonic),
		    "ud2 hlt pause cpuid rdtsc rdtscp rdpmc rdpid rdrand rdseed lfence mfence "
		    "sfence in out fldcw fldenv frstor fninit fnclex ldmxcsr vldmxcsr wrfsbase "
		    "wrgsbase wrpkru xbegin xend xabort maskmovq maskmovdqu vmaskmovdqu movdir64b "
		    "clzero"))
		return CG_EFFECT_OTHER;
	if (x86->op_count == 0 || x86->operands[0].type != X86_OP_MEM || only_reads(decoded))
		return CG_EFFECT_NONE;
	if (to->segment == X86_REG_INVALID && to->base == X86_REG_RSP)
		return CG_EFFECT_STORES_ON_STACK;
	return to->segment == X86_REG_INVALID && to->base == X86_REG_RBP
		       ? CG_EFFECT_STORES_IN_FRAME
		       : CG_EFFECT_STORES_ELSEWHERE;
}

static void describe_memory(const cs_insn *decoded, const cs_x86_op *operand,
			    struct cg_instruction *instruction)
{
	/* Capstone's size of the displacement is wrong after a 0x66 prefix, so go by the offsets.
	 */
	const cs_x86_encoding *encoding = &decoded->detail->x86.encoding;
	const size_t end = encoding->imm_offset ? encoding->imm_offset : decoded->size;
	struct cg_operand *memory = &instruction->memory;
	memory->value = take_field(instruction, encoding->disp_offset, end);
	if (operand->mem.base != X86_REG_RIP)
		return;
	memory->value += decoded->address + decoded->size;
	memory->is_address = true;
	memory->is_taken = decoded->id == X86_INS_LEA;
	memory->bytes_read = memory->is_taken ? 0 : size_of_operand(decoded, operand);
}

static bool describe(const cs_insn *decoded, struct cg_span before,
		     struct cg_instruction *instruction)
{
	(void)before;
	const cs_x86 *x86 = &decoded->detail->x86;
	/* Capstone 4 reads one byte too many for a rounding mode, as in vsubpd {rn-sae}. */
	if (x86->avx_rm != X86_AVX_RM_INVALID && decoded->size != x86->encoding.modrm_offset + 1)
		return false;
	instruction->is_padding = decoded->id == X86_INS_NOP || decoded->id == X86_INS_ENDBR64;
	instruction->effect = effect_of(decoded);
	if (instruction->flow == CG_FLOW_JUMP || instruction->flow == CG_FLOW_CALL) {
		/* The short and the long form of a jump get one pattern. */
		cg_store_u32(instruction->pattern, decoded->id);
		instruction->immediate.value = (uint64_t)x86->operands[0].imm;
		instruction->immediate.is_address = true;
		return true;
	}
	memcpy(instruction->pattern, decoded->bytes, decoded->size);
	instruction->immediate.value =
		take_field(instruction, x86->encoding.imm_offset, decoded->size);
	instruction->immediate.is_taken =
		decoded->id == X86_INS_MOV || decoded->id == X86_INS_MOVABS;
	for (size_t i = 0; i < x86->op_count; i++)
		if (x86->operands[i].type == X86_OP_MEM) {
			describe_memory(decoded, &x86->operands[i], instruction);
			break;
		}
	return true;
}

/* An optional endbr64, then push %rbp and mov %rsp,%rbp. */
static bool sets_up_frame_pointer(struct cg_span function)
{
	cg_take(&function, "\xf3\x0f\x1e\xfa");
	return cg_take(&function, "\x55\x48\x89\xe5");
}

/* The block ends at the thread pointer. */
static uint64_t thread_block_offset(uint64_t size, uint64_t alignment)
{
	return -((size + alignment - 1) / alignment * alignment);
}

const struct cg_instruction_set cg_amd64_instructions = {
	.machine = EM_X86_64,
	.capstone_arch = CS_ARCH_X86,
	.capstone_mode = CS_MODE_64,
	.describe = describe,
	.sets_up_frame_pointer = sets_up_frame_pointer,
	.thread_block_offset = thread_block_offset,
};
