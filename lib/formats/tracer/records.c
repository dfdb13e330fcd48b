/* The records of a running image: calls, names, threads, signals, system calls and counts. */
#include <inttypes.h>

#include "base/bytes.h"
#include "formats/log/syscall_text.h"
#include "formats/tracer/tracer.h"
#include "trace/details.h"
#include "trace/limits.h"
#include "trace/signature.h"
#include "trace/syscall.h"
#include "wire/variation.h"

enum {
	LINUX_EINTR = 4,
	MOST_THREADS = 1 << 16 /* At once, in one process. */
};

_Static_assert((int)CG_KEPT_INPUT == CGDIFF_ASPECT_INPUT &&
		       (int)CG_KEPT_VALUES == CGDIFF_ASPECT_VALUES &&
		       (int)CG_KEPT_BRANCHES == CGDIFF_ASPECT_BRANCHES &&
		       (int)CG_KEPT_OUTPUT == CGDIFF_ASPECT_OUTPUT,
	       "the tracer cannot include cgdiff.h, and repeats its numbers");

#define UNKNOWN_TARGET "a function is used before it is named"
#define TOO_MANY_RETURNS "more frames end than are open"
#define SHORT_DATA "a record lacks its data"

static bool refuse_record(const struct cg_tracer *tracer, enum cg_record_kind kind, uint32_t depth,
			  struct cgdiff_error *err)
{
	if (kind == CG_RECORD_PATH)
		return cg_tracer_refuse(tracer, "a path is used before it is described", err);
	if (kind == CG_RECORD_RETURN || kind > depth)
		return cg_tracer_refuse(tracer, TOO_MANY_RETURNS, err);
	if (depth < CG_MAX_DEPTH)
		return cg_tracer_refuse(tracer, UNKNOWN_TARGET, err);
	return cg_fail(err, CGDIFF_ERR_LIMIT, "%s nests deeper than %s, which is the limit",
		       tracer->source->label, cgdiff_cardinal(CG_MAX_DEPTH).text);
}

/* Nearly all data is that of values, with their record right behind it. Returns how many words that
 * takes, or 0 if it needs more care than a copy. */
static size_t copy_values(const struct cg_tracer *tracer, const char *records, size_t count,
			  uint32_t depth, struct cg_event *event)
{
	const struct cg_traced_process *process = tracer->process;
	const uint32_t length = cg_load_u32(records) >> CG_RECORD_KIND_BITS;
	const size_t words = (length + CG_RECORD_BYTES - 1) / CG_RECORD_BYTES;
	const char *data = records + CG_RECORD_BYTES;
	if (words + 2 > count || length < CG_SIGNATURE_NUMBER_BYTES || process->data.count > 0)
		return 0;
	const uint32_t record = cg_load_u32(data + words * CG_RECORD_BYTES),
		       target = cg_load_u32(data);
	const uint32_t kind = (uint8_t)record, frames_above = record >> CG_RECORD_KIND_BITS;
	if ((kind != CG_RECORD_ARGUMENTS && kind != CG_RECORD_RETURNED) || frames_above >= depth ||
	    target >= process->signatures.capacity || process->signatures.at[target] == 0 ||
	    cg_secrets_may_start_in(tracer->source->secrets, (struct cg_span){ data, length }))
		return 0;
	*event = cg_event(kind == CG_RECORD_ARGUMENTS ? CG_EVENT_ARGUMENTS : CG_EVENT_RESULT,
			  length, depth - frames_above);
	event[cg_event_size(*event) - 1] = (struct cg_event){ 0 };
	memcpy(event + 1, data, length);
	cg_store_u32(event + 1, process->signatures.at[target] - 1);
	return words + 2;
}

