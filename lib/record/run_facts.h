/* The facts of a run that is being recorded: what its log says, and what the recorder adds. */
#ifndef CG_RUN_FACTS_H
#define CG_RUN_FACTS_H

#include "cgdiff.h"
#include "formats/reader.h"

/* Zeroed is empty. */
struct cg_run_facts {
	bool (*identify)(const char *path, char identity[CGDIFF_IDENTITY_BYTES]);
	struct cg_facts given; /* By the recorder's user, and not yet among the trace's. */
	struct cg_facts copy;  /* Of the trace's, for other threads than the reader. */
	char cut_reason[160];
	uint32_t symbols_seen;
	size_t facts_seen;
	bool tracer, forks, partial;
	struct cg_strings compilers; /* Those that are among the facts. */
};

/* After each batch, on the reader's thread: adds to the source's facts, and copies them. */
bool cg_run_facts_update(struct cg_run_facts *facts, struct cg_source *source, bool calls_dropped,
			 bool last, struct cgdiff_error *err);
/* Fills `out` with the facts that a dump written now should have. */
bool cg_run_facts_conclude(const struct cg_run_facts *facts, bool log_ended, struct cg_facts *out,
			   struct cgdiff_error *err);
void cg_run_facts_free(struct cg_run_facts *facts);

#endif
