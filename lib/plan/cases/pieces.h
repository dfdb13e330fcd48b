/* Adds calls and details to the cases of a run, and gives each case the output that it made. */
#ifndef CG_CASES_PIECES_H
#define CG_CASES_PIECES_H

#include "plan/cases/cases.h"

/* Where something happens. A case is known by its index plus 1, and 0 is none. */
struct cg_case_place {
	uint32_t owner;
	struct cgdiff_thread thread;
	uint32_t process;
	uint32_t depth; /* Within the case. */
	uint64_t line;
};

/* Zeroed, with the first two set, is empty. */
struct cg_piece_writer {
	struct cg_cases *cases;
	struct cgdiff_error *err;
	struct cg_case_place place; /* Of the piece that is being filled. */
	struct cg_text bytes;

	CG_ARRAY(struct cg_case_buffer) buffers;
	struct cg_map buffer_numbers; /* By process and id: the index in `buffers`, plus 1. */
	struct cg_map flushing;       /* By process: likewise, of the one that it flushed last. */
	struct cg_map file_owners;    /* By the hash of a name. */
};

bool cg_add_case_call(struct cg_piece_writer *writer, struct cg_case_place place,
		      struct cg_call call);
bool cg_add_case_detail(struct cg_piece_writer *writer, struct cg_case_place place,
			const struct cg_detail *detail);
/* The place has no owner if the framework makes this output, or no case is open. */
bool cg_add_case_output(struct cg_piece_writer *writer, struct cg_case_place place,
			const struct cg_detail *detail);
bool cg_end_piece(struct cg_piece_writer *writer);
void cg_piece_writer_free(const struct cg_piece_writer *writer);

#endif
