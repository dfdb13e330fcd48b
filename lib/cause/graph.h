/*
 * One run as a graph. A node is an instruction as it ran, with the values that it read and made,
 * and for each that it read, the node that had written it. Nodes are numbered from 1 as they ran.
 *
 * The graph is far larger than the flow that it comes from. So only a few chunks of it are in
 * memory, and the others are replayed when they are needed.
 */
#ifndef CG_CAUSE_GRAPH_H
#define CG_CAUSE_GRAPH_H

#include "base/threads.h"
#include "cause/sites.h"
#include "trace/flow_log.h"
#include "wire/flow.h"

#define CG_WORD sizeof(uint64_t)

enum cg_role_of_value {
	CG_IS_DATA,   /* Read from a register. */
	CG_IS_LOADED, /* Read from memory. */
	CG_IS_INDEX,  /* Read from a register, only to find a place in memory. */
	CG_IS_PLACE,  /* The address of the load or store that follows. */
	CG_IS_STORED,
	CG_IS_RESULT, /* Written to a register. `writer` is DWARF's number of that. */
	CG_IS_FLAGS,  /* Likewise, of condition codes; or whether a branch leaves its block. */
	CG_IS_STACK,  /* The stack pointer after a call. */
};

/* A value that is wider than a word is several of these in a row. */
struct cg_flow_value {
	uint64_t bits;
	uint32_t writer;
	uint8_t role; /* Of enum cg_role_of_value. */
	uint8_t size, offset;
	bool is_mixed; /* Then `writer` is where the writers of its bytes are in the chunk's list.
			*/
};

struct cg_flow_node {
	uint32_t site;
	uint32_t first_value;
	uint32_t control; /* The last branch of its frame, or else the call. */
	uint32_t caller;  /* The call. */
	uint32_t context; /* A hash of the tokens of all open calls. */
};

/* A stretch of one thread. */
struct cg_flow_chunk {
	uint32_t piece, begin, end; /* Its words in the flow. */
	uint32_t thread, image;
	uint32_t first, count; /* Its nodes. */
	uint32_t cached;       /* The index of its contents, plus 1. */
};

struct cg_chunk_contents {
	uint32_t chunk;
	uint64_t last_use;
	CG_ARRAY(struct cg_flow_node) nodes; /* With one more, which ends the last one's values. */
	CG_ARRAY(struct cg_flow_value) values;
	CG_ARRAY(uint32_t) mixed_writers;
};

/* An effect that outlasts its block. The first pass needs no other. */
struct cg_lasting_effect {
	uint8_t kind, size;
	uint16_t place;       /* The register that is written; for a test, 1 if it is a branch. */
	uint16_t instruction; /* In the block, from 1. */
	uint16_t word;        /* In a run: its address if it has one, or else its value. */
};

struct cg_flow_block {
	uint32_t first_effect, effect_count;
	uint32_t first_lasting, lasting_count;
	uint32_t first_site, instructions;
	uint32_t words;
};

/* A program in a process. */
struct cg_image {
	CG_ARRAY(uint32_t) blocks;
};

struct cg_channel {
	const char *name;
	uint64_t next[2]; /* Where the next read, and the next write, starts. */
	uint64_t digest;  /* Of all that was read. */
};

/* A byte of a channel has an address of its own. */
#define CG_CHANNEL_SHIFT 40
#define CG_IN_CHANNEL (UINT64_C(1) << 63)

/* One byte that a node has written; or with CG_ALL_BYTES, all that it has. */
struct cg_written_byte {
	uint32_t node;
	uint8_t byte;
};

#define CG_ALL_BYTES 0xff

struct cg_shortcut_end {
	struct cg_written_byte writer;
	uint64_t address;
};

/* A line of output, from 1; or with a line of 0, the byte at that position. */
struct cg_output_byte {
	const char *name;
	uint64_t line, position;
};

/* A byte of that line, as it was written. */
struct cg_line_byte {
	struct cg_written_byte writer;
	char value;
};

enum {
	CG_CACHED_CHUNKS = 768,
	CG_SITE_RANGE_SHIFT = 11,
	CG_READ_SITE = 0,
	CG_WRITE_SITE = 1,
};

/* Zeroed, with the first four set, is ready to be built. A failure is left in the sites' error. */
struct cg_flow_graph {
	struct cg_sites *sites;
	int side;
	struct cg_flow_log *log;
	struct cg_output_byte wanted;

