#include "evidence/aspect.h"

bool cg_is_earlier(struct cg_moment when, const struct cg_finding *finding)
{
	const struct cg_moment known = finding->when;
	return !finding->found ||
	       (when.line != known.line               ? when.line < known.line
		: when.calls_of_b != known.calls_of_b ? when.calls_of_b < known.calls_of_b
						      : when.index < known.index);
}

void cg_finding_start(struct cg_finding *finding, struct cg_moment when)
{
	cg_finding_free(finding);
	*finding = (struct cg_finding){ .found = true, .when = when };
}

const struct cgdiff_first *cg_finding_publish(struct cg_finding *finding, enum cgdiff_aspect aspect)
{
	struct cgdiff_first *lent = &finding->lent;
	lent->aspect = aspect;
	lent->sentence = finding->sentence.at;
	lent->signature = finding->signature.at;
	lent->name = finding->name.at;
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_place *place = &finding->places[side].lent;
		lent->place[side] = place->thread.number != 0 ? place : NULL;
		lent->text[side] = finding->text[side].at    ? finding->text[side].at
				   : finding->has_text[side] ? ""
							     : NULL;
	}
	return lent;
}

void cg_finding_free(const struct cg_finding *finding)
{
	free(finding->sentence.at);
	free(finding->signature.at);
	free(finding->name.at);
	for (int side = 0; side < 2; side++) {
		free(finding->text[side].at);
		free(finding->places[side].frames.at);
	}
}

struct cgdiff_binaries *cg_binaries_of(struct cg_inquiry *inquiry, int side)
{
	if (!inquiry->binaries[side] && !cg_failed(inquiry->err))
		cgdiff_binaries_new(&inquiry->binaries[side], inquiry->sides[side]->trace,
				    inquiry->options->binaries[side], inquiry->err);
	return inquiry->binaries[side];
}
