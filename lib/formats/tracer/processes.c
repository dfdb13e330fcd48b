/* The start, exec and end of each process, and the facts about them. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/tracer/tracer.h"
#include "trace/limits.h"
#include "trace/syscall.h"

enum {
	MOST_PROCESSES = 1 << 15 /* At once. */
};

#define add_fact(tracer, err, key, ...)                                                            \
	cg_strings_printf(&(tracer)->source->facts.entries, err, key "=" __VA_ARGS__)

struct cg_traced_process *cg_tracer_find(const struct cg_tracer *tracer, uint64_t pid)
{
	for (size_t i = tracer->processes.count; i > 0; i--)
		if (tracer->processes.at[i - 1]->pid == pid)
			return tracer->processes.at[i - 1];
	return NULL;
}

static void drop_threads(struct cg_traced_process *process)
{
	while (process->threads.count > 0)
		free(process->threads.at[--process->threads.count].syscall.at);
}

void cg_traced_process_free(struct cg_traced_process *process)
{
	drop_threads(process);
	free(process->threads.at);
	free(process->targets.at);
	free(process->objects.at);
	free(process->paths.at);
	free(process->signatures.at);
	free(process->data.at);
	free(process->command.at);
	free(process);
}

static bool start_image(struct cg_traced_process *process, struct cgdiff_error *err)
{
	const struct cg_traced_thread first = { .number = 1, .use = 1 };
	drop_threads(process);
	process->running = process->targets.count = process->objects.count = 0;
	process->paths.count = 0;
	return CG_PUSH(process->threads, first, err);
}

static bool add_process(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	if (tracer->processes.count == MOST_PROCESSES)
		return cg_fail(err, CGDIFF_ERR_LIMIT,
			       "%s has more than %s processes at once, which is the limit",
			       tracer->source->label, cgdiff_cardinal(MOST_PROCESSES).text);
	struct cg_traced_process *process = cg_allocate(sizeof(*process), err);
	if (!process || !CG_PUSH(tracer->processes, process, err)) {
		free(process);
		return false;
	}
	process->pid = tracer->pid;
	process->index = tracer->process_count++;
	tracer->process = process;
	return start_image(process, err);
}

static bool interrupt_syscalls(struct cg_tracer *tracer, struct cg_traced_process *process,
			       struct cgdiff_error *err)
{
	for (size_t i = 0; i < process->threads.count; i++) {
		struct cg_traced_thread *thread = &process->threads.at[i];
		const struct cg_span call = { thread->syscall.at, thread->syscall.count };
		if (call.length == 0)
			continue;
		if (tracer->batch->count >= CG_BATCH_EVENTS)
			return false;
		process->left_by_exec |= cg_is_one_of(cg_syscall_name(call), "execve execveat");
		if (!cg_tracer_finish_syscall(tracer, process, thread, CG_NO_RESULT, err))
			return false;
	}
	return true;
}

static bool follow_exec(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	if (!interrupt_syscalls(tracer, process, err) || !start_image(process, err))
		return false;
	process->has_execed = true;
	process->left_by_exec = false;
	cg_tracer_select(tracer, process, cg_running_thread(process));
	cg_batch_add(tracer->batch, CG_EVENT_EXEC, 0, 0);
	return true;
}

bool cg_tracer_start(struct cg_tracer *tracer, uint32_t version, struct cgdiff_error *err)
{
	if (version != CG_PROTOCOL_VERSION)
		return cg_fail(err, CGDIFF_ERR_UNSUPPORTED,
			       "%s is in version %" PRIu32
			       " of the tracer's stream, and this cgdiff "
			       "reads version %d; use the tracer that was built with it",
			       tracer->source->label, version, CG_PROTOCOL_VERSION);
	if (!tracer->process && tracer->process_count > 0)
		return cg_tracer_refuse(tracer, "a second run starts in it", err);
	return tracer->process ? follow_exec(tracer, err) : add_process(tracer, err);
}

static bool describe_child(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	const struct cg_traced_process *child = tracer->process;
	return add_fact(tracer, err, CG_FACT_PROCESS, "%" PRIu32 " %" PRIu32 " %s", child->index,
			child->parent_index, child->command.count ? child->command.at : "");
}

bool cg_tracer_fork(struct cg_tracer *tracer, uint32_t parent_pid, struct cgdiff_error *err)
{
	if (tracer->process_count == 0)
		return cg_tracer_refuse(tracer, "its start is missing", err);
	/* The pid is in use again, so its last owner is over. */
	if (tracer->process &&
	    !cg_tracer_end(tracer, tracer->process, CGDIFF_ENDING_UNKNOWN, 0, err))
		return false;
	const struct cg_traced_process *parent = cg_tracer_find(tracer, parent_pid);
	if (!add_process(tracer, err))
		return false;
	struct cg_traced_process *child = tracer->process;
	if (parent) {
		child->parent_index = parent->index;
		child->noise = parent->noise;
		if (parent->command.count > 0)
			cg_text_append(&child->command, cg_span_of(parent->command.at), err);
	}
	return !cg_failed(err) && describe_child(tracer, err);
}

