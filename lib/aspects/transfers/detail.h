/* What the sentence on a difference in input or output is made from. */
#ifndef CG_TRANSFERS_DETAIL_H
#define CG_TRANSFERS_DETAIL_H

#include "base/text.h"
#include "wire/transfers.h"

/* What a run left at a path, as CG_TRANSFER_STATE says. */
struct cg_file_state {
	bool is_known; /* It is not for streams, for input, and in dumps of version 2. */
	enum cg_file_type type;
	uint32_t flags, mode, umask;
};

/* In what two files differ. */
enum cg_file_change {
	CG_DIFFERS_IN_CONTENT,
	CG_DIFFERS_IN_LINES, /* One side has a line that the other has nowhere. */
	CG_DIFFERS_IN_SIDE,  /* Only one run has changed it. */
	CG_DIFFERS_IN_NAME,
	CG_DIFFERS_IN_TYPE,
	CG_DIFFERS_IN_MODE,
	CG_DIFFERS_IN_OLD_CONTENT, /* One run has kept what the file held, and the other has not. */
};

/* One side of two files that differ. */
struct cg_file_side {
	const char *name;
	struct cg_file_state state;
	uint64_t size, offset; /* The latter is where it differs. */
	uint64_t line;         /* Likewise, from 1; or 0. */
	size_t column;         /* Likewise, within the finding's text. */
	size_t empty_lines;    /* Between there and that text. */
	bool lacks_byte;
	bool is_whole;    /* Else only what the run wrote into it is known. */
	bool is_added_to; /* Its offsets count from where it ended before the run. */
};

struct cg_files_detail {
	enum cg_file_change form;
	struct cg_file_side of[2];
	bool is_binary;
	bool is_also_written, is_listing; /* For input. */
};

/* A variable, a locale, a library, a system call or the like that gave the sides different answers.
 */
struct cg_lookup_detail {
	enum cg_transfer_kind kind;
	const char *names[2], *texts[2]; /* NULL for a side that has no answer. */
	uint64_t numbers[2];
	const char *variable; /* For a locale: the variable that differs, or NULL. */
	/* For a file's time: a file that it is older than in one run and not in the other, or NULL.
	 */
	const char *other_file;
	int older_side;
};

#endif
