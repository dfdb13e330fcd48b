/* Reports as HTML: the frame of every page, and the pieces that pages share. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "report/model/sections.h"

extern const struct renderer html_renderer;
extern const struct report_format html_format;

/* A page is these three, with its title after the first and its content after the second. */
void html_open_title(FILE *file);
void html_open_body(FILE *file);
void html_close_page(FILE *file);
void html_style(FILE *file);

/* A name or path in a <code> element. A very long one is shortened. */
void html_code(FILE *file, const char *name);
/* "place: text", both escaped. Either may be NULL. */
void html_labelled(FILE *file, const char *place, const char *text,
		   const struct cgdiff_span *names);
/* `subject` may be NULL. */
void html_warning(FILE *file, const char *subject, const char *warning);
/* "-3 +12" */
void html_sizes(FILE *file, uint64_t only_a, uint64_t only_b);

/* A hunk's rows as two call trees side by side, in which every call with callees folds. */
void html_tree(FILE *file, const bool has_lines[2], const struct cgdiff_explanation *explanation);
/* Tables of about `most` rows, under a heading of that level. An empty one is left out. */
void html_groups(const struct document *doc, const struct report *report, size_t most, int level);
void html_counts(FILE *file, const struct cgdiff_summary *summary, size_t most, int level);

#endif
