/* Where the CTF traces of a folder lie. */
#ifndef CG_CTF_FOLDER_H
#define CG_CTF_FOLDER_H

#include "base/text.h"

#define CG_CTF_METADATA "metadata"
#define CG_CTF_PACKET_MAGIC 0xc1fc1fc1U

/* The folders of one trace: several if LTTng rotated it. */
struct cg_ctf_chunks {
	char *const *at;
	size_t count;
};

/* Lists the folder itself if it is a trace, or else the traces of the LTTng session that it is. */
bool cg_ctf_find_traces(const char *path, struct cg_strings *traces, struct cgdiff_error *err);
/* Steps through that list, from zeroed `chunks`. False after the last trace. */
bool cg_ctf_next_trace(const struct cg_strings *traces, struct cg_ctf_chunks *chunks);
/* The major version of the CTF in a folder; 0 if it has no metadata. */
unsigned cg_ctf_version(const char *folder);
/* The first bytes of a folder's metadata, which are none if it cannot be read. */
struct cg_span cg_ctf_read_metadata(const char *folder, char *head, size_t size);
/* Adds the path of each entry that is not hidden. A folder that cannot be read has none. */
bool cg_ctf_list_folder(const char *path, struct cg_strings *entries, struct cgdiff_error *err);
/* Returns how many bytes it got, which is 0 for what cannot be read. */
size_t cg_ctf_read_head(const char *path, char *head, size_t size);

#endif
