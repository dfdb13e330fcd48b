#include "diff/disturbance.h"

static bool is_chosen(const struct cg_facts *facts)
{
	const char *kind;
	for (size_t at = 0; (kind = cg_facts_next(facts, CG_FACT_CHOSEN, &at));)
		if (cg_doubt_named(cg_span_of(kind)) == CGDIFF_DOUBT_DISTURBED)
			return true;
	return false;
}

static bool differs_before(const struct cg_pass *pass, uint64_t line)
{
	for (size_t i = 0; i < pass->aspects.count; i++) {
		const struct cg_finding *finding = pass->aspects.in_order[i];
		if ((finding->lent.aspect & pass->options.decisive) && finding->when.line < line)
			return true;
	}
	return false;
}

bool cg_weigh_disturbance(struct cg_pass *pass, const struct cgdiff_disturbance *disturbance)
{
	if (disturbance->kind == CGDIFF_UNDISTURBED)
		return false;
	const bool differs = cg_differing_aspects(pass) & pass->options.decisive;
	const bool overlapped = disturbance->kind == CGDIFF_SHARED_PATH;
	const bool chosen = is_chosen(&cg_source_of(pass, CGDIFF_B)->facts);
	/* A program that clears away its last output does the same whether that is there or not. */
	const bool is_harmless = !differs && disturbance->kind == CGDIFF_MET_OTHER_STATE;
	const enum cg_limit_code code = chosen        ? CG_LIMIT_SHARED_PATH_AT_ONCE
					: overlapped  ? CG_LIMIT_SHARED_PATH
					: is_harmless ? CG_LIMIT_HARMLESS_LEFTOVER
						      : CG_LIMIT_LEFTOVER;
	cg_add_limit(&pass->limits, &pass->fault, code,
		     .sides = overlapped ? CG_BOTH_SIDES : cg_side_bit(CGDIFF_B),
		     .texts = { disturbance->path });
	return differs && !chosen && !(pass->options.accepted >> CGDIFF_DOUBT_DISTURBED & 1) &&
	       !differs_before(pass, disturbance->calls_before);
}
