/* Reads what writer.c wrote: calls that a view has already named and placed. */

#include "formats/ctf/ctf.h"
#include "formats/ctf/writer.h"
#include "trace/call.h"

#define LAST_LINE (UINT64_MAX >> CG_ID_BITS)

static bool add_fact(struct cg_ctf *ctf, const char *encoded)
{
	struct cg_strings *entries = &ctf->source->facts.entries;
	if (!cg_strings_printf(entries, &ctf->fault, "%s", encoded))
		return false;
	char *out = entries->at[entries->count - 1];
	for (const char *in = encoded; *in; in++) {
		const bool escaped =
			in[0] == '%' && cg_hex_value(in[1]) >= 0 && cg_hex_value(in[2]) >= 0;
		*out++ = (char)(escaped ? cg_hex_value(in[1]) * 16 + cg_hex_value(in[2]) : *in);
		in += escaped ? 2 : 0;
	}
	*out = '\0';
	return true;
}

bool cg_export_setting(struct cg_ctf *ctf, const char *key, const char *value)
{
	struct cg_span digits = cg_span_of(value);
	if (strcmp(key, CG_CTF_CALLS_KEY) == 0)
		cg_take_number(&digits, 10, &ctf->stated_calls);
	return !cg_starts_with(cg_span_of(key), CG_CTF_FACT_KEY) || add_fact(ctf, value);
}

static bool note_use(struct cg_ctf *ctf, uint32_t use)
{
	return use == CG_MAX(cg_map_get(&ctf->uses, ctf->place.thread), 1) ||
	       (cg_map_set(&ctf->uses, ctf->place.thread, use, &ctf->fault) &&
		cg_ctf_emit(ctf, CG_EVENT_NEW_THREAD, use, 0));
}

static uint64_t number_or(const struct cg_ctf_record *record, enum cg_ctf_field field,
			  uint64_t usual)
{
	return cg_ctf_has(record, field) ? record->numbers[field] : usual;
}

/* Another tool may write such events too, with no more than a name and a depth. */
static bool take_call(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const char *name = record->texts[CG_CTF_NAME], *object = record->texts[CG_CTF_OBJECT];
	const uint64_t depth = record->numbers[CG_CTF_DEPTH],
		       use = number_or(record, CG_CTF_USE, 1),
		       thread = number_or(record, CG_CTF_THREAD, 1),
		       line = number_or(record, CG_CTF_LINE, ctf->place.line);
	const uint32_t flags = (uint32_t)record->numbers[CG_CTF_FLAGS] & CG_CALL_FLAGS;
	if (!name || depth == 0 || thread == 0 || use == 0 || (depth | thread | use) > UINT32_MAX ||
	    line > LAST_LINE)
		return cg_fail(&ctf->fault, CGDIFF_ERR_FORMAT,
			       "%s: the %s call has no name, or a number out of range; depths and "
			       "threads count from 1",
			       ctf->source->label, cgdiff_ordinal(ctf->source->calls + 1).text);
	ctf->place = (struct cg_emitter){ .line = line, .thread = (uint32_t)thread };
	if (!note_use(ctf, (uint32_t)use) ||
	    (flags != ctf->flags && !cg_ctf_emit(ctf, CG_EVENT_FLAGS, flags, 0)))
		return false;
	ctf->flags = flags;
	uint32_t symbol;
	return cg_symbols_add(&ctf->source->symbols, cg_span_of(name),
			      cg_span_of(object ? object : ""), record->numbers[CG_CTF_OFFSET],
			      &symbol, &ctf->fault) &&
	       cg_ctf_emit(ctf, CG_EVENT_VIEWED_CALL, symbol, (uint32_t)depth);
}

void cg_export_declare(struct cg_ctf_type *type, struct cg_span name)
{
	if (cg_equals(name, "call"))
		type->take = take_call;
}

bool cg_export_conclude(struct cg_ctf *ctf)
{
	return !ctf->is_export || ctf->stated_calls == ctf->source->calls ||
	       cg_fail(&ctf->fault, CGDIFF_ERR_FORMAT,
		       "%s has lost events: it holds %s of its %s calls; export or copy it again",
		       ctf->source->label, cgdiff_cardinal(ctf->source->calls).text,
		       cgdiff_cardinal(ctf->stated_calls).text);
}
