#include "source/findings.h"

#include <stdlib.h>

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