	/* While each side is worked on by a thread of its own, the sites need this lock, and a
	 * failure waits in `fault`. */
	pthread_mutex_t *sites_lock;
	struct cgdiff_error fault, *err;

	struct cg_written_byte output; /* The wanted byte; its node is 0 if it was not written. */
	CG_ARRAY(struct cg_line_byte) line; /* The start of the wanted line. */
	uint32_t last_node;                 /* Of the first process. */
	uint32_t first_input;               /* The first node that reads a file or a pipe; or 0. */
	uint32_t node_count;
	bool is_cut;     /* The flow ends before the run did. */
	bool is_damaged; /* That is no error: the rest of the report holds. */
	CG_ARRAY(struct cg_flow_chunk) chunks;
	CG_ARRAY(uint64_t) threads; /* For each, a hash of how it came to be. Partners share it. */
	CG_ARRAY(struct cg_image) images;
	CG_ARRAY(struct cg_flow_block) blocks;
	CG_ARRAY(struct cg_flow_effect) effects;
	CG_ARRAY(struct cg_lasting_effect) lasting_effects;
	CG_ARRAY(uint32_t) tokens; /* Of the sites, close together. */
	CG_ARRAY(struct cg_channel) channels;
	struct cg_map regions;

	struct cg_blobs notes; /* For each chunk, what a replay cannot work out from its words. */
	struct cg_blobs site_ranges; /* For each chunk, those of its nodes. */
	struct cg_word_array piece, note;
	uint32_t piece_index; /* Plus 1. */
	struct cg_chunk_contents cache[CG_CACHED_CHUNKS];
	uint64_t uses, replays;
	uint32_t recent_chunk;
	struct cg_map shortcuts; /* Over pushes and pops: from a byte to its end, plus 1. */
	CG_ARRAY(struct cg_shortcut_end) shortcut_ends;
};

/* Runs `work` on each of two things at once, which use one graph each. */
bool cg_work_on_graphs(struct cg_flow_graph graphs[2], void *(*work)(void *), void *of_a,
		       void *of_b);
bool cg_flow_graphs_build(struct cg_flow_graph graphs[2]);
void cg_flow_graph_free(struct cg_flow_graph *graph);
void cg_chunk_contents_free(const struct cg_chunk_contents *contents);
/* From a cache. Valid until many other chunks have been asked for. NULL on failure. */
const struct cg_chunk_contents *cg_flow_graph_chunk(struct cg_flow_graph *graph, uint32_t index);

/* A node, as long as its chunk is valid. */
struct cg_execution {
	const struct cg_site *site;
	const struct cg_flow_node *node;
	const struct cg_flow_value *values, *end;
	const uint32_t *mixed_writers;
	uint32_t thread;
};

/* After a failure it is an instruction that does nothing. */
struct cg_execution cg_execution_of(struct cg_flow_graph *graph, uint32_t node);
bool cg_is_pointer(const struct cg_flow_graph *graph, const struct cg_flow_value *value);

/* That many nodes in a row, at sites in a row. A block has fewer instructions than fit here. */
static inline uint64_t cg_site_range(uint32_t first_site, uint32_t count)
{
	return (uint64_t)first_site << CG_SITE_RANGE_SHIFT | count;
}

static inline enum cg_flow_kind cg_flow_kind_of(uint64_t head)
{
	return (enum cg_flow_kind)(uint8_t)head;
}

static inline uint64_t cg_flow_value_of(uint64_t head)
{
	return head >> CG_FLOW_KIND_BITS;
}

static inline uint32_t cg_writer_of(const struct cg_execution *instruction,
				    const struct cg_flow_value *value, size_t byte)
{
	return value->is_mixed ? instruction->mixed_writers[value->writer + byte] : value->writer;
}

/* The instruction is of the kind CG_SITE_READS. */
static inline const struct cg_channel *cg_channel_read_by(const struct cg_flow_graph *graph,
							  const struct cg_execution *read)
{
	return &graph->channels.at[(read->values->bits & ~CG_IN_CHANNEL) >> CG_CHANNEL_SHIFT];
}

static inline uint8_t cg_byte_of(const struct cg_flow_value *value, size_t byte)
{
	return (uint8_t)(value->bits >> 8 * byte);
}

/* The address of a value that is loaded or stored. */
static inline uint64_t cg_address_of(const struct cg_flow_value *value)
{
	return value[-1 - value->offset / (int)sizeof(uint64_t)].bits + value->offset;
}

#endif
