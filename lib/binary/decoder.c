#include "binary/decoder.h"

#include <capstone.h>
#include <pthread.h>

static const struct cg_instruction_set *const sets[] = { &cg_amd64_instructions,
							 &cg_arm64_instructions };

/* Capstone sorts a global table when it first decodes, and takes no lock for that. */
static void decode_once(struct cg_decoder *decoder)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	cg_decode(decoder, (struct cg_span){ "\0\0\0", 4 }, 0, 0, &(struct cg_instruction){ 0 });
	pthread_mutex_unlock(&lock);
}

bool cg_decoder_open(struct cg_decoder *decoder, uint16_t machine, struct cgdiff_error *err)
{
	for (size_t i = 0; i < CG_COUNT(sets); i++)
		if (sets[i]->machine == machine)
			decoder->set = sets[i];
	if (!decoder->set ||
	    cs_open((cs_arch)decoder->set->capstone_arch, (cs_mode)decoder->set->capstone_mode,
		    &decoder->capstone) != CS_ERR_OK ||
	    cs_option(decoder->capstone, CS_OPT_DETAIL, CS_OPT_ON) != CS_ERR_OK)
		return false;
	decoder->decoded = cs_malloc(decoder->capstone);
	if (!decoder->decoded)
		return cg_fail_memory(err);
	decode_once(decoder);
	return true;
}

void cg_decoder_close(struct cg_decoder *decoder)
{
	if (decoder->decoded)
		cs_free(decoder->decoded, 1);
	if (decoder->capstone)
		cs_close(&decoder->capstone);
	*decoder = (struct cg_decoder){ 0 };
}

static bool is_in_group(const struct cg_decoder *decoder, cs_group_type group)
{
	return cs_insn_group(decoder->capstone, decoder->decoded, group);
}

static enum cg_flow flow_of(const struct cg_decoder *decoder)
{
	const bool calls = is_in_group(decoder, CS_GRP_CALL);
	if (is_in_group(decoder, CS_GRP_BRANCH_RELATIVE))
		return calls ? CG_FLOW_CALL : CG_FLOW_JUMP;
	if (is_in_group(decoder, CS_GRP_RET))
		return CG_FLOW_RETURN;
	return calls || is_in_group(decoder, CS_GRP_JUMP) ? CG_FLOW_INDIRECT : CG_FLOW_NEXT;
}

bool cg_decode(const struct cg_decoder *decoder, struct cg_span code, size_t offset,
	       uint64_t address, struct cg_instruction *instruction)
{
	const uint8_t *bytes = (const uint8_t *)code.at + offset;
	size_t length = code.length - offset;
	if (!cs_disasm_iter(decoder->capstone, &bytes, &length, &address, decoder->decoded))
		return false;
	*instruction = (struct cg_instruction){ .address = decoder->decoded->address,
						.size = (uint8_t)decoder->decoded->size,
						.flow = flow_of(decoder) };
	if (!decoder->set->describe(decoder->decoded, cg_span_head(code, offset), instruction))
		return false;
	if (is_in_group(decoder, CS_GRP_INT) || is_in_group(decoder, CS_GRP_PRIVILEGE))
		instruction->effect = CG_EFFECT_OTHER;
	return true;
}
