/* Where the CTF traces of a folder lie. */
#ifndef CG_CTF_FOLDER_H
#define CG_CTF_FOLDER_H

#include "base/text.h"

#define CG_CTF_METADATA "metadata"

/* Lists the folder itself if it is a trace, or else the traces of the LTTng session that it is. */
bool cg_ctf_find_traces(const char *path, struct cg_strings *traces, struct cgdiff_error *err);
/* Whether the file starts with these bytes, of which there are at most 64. */
bool cg_ctf_file_starts_with(const char *folder, const char *name, const char *prefix);

#endif
