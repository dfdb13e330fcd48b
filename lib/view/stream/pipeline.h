/* From a trace to chunks of the calls that count: the reader, the nester, then the rules. */
#ifndef CG_PIPELINE_H
#define CG_PIPELINE_H

#include "formats/trace.h"
#include "view/repair/repair.h"
#include "view/rules/definitions.h"
#include "view/rules/prune.h"

/* What the traces of one comparison are all seen through. */
struct cg_view_setup {
	struct cgdiff_view view;
	struct cgdiff_rules *stored; /* The rules that a dump among them was pruned by, if any. */
	const struct cg_judge *stored_own;      /* Set if that was under --view own. */
	const struct cg_judge *judge;           /* NULL for the plain program view. */
	struct cgdiff_rules *stored_for_values; /* Those of all dumps, pruned or not. */
	struct cg_names *names;
	struct cgdiff_rules *implied; /* Those that the kind of run calls for, if any. */
	bool count_entries;
	bool is_only_read; /* No dump is written from it. Two traces imply that. */
	uint32_t aspects;  /* Those whose details are wanted. */
	enum cg_view_version version;
	bool lacks_marks; /* One of the traces; see cg_has_marks. */
	bool capped;      /* A pruned dump among them lacks what lay beyond the depth cap. */
	/* For each of two traces, the objects that are known to be the same file in the other. */
	const struct cgdiff_trace *traces[2];
	struct cg_strings common_objects[2];
};

/* Fails if pruned dumps disagree with each other or with the view. Free the setup either way. */
bool cg_view_setup_init(struct cg_view_setup *setup, const struct cgdiff_view *view,
			struct cgdiff_trace *const *traces, size_t count, struct cgdiff_error *err);
void cg_view_setup_free(struct cg_view_setup *setup);
/* Whether the traces, now read, prove to share a file that has two functions of one name. */
bool cg_view_setup_merged_namesakes(const struct cg_view_setup *setup, struct cgdiff_error *err);
const char *cg_view_name(const struct cgdiff_view *view);

/* An unpruned trace goes through a pruned partner's rules first, just as the partner did. */
enum cg_stage {
	CG_IMPLIED_RULES, /* First, as a stage after one that holds calls back loses details. */
	CG_STORED_VIEW,
	CG_STORED_RULES,
	CG_JUDGED_VIEW,
	CG_GIVEN_RULES,
	CG_STAGES
};

struct cg_pipeline {
	struct cgdiff_trace *trace;
	struct cgdiff_error *err;
	struct cg_nester *nester;
	struct cg_repair repair;
	struct cg_repair_hook repair_hook;
	/* An exact source is nested as a level 1 log in the full view, and cut as one beside a dump
	 * that was. */
	bool as_logged, caps_depth;
	bool shows_all;
	bool renews_names; /* It has an older view, whose names serve only the stored rules. */
	struct {
		uint32_t former, current;
	} renewed[CG_VDSO_FALLBACKS];
	bool hides_library;   /* That is all that its judge does. */
	bool drops_callbacks; /* Those of a pruned dump, which its partner cannot show. */
	bool needs_syscalls;  /* A pruned dump has them among its calls. */
	struct cg_pruner *pruners[CG_STAGES]; /* NULL where there are no rules. */
	bool is_stored;                       /* A dump is written from it. */
	struct cg_definition_filter definitions;
	bool reshapes; /* Rules move or merge calls, whose details are then only summed up. */
	bool has_jobs; /* A task rule has found some, once all was read. */
	bool count_entries;
	CG_ARRAY(uint64_t) entry_counts;
	uint64_t entry_line;
	uint32_t entry_process, execs;
	uint32_t aspects;
	struct cg_batch batch;
};

/* Claims the trace. Any failure, now or later, is left in `err`. */
struct cg_pipeline *cg_pipeline_new(struct cgdiff_trace *trace, const struct cg_view_setup *setup,
				    struct cgdiff_error *err);
void cg_pipeline_free(struct cg_pipeline *pipeline);
/* Replaces the chunk. False after the last one, which still counts, and on failure. */
bool cg_pipeline_step(struct cg_pipeline *pipeline, struct cg_chunk *chunk);
/* Whether the run started other processes, of which the source has none. It has been read. */
bool cg_lacks_children(const struct cg_source *source);
struct cgdiff_hidden cg_pipeline_hidden(const struct cg_pipeline *pipeline);
/* Once reading has stopped: fails if the view wants system calls, and the trace has none. */
bool cg_pipeline_check(const struct cg_pipeline *pipeline, struct cgdiff_error *err);
/* Likewise, and adds the limits of one trace or two, with what their views could not
 * see, and the rules that matched nothing. */
bool cg_gather_limits(struct cg_limits *limits, struct cg_pipeline *const *pipelines, size_t count,
		      struct cgdiff_error *err);

#endif
