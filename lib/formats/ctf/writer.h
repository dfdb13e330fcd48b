/* Writes calls as a CTF 1.8 folder. cgdiff-ctf(5) gives the layout. */
#ifndef CG_CTF_WRITER_H
#define CG_CTF_WRITER_H

#include "trace/facts.h"

#define CG_CTF_TRACER "cgdiff"
/* Keys of the metadata's environment. The facts are numbered from 0. */
#define CG_CTF_CALLS_KEY "calls"
#define CG_CTF_FACT_KEY "fact_"

struct cg_ctf_writer;

/* The folder must be new, empty or an earlier export. A failure, now or later, goes in `err`. */
struct cg_ctf_writer *cg_ctf_writer_new(const char *folder, struct cgdiff_error *err);
/* Without a finish, this leaves the folder as it was. */
void cg_ctf_writer_free(struct cg_ctf_writer *writer);
/* The call's flags are of enum cg_call_flag. */
bool cg_ctf_write(struct cg_ctf_writer *writer, const struct cgdiff_call *call,
		  struct cgdiff_thread thread);
bool cg_ctf_finish(struct cg_ctf_writer *writer, const struct cg_facts *facts);
/* Whether finishing would replace an earlier export. */
bool cg_ctf_replaces(const struct cg_ctf_writer *writer);

#endif
