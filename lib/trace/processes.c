#include "trace/processes.h"

#include "wire/protocol.h"

/* Takes the index off the front of a fact. 0 if it has none. */
static uint32_t take_index(struct cg_span *fact)
{
	uint64_t index;
	return cg_take_number(fact, 10, &index) && index < CG_MAX_PROCESSES && cg_take(fact, " ")
		       ? (uint32_t)index
		       : 0;
}

uint32_t cg_count_processes(const struct cg_facts *facts)
{
	uint32_t last = 0;
	const char *text;
	for (size_t position = 0; (text = cg_facts_next(facts, CG_FACT_PROCESS, &position));) {
		const uint32_t index = take_index(&(struct cg_span){ text, strlen(text) });
		last = CG_MAX(last, index);
	}
	return last + 1;
}

static void read_ending(struct cg_process *process, struct cg_span text)
{
	uint64_t status;
	for (enum cgdiff_ending ending = CGDIFF_ENDING_EXIT; ending <= CGDIFF_ENDING_CUT_OFF;
	     ending++)
		if (cg_take(&text, cgdiff_ending_name(ending)))
			process->ending = ending;
	cg_take(&text, " ");
	if (process->ending == CGDIFF_ENDING_SIGNAL)
		process->signal = text.length > 0 ? text.at : "a signal";
	else if (cg_take_number(&text, 10, &status) && status <= UINT8_MAX)
		process->exit_status = (int)status;
}

bool cg_list_processes(const struct cg_facts *facts, struct cg_processes *processes,
		       struct cgdiff_error *err)
{
	const uint32_t count = cg_count_processes(facts);
	const char *text;
	if (!CG_RESERVE(*processes, count, err))
		return false;
	for (processes->count = 1; processes->count < count; processes->count++)
		processes->at[processes->count] =
			(struct cg_process){ .command = "", .exit_status = -1 };
	for (size_t position = 0; (text = cg_facts_next(facts, CG_FACT_PROCESS, &position));) {
		struct cg_span rest = cg_span_of(text);
		const uint32_t index = take_index(&rest);
		take_index(&rest); /* Its parent's. */
		if (index > 0)
			processes->at[index].command = rest.at;
	}
	for (size_t position = 0;
	     (text = cg_facts_next(facts, CG_FACT_PROCESS_ENDING, &position));) {
		struct cg_span rest = cg_span_of(text);
		const uint32_t index = take_index(&rest);
		if (index > 0 && index < count)
			read_ending(&processes->at[index], rest);
	}
	for (size_t position = 0; (text = cg_facts_next(facts, CG_FACT_INHERITED, &position));) {
		struct cg_span rest = cg_span_of(text);
		const uint32_t index = take_index(&rest);
		if (index > 0 && index < count)
			cg_take_number(&rest, 10, &processes->at[index].last_inherited_line);
	}
	return true;
}
