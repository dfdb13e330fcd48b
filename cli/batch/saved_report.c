#include "batch/saved_report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "support/escape.h"

bool put_saved(FILE *file, const struct saved_report *saved, enum embedding embedding)
{
	if (saved->start == saved->end)
		return true;
	char *line = NULL;
	size_t capacity = 0;
	bool ok = fseeko(saved->spool, saved->start, SEEK_SET) == 0;
	for (off_t at = saved->start; ok && at < saved->end && !ferror(file);) {
		const ssize_t length = getline(&line, &capacity, saved->spool);
		if (!(ok = length > 0))
			break;
		line[length - 1] = '\0';
		at += length;
		if (embedding == IN_XML)
			put_markup(file, line);
		else
			fputs(line, file);
		fputs(embedding != IN_JSON ? "\n" : at < saved->end ? "\n      " : "", file);
	}
	if (!ok)
		complain("cannot read a scratch file back: %s", strerror(errno));
	free(line);
	return ok;
}