bool cg_tracer_read_calls(struct cg_tracer *tracer, const char *records, size_t count,
			  size_t *taken, struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	struct cg_traced_thread *thread = cg_running_thread(process);
	cg_tracer_select(tracer, process, thread);
	struct cg_event *next = tracer->batch->events + tracer->batch->count;
	const uint32_t *symbols = process->targets.at;
	const size_t symbol_count = process->targets.count;
	uint32_t depth = thread->depth, flags = 0;
	bool returned = thread->returned;
	size_t i = 0, calls = 0, words;
	for (; i < count; i++) {
		const uint32_t record = cg_load_u32(records + i * CG_RECORD_BYTES);
		const uint32_t kind = (uint8_t)record, value = record >> CG_RECORD_KIND_BITS;
		if (kind <= CG_RECORD_LAST_CALL && value < symbol_count &&
		    depth - kind < CG_MAX_DEPTH) {
			depth += 1 - kind;
			flags |= symbols[value];
			returned = false;
			calls++;
			*next++ = cg_event(CG_EVENT_CALL, symbols[value] & ~CG_TARGET_INVENTS_PATH,
					   depth);
		} else if (kind == CG_RECORD_PATH && value < process->paths.count) {
			*next++ = cg_event(CG_EVENT_PATH, process->paths.at[value], depth);
		} else if (kind == CG_RECORD_RETURN && value <= depth) {
			depth -= value;
			returned = true;
		} else if (kind == CG_RECORD_DATA &&
			   (words = copy_values(tracer, records + i * CG_RECORD_BYTES, count - i,
						depth, next))) {
			next += cg_event_size(*next);
			i += words - 1;
		} else {
			break;
		}
	}
	process->noise.next_is_random |= (flags & CG_TARGET_INVENTS_PATH) != 0;
	thread->depth = depth;
	thread->returned = returned;
	tracer->batch->count = (size_t)(next - tracer->batch->events);
	tracer->source->calls += calls;
	*taken = i;
	return i > 0 || refuse_record(tracer, (enum cg_record_kind)(uint8_t)records[0], depth, err);
}

static bool read_object(struct cg_tracer *tracer, uint32_t number, struct cg_span data,
			struct cgdiff_error *err)
{
	const uint32_t known = tracer->paths.table.count;
	struct cg_span path;
	uint32_t id;
	if (!cg_take_string(&data, &path))
		return cg_tracer_refuse(tracer, SHORT_DATA, err);
	if (number != tracer->process->objects.count + 1)
		return cg_tracer_refuse(tracer, "an object is out of order", err);
	return cg_intern(&tracer->paths, path.at, path.length, &id, err) &&
	       CG_PUSH(tracer->process->objects, id, err) &&
	       (id < known || cg_facts_add(&tracer->source->facts, CG_FACT_OBJECT, path, err));
}

struct cg_span cg_tracer_object_name(const struct cg_tracer *tracer, uint64_t number)
{
	if (number == 0)
		return cg_span_of(CG_NO_OBJECT);
	const struct cg_span path = cg_span_of(
		cg_interned(&tracer->paths, tracer->process->objects.at[number - 1])->bytes);
	const size_t slash = cg_find_last(path, "/");
	return cg_span_from(path, slash == CG_NOT_FOUND ? 0 : slash + 1);
}

static bool read_target(struct cg_tracer *tracer, uint32_t number, struct cg_span data,
			struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	uint64_t offset, object;
	struct cg_span name;
	uint32_t symbol;
	if (!cg_tracer_take_number(&data, &offset) || !cg_tracer_take_number(&data, &object) ||
	    !cg_take_string(&data, &name) || name.length == 0)
		return cg_tracer_refuse(tracer, SHORT_DATA, err);
	if (number > process->targets.count || object > process->objects.count)
		return cg_tracer_refuse(tracer, "a function is out of order", err);
	if (!cg_symbols_add(&tracer->source->symbols, name, cg_tracer_object_name(tracer, object),
			    offset, &symbol, err) ||
	    (number == process->targets.count && !CG_PUSH(process->targets, 0, err)))
		return false;
	process->targets.at[number] = symbol | (cg_invents_path(name) ? CG_TARGET_INVENTS_PATH : 0);
	return true;
}

static bool find_symbol(const struct cg_tracer *tracer, uint32_t target, uint32_t *symbol,
			struct cgdiff_error *err)
{
	if (target >= tracer->process->targets.count)
		return cg_tracer_refuse(tracer, UNKNOWN_TARGET, err);
	*symbol = tracer->process->targets.at[target] & ~CG_TARGET_INVENTS_PATH;
	return true;
}

static bool read_thread(struct cg_tracer *tracer, uint32_t number, struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	size_t i = 0;
	while (i < process->threads.count && process->threads.at[i].number != number)
		i++;
	if (number == 0 || number > CG_MAX_THREADS || i == MOST_THREADS)
		return cg_tracer_refuse(tracer, "a thread's number is out of range", err);
	const struct cg_traced_thread fresh = { .number = number, .use = 1 };
	if (i == process->threads.count && !CG_PUSH(process->threads, fresh, err))
		return false;
	cg_tracer_settle_returns(tracer, process, cg_running_thread(process));
	process->running = i;
	struct cg_traced_thread *thread = cg_running_thread(process);
	if (thread->ended) {
		thread->ended = false;
		thread->depth = 0;
		cg_tracer_select(tracer, process, thread);
		cg_batch_add(tracer->batch, CG_EVENT_NEW_THREAD, ++thread->use, 0);
	}
	return true;
}

