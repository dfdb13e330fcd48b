/* Gives a summary what the tracer noted of a varied run, as steps with source lines. */
#ifndef CG_DIFF_INCIDENTS_H
#define CG_DIFF_INCIDENTS_H

#include "cause/incidents.h"

/* Zeroed is empty. */
struct cg_incident_steps {
	struct cg_incidents noted;
	CG_ARRAY(struct cgdiff_step) steps;
	bool has_deadlock;
};

bool cg_publish_incidents(struct cgdiff_comparison *comparison);
void cg_incident_steps_free(struct cg_incident_steps *incidents);

#endif
