#include "batch/excerpt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct excerpt excerpt_begin(FILE *spool)
{
	const off_t start = ftello(spool);
	return (struct excerpt){ spool, start, start };
}

bool excerpt_end(struct excerpt *excerpt)
{
	/* After a failed write, one more byte brings the reason back into errno. */
	if (ferror(excerpt->spool))
		fputc('\n', excerpt->spool);
	if (fflush(excerpt->spool) != 0 || ferror(excerpt->spool))
		return false;
	excerpt->end = ftello(excerpt->spool);
	return true;
}

bool put_excerpt_lines(FILE *file, const struct excerpt *excerpt,
		       void (*put)(FILE *file, const char *line, bool is_first))
{
	if (excerpt->start == excerpt->end)
		return true;
	char *line = NULL;
	size_t capacity = 0;
	bool ok = fseeko(excerpt->spool, excerpt->start, SEEK_SET) == 0;
	for (off_t at = excerpt->start; ok && at < excerpt->end && !ferror(file);) {
		const ssize_t length = getline(&line, &capacity, excerpt->spool);
		ok = length > 0;
		if (ok) {
			line[length - 1] = '\0';
			put(file, line, at == excerpt->start);
			at += length;
		}
	}
	if (!ok)
		complain("cannot read a scratch file back: %s", strerror(errno));
	free(line);
	return ok;
}

static void put_line(FILE *file, const char *line, bool is_first)
{
	(void)is_first;
	fputs(line, file);
	fputc('\n', file);
}

bool put_excerpt(FILE *file, const struct excerpt *excerpt)
{
	return put_excerpt_lines(file, excerpt, put_line);
}
