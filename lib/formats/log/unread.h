/*
 * Files that Valgrind could not read. Their code has neither names nor an object, and so passes for
 * stubs, which the view leaves out:
 *
 *     --7-- When reading debug info from /tmp/libplugin.so:
 *     --7--    Compression type is unsupported
 */
#ifndef CG_UNREAD_H
#define CG_UNREAD_H

#include "formats/reader.h"

/* Zeroed is none. */
struct cg_unread {
	struct cg_strings objects;
	struct cg_strings reasons; /* One for each object, once its line has come. */
};

/* Takes any line of Valgrind's own text. */
bool cg_unread_note(struct cg_unread *unread, struct cg_span line, struct cgdiff_error *err);
/* At the end of a trace, adds a doubt for each of the files that no call names. */
bool cg_unread_warn(const struct cg_unread *unread, struct cg_source *source,
		    struct cgdiff_error *err);
void cg_unread_free(struct cg_unread *unread);

#endif
