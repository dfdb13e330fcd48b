/*
 * The system calls that `perf data convert` writes. They are all that such a trace has, so each is
 * a call, under which its paths and result follow as they would in a log.
 */
#include <inttypes.h>

#include "formats/ctf/ctf.h"
#include "trace/syscall.h"

/* The result takes a line of its own, as in a log, or it would count as part of the next call. */
static bool end_syscall(struct cg_ctf *ctf, struct cg_ctf_thread *thread, int64_t result)
{
	const struct cg_span call = { thread->syscall.at, thread->syscall.count };
	uint32_t symbol;
	thread->syscall.count = 0;
	thread->awaits_exit = false;
	return call.length == 0 ||
	       (cg_syscall_add(&ctf->source->symbols, call, result, &symbol, &ctf->fault) &&
		cg_ctf_emit(ctf, CG_EVENT_SYSCALL, symbol, 0) &&
		cg_ctf_emit(ctf, CG_EVENT_LINES, 1, 0));
}

static bool name_syscall(struct cg_ctf *ctf, const struct cg_ctf_record *record,
			 struct cg_text *text)
{
	const struct cg_ctf_type *type = &ctf->types.at[record->type];
	const uint64_t number = record->numbers[CG_CTF_NUMBER];
	struct cg_span name = cg_span_of(type->syscall);
	if (name.length == 0 && ctf->is_x86_64)
		name = cg_x86_64_syscall(number);
	return name.length > 0 ? cg_text_append(text, name, &ctf->fault)
			       : cg_text_printf(text, &ctf->fault, "syscall_%" PRIu64, number);
}

static bool add_paths(struct cg_ctf *ctf, const struct cg_ctf_record *record, struct cg_text *text)
{
	const char *first = record->texts[CG_CTF_FIRST_PATH],
		   *second = record->texts[CG_CTF_SECOND_PATH];
	return !first || !*first ||
	       cg_text_printf(text, &ctf->fault, "(\"%s%s%s\")", first, second ? "\", \"" : "",
			      second ? second : "");
}

static bool emit_call(struct cg_ctf *ctf, const char *name)
{
	uint32_t symbol;
	return cg_symbols_add(&ctf->source->symbols, cg_span_of(name),
			      cg_span_of(CG_SYSCALL_OBJECT), 0, &symbol, &ctf->fault) &&
	       cg_ctf_emit(ctf, CG_EVENT_CALL, symbol, 1);
}

/* The raw events cover every system call, so with both kinds the others are duplicates. */
static bool is_duplicate(const struct cg_ctf *ctf, const struct cg_ctf_type *type)
{
	return ctf->has_raw_syscalls && *type->syscall;
}

/*
 * perf leaves its losses out of CTF, but an entry or exit without its partner gives them away:
 *   sys_enter_openat, sys_enter_read, sys_exit_read
 */
static bool take_entry(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const struct cg_ctf_type *type = &ctf->types.at[record->type];
	if (is_duplicate(ctf, type))
		return true;
	struct cg_ctf_thread *thread = cg_ctf_enter_thread(ctf, record);
	if (thread && thread->awaits_exit)
		return cg_ctf_lose(ctf, 0, "event");
	if (!thread || !end_syscall(ctf, thread, CG_NO_RESULT) ||
	    !name_syscall(ctf, record, &thread->syscall) || !emit_call(ctf, thread->syscall.at))
		return false;
	thread->has_history = true;
	thread->awaits_exit =
		type->has_partner && !cg_is_one_of(cg_span_of(thread->syscall.at),
						   "rt_sigreturn sigreturn exit exit_group");
	return add_paths(ctf, record, &thread->syscall);
}

/* A thread may start with the exit of the call that made it, which is none of its own. */
static bool take_exit(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const struct cg_ctf_type *type = &ctf->types.at[record->type];
	const int64_t result = (int64_t)record->numbers[CG_CTF_RESULT];
	if (is_duplicate(ctf, type))
		return true;
	struct cg_ctf_thread *thread = cg_ctf_enter_thread(ctf, record);
	if (!thread)
		return false;
	if (!type->has_partner)
		return end_syscall(ctf, thread, CG_NO_RESULT) &&
		       name_syscall(ctf, record, &thread->syscall) &&
		       emit_call(ctf, thread->syscall.at) && end_syscall(ctf, thread, result);
	if (!thread->awaits_exit && thread->syscall.count > 0)
		return end_syscall(ctf, thread, CG_NO_RESULT);
	if (!thread->awaits_exit)
		return !thread->has_history || cg_ctf_lose(ctf, 0, "event");
	struct cg_text *text = &thread->syscall;
	const size_t length = text->count;
	if (!name_syscall(ctf, record, text))
		return false;
	const bool matches =
		cg_equals(cg_syscall_name((struct cg_span){ text->at, length }), text->at + length);
	text->count = length;
	return matches ? end_syscall(ctf, thread, result) : cg_ctf_lose(ctf, 0, "event");
}

bool cg_perf_declare(struct cg_ctf *ctf, struct cg_ctf_type *type, struct cg_span name)
{
	const bool raw = cg_take(&name, "raw_"), enters = cg_take(&name, "syscalls:sys_enter");
	if (!enters && !cg_take(&name, "syscalls:sys_exit"))
		return true;
	cg_take(&name, "_");
	ctf->has_raw_syscalls |= raw;
	type->take = enters ? take_entry : take_exit;
	for (struct cg_ctf_type *other = ctf->types.at; other < type; other++)
		if (other->syscall && other->take != type->take && cg_equals(name, other->syscall))
			other->has_partner = type->has_partner = true;
	type->syscall = cg_copy_string(name.at, name.length, &ctf->fault);
	return type->syscall != NULL;
}

bool cg_perf_conclude(struct cg_ctf *ctf)
{
	for (size_t i = 0; i < ctf->threads.count; i++) {
		struct cg_ctf_thread *thread = &ctf->threads.at[i];
		ctf->place.thread = thread->number;
		if (!end_syscall(ctf, thread, CG_NO_RESULT))
			return false;
	}
	return true;
}
