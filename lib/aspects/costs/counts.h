/* The counts of operations in a recording, as a profile. */
#ifndef CG_PROFILE_COUNTS_H
#define CG_PROFILE_COUNTS_H

#include "formats/profile/profile.h"
#include "formats/trace.h"

/* Claims the trace and reads it to its end, noting who calls whom. */
bool cg_profile_read_calls(struct cg_profile *profile, struct cgdiff_trace *trace,
			   struct cgdiff_error *err);
/* Adds an event for each kind of count, if the source, which has been read, has any. */
bool cg_profile_add_counts(struct cg_profile *profile, const struct cg_source *source,
			   struct cgdiff_error *err);

#endif
