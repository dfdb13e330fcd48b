#include "formats/children/process_log.h"

#include "symbols/normalise.h"

struct cg_process_log *cg_process_log_open(const char *path, struct cg_symbols *symbols,
					   struct cgdiff_error *err)
{
	struct cg_process_log *log = cg_allocate(sizeof(*log), err);
	if (!log)
		return NULL;
	log->symbols = symbols;
	log->thread = 1;
	log->source.label = path;
	log->source.input = cg_input_open(path, err);
	log->reader = log->source.input ? cg_log_reader.open(&log->source, err) : NULL;
	if (log->reader)
		return log;
	cg_process_log_close(log);
	return NULL;
}

void cg_process_log_close(struct cg_process_log *log)
{
	if (!log)
		return;
	if (log->reader)
		cg_log_reader.close(log->reader);
	cg_input_close(log->source.input);
	cg_symbols_free(&log->source.symbols);
	cg_strings_free(&log->source.facts.entries);
	for (size_t i = 0; i < log->stacks.capacity; i++)
		free(log->stacks.at[i].at);
	free(log->stacks.at);
	free(log->known.at);
	free(log);
}

static enum cg_fork_kind fork_kind(const struct cg_symbol *symbol)
{
	const struct cg_span name = { symbol->name, strcspn(symbol->name, "@") };
	if (!cg_starts_process(symbol))
		return CG_NO_FORK;
	return cg_equals(name, "_Fork")                               ? CG_NEW_FORK
	       : cg_is_one_of(name, "fork __libc_fork")               ? CG_OLD_FORK
	       : cg_is_one_of(name, "vfork posix_spawn posix_spawnp") ? CG_FORK
								      : CG_NO_FORK;
}

static bool read_batch(struct cg_process_log *log)
{
	log->next = log->batch.count = 0;
	log->ended = !cg_log_reader.fill(log->reader, &log->batch, &log->fault);
	while (!cg_failed(&log->fault) &&
	       log->known.count < cg_symbols_count(&log->source.symbols)) {
		const struct cg_symbol *symbol =
			cg_symbol(&log->source.symbols, (uint32_t)log->known.count);
		struct cg_known_symbol known = { .fork = fork_kind(symbol) };
		if (!cg_symbols_add(log->symbols, cg_span_of(symbol->name),
				    cg_span_of(symbol->object), symbol->offset, &known.id,
				    &log->fault) ||
		    !CG_PUSH(log->known, known, &log->fault))
			return false;
	}
	return !cg_failed(&log->fault);
}

bool cg_process_log_next(struct cg_process_log *log, struct cg_event *event,
			 enum cg_fork_kind *fork)
{
	while (log->next == log->batch.count)
		if (log->ended || !read_batch(log))
			return false;
	*event = log->batch.events[log->next++];
	*fork = cg_event_is_call(*event) ? log->known.at[event->value].fork : CG_NO_FORK;
	if (cg_event_has_symbol(*event))
		event->value = log->known.at[event->value].id;
	if (cg_event_kind(*event) == CG_EVENT_THREAD)
		log->thread = event->value;
	return true;
}

bool cg_process_log_track(struct cg_process_log *log, struct cg_event event,
			  struct cgdiff_error *err)
{
	if (!CG_RESERVE(log->stacks, (size_t)log->thread + 1, err))
		return false;
	struct cg_open_calls *stack = &log->stacks.at[log->thread];
	const enum cg_event_kind kind = cg_event_kind(event);
	while (kind == CG_EVENT_SIGNAL_END && stack->count > 0 &&
	       cg_event_is_call(stack->at[--stack->count]))
		continue;
	while (cg_event_is_call(event) && stack->count > 0 &&
	       cg_event_depth(stack->at[stack->count - 1]) >= cg_event_depth(event))
		stack->count--;
	return !(cg_event_is_call(event) || kind == CG_EVENT_SIGNAL) || CG_PUSH(*stack, event, err);
}
