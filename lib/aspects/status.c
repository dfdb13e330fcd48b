/* How the runs ended. */
#include "aspects/aspect.h"

static void say_ending(const struct cg_writer *writer, const struct cgdiff_trace_info *run,
		       const struct cgdiff_trace_info *said_before)
{
	const bool repeats_verb = said_before && !said_before->signal == !run->signal;
	if (run->signal)
		cg_say(writer, "%sof %s", repeats_verb ? "" : "dies ", run->signal);
	else
		cg_say(writer, "%swith %d", repeats_verb ? "" : "exits ", run->exit_status);
}

static bool finish(void *state, struct cg_inquiry *inquiry, struct cg_finding *finding)
{
	const struct cgdiff_trace_info *runs[2];
	(void)state;
	for (int side = 0; side < 2; side++) {
		runs[side] = cgdiff_trace_info(inquiry->sides[side]->trace);
		if (!runs[side]->signal && runs[side]->exit_status < 0)
			return false;
	}
	if (runs[0]->signal && runs[1]->signal
		    ? strcmp(runs[0]->signal, runs[1]->signal) == 0
		    : !runs[0]->signal && !runs[1]->signal &&
			      runs[0]->exit_status == runs[1]->exit_status)
		return true;
	cg_finding_start(finding, (struct cg_moment){ UINT64_MAX, UINT64_MAX, UINT64_MAX });
	const struct cg_writer sentence = cg_writer_of(inquiry, &finding->sentence);
	for (int side = 0; side < 2; side++) {
		cg_say(&sentence, side == CGDIFF_A ? "A " : ", B ");
		say_ending(&sentence, runs[side], side == CGDIFF_B ? runs[CGDIFF_A] : NULL);
		if (runs[side]->signal)
			cg_text_printf(&finding->text[side], inquiry->err, "%s",
				       runs[side]->signal);
		else
			cg_text_printf(&finding->text[side], inquiry->err, "%d",
				       runs[side]->exit_status);
	}
	return !cg_failed(inquiry->err) && cg_text_printf(&finding->signature, inquiry->err,
							  "status\n%s", finding->sentence.at);
}

const struct cg_aspect_ops cg_status_ops = { .aspect = CGDIFF_ASPECT_STATUS, .finish = finish };