static bool read_signal(struct cg_tracer *tracer, enum cg_event_kind kind, uint32_t number,
			struct cgdiff_error *err)
{
	struct cg_traced_thread *thread = cg_running_thread(tracer->process);
	if (number == 0 || number > UINT8_MAX)
		return cg_tracer_refuse(tracer, "a signal's number is out of range", err);
	if (!cg_tracer_finish_syscall(tracer, tracer->process, thread, CG_NO_RESULT, err))
		return false;
	cg_tracer_settle_returns(tracer, tracer->process, thread);
	cg_tracer_select(tracer, tracer->process, thread);
	cg_batch_add(tracer->batch, kind, number, 0);
	return true;
}

/* A log has only the handler's name, and both must give the same symbol. */
static bool read_handler(struct cg_tracer *tracer, uint32_t target, struct cgdiff_error *err)
{
	struct cg_symbols *symbols = &tracer->source->symbols;
	uint32_t symbol = 0;
	if (!find_symbol(tracer, target, &symbol, err) ||
	    !cg_symbols_add(symbols, cg_span_of(cg_symbol(symbols, symbol)->name), cg_span_of(""),
			    0, &symbol, err))
		return false;
	cg_tracer_select(tracer, tracer->process, cg_running_thread(tracer->process));
	cg_batch_add(tracer->batch, CG_EVENT_HANDLER, symbol, 0);
	return true;
}

static bool read_syscall(struct cg_tracer *tracer, uint32_t number, struct cg_span data,
			 struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	struct cg_traced_thread *thread = cg_running_thread(process);
	struct cg_syscall_line call = { .pid = process->pid, .number = number };
	if (!cg_take_string(&data, &call.name))
		return cg_tracer_refuse(tracer, SHORT_DATA, err);
	while (call.path_count < CG_MOST_PATHS &&
	       cg_take_string(&data, &call.paths[call.path_count]))
		call.path_count += call.paths[call.path_count].length > 0;
	if (!cg_tracer_finish_syscall(tracer, process, thread, CG_NO_RESULT, err) ||
	    !cg_append_syscall(&thread->syscall, &process->noise, &call, err))
		return false;
	if (thread->syscall.count > 0)
		cg_tracer_settle_returns(tracer, process, thread);
	return true;
}

static bool read_result(struct cg_tracer *tracer, struct cg_span data, struct cgdiff_error *err)
{
	uint64_t bits;
	if (!cg_tracer_take_number(&data, &bits))
		return cg_tracer_refuse(tracer, SHORT_DATA, err);
	/* A log shows no result for a call that a signal interrupted. */
	const int64_t result = (int64_t)bits == -LINUX_EINTR ? CG_NO_RESULT : (int64_t)bits;
	return cg_tracer_finish_syscall(tracer, tracer->process, cg_running_thread(tracer->process),
					result, err);
}

static bool read_counts(struct cg_tracer *tracer, uint32_t target, struct cg_span data,
			struct cgdiff_error *err)
{
	struct cg_source *source = tracer->source;
	uint64_t more[CG_COUNT_KINDS];
	uint32_t symbol = 0;
	for (size_t kind = 0; kind < CG_COUNT_KINDS; kind++)
		if (!cg_tracer_take_number(&data, &more[kind]))
			return cg_tracer_refuse(tracer, SHORT_DATA, err);
	if (!find_symbol(tracer, target, &symbol, err) ||
	    !CG_RESERVE(source->counts, (size_t)symbol + 1, err))
		return false;
	source->counts.count = CG_MAX(source->counts.count, (size_t)symbol + 1);
	struct cg_counts *counts = &source->counts.at[symbol];
	counts->instructions += more[CG_COUNT_INSTRUCTIONS];
	counts->integer_operations += more[CG_COUNT_INTEGER_OPERATIONS];
	counts->float_operations += more[CG_COUNT_FLOAT_OPERATIONS];
	counts->loads += more[CG_COUNT_LOADS];
	counts->stores += more[CG_COUNT_STORES];
	counts->kernel_read_bytes += more[CG_COUNT_KERNEL_READ_BYTES];
	counts->kernel_written_bytes += more[CG_COUNT_KERNEL_WRITTEN_BYTES];
	return true;
}

