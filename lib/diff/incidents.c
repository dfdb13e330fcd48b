#include "diff/comparison.h"
#include "diff/locate.h"
#include "words/variation.h"

/* The innermost frame of the user's own with a line; or failing that, the innermost. */
static const struct cgdiff_frame *shown_frame(const struct cg_noted_incident *incident)
{
	for (size_t i = incident->depth; i-- > 0;)
		if (!incident->frames[i].is_library && incident->frames[i].source.file)
			return &incident->frames[i];
	return incident->depth > 0 ? &incident->frames[incident->depth - 1] : NULL;
}

static struct cgdiff_step step_of(struct cgdiff_comparison *comparison, int side,
				  struct cg_noted_incident *incident)
{
	struct cg_aspect_context *context = &comparison->pass->aspects.context;
	struct cgdiff_step step = { .side = (enum cgdiff_side)side,
				    .thread = incident->thread,
				    .name = incident->variable };
	for (size_t i = 0; i < incident->depth; i++)
		cg_locate_frame(context, side, &incident->frames[i]);
	step.stack[side] = incident->frames;
	step.stack_depth[side] = incident->depth;
	const struct cgdiff_frame *frame = shown_frame(incident);
	if (frame) {
		const struct cgdiff_inlined *inlined =
			frame->inlined_count > 0 && incident->kind != CG_INCIDENT_FRAME
				? &frame->inlined[frame->inlined_count - 1]
				: NULL;
		step.function = inlined ? inlined->name : frame->call.name;
		step.source[side] = inlined ? inlined->source : frame->source;
	}
	if (step.source[side].file)
		step.code[side] = cgdiff_binaries_text(cg_binaries_of(context, side),
						       frame->call.object, step.source[side]);
	cg_word_incident(&comparison->words, incident, &step);
	return step;
}

bool cg_publish_incidents(struct cgdiff_comparison *comparison)
{
	struct cg_incident_steps *incidents = &comparison->incidents;
	struct cgdiff_error *err = &comparison->fault;
	if (!comparison->pass || comparison->options.extent == CGDIFF_EXTENT_VERDICT)
		return true;
	for (int side = CGDIFF_B; side >= CGDIFF_A && incidents->steps.count == 0; side--) {
		if (!cg_read_incidents(&incidents->noted,
				       &cg_source_of(comparison->pass, side)->facts, err))
			return false;
		for (size_t i = 0; i < incidents->noted.list.count; i++) {
			struct cg_noted_incident *incident = &incidents->noted.list.at[i];
			incidents->has_deadlock |= cg_is_stuck(incident->kind);
			if (!CG_PUSH(incidents->steps, step_of(comparison, side, incident), err))
				return false;
		}
	}
	comparison->summary.incidents = incidents->steps.at;
	comparison->summary.incident_count = incidents->steps.count;
	const struct cgdiff_error *failure = &comparison->pass->fault;
	return !cg_failed(err) &&
	       (!cg_failed(failure) || cg_fail(err, failure->status, "%s", failure->message));
}

void cg_incident_steps_free(struct cg_incident_steps *incidents)
{
	cg_incidents_free(&incidents->noted);
	free(incidents->steps.at);
}
