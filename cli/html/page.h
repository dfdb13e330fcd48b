/* The frame of every HTML report, and the pieces that they share. All text is escaped here. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "support/console.h"

/* A page is these three, with its title after the first and its content after the second. */
void html_open_title(FILE *file);
void html_open_body(FILE *file);
void html_close_page(FILE *file);
/* In place of the first two, for a page on one pair: it also writes the verdict, which is NULL if
 * the runs diverge. */
void html_open_pair(FILE *file, const struct cgdiff_trace_info *const inputs[2],
		    const char *verdict);

/* A name or path in a <code> element. A very long one is shortened. */
void html_code(FILE *file, const char *name);
/* `subject` may be NULL. */
void html_warning(FILE *file, const char *subject, const char *warning);
void html_caveats(FILE *file, const struct cgdiff_caveats *caveats);

/* Collects what is written to `sink` in memory. */
struct capture {
	struct sink sink;
	char *text;
	size_t length;
};

bool capture_open(struct capture *capture);
/* The caller frees the text. NULL, after a complaint, if memory ran out. */
char *capture_close(struct capture *capture);
/* Closes the capture and writes it escaped: the way to reuse a part of the text report. */
bool html_captured(FILE *file, struct capture *capture);

#endif
