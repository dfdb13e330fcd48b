/* A file by lines, from its first byte that differs: what does not count there is passed over. */
#ifndef CG_LINES_H
#define CG_LINES_H

#include "aspects/transfers/files.h"

/* Zeroed, with the first two set, is ready. Free `window.at`. */
struct cg_line_reader {
	struct cg_pages *pages;
	const struct cg_content *content;
	struct cg_text window;
	uint64_t window_start;
};

/* With its newline; a very long one comes in parts. Empty where no bytes are known. Valid until
 * the next is read. */
struct cg_span cg_read_line(struct cg_line_reader *reader, uint64_t offset);
/* Moves the match back to the start of its lines, or as far towards that as their bytes are kept.
 */
void cg_rewind_to_line(const struct cg_files *files, struct cg_file_difference *difference);

/* A word or any other character. Blanks are skipped, since they pad a number to its column. */
struct cg_span cg_take_token(struct cg_span *rest);
bool cg_is_word(struct cg_span token);

/* Each moves a difference on to the first that counts, if there is one. */
bool cg_pass_ignored_lines(struct cg_files *files, struct cg_file_difference *difference);
/* This leaves a rule for each, so that none counts. */
bool cg_learn_noisy_lines(struct cg_files *files, struct cg_file_difference *difference);
/* interleaving.c. Lines keep their order only within one thread or process. */
bool cg_pass_interleaved_lines(struct cg_files *files, struct cg_file_difference *difference);

#endif
