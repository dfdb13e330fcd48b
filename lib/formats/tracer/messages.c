/* Valgrind's own text between the packets: reports of fatal signals, and why it gave up. */
#include "formats/log/decoration.h"
#include "formats/tracer/tracer.h"
#include "wire/variation.h"

enum {
	LONGEST_LINE = 4096 /* The rest is dropped. */
};

static bool note_complaint(struct cg_tracer_messages *messages, struct cg_span text,
			   struct cgdiff_error *err)
{
	if (messages->complaint.count > 0)
		return true;
	if (cg_find(text, "Giving up") != CG_NOT_FOUND)
		text = cg_span_of("Valgrind gave up on the program's debug information; rebuild "
				  "with -gdwarf-4, or build cgdiff again with a newer Valgrind");
	else if (cg_equals(text, CG_SAYS_GO))
		text = cg_span_of(CG_SAYS_GO ", as their stacks move and their goroutines change "
					     "threads");
	else if (!cg_take(&text, "valgrind: ") && !cg_take(&text, CG_TRACER_NAME ": ") &&
		 !cg_starts_with(text, "vex: "))
		return true;
	return cg_text_append(&messages->complaint, text, err);
}

static bool read_line(struct cg_tracer *tracer, struct cg_span line, struct cgdiff_error *err)
{
	struct cg_tracer_messages *messages = &tracer->messages;
	uint64_t pid;
	if (!cg_read_valgrind_line(&messages->limits, tracer->source, line, NULL, err))
		return false;
	struct cg_traced_process *process = NULL;
	if (cg_take_pid(&line, "==", &pid)) {
		cg_take(&line, " ");
		process = cg_tracer_find(tracer, pid);
	}
	if (process && cg_starts_crash_report(line, process->signal))
		return process->index > 0 || strcmp(process->signal, CG_DEADLOCK) == 0 ||
		       cg_open_crash_report(&messages->report, line, err);
	if (process && process->index == 0 && messages->report.is_open)
		return cg_continue_crash_report(&messages->report, line, err);
	return cg_unread_note(&messages->unread, line, err) && note_complaint(messages, line, err);
}

bool cg_tracer_read_text(struct cg_tracer *tracer, struct cg_span text, struct cgdiff_error *err)
{
	struct cg_text *line = &tracer->messages.line;
	while (text.length > 0) {
		const size_t length = CG_MIN(cg_find(text, "\n"), text.length);
		if (!cg_text_append(line,
				    cg_span_head(text, CG_MIN(length, LONGEST_LINE - line->count)),
				    err))
			return false;
		if (length == text.length)
			break;
		if (!read_line(tracer, (struct cg_span){ line->at, line->count }, err))
			return false;
		line->count = 0;
		text = cg_span_from(text, length + 1);
	}
	return true;
}
