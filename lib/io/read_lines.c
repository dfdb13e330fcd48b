#include "cgdiff.h"
#include "io/input.h"

enum cgdiff_status cgdiff_read_lines(const char *path,
				     bool (*take)(void *context, const char *line, size_t length),
				     void *context, struct cgdiff_error *err)
{
	struct cgdiff_error fault = { 0 };
	struct cg_input *input = cg_input_open(path, &fault);
	struct cg_span line;
	while (input && cg_input_line(input, &line, &fault) && take(context, line.at, line.length))
		continue;
	cg_input_close(input);
	return cg_report(&fault, err);
}
