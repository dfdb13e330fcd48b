/* The interface behind which every format stands. A new format is a reader and a row in trace.c. */
#ifndef CG_READER_H
#define CG_READER_H

#include "io/input.h"
#include "trace/counts.h"
#include "trace/event.h"
#include "trace/facts.h"
#include "trace/flow_log.h"
#include "trace/secrets.h"
#include "trace/symbols.h"

#define CG_DIGEST_BYTES 16

/* An optional event or block of a dump, which a newer cgdiff wrote and this one does not know. */
struct cg_unknown_part {
	uint32_t block_type;  /* As it is stored; 0 for an event. */
	uint32_t first_word;  /* Of an event, as it is stored. */
	struct cg_span bytes; /* The rest of the event, or the content of the block. */
};

/* A system call in a log, with more than its event holds. */
struct cg_logged_syscall {
	struct cg_span text;         /* As trace/syscall.h describes. */
	const struct cg_text *paths; /* As logged, unlike those in `text`. */
	size_t path_count;
	uint64_t flags; /* The argument after its first path. */
	int64_t result;
	uint64_t calls_before;
};

/* What a reader reads from, and what it fills in besides events. */
struct cg_source {
	const char *label;
	struct cg_input *input; /* NULL for a folder, which `label` names. */
	struct cg_symbols symbols;
	struct cg_facts facts;
	struct cg_facts foreseen; /* Some of the facts to come, known from the start. */
	struct cg_secrets *secrets;
	uint64_t calls;
	struct cg_flow_log flow;
	CG_ARRAY(struct cg_counts) counts; /* By symbol. Those beyond its count have none. */
	uint32_t aspects; /* The aspects that it has details of. Known before the first call. */
	bool returns;     /* See cg_declare_returns. */
	bool has_digest;  /* Known from the start. Equal digests mean equal content. */
	uint8_t digest[CG_DIGEST_BYTES];

	/* Optional. */
	bool (*watch_syscall)(void *watcher, const struct cg_logged_syscall *call,
			      struct cgdiff_error *err);
	void *watcher;

	/* Unknown parts are counted and skipped. With `wants_unknown`, each also ends its batch,
	 * and is in `unknown` until the next batch is read. Otherwise `unknown.bytes.at` is NULL.
	 */
	uint64_t unknown_count;
	bool wants_unknown;
	bool is_copied_whole; /* Its events are not read, but its facts and totals are wanted. */
	struct cg_unknown_part unknown;
};

/* Says that the events show every return that matters, so that no call's parent is a guess. */
static inline bool cg_declare_returns(struct cg_source *source, struct cgdiff_error *err)
{
	const bool known = source->returns;
	source->returns = true;
	return known || cg_facts_add(&source->facts, CG_FACT_RETURNS, cg_span_of("yes"), err);
}

struct cg_reader_ops {
	enum cgdiff_format format;
	/* Optional: whether more bytes are needed to recognise the format. */
	bool (*needs_more)(struct cg_span head);
	/* Whether a file's first bytes are of this format. NULL for logs and folders. */
	bool (*recognises)(struct cg_span head);
	void *(*open)(struct cg_source *source, struct cgdiff_error *err);
	/*
	 * Adds events to an empty batch until it is full, or until reading on would have to wait.
	 * False once nothing more will follow, and on failure. The events do not depend on where
	 * the batches end.
	 */
	bool (*fill)(void *reader, struct cg_batch *batch, struct cgdiff_error *err);
	/* Optional: checks, without decoding it, that what was left unread is intact. */
	bool (*verify_rest)(void *reader, struct cgdiff_error *err);
	void (*close)(void *reader);
};

extern const struct cg_reader_ops cg_log_reader, cg_dump_reader, cg_profile_reader, cg_ctf_reader,
	cg_tracer_reader, cg_children_reader;

#endif
