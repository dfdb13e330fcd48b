/* Callgrind profiles, and traces as CTF. */
#ifndef CGDIFF_FORMATS_H
#define CGDIFF_FORMATS_H

#include "cgdiff.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the calls of a view as a CTF trace: see cgdiff-ctf(5). The folder must be new, empty or an
 * earlier export, and a failure leaves it as it was; but CGDIFF_ERR_EMPTY leaves an empty trace
 * where there was none. *caveats, if asked for, is lent until the trace is closed. */
CGDIFF_API enum cgdiff_status cgdiff_export_ctf(struct cgdiff_trace *trace, const char *folder,
						const struct cgdiff_view *view,
						const struct cgdiff_caveats **caveats,
						struct cgdiff_error *err);

/* ---- Comparing two profiles: see cgdiff-profile(5) ---- */

struct cgdiff_profile_options {
	size_t size;
	const struct cgdiff_view *view;
	bool limits_cost; /* The profiles also differ if an event's total changes by more than: */
	double cost_limit_percent;
};

/* The calls from one function to another. */
struct cgdiff_edge {
	const char *caller; /* A function, or "(runtime)" or "(any caller)". */
	const char *callee;
	uint64_t calls[2];
	size_t place; /* For cgdiff_profile_stack. */
};

/* What a function spent itself, without its callees. */
struct cgdiff_cost {
	const char *name;
	int64_t own[2];
};

/* One kind of cost, such as Ir. */
struct cgdiff_event {
	const char *name;
	const char *description; /* "instructions"; NULL if it is not known. */
	bool recorded[2];
	int64_t total[2];    /* As callgrind_annotate prints it. */
	int64_t compared[2]; /* What the rules leave. */
	bool over_limit;
	const struct cgdiff_cost *changes; /* Largest first. */
	size_t change_count;
};

/* One of the dumps that a run made. */
struct cgdiff_part {
	uint64_t number[2];  /* 0 on a side that has too few parts. */
	const char *trigger; /* What ended it, or NULL. */
	bool approximate;    /* Time or threads decide where the parts are cut. */
};

struct cgdiff_profile_summary {
	bool same;
	const char *sentence; /* The first difference in words; NULL when the same. */
	const char *place;    /* The function that it concerns. */
	/* The outermost edge that differs, in `part` and with its counts if there is one. NULL if
	 * the calls are the same. */
	const struct cgdiff_edge *first;
	const struct cgdiff_part *part; /* The first that differs, or NULL. */
	/* Those that differ, outermost first: over the whole run, or failing that in `part`. */
	const struct cgdiff_edge *edges;
	size_t edge_count;
	const struct cgdiff_event *events;
	size_t event_count;
	uint64_t parts[2];
	uint64_t compared[2]; /* Calls in the view. */
	uint64_t only[2];     /* By how many each side's edges exceed the other's. */
	struct cgdiff_hidden hidden[2];
	const struct cgdiff_caveats *caveats;
};

struct cgdiff_profile_diff;

/* Reads both traces, which must be of CGDIFF_FORMAT_PROFILE, to their ends. With a NULL `b`, every
 * edge and cost of `a` counts as a difference. Close the traces after freeing *out. */
CGDIFF_API enum cgdiff_status cgdiff_profile_diff_new(struct cgdiff_profile_diff **out,
						      struct cgdiff_trace *a,
						      struct cgdiff_trace *b,
						      const struct cgdiff_profile_options *options,
						      struct cgdiff_error *err);
CGDIFF_API void cgdiff_profile_diff_free(struct cgdiff_profile_diff *diff);
CGDIFF_API const struct cgdiff_profile_summary *
cgdiff_profile_summary(const struct cgdiff_profile_diff *diff);
/* A shortest chain of calls that leads to an edge, outermost first. Stores its last `room` frames
 * at most, and returns how many it has in all. */
CGDIFF_API size_t cgdiff_profile_stack(const struct cgdiff_profile_diff *diff,
				       const struct cgdiff_edge *edge, const char **frames,
				       size_t room);

#ifdef __cplusplus
}
#endif
#endif