/* As in Valgrind's banner, which is where a log has it. */
static void append_word(struct cg_text *command, struct cg_span word, struct cgdiff_error *err)
{
	if (command->count > 0)
		cg_text_append(command, cg_span_of(" "), err);
	for (const char *c = word.at; c < word.at + word.length; c++) {
		if (strchr(" <>\\", *c))
			cg_text_append(command, cg_span_of("\\"), err);
		cg_text_append(command, (struct cg_span){ *c == '\n' ? "_" : c, 1 }, err);
	}
}

bool cg_tracer_read_command(struct cg_tracer *tracer, struct cg_span words,
			    struct cgdiff_error *err)
{
	struct cg_traced_process *process = tracer->process;
	process->command.count = 0;
	for (struct cg_span word; cg_take_string(&words, &word);)
		append_word(&process->command, word, err);
	if (cg_failed(err) || process->command.count == 0)
		return !cg_failed(err);
	if (process->index > 0)
		return describe_child(tracer, err);
	return cg_facts_add(&tracer->source->facts,
			    process->has_execed ? CG_FACT_EXEC : CG_FACT_COMMAND,
			    cg_span_of(process->command.at), err);
}

static bool count_children(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	return add_fact(tracer, err, CG_FACT_CHILDREN, "%" PRIu64, tracer->unrecorded_children);
}

/* The first is added immediately, as a comparison may never reach the end. */
bool cg_tracer_note_unrecorded_child(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	return ++tracer->unrecorded_children > 1 || count_children(tracer, err);
}

static bool describe_childs_end(struct cg_tracer *tracer, const struct cg_traced_process *child,
				enum cgdiff_ending ending, uint32_t exit_status,
				struct cgdiff_error *err)
{
	if (ending == CGDIFF_ENDING_EXIT)
		return add_fact(tracer, err, CG_FACT_PROCESS_ENDING, "%" PRIu32 " exit %" PRIu32,
				child->index, exit_status);
	const bool named = ending == CGDIFF_ENDING_SIGNAL && child->signal[0];
	return add_fact(tracer, err, CG_FACT_PROCESS_ENDING, "%" PRIu32 " %s%s%s", child->index,
			cgdiff_ending_name(ending), named ? " " : "", named ? child->signal : "");
}

static bool describe_runs_end(struct cg_tracer *tracer, const struct cg_traced_process *first,
			      enum cgdiff_ending ending, uint32_t exit_status,
			      struct cgdiff_error *err)
{
	const struct cg_tracer_messages *messages = &tracer->messages;
	struct cg_facts *facts = &tracer->source->facts;
	if (!add_fact(tracer, err, CG_FACT_ENDING, "%s", cgdiff_ending_name(ending)))
		return false;
	if (ending == CGDIFF_ENDING_EXIT)
		return add_fact(tracer, err, CG_FACT_EXIT_STATUS, "%" PRIu32, exit_status);
	if (ending == CGDIFF_ENDING_SIGNAL)
		return (!first->signal[0] ||
			add_fact(tracer, err, CG_FACT_SIGNAL, "%s", first->signal)) &&
		       (messages->report.text.count == 0 ||
			add_fact(tracer, err, CG_FACT_CRASH_REPORT, "%s",
				 messages->report.text.at));
	if (ending == CGDIFF_ENDING_EXEC)
		return cg_store_limit(facts, err, CG_LIMIT_UNRECORDED_EXEC);
	if (messages->complaint.count > 0)
		return cg_store_limit(facts, err, CG_LIMIT_VALGRIND_FAILED,
				      .texts = { messages->complaint.at });
	return cg_store_limit(facts, err, CG_LIMIT_KILLED);
}

static void remove_process(struct cg_tracer *tracer, struct cg_traced_process *process)
{
	size_t i = tracer->processes.count - 1;
	while (tracer->processes.at[i] != process)
		i--;
	tracer->processes.at[i] = tracer->processes.at[--tracer->processes.count];
	if (tracer->process == process)
		tracer->process = NULL;
	cg_traced_process_free(process);
}

bool cg_tracer_end(struct cg_tracer *tracer, struct cg_traced_process *process,
		   enum cgdiff_ending ending, uint32_t exit_status, struct cgdiff_error *err)
{
	if (!interrupt_syscalls(tracer, process, err))
		return false;
	if (ending == CGDIFF_ENDING_UNKNOWN)
		ending = process->left_by_exec ? CGDIFF_ENDING_EXEC
			 : process->signal[0]  ? CGDIFF_ENDING_SIGNAL
					       : CGDIFF_ENDING_CUT_OFF;
	const bool ok = process->index > 0
				? describe_childs_end(tracer, process, ending, exit_status, err)
				: describe_runs_end(tracer, process, ending, exit_status, err);
	remove_process(tracer, process);
	return ok;
}

bool cg_tracer_conclude(struct cg_tracer *tracer, struct cgdiff_error *err)
{
	const struct cg_text *complaint = &tracer->messages.complaint;
	if (tracer->source->calls == 0)
		return cg_fail(err, CGDIFF_ERR_EMPTY, "%s has no calls: %s", tracer->source->label,
			       complaint->count ? complaint->at : "the program did not start");
	if (!cg_unread_warn(&tracer->messages.unread, tracer->source, err))
		return false;
	while (tracer->processes.count > 0)
		if (!cg_tracer_end(tracer, tracer->processes.at[tracer->processes.count - 1],
				   CGDIFF_ENDING_UNKNOWN, 0, err))
			return false;
	return tracer->unrecorded_children <= 1 || count_children(tracer, err);
}
