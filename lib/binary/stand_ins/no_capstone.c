/* Takes the place of the decoder in a build without Capstone: no machine is known. */
#include "binary/decoder.h"

bool cg_decoder_open(struct cg_decoder *decoder, uint16_t machine, struct cgdiff_error *err)
{
	(void)decoder, (void)machine, (void)err;
	return false;
}

void cg_decoder_close(struct cg_decoder *decoder)
{
	(void)decoder;
}

bool cg_decode(const struct cg_decoder *decoder, struct cg_span code, size_t offset,
	       uint64_t address, struct cg_instruction *instruction)
{
	(void)decoder, (void)code, (void)offset, (void)address, (void)instruction;
	return false;
}
