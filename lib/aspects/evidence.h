/* Compares all aspects besides the calls, as attributes of the calls that the walk has matched. */
#ifndef CG_EVIDENCE_H
#define CG_EVIDENCE_H

#include "align/edit.h"
#include "aspects/aspect.h"
#include "aspects/calls/first.h"

#define CG_MOST_ASPECTS 8

/* Zeroed, with the inquiry's sides, options, setup and error set, is ready. */
struct cg_evidence {
	struct cg_inquiry inquiry;
	bool started, follows; /* Without details there is nothing to follow. */
	uint32_t aspects;
	uint64_t matched_from[2];
	void *states[CG_MOST_ASPECTS]; /* NULL for an aspect that a trace lacks. */
	struct cg_finding findings[CG_MOST_ASPECTS], call;

	const struct cgdiff_first *firsts[CG_MOST_ASPECTS + 1];
	CG_ARRAY(const struct cgdiff_unread *) unread;
	struct cg_text hint;
};

/* The walk turns to two threads. Either lane may be NULL. */
bool cg_evidence_start(struct cg_evidence *evidence, struct cg_lane *const lanes[2]);
/* Takes each edit of the walk as it comes, and with it the matching calls before it. */
bool cg_evidence_follow(struct cg_evidence *evidence, const struct cg_edit *edit);
/* The threads have just parted, at the earliest place so far. */
bool cg_evidence_part(struct cg_evidence *evidence, const struct cg_first *first);
/* Reading has stopped. Fills in the summary's aspects, firsts and unread parts. */
bool cg_evidence_finish(struct cg_evidence *evidence, struct cgdiff_summary *summary);
/* Before the sides. */
void cg_evidence_free(struct cg_evidence *evidence);

#endif
