/*
 * libbabeltrace2 reports a gap between two packets, but none before the first, and it keeps their
 * sequence numbers to itself. So these are read from the header, which is fixed since LTTng 2.8.
 */

#include <stdlib.h>

#include "base/bytes.h"
#include "formats/ctf/ctf.h"

enum {
	CHANNEL_AT = 20,
	PROCESSOR_AT = 24,
	SEQUENCE_AT = 64,
	HEADER_BYTES = 72,
};

/* Before 2.8 there is no such number, and a copy that babeltrace2 wrote has it elsewhere. */
static bool has_known_header(const char *folder)
{
	static const char *const fields[] = { " stream_instance_id;", " timestamp_end;",
					      " content_size;", " packet_size;",
					      " packet_seq_num;" };
	char bytes[16 << 10];
	struct cg_span metadata = cg_ctf_read_head(folder, CG_CTF_METADATA, bytes, sizeof(bytes));
	for (size_t i = 0; i < CG_COUNT(fields); i++) {
		const size_t at = cg_find(metadata, fields[i]);
		if (at == CG_NOT_FOUND)
			return false;
		metadata = cg_span_from(metadata, at);
	}
	return true;
}

bool cg_lttng_count_overwritten(const struct cg_strings *trace, uint64_t *packets,
				struct cgdiff_error *err)
{
	struct cg_strings files = { 0 };
	struct cg_map firsts = { 0 }; /* Of each stream, which may span several files; plus 1. */
	bool ok = true;
	for (size_t i = 0; ok && i < trace->count; i++)
		ok = !has_known_header(trace->at[i]) || cg_ctf_glob(trace->at[i], "*", &files, err);
	for (size_t i = 0; ok && i < files.count; i++) {
		char header[HEADER_BYTES];
		if (cg_ctf_read_head(files.at[i], "", header, sizeof(header)).length <
			    sizeof(header) ||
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
