/* Level 2. A push gives a call's true depth, and the line of the next basic block its name. */
#include <stdlib.h>
#include <xxhash.h>

#include "formats/log/block_line.h"
#include "formats/log/log.h"
#include "formats/spans.h"

enum {
	MOST_SPACED_OBJECTS = 256
};

static void note_return(struct cg_log_blocks *blocks, uint32_t depth)
{
	if (!blocks->returned || depth < blocks->return_depth)
		blocks->return_depth = depth;
	blocks->returned = true;
}

static bool learn_object(struct cg_strings *spaced, struct cg_span object, struct cgdiff_error *err)
{
	if (cg_find(object, " ") == CG_NOT_FOUND || spaced->count == MOST_SPACED_OBJECTS)
		return true;
	for (size_t i = 0; i < spaced->count; i++)
		if (cg_equals(object, spaced->at[i]))
			return true;
	return cg_strings_printf(spaced, err, "%.*s", (int)object.length, object.at);
}

static uint64_t key_of(struct cg_span object)
{
	return XXH3_64bits(object.at, object.length);
}

static bool learn_bias(struct cg_log_blocks *blocks, uint64_t key, uint64_t linked, uint64_t loaded,
		       struct cgdiff_error *err)
{
	const uint64_t bias = loaded - linked;
	return bias == UINT64_MAX || cg_map_set(&blocks->biases, key, bias + 1, err);
}

bool cg_log_note_object(struct cg_log *log, struct cg_span path, struct cgdiff_error *err)
{
	const struct cg_span object = cg_last_component(path);
	log->blocks.loading = key_of(object);
	return learn_object(&log->blocks.spaced_objects, object, err);
}

bool cg_log_note_mapping(struct cg_log *log, uint64_t linked, uint64_t loaded,
			 struct cgdiff_error *err)
{
	return learn_bias(&log->blocks, log->blocks.loading, linked, loaded, err);
}

/*
 * Addresses are those of the run. Without -v -v, only a function that has no symbol shows where its
 * object was loaded, by being named for its link-time address. The compiler's start-up file has
 * such functions, and they run early. Until then an offset is 0, but on arm64, where only the
 * address tells a branch from a call.
 */
static bool find_offset(struct cg_log *log, struct cg_span name, struct cg_span object,
			uint64_t *address, struct cgdiff_error *err)
{
	struct cg_log_blocks *blocks = &log->blocks;
	const uint64_t key = key_of(object);
	uint64_t linked;
	if (cg_take(&name, "0x") && cg_take_number(&name, 16, &linked) &&
	    !learn_bias(blocks, key, linked, *address, err))
		return false;
	const uint64_t known = cg_map_get(&blocks->biases, key);
	*address = known ? *address - (known - 1) : log->arm64 ? *address : 0;
	return true;
}

static bool read_callee(struct cg_log *log, struct cg_block_line block, struct cgdiff_error *err)
{
	struct cg_log_blocks *blocks = &log->blocks;
	const uint32_t depth = blocks->depth;
	struct cg_span name, object;
	uint32_t symbol;
	blocks->depth = 0;
	if (block.address != blocks->target ||
	    !cg_split_place(block.text, &blocks->spaced_objects, &name, &object)) {
		cg_log_note_broken(log);
		return true;
	}
	if (!learn_object(&blocks->spaced_objects, object, err) ||
	    !find_offset(log, name, object, &block.address, err) ||
	    !cg_symbols_add(&log->source->symbols, name, object, block.address, &symbol, err))
		return false;
	if (!blocks->seen) {
		blocks->seen = log->decoration.settled = true;
		blocks->alone = log->source->calls == 0;
		blocks->returned = false;
		if (blocks->alone && !cg_declare_returns(log->source, err))
			return false;
	}
	blocks->returned &= blocks->return_depth + 1 <
			    depth; /* Otherwise the call's depth implies the return. */
	cg_log_settle_returns(log);
	cg_log_note_stack(log, depth, blocks->stack);
	cg_log_emit(log, CG_EVENT_CALL, symbol, depth);
	cg_log_watch_call(log, name);
	return true;
}

bool cg_log_read_step(struct cg_log *log, struct cg_span line, bool *taken,
		      struct cgdiff_error *err)
{
	struct cg_log_blocks *blocks = &log->blocks;
	struct cg_block_line parsed = { 0 };
	const enum cg_block_line_kind kind = cg_parse_block_line(line, &parsed);
	/* Until a call has shown the level, such a line may be the program's own output. */
	*taken = kind != CG_LEVEL2_NONE && blocks->alone;
	if (parsed.depth > CG_MAX_DEPTH && *taken)
		return cg_fail(err, CGDIFF_ERR_LIMIT, "%s nests deeper than %s, which is the limit",
			       log->source->label, cgdiff_cardinal(CG_MAX_DEPTH).text);
	switch (parsed.depth > CG_MAX_DEPTH ? CG_LEVEL2_NONE : kind) {
	case CG_LEVEL2_PUSH:
		if (blocks->depth > 0)
			cg_log_note_broken(log);
		blocks->depth = (uint32_t)parsed.depth;
		blocks->target = parsed.address;
		blocks->stack = parsed.stack;
		break;
	case CG_LEVEL2_POP:
		note_return(blocks, (uint32_t)parsed.depth);
		break;
	case CG_LEVEL2_BROKEN:
		log->damage.head_only_line = log->line;
		cg_log_note_broken(log);
		*taken = true;
		break;
	case CG_LEVEL2_BLOCK:
		return blocks->depth == 0 || read_callee(log, parsed, err);
	case CG_LEVEL2_JUMP:
		return learn_object(&blocks->spaced_objects, parsed.text, err);
	case CG_LEVEL2_NONE:
		if (blocks->seen && cg_find(line, " [calls ") != CG_NOT_FOUND)
			cg_log_note_broken(log);
		break;
	case CG_LEVEL2_SKIP:
	case CG_LEVEL2_NOISE:
		break;
	}
	return true;
}

void cg_log_blocks_free(struct cg_log_blocks *blocks)
{
	cg_strings_free(&blocks->spaced_objects);
	free(blocks->biases.slots);
}
