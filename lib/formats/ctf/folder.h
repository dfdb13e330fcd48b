/* Where the CTF traces of a folder lie. */
#ifndef CG_CTF_FOLDER_H
#define CG_CTF_FOLDER_H

#include "base/text.h"

#define CG_CTF_METADATA "metadata"
#define CG_CTF_PACKET_MAGIC 0xc1fc1fc1U

/* Lists the folder itself if it is a trace, or else the traces of the LTTng session that it is. */
bool cg_ctf_find_traces(const char *path, struct cg_strings *traces, struct cgdiff_error *err);
/* Adds the path of each entry that is not hidden. A folder that cannot be read has none. */
bool cg_ctf_list_folder(const char *path, struct cg_strings *entries, struct cgdiff_error *err);
/* Returns how many bytes it got, which is 0 for what cannot be read. */
size_t cg_ctf_read_head(const char *path, char *head, size_t size);
/* Whether the file starts with these bytes, of which there are at most 64. */
bool cg_ctf_file_starts_with(const char *folder, const char *name, const char *prefix);

#endif
