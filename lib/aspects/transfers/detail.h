/* What the sentence on a difference in input or output is made from. */
#ifndef CG_TRANSFERS_DETAIL_H
#define CG_TRANSFERS_DETAIL_H

#include "base/text.h"
#include "wire/transfers.h"

/* One side of two files that differ. */
struct cg_file_side {
	const char *name;
	uint64_t size, offset; /* The latter is where it differs. */
	size_t column;         /* The same within the finding's text. */
	bool exists;
	bool lacks_byte;
	bool is_whole;    /* Else only what the run wrote into it is known. */
	bool is_added_to; /* Its offsets count from where it ended before the run. */
};

struct cg_files_detail {
	struct cg_file_side of[2];
	bool is_binary;
	bool is_also_written; /* For input. */
};

/* A variable, a locale, a library or a system call that gave the sides different answers. */
struct cg_lookup_detail {
	enum cg_transfer_kind kind;
	const char *names[2], *texts[2]; /* NULL for a side that has no answer. */
	uint64_t numbers[2];
	const char *variable; /* For a locale: the variable that differs, or NULL. */
};

#endif
