/* The files and streams that two runs read, or wrote, and where a pair of them differs. */
#ifndef CG_TRANSFERS_FILES_H
#define CG_TRANSFERS_FILES_H

#include "aspects/masks.h"
#include "aspects/transfers/content.h"
#include "aspects/transfers/writers.h"
#include "base/interner.h"

/* One side's file or stream. */
struct cg_file {
	struct cg_content content;
	uint64_t mark, line; /* Of its first transfer; 0 if the side has no such file. */
	uint64_t size;
	/* Its pieces have this for their `file`, and the content's offsets plus `origin`. */
	uint64_t id, origin;
	struct cg_file_state state;
	/* Input: its end was met, at `size`. Output: all of it is known, so a gap holds zeros. */
	bool is_sized;
	bool is_added_to; /* Its offsets count from where it ended before the run. */
	bool is_changed;  /* Input: the run has written it. */
	bool is_listing;  /* Input: it is a folder, and its lines are the names. */
	bool is_unseen;
	enum cg_unseen reason;
};

/* A place in a file. */
struct cg_position {
	uint64_t offset;
	uint64_t newlines, line_start;
};

/* How far two files agree. Zeroed is at their start. */
struct cg_match {
	struct cg_position at[2]; /* They drift apart over text that does not count. */
	bool has_gap;             /* Not all before the offset is known, so neither is the line. */
	bool is_binary;
	bool differs;
	bool lacks[2]; /* The side has no byte there. */
};

/* The files of one name. */
struct cg_file_pair {
	struct cg_file of[2];
	struct cg_match match;
};

struct cg_file_difference {
	enum cg_file_change form;
	uint32_t names[2];
	struct cg_match match;
	uint64_t marks[2]; /* Of the transfers with the byte that differs; 0 for none. */
	bool at_exit[2];
	bool has_no_writer[2]; /* The mark only says when the file system showed it. */
};

/* Zeroed, and then given to cg_files_init, is empty. */
struct cg_files {
	struct cg_aspect_context *context;
	enum cgdiff_aspect aspect;
	struct cg_interner names;
	CG_ARRAY(struct cg_file_pair) named;      /* By the id of their name. */
	bool is_full;                             /* Some names found no room. */
	uint32_t unseen_sides[CG_UNSEEN_REASONS]; /* Those with bytes that belong to no name. */
	struct cg_pages pages;
	struct cg_writers writers[2];
	struct cg_masks *masks; /* Once all has passed. */
	CG_ARRAY(struct cg_file_difference) differences;
};

void cg_files_init(struct cg_files *files, struct cg_aspect_context *context,
		   enum cgdiff_aspect aspect);
void cg_files_free(struct cg_files *files);

/* Valid until the next is added. NULL if there is no room, and on failure. */
struct cg_file_pair *cg_files_named(struct cg_files *files, struct cg_span name);

static inline const char *cg_file_name(const struct cg_files *files, size_t id)
{
	return cg_interned(&files->names, (uint32_t)id)->bytes;
}

static inline struct cg_file *cg_file_of(const struct cg_files *files,
					 const struct cg_file_difference *difference, int side)
{
	return &files->named.at[difference->names[side]].of[side];
}

/* NULL if neither side has it. */
const struct cg_file_pair *cg_find_files(const struct cg_files *files, struct cg_span name);
/* Of input: whether either run has written it. */
bool cg_is_written(const struct cg_files *files, struct cg_span name);
/* The `file` of the pieces that have no length. */
uint64_t cg_id_of_name(struct cg_span name);

/* Takes in bytes, a size, a state, or word of bytes unseen. Of input the first reading counts, and
 * of output the last writing. */
bool cg_files_take(struct cg_files *files, const struct cg_io *io);
/* The side no longer has the file. */
bool cg_files_remove(struct cg_files *files, struct cg_file *file);

/* Once all has passed: moves the match on to the next byte that differs, or to the end. */
bool cg_files_match(struct cg_files *files, struct cg_file_difference *difference);
/* Fills in the marks of all differences. */
bool cg_files_find_marks(struct cg_files *files);

/* file_finding.c */
bool cg_describe_files(struct cg_files *files, const struct cg_file_difference *difference,
		       struct cg_finding *finding);
/* Adds a limit for each reason that kept bytes from being compared. */
bool cg_files_report_unseen(const struct cg_files *files);

/* replay.c */
/* Takes in a CG_TRANSFER_MOVED or a CG_TRANSFER_REMOVED. */
bool cg_replay_move(struct cg_files *files, const struct cg_io *io);

#endif
