/* Turns the chunks of a view back into events, whose symbols have their final names. */
#ifndef CG_CHUNK_WRITER_H
#define CG_CHUNK_WRITER_H

#include "trace/emitter.h"
#include "view/stream/pipeline.h"

/* Zeroed, with the first group set, is at the start of a trace. */
struct cg_chunk_writer {
	const struct cg_symbols *logged; /* Those that the calls' origins refer to. */
	const struct cg_names *names;
	bool (*write)(void *context, const struct cg_event *events, size_t count);
	void *context;
	struct cgdiff_error *err;

	struct cg_symbols symbols; /* Those of the events. */
	struct cg_map renumbered;
	struct cg_map uses; /* Of each thread number, as last written. */
	struct cg_emitter emitted, place;
	uint32_t flags;
};

bool cg_write_chunk(struct cg_chunk_writer *writer, const struct cg_chunk *chunk);
void cg_chunk_writer_free(struct cg_chunk_writer *writer);

/* The facts that go with such events: the view, with those of its rules that the trace has not been
 * through before; and how many calls it left out. */
bool cg_note_view(struct cg_facts *facts, const struct cg_view_setup *setup,
		  struct cgdiff_error *err);
bool cg_note_hidden(struct cg_facts *facts, struct cgdiff_hidden hidden, struct cgdiff_error *err);

static inline struct cg_symbol cg_logged_symbol(const struct cg_symbols *symbols,
						const struct cg_call *call)
{
	return cg_call_symbol(call) == CG_NO_SYMBOL ? (struct cg_symbol){ .object = "" }
						    : *cg_symbol(symbols, cg_call_symbol(call));
}

#endif
