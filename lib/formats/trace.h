/* An open trace: a source, and the reader that its content called for. */
#ifndef CG_TRACE_H
#define CG_TRACE_H

#include <sys/types.h>

#include "formats/reader.h"
#include "symbols/jit/map.h"
#include "trace/limits.h"

struct cgdiff_trace {
	struct cg_source source;
	char *folder; /* The label, where there is no input to own it. */
	const struct cg_reader_ops *ops;
	void *reader;
	/* How to open it again: by its label as a path, from `start` in `fd`, or by a snapshot. */
	bool has_path, owns_fd;
	bool is_snapshot; /* Then `fd` is a dump just as cgdiff_pack would write it. */
	int fd;
	off_t start;
	enum cgdiff_status (*snapshot)(void *reader, int fd, struct cgdiff_error *err);
	char *jit_map_path;
	struct cgdiff_trace *original; /* The first opening, which shows this one's progress. */
	_Atomic uint64_t done, total;
	_Atomic uint32_t stop;      /* Of enum cgdiff_stop_flag. */
	struct cg_jit_map *jit_map; /* NULL is none. */
	bool live, claimed, ended;
	/* It is live, but reads the whole log, and learns its secrets, before it gives an event. */
	bool reads_ahead;
	struct cgdiff_trace_info info;
	struct cg_limits pack_limits; /* Lent by cgdiff_pack and cgdiff_export_ctf. */
};

static inline bool cg_trace_can_reopen(const struct cgdiff_trace *trace)
{
	return trace->snapshot || trace->has_path || trace->start >= 0;
}

/* Opens a dump that holds a part of a trace, under the same name. Takes `fd` over. */
struct cgdiff_trace *cg_trace_of_part(const struct cgdiff_trace *whole, int fd,
				      struct cgdiff_error *err);
/* Reserves the trace for the one pass that it can serve. */
bool cg_trace_claim(struct cgdiff_trace *trace, struct cgdiff_error *err);
/* Replaces the batch's events. False once nothing more will follow (the batch still counts), and
 * on failure. */
bool cg_trace_read(struct cgdiff_trace *trace, struct cg_batch *batch, struct cgdiff_error *err);
/* After an early stop: fails if the format can tell that the unread rest is damaged. */
bool cg_trace_verify_rest(struct cgdiff_trace *trace, struct cgdiff_error *err);
/* Whether reading on may have to wait for another process. */
bool cg_trace_may_block(const struct cgdiff_trace *trace);
/* Makes such a wait end. Safe from any thread. */
void cg_trace_interrupt(struct cgdiff_trace *trace);
/* From its facts so far, and from the batch unless that is NULL. */
bool cg_source_learn_secrets(struct cg_source *source, const struct cg_batch *batch,
			     struct cgdiff_error *err);

/* False for NULL. */
static inline bool cg_is_profile(const struct cgdiff_trace *trace)
{
	return trace && trace->ops->format == CGDIFF_FORMAT_PROFILE;
}

#endif
