/* The files and streams that two runs read, or wrote, and where a pair of them differs. */
#ifndef CG_EVIDENCE_FILES_H
#define CG_EVIDENCE_FILES_H

#include "aspects/transfers/content.h"
#include "aspects/transfers/transfers.h"
#include "base/interner.h"

/* One side's file or stream. */
struct cg_file {
	struct cg_content content;
	uint64_t mark, line; /* Of its first passage; 0 if the side has no such file. */
	uint64_t size;
	/* Input: its end was met, at `size`. Output: it started empty, so a gap holds zeros. */
	bool is_sized;
	bool is_added_to; /* Its offsets count from where it ended before the run. */
	bool is_changed;  /* Input: the run has written it. */
	bool is_unseen;
	enum cg_unseen reason;
};

/* How far two files agree. Zeroed is at their start. */
struct cg_match {
	uint64_t offset; /* In A. */
	uint64_t shift; /* Added to it, wrapping round, for B: discounted lines differ in length. */
	uint64_t newlines, line_start;
	bool has_gap; /* Not all before the offset is known, so neither is the line. */
	bool is_binary;
	bool differs;
	bool lacks[2]; /* The side has no byte there. */
};

static inline uint64_t cg_offset_in(const struct cg_match *match, int side)
{
	return match->offset + (side == CGDIFF_B ? match->shift : 0);
}

struct cg_namesakes {
	struct cg_file of[2];
	struct cg_match match;
};

/* Two files that differ. */
struct cg_file_difference {
	uint32_t names[2];
	struct cg_match match;
	uint64_t marks[2]; /* Of the passages with the byte that differs; 0 for none. */
	bool at_exit[2];
};

/* Zeroed, and then given to cg_files_init, is empty. */
struct cg_files {
	struct cg_aspect_context *context;
	enum cgdiff_aspect aspect;
	struct cg_interner names;
	CG_ARRAY(struct cg_namesakes) named; /* By the id of their name. */
	bool looks_past; /* A difference may prove to be noise, so what follows it is kept. */
	bool is_full;    /* Some names found no room. */
	bool has_unseen[CG_UNSEEN_REASONS]; /* Bytes that belong to no name. */
	struct cg_pages pages;
	struct cg_tape pieces[2]; /* Which passage had which bytes. */
	CG_ARRAY(struct cg_file_difference) differences;
};

void cg_files_init(struct cg_files *files, struct cg_aspect_context *context,
		   enum cgdiff_aspect aspect);
void cg_files_free(struct cg_files *files);

/* Valid until the next is added. NULL if there is no room, and on failure. */
struct cg_namesakes *cg_files_named(struct cg_files *files, struct cg_span name);

static inline const char *cg_file_name(const struct cg_files *files, size_t id)
{
	return cg_interned(&files->names, (uint32_t)id)->bytes;
}

/* Takes in bytes, a size, or word of bytes unseen. Of input the first reading counts, and of
 * output the last writing. */
bool cg_files_take(struct cg_files *files, const struct cg_passage *passage);
/* The side no longer has the file. */
bool cg_files_remove(struct cg_files *files, struct cg_file *file);

/* Once all has passed. Each adds to `differences`; a side may lack the file. */
bool cg_files_compare(struct cg_files *files, const uint32_t names[2]);
/* Fills in the marks of all differences. */
bool cg_files_find_marks(struct cg_files *files);
/* Adds a limit for each reason that kept bytes from being compared. */
bool cg_files_tell_unseen(const struct cg_files *files);

/* Goes on from where the match stands, to the next difference or the end. */
bool cg_files_match(struct cg_files *files, const struct cg_file *const pair[2],
		    struct cg_match *match);

/* lines.c */
bool cg_has_output_rules(const struct cg_aspect_context *context);
/* Moves a difference in output on to the first that rules do not discount, if there is one. */
bool cg_pass_noisy_lines(struct cg_files *files, struct cg_file_difference *difference);

/* file_finding.c */
bool cg_describe_files(struct cg_files *files, const struct cg_file_difference *difference,
		       struct cg_finding *finding);

#endif
