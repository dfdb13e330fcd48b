/* Writes events as a dump. The bytes depend on the events alone, not on how they were batched. */
#ifndef CG_DUMP_WRITER_H
#define CG_DUMP_WRITER_H

#include "formats/reader.h"

struct cg_dump_writer;

/* The events' symbols are those of `symbols`. `label` names the output in messages. The writer
 * borrows all of them, and leaves any failure in `err`. */
struct cg_dump_writer *cg_dump_writer_new(int fd, const char *label,
					  const struct cg_symbols *symbols,
					  const struct cg_facts *facts, struct cgdiff_error *err);
bool cg_dump_write(struct cg_dump_writer *writer, const struct cg_event *events, size_t count);
/* Passes a part on unchanged, after the events so far. The symbols must still have the numbers that
 * they had in the dump that it came from. */
bool cg_dump_write_unknown(struct cg_dump_writer *writer, const struct cg_unknown_part *part);
/* Writes the last events, the counts and flow of `counted` unless that is NULL, the facts as they
 * now stand, the index and the trailer. */
bool cg_dump_finish(struct cg_dump_writer *writer, struct cg_source *counted);
/* Writes to `fd` the dump that finishing now, with these facts, would give. The writer goes on
 * undisturbed. Its own descriptor must be a file that it began and that can be read. If no event
 * will follow, `fd` may be that descriptor. */
bool cg_dump_finish_copy(const struct cg_dump_writer *writer, int fd, const char *label,
			 const struct cg_facts *facts, struct cg_source *counted,
			 struct cgdiff_error *err);
/* A dump that is unlikely to be kept is compressed quickly, rather than well. */
void cg_dump_writer_set_scratch(struct cg_dump_writer *writer, bool is_scratch);
void cg_dump_writer_free(struct cg_dump_writer *writer);

#endif
