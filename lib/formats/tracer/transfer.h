/* The payload of CG_EVENT_INPUT and CG_EVENT_OUTPUT, as cgdiff-dump(5) describes it. */
#ifndef CG_TRANSFER_H
#define CG_TRANSFER_H

#include "base/bytes.h"
#include "base/text.h"
#include "trace/event.h"
#include "wire/protocol.h"

/*
 * It differs from the tracer's record in three ways. A path within the run's
 * first folder is relative. The standard streams have offsets. A variable's or a locale's number is
 * a hash of its value, less what differs between equal runs.
 */
struct cg_transfer {
	enum cg_transfer_kind kind;
	bool at_exit;
	uint64_t number;
	struct cg_span name, bytes;
};

/* False if it is malformed. The transfer points into the payload. */
bool cg_parse_transfer(struct cg_span payload, struct cg_transfer *transfer);

/* The reverse. The name is no longer than a parsed one can be. */
struct cg_span cg_format_transfer(const struct cg_transfer *transfer,
				  char payload[CG_MAX_PAYLOAD_BYTES]);

/* One of the u64 that its bytes are, or 0 if it has too few. */
static inline uint64_t cg_transfer_field(const struct cg_transfer *transfer, size_t index)
{
	return index < transfer->bytes.length / sizeof(uint64_t)
		       ? cg_load_u64(transfer->bytes.at + index * sizeof(uint64_t))
		       : 0;
}

static inline bool cg_is_standard_stream(struct cg_span name)
{
	return cg_starts_with(name, "std") && cg_is_one_of(name, "stdin stdout stderr");
}

#endif
