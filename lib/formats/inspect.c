/* A trace's facts and symbols, for callers that need more than its calls. */
#include "cgdiff.h"
#include "formats/trace.h"
#include "symbols/normalise.h"

const char *cgdiff_trace_fact(const struct cgdiff_trace *trace, const char *key, size_t *position)
{
	const char *value = cg_facts_next(&trace->source.facts, key, position);
	/* Callers open files by these. */
	return cg_is_one_of(cg_span_of(key), CG_FACT_OBJECT " " CG_FACT_IDENTITY)
		       ? value
		       : cg_masked(trace->source.secrets, value);
}

bool cgdiff_trace_symbol(const struct cgdiff_trace *trace, size_t index, struct cgdiff_call *symbol)
{
	if (index >= cg_symbols_count(&trace->source.symbols))
		return false;
	const struct cg_symbol *logged = cg_symbol(&trace->source.symbols, (uint32_t)index);
	*symbol = (struct cgdiff_call){ .name = logged->name,
					.object = logged->object,
					.offset = logged->offset,
					.flags = cg_symbol_flags(logged) };
	return true;
}