static bool read_keeps(struct cg_source *source, uint32_t kept, struct cgdiff_error *err)
{
	const uint32_t added = kept & CG_DETAILED_ASPECTS & ~source->aspects;
	source->aspects |= added;
	for (uint32_t aspect = 1; aspect <= added; aspect <<= 1)
		if ((added & aspect) &&
		    !cg_facts_add(&source->facts, CG_FACT_KEEPS,
				  cg_span_of(cgdiff_aspect_name((enum cgdiff_aspect)aspect)), err))
			return false;
	return true;
}

static bool read_fact(struct cg_tracer *tracer, struct cg_span data, struct cgdiff_error *err)
{
	struct cg_span key, value;
	if (!cg_take_string(&data, &key) || !cg_take_string(&data, &value))
		return cg_tracer_refuse(tracer, SHORT_DATA, err);
	if (cg_equals(key, CG_FACT_INHERITED))
		return cg_strings_printf(&tracer->source->facts.entries, err,
					 CG_FACT_INHERITED "=%" PRIu32 " %" PRIu64,
					 tracer->process->index, tracer->source->calls);
	if (cg_equals(key, CG_FACT_WOULD_MIX))
		return cg_store_limit(&tracer->source->facts, err, CG_LIMIT_WOULD_MIX,
				      .texts = { value.at });
	return cg_is_one_of(key, CG_FACT_CHOICE " " CG_FACT_CONFLICT " " CG_FACT_INCIDENT)
		       ? cg_facts_add(&tracer->source->facts, key.at, value, err)
		       : cg_tracer_refuse(tracer, "a fact is of no known kind", err);
}

bool cg_tracer_read_record(struct cg_tracer *tracer, enum cg_record_kind kind, uint32_t value,
			   struct cg_span data, struct cgdiff_error *err)
{
	struct cg_traced_thread *thread = cg_running_thread(tracer->process);
	switch (kind) {
	case CG_RECORD_STEP:
		return cg_tracer_read_step(tracer, value, data, err);
	case CG_RECORD_LONGER_PATH:
		return cg_tracer_read_longer_path(tracer, value, data, err);
	case CG_RECORD_SIGNATURE:
		return cg_tracer_read_signature(tracer, value, data, err);
	case CG_RECORD_ARGUMENTS:
		return cg_tracer_read_values(tracer, CG_EVENT_ARGUMENTS, value, data, err);
	case CG_RECORD_RETURNED:
		return cg_tracer_read_values(tracer, CG_EVENT_RESULT, value, data, err);
	case CG_RECORD_READING:
		return cg_tracer_add_detail(tracer, CG_EVENT_READING, data, err);
	case CG_RECORD_FLOW:
		return CG_MAX(data.length, value * sizeof(uint64_t)) <= CG_FLOW_PIECE_BYTES / 2
			       ? cg_flow_log_add(&tracer->source->flow, tracer->pid, data, value,
						 err)
			       : cg_tracer_refuse(tracer, "a record's data is too long", err);
	case CG_RECORD_FACT:
		return read_fact(tracer, data, err);
	case CG_RECORD_OBJECT:
		return read_object(tracer, value, data, err);
	case CG_RECORD_TARGET:
		return read_target(tracer, value, data, err);
	case CG_RECORD_THREAD:
		return read_thread(tracer, value, err);
	case CG_RECORD_THREAD_END:
		thread->ended = true;
		thread->returned = false;
		return cg_tracer_finish_syscall(tracer, tracer->process, thread, CG_NO_RESULT, err);
	case CG_RECORD_SIGNAL:
		return read_signal(tracer, CG_EVENT_SIGNAL, value, err);
	case CG_RECORD_SIGNAL_END:
		return read_signal(tracer, CG_EVENT_SIGNAL_END, value, err);
	case CG_RECORD_HANDLER:
		return read_handler(tracer, value, err);
	case CG_RECORD_SYSCALL:
		return read_syscall(tracer, value, data, err);
	case CG_RECORD_RESULT:
		return read_result(tracer, data, err);
	case CG_RECORD_KEEPS:
		return read_keeps(tracer->source, value, err);
	case CG_RECORD_FOLDER:
		return cg_tracer_read_folder(tracer, data, err);
	case CG_RECORD_INPUT:
		return cg_tracer_read_transfer(tracer, CG_EVENT_INPUT, value, data, err);
	case CG_RECORD_OUTPUT:
		return cg_tracer_read_transfer(tracer, CG_EVENT_OUTPUT, value, data, err);
	case CG_RECORD_COUNTS:
		return read_counts(tracer, value, data, err);
	default:
		return cg_tracer_refuse(tracer, "a record is of no known kind", err);
	}
}
