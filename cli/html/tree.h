/* A hunk's rows as two call trees side by side, in which every call with callees folds. */
#ifndef CLI_HTML_TREE_H
#define CLI_HTML_TREE_H

#include "support/console.h"

void html_tree(FILE *file, const struct cgdiff_explanation *explanation);

#endif
