#include "formats/log/syscall_line.h"

#include "formats/log/marker.h"

static struct cg_span take_name(struct cg_span *text)
{
	size_t length = 0;
	while (length < text->length && (cg_is_letter(text->at[length]) ||
					 cg_is_digit(text->at[length]) || text->at[length] == '_'))
		length++;
	const struct cg_span name = cg_span_head(*text, length);
	*text = cg_span_from(*text, length);
	return name;
}

/* Whether the text goes on as a list of arguments does, up to its end or to another path. */
static bool continues_arguments(struct cg_span rest)
{
	uint64_t number;
	while (cg_take(&rest, ", ")) {
		const bool is_address = cg_take(&rest, "0x");
		cg_take(&rest, "-");
		if (!cg_take_number(&rest, is_address ? 16 : 10, &number))
			return false;
		if (is_address && cg_starts_with(rest, "("))
			return true;
	}
	return cg_starts_with(rest, " )") || cg_starts_with(rest, ")[sync]") ||
	       cg_starts_with(rest, ") -->");
}

/* A path is printed raw, so only what follows a parenthesis shows that it is the closing one:
 *     sys_access ( 0x10a004(a (1), 2.txt), 4 ) */
static bool take_path(struct cg_span *text, struct cg_span *path)
{
	for (size_t end = 0; end < text->length; end++) {
		if (text->at[end] == ')' && continues_arguments(cg_span_from(*text, end + 1))) {
			*path = cg_span_head(*text, end);
			*text = cg_span_from(*text, end + 1);
			return true;
		}
	}
	return false;
}

/* Arguments are numbers, and an address may have its string after it: 0x10a004(app.conf). */
static void take_arguments(struct cg_span *text, struct cg_syscall_line *call)
{
	while (text->length > 0 && !cg_take(text, ")") && !cg_starts_with(*text, " --> ")) {
		struct cg_span path;
		if (!cg_take(text, "(")) {
			*text = cg_span_from(*text, 1);
		} else if (!take_path(text, &path)) {
			call->open_path = true;
			return;
		} else if (path.length > 0 && call->path_count < CG_MOST_PATHS) {
			struct cg_span next = *text;
			if (call->path_count == 0 && cg_take(&next, ", "))
				cg_take_number(&next, 10, &call->flags);
			call->paths[call->path_count++] = path;
		}
	}
}

bool cg_take_syscall(struct cg_span *line, struct cg_syscall_line *call)
{
	struct cg_span rest = *line;
	*call = (struct cg_syscall_line){ 0 };
	if (!cg_take_through(&rest, "SYSCALL[") || !cg_take_number(&rest, 10, &call->pid) ||
	    !cg_take(&rest, ",") || !cg_take_number(&rest, 10, &call->thread) ||
	    !cg_take(&rest, "]("))
		return false;
	rest = cg_trim(rest); /* Old versions pad the number. */
	if (!cg_take_number(&rest, 10, &call->number) || !cg_take(&rest, ")"))
		return false;
	cg_take(&rest, " ");
	call->resumes = cg_take(&rest, "... [async]");
	if (!call->resumes && !cg_starts_with(rest, "unimplemented ")) {
		cg_take(&rest, "sys_");
		call->name = take_name(&rest);
		if (call->name.length > 0 && cg_take_through(&rest, "("))
			take_arguments(&rest, call);
	}
	*line = rest;
	return true;
}

enum cg_syscall_result cg_take_syscall_result(struct cg_span *line, int64_t *result)
{
	uint64_t value = 0;
	struct cg_span text = cg_trim(*line);
	if (!cg_starts_with(text, "[sy") && !cg_starts_with(text, "-->"))
		return CG_RESULT_ABSENT;
	cg_take_through(&text, "--> ");
	line->length = 0;
	if (cg_take(&text, "[async]")) {
		cg_take(&text, " ...");
		*line = cg_trim(text);
		return CG_RESULT_LATER;
	}
	if (cg_starts_with(text, "[pre-"))
		cg_take_through(&text, "] ");
	const bool failed = cg_take(&text, "Failure(0x");
	if (failed || cg_take(&text, "Success(0x")) {
		/* Old versions print a high word first. */
		if (!cg_take_number(&text, 16, &value) ||
		    (cg_take(&text, ":0x") && !cg_take_number(&text, 16, &value)) ||
		    !cg_take(&text, ")"))
			return CG_RESULT_BROKEN;
	} else if (!cg_take(&text, "NoWriteResult")) {
		return CG_RESULT_BROKEN;
	}
	*line = cg_trim(text);
	*result = (int64_t)(value & INT64_MAX) * (failed ? -1 : 1);
	return CG_RESULT_GIVEN;
}
