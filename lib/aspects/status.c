/* How the runs ended. */
#include <stdio.h>

#include "aspects/aspect.h"
#include "symbols/normalise.h"
#include "trace/builds.h"

static bool end_alike(const struct cg_process ends[2])
{
	return ends[0].signal && ends[1].signal
		       ? strcmp(ends[0].signal, ends[1].signal) == 0
		       : !ends[0].signal && !ends[1].signal &&
				 ends[0].exit_status == ends[1].exit_status;
}

static bool describe(struct cg_finding *finding, const struct cg_process ends[2], const char *child,
		     struct cgdiff_error *err)
{
	cg_finding_start(finding, (struct cg_moment){ UINT64_MAX, UINT64_MAX, UINT64_MAX });
	finding->detail.status.child = child;
	for (int side = 0; side < 2; side++) {
		finding->detail.status.died[side] = ends[side].signal != NULL;
		if (ends[side].signal)
			cg_text_printf(&finding->text[side], err, "%s", ends[side].signal);
		else
			cg_text_printf(&finding->text[side], err, "%d", ends[side].exit_status);
	}
	return !cg_failed(err) && (!child || cg_text_printf(&finding->name, err, "%s", child)) &&
	       cg_text_printf(&finding->signature, err, "status\n%s\n%s",
			      finding->text[CGDIFF_A].at, finding->text[CGDIFF_B].at);
}

static bool is_programs_function(const struct cg_symbols *symbols, struct cg_span name)
{
	for (uint32_t id = 0; id < cg_symbols_count(symbols); id++) {
		const struct cg_symbol *symbol = cg_symbol(symbols, id);
		if (cg_equals(name, symbol->name))
			return cg_role_of(name, cg_span_of(symbol->object)) == CG_ROLE_PROGRAM;
	}
	return false;
}

/*
 * The innermost place outside the runtime in Valgrind's report: a line, or else an address. Empty
 * if there is none.
 *
 *     at 0x48F0A5C: __strlen_avx2 (strlen-avx2.S:76)
 *     by 0x109161: greet (greet.c:4)
 *     by 0x109180: ??? (in /usr/bin/greet)
 */
static struct cg_span place_of_crash(const struct cg_source *source)
{
	const char *report = cg_facts_get(&source->facts, CG_FACT_CRASH_REPORT);
	for (const char *next = report; next && (next = strchr(next, '\n'));) {
		next++;
		struct cg_span line = cg_trim((struct cg_span){ next, strcspn(next, "\n") });
		const size_t colon = cg_find(line, ": "), bracket = cg_find_last(line, " (");
		if (!(cg_starts_with(line, "at 0x") || cg_starts_with(line, "by 0x")) ||
		    bracket == CG_NOT_FOUND || colon >= bracket - 1 || !cg_take_end(&line, ")"))
			continue;
		const struct cg_span name = cg_span_from(cg_span_head(line, bracket), colon + 2);
		struct cg_span place = cg_span_from(line, bracket + 2);
		if (!cg_take(&place, "in ")) {
			if (is_programs_function(&source->symbols, name))
				return place;
		} else if (cg_role_of(name, cg_span_from(place, cg_find_last(place, "/") + 1)) ==
			   CG_ROLE_PROGRAM) {
			return cg_span_from(cg_span_head(line, colon), strlen("at "));
		}
	}
	return cg_span_of("");
}

/* Both runs have died of this signal. It counts where they were only if the code itself raised the
 * signal, and only in one build, since any edit moves lines. Callgrind reports the start of
 * a block, and not the instruction that failed. */
static bool compare_crashes(struct cg_aspect_context *context, const char *signal,
			    struct cg_finding *finding)
{
	const struct cg_source *a = &context->sides[CGDIFF_A]->trace->source,
			       *b = &context->sides[CGDIFF_B]->trace->source;
	const struct cg_span places[2] = { place_of_crash(a), place_of_crash(b) };
	if (!cg_is_one_of(cg_span_of(signal), "SIGSEGV SIGBUS SIGFPE SIGILL SIGTRAP SIGABRT") ||
	    places[0].length == 0 || places[1].length == 0 ||
	    (places[0].length == places[1].length &&
	     memcmp(places[0].at, places[1].at, places[0].length) == 0) ||
	    !cg_facts_get(&a->facts, CG_FACT_TRACER) || !cg_facts_get(&b->facts, CG_FACT_TRACER) ||
	    !cg_are_one_build(&a->facts, &b->facts))
		return true;
	char texts[2][256];
	struct cg_process ends[2] = { { .signal = texts[0] }, { .signal = texts[1] } };
	for (int side = 0; side < 2; side++)
		snprintf(texts[side], sizeof(texts[side]), "%s at %.*s", signal,
			 (int)places[side].length, places[side].at);
	return describe(finding, ends, NULL, context->err);
}

static bool finish(void *state, struct cg_aspect_context *context, struct cg_finding *finding)
{
	const struct cg_lane *const *children = context->exits_apart;
	struct cg_process ends[2];
	bool are_known = true;
	(void)state;
	for (int side = 0; side < 2; side++) {
		const struct cgdiff_trace_info *run =
			cgdiff_trace_info(context->sides[side]->trace);
		ends[side] = (struct cg_process){ .signal = run->signal,
						  .exit_status = run->exit_status };
		are_known &= run->signal || run->exit_status >= 0;
	}
	if (are_known && !end_alike(ends))
		return describe(finding, ends, NULL, context->err);
	if (!children[CGDIFF_A])
		return are_known && (!ends[CGDIFF_A].signal ||
				     compare_crashes(context, ends[CGDIFF_A].signal, finding));
	for (int side = 0; side < 2; side++)
		ends[side] = cg_lane_ending(children[side], NULL);
	return describe(finding, ends, cg_lane_process(children[CGDIFF_A]), context->err);
}

const struct cg_aspect_ops cg_status_ops = { .aspect = CGDIFF_ASPECT_STATUS, .finish = finish };
