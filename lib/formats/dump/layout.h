/* The bytes of a dump. cgdiff-dump(5) is the specification. */
#ifndef CG_DUMP_LAYOUT_H
#define CG_DUMP_LAYOUT_H

#include "base/bytes.h"

#define CG_DUMP_MAGIC "\211CGD\r\n\032\n"

enum {
	CG_DUMP_VERSION = 3, /* The only one that is written. old_versions.h reads the others. */
	CG_MAGIC_BYTES = 8,
	CG_HEADER_BYTES = 12, /* Magic, version. */

	/* A block: type, stored size, plain size, a zstd frame, a checksum of all that. */
	CG_BLOCK_STORED_AT = 4,
	CG_BLOCK_PLAIN_AT = 8,
	CG_BLOCK_HEAD_BYTES = 12,
	CG_CHECKSUM_BYTES = 8,
	CG_MAX_BLOCK_BYTES = 64 << 20,

	CG_INDEX_ENTRY_BYTES = 28, /* Type, offset, calls before it, line at its start. */

	/* The trailer: the index's offset, calls, digest, a checksum over the whole file, magic. */
	CG_TRAILER_CALLS_AT = 8,
	CG_TRAILER_DIGEST_AT = 16,
	CG_TRAILER_CHECKSUM_AT = 32,
	CG_TRAILER_MAGIC_AT = 40,
	CG_TRAILER_BYTES = 48,
};

enum cg_block_type {
	CG_BLOCK_FACTS = 1,
	CG_BLOCK_SYMBOLS = 2,
	CG_BLOCK_EVENTS = 3,
	CG_BLOCK_INDEX = 4,
	CG_BLOCK_COUNTS = 5,
	CG_BLOCK_FLOW = 6, /* It is optional. */
	CG_BLOCK_TYPES,
};

/* In a block's type: a reader that does not know the type may skip the block. */
#define CG_OPTIONAL_BLOCK 0x80000000U

/* A common call takes one word: symbol, depth, and whether it is capped. */
enum {
	CG_SHORT_SYMBOL_BITS = 20,
	CG_SHORT_DEPTH_BITS = 10,
	CG_SHORT_CAPPED_BIT = 30,
};

/* Any other event takes two words: its tag with these flags, then its value. The flags lie in bits
 * that no depth needs, so they cost no space. */
#define CG_EXTENDED_EVENT 0x80000000U  /* Always set. */
#define CG_OPTIONAL_EVENT 0x00800000U  /* A reader that does not know the kind may skip it. */
#define CG_PAYLOAD_FOLLOWS 0x00400000U /* The value is its length. */
#define CG_EVENT_FLAG_BITS (CG_EXTENDED_EVENT | CG_OPTIONAL_EVENT | CG_PAYLOAD_FOLLOWS)
#define CG_EXTENDED_EVENT_BYTES (2 * sizeof(uint32_t))

/* A payload follows its event, filled up to whole words. */
static inline size_t cg_padded_length(uint32_t length)
{
	return (length + sizeof(uint32_t) - 1) / sizeof(uint32_t) * sizeof(uint32_t);
}

#endif
