#include "source/findings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct source_line copy_line(struct cgdiff_line line)
{
	char here[PATH_MAX];
	if (!line.file)
		return (struct source_line){ 0 };
	const size_t length = getcwd(here, sizeof(here)) ? strlen(here) : 0;
	const bool below =
		length > 1 && strncmp(line.file, here, length) == 0 && line.file[length] == '/';
	return (struct source_line){ format_string("%s", line.file + (below ? length + 1 : 0)),
				     line.number };
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->frame_count; i++)
		free(findings->frames[i].file);
	free(findings->frames);
	for (int side = 0; side < 2; side++) {
		free(findings->calls[side].file);
		free(findings->gdb[side]);
	}
	free(findings->branch.file);
	free(findings->branch_text);
	string_list_free(&findings->notes);
	string_list_free(&findings->noise);
	string_list_free(&findings->warnings);
}
