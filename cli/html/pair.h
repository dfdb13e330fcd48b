/* The HTML report of one pair. Its writer is html_writer. */
#ifndef CLI_HTML_PAIR_H
#define CLI_HTML_PAIR_H

#include "report/report.h"

/* Makes html_writer write a shorter report, as a part of a page that has one for each `index`. */
bool html_embed(struct report *report, size_t index);

#endif
