/*
 * libbabeltrace2 reports a gap between two packets, but none before the first, and it keeps their
 * sequence numbers to itself. So these are read from the header, which is fixed since LTTng 2.8.
 */
#include "formats/ctf/overwritten.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "base/map.h"
#include "formats/ctf/folder.h"

enum {
	CHANNEL_AT = 20,
	PROCESSOR_AT = 24,
	SEQUENCE_AT = 64,
	HEADER_BYTES = 72,
};

bool cg_lttng_count_overwritten(const char *trace, uint64_t *packets, struct cgdiff_error *err)
{
	struct cg_strings files = { 0 };
	struct cg_map firsts = { 0 }; /* Of each stream, which may span several files; plus 1. */
	bool ok = cg_ctf_list_folder(trace, &files, err);
	for (size_t i = 0; ok && i < files.count; i++) {
		char header[HEADER_BYTES];
		if (cg_ctf_read_head(files.at[i], header, sizeof(header)) < sizeof(header) ||
		    cg_load_u32(header) != CG_CTF_PACKET_MAGIC)
			continue;
		const uint64_t stream = (uint64_t)cg_load_u32(header + CHANNEL_AT) << 32 |
					cg_load_u32(header + PROCESSOR_AT);
		const uint64_t first = CG_MIN(cg_load_u64(header + SEQUENCE_AT), UINT32_MAX) + 1;
		const uint64_t known = cg_map_get(&firsts, stream);
		if (known == 0 || first < known)
			ok = cg_map_set(&firsts, stream, first, err);
	}
	for (size_t i = 0; i < firsts.slot_count; i++)
		if (firsts.slots[i].value != 0)
			*packets += firsts.slots[i].value - 1;
	free(firsts.slots);
	cg_strings_free(&files);
	return ok;
}
