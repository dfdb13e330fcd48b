/* What the tracer noted while it varied a run: switches of threads, a deadlock, unset memory. */
#ifndef CG_CAUSE_INCIDENTS_H
#define CG_CAUSE_INCIDENTS_H

#include "trace/facts.h"
#include "wire/variation.h"

struct cg_noted_incident {
	enum cg_incident kind;
	uint32_t thread, other;
	const char *variable; /* NULL if it has no name. */
	/* Outermost first, without those of the runtime. They have no source lines yet. */
	struct cgdiff_frame frames[CG_MOST_INCIDENT_FRAMES];
	size_t depth;
	const char *runtime_function; /* That the last frame is calling, or NULL. */
};

/* Zeroed is empty. */
struct cg_incidents {
	CG_ARRAY(struct cg_noted_incident) list;
	struct cg_strings names;
};

/* In the order in which they explain each other. One that cannot be read is left out. */
bool cg_read_incidents(struct cg_incidents *incidents, const struct cg_facts *facts,
		       struct cgdiff_error *err);
void cg_incidents_free(struct cg_incidents *incidents);

static inline bool cg_is_stuck(enum cg_incident kind)
{
	return kind == CG_INCIDENT_LOCKS || kind == CG_INCIDENT_JOINS || kind == CG_INCIDENT_WAITS;
}

#endif
