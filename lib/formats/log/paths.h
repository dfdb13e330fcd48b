/* Takes out of a system call's paths what differs between equal runs. */
#ifndef CG_PATHS_H
#define CG_PATHS_H

#include "base/text.h"

enum {
	CG_RANDOM_BYTES = 6,
	CG_RANDOM_NAMES = 64
};

/* Zeroed knows of nothing that varies. */
struct cg_path_noise {
	uint64_t pid;        /* 0 until the program has asked for it. */
	bool next_is_random; /* The next path comes from mkstemp or a similar function. */
	char random[CG_RANDOM_NAMES][CG_RANDOM_BYTES]; /* The ends of the latest such paths. */
	uint64_t random_count;
};

/* Appends the path, with PID for the process's number and XXXXXX for a random part. */
bool cg_append_steady_path(struct cg_text *text, struct cg_path_noise *noise, struct cg_span path,
			   struct cgdiff_error *err);

#endif
