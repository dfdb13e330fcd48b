/* The style sheet of every HTML report. */
#ifndef CLI_STYLE_H
#define CLI_STYLE_H

#include <stdio.h>

void html_style(FILE *file);

#endif
