/* Where the CTF traces of a folder lie. */
#ifndef CG_CTF_FOLDER_H
#define CG_CTF_FOLDER_H

#include "base/text.h"

#define CG_CTF_METADATA "metadata"
#define CG_CTF_PACKET_MAGIC 0xc1fc1fc1U

/* Each trace is a list of folders: several if LTTng rotated it. Zeroed is empty. */
struct cg_ctf_traces {
	struct cg_strings *at;
	size_t count, capacity;
	unsigned version; /* The highest major version of CTF among them. */
};

/* Finds the folder itself if it is a trace, or else the traces of the LTTng session that it is. */
bool cg_ctf_find_traces(const char *path, struct cg_ctf_traces *traces, struct cgdiff_error *err);
void cg_ctf_traces_free(struct cg_ctf_traces *traces);
/* Adds the paths under a folder that match a pattern of glob(7), in order. */
bool cg_ctf_glob(const char *folder, const char *pattern, struct cg_strings *paths,
		 struct cgdiff_error *err);
/* The first bytes of a file, which are none if it cannot be read. `name` may be "". */
struct cg_span cg_ctf_read_head(const char *path, const char *name, char *head, size_t size);

#endif
