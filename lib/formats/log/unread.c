#include "formats/log/unread.h"

#include "formats/log/marker.h"
#include "formats/spans.h"
#include "trace/limits.h"
#include "wire/protocol.h"

enum {
	MOST_OBJECTS = 256
};

bool cg_unread_note(struct cg_unread *unread, struct cg_span line, struct cgdiff_error *err)
{
	if (!cg_take_through(&line, "-- "))
		return true;
	line = cg_trim(line);
	if (unread->reasons.count < unread->objects.count)
		return cg_strings_printf(&unread->reasons, err, "%.*s", (int)line.length, line.at);
	if (!cg_take(&line, CG_UNREAD_FILE_MESSAGE) || !cg_take_end(&line, ":") ||
	    unread->objects.count == MOST_OBJECTS)
		return true;
	line = cg_last_component(line);
	for (size_t i = 0; i < unread->objects.count; i++)
		if (cg_equals(line, unread->objects.at[i]))
			return true;
	return cg_strings_printf(&unread->objects, err, "%.*s", (int)line.length, line.at);
}

/* Valgrind complains in the same words of a file whose symbols it did read. */
static bool has_symbol_in(const struct cg_symbols *symbols, const char *object)
{
	for (uint32_t id = 0; id < cg_symbols_count(symbols); id++)
		if (strcmp(cg_symbol(symbols, id)->object, object) == 0)
			return true;
	return false;
}

bool cg_unread_warn(const struct cg_unread *unread, struct cg_source *source,
		    struct cgdiff_error *err)
{
	/* Our tracer holds the core that it was built with, whichever Valgrind is installed. */
	const bool is_of_tracer = cg_facts_get(&source->facts, CG_FACT_TRACER) != NULL;
	for (size_t i = 0; i < unread->reasons.count; i++)
		if (!has_symbol_in(&source->symbols, unread->objects.at[i]) &&
		    !cg_store_limit(&source->facts, err,
				    is_of_tracer ? CG_LIMIT_OBJECT_UNREAD_BY_TRACER
						 : CG_LIMIT_UNREAD_OBJECT,
				    .texts = { unread->objects.at[i], unread->reasons.at[i] }))
			return false;
	return true;
}

void cg_unread_free(struct cg_unread *unread)
{
	cg_strings_free(&unread->objects);
	cg_strings_free(&unread->reasons);
}
