/* LTTng's function events, which hold addresses, and the events that say what is mapped there. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/ctf/ctf.h"
#include "formats/spans.h"
#include "trace/limits.h"

#define UNKNOWN_OBJECT "(unknown)"

enum {
	PAGE_BYTES = 4096,
	GUESSED_REACH = 1 << 28, /* How far an unknown object may extend from an address in it. */
};

static bool add_mapping(struct cg_ctf *ctf, struct cg_ctf_mapping mapping)
{
	return cg_map_reset(&ctf->symbol_ids, 0, &ctf->fault) &&
	       CG_PUSH(ctf->mappings, mapping, &ctf->fault);
}

static bool take_mapping(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const char *path = record->texts[CG_CTF_PATH];
	const struct cg_ctf_mapping mapping = {
		.pid = record->numbers[CG_CTF_PID],
		.base = record->numbers[CG_CTF_BASE],
		.size = record->numbers[CG_CTF_SIZE],
		.is_pic = !cg_ctf_has(record, CG_CTF_IS_PIC) || record->numbers[CG_CTF_IS_PIC],
	};
	if (!path || !add_mapping(ctf, mapping))
		return !path;
	ctf->mappings.at[ctf->mappings.count - 1].path =
		cg_copy_string(path, strlen(path), &ctf->fault);
	return !cg_failed(&ctf->fault);
}

/* The newest that holds the address. A forked child has its parent's, so any process's will do. */
static struct cg_ctf_mapping *find_mapping(const struct cg_ctf *ctf, uint64_t pid, uint64_t address)
{
	struct cg_ctf_mapping *best = NULL;
	int best_rank = 0;
	for (size_t i = 0; i < ctf->mappings.count; i++) {
		struct cg_ctf_mapping *mapping = &ctf->mappings.at[i];
		const int rank = !mapping->path ? 0 : mapping->pid == pid ? 2 : 1;
		if (address - mapping->base < mapping->size && rank >= best_rank) {
			best = mapping;
			best_rank = rank;
		}
	}
	return best;
}

static bool take_build_id(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const char *id = record->texts[CG_CTF_BUILD_ID];
	struct cg_ctf_mapping *mapping =
		find_mapping(ctf, record->numbers[CG_CTF_PID], record->numbers[CG_CTF_BASE]);
	if (id && mapping && !mapping->build_id)
		mapping->build_id = cg_copy_string(id, strlen(id), &ctf->fault);
	return !cg_failed(&ctf->fault);
}

/* Keeps the binary if it is the one that ran. Returns why not, or NULL. */
static const char *try_binary(struct cg_ctf *ctf, struct cg_ctf_mapping *mapping, const char *path,
			      bool *is_other_build)
{
	struct cg_elf *elf = &mapping->elf;
	if (cg_elf_open(elf, path, false, &ctf->fault) &&
	    (!mapping->build_id ||
	     (elf->build_id.at && strcmp(elf->build_id.at, mapping->build_id) == 0)))
		return NULL;
	const char *problem = elf->problem;
	*is_other_build |= !problem;
	cg_elf_close(elf);
	return problem ? problem : "is another build";
}

static bool open_binary(struct cg_ctf *ctf, struct cg_ctf_mapping *mapping)
{
	const char *label = ctf->source->label, *problem = NULL;
	struct cg_text copy = { 0 };
	bool is_other_build = false;
	mapping->opened = true;
	if (cg_text_printf(&copy, &ctf->fault, "%s/bin/%s", label,
			   cg_last_component(cg_span_of(mapping->path)).at) &&
	    try_binary(ctf, mapping, copy.at, &is_other_build))
		problem = try_binary(ctf, mapping, mapping->path, &is_other_build);
	free(copy.at);
	if (problem && is_other_build)
		return cg_fail(
			&ctf->fault, CGDIFF_ERR_FORMAT,
			"%s was recorded from another build of %s, so its functions cannot be "
			"named; copy that build into %s/bin, or pack each trace before you rebuild",
			label, mapping->path, label);
	return !cg_failed(&ctf->fault) &&
	       (!problem ||
		cg_store_limit(&ctf->source->facts, &ctf->fault, CG_LIMIT_OBJECT_WITHOUT_NAMES,
			       .texts = { mapping->path, problem }));
}

/* Addresses move from run to run, but their distance from the first one seen does not. */
static struct cg_ctf_mapping *guess_mapping(struct cg_ctf *ctf, uint64_t address)
{
	const struct cg_ctf_mapping guess = { .base = address - address % PAGE_BYTES -
						      GUESSED_REACH,
					      .size = 2 * (uint64_t)GUESSED_REACH,
					      .is_pic = true,
					      .opened = true };
	return add_mapping(ctf, guess) ? &ctf->mappings.at[ctf->mappings.count - 1] : NULL;
}

static bool name_function(struct cg_ctf *ctf, uint64_t pid, uint64_t address, uint32_t *symbol)
{
	struct cg_ctf_mapping *mapping = find_mapping(ctf, pid, address);
	if (!mapping)
		mapping = guess_mapping(ctf, address);
	if (!mapping || (!mapping->opened && !open_binary(ctf, mapping)))
		return false;
	const uint64_t offset = address - (mapping->is_pic ? mapping->base : 0);
	const struct cg_elf_function *function = cg_elf_function_before(&mapping->elf, offset);
	const char *name =
		function && function->lent.address == offset ? function->lent.name : NULL;
	char unnamed[24];
	snprintf(unnamed, sizeof(unnamed), "0x%016" PRIx64, offset);
	return cg_symbols_add(
		&ctf->source->symbols, cg_span_of(name ? name : unnamed),
		cg_last_component(cg_span_of(mapping->path ? mapping->path : UNKNOWN_OBJECT)),
		offset, symbol, &ctf->fault);
}

static bool find_symbol(struct cg_ctf *ctf, uint64_t pid, uint64_t address, uint32_t *symbol)
{
	if (pid != ctf->cached_pid && !cg_map_reset(&ctf->symbol_ids, 0, &ctf->fault))
		return false;
	ctf->cached_pid = pid;
	const uint64_t known = cg_map_get(&ctf->symbol_ids, address);
	*symbol = (uint32_t)known - 1;
	return known || (name_function(ctf, pid, address, symbol) &&
			 cg_map_set(&ctf->symbol_ids, address, (uint64_t)*symbol + 1, &ctf->fault));
}

static bool take_entry(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	const uint64_t address = record->numbers[CG_CTF_ADDRESS];
	struct cg_ctf_thread *thread = cg_ctf_enter_thread(ctf, record);
	uint32_t symbol;
	ctf->lacks_threads |= !cg_ctf_has(record, CG_CTF_TID);
	return thread && cg_declare_returns(ctf->source, &ctf->fault) &&
	       find_symbol(ctf, record->numbers[CG_CTF_PID], address, &symbol) &&
	       CG_PUSH(thread->stack, address, &ctf->fault) &&
	       cg_ctf_emit(ctf, CG_EVENT_CALL, symbol, (uint32_t)thread->stack.count);
}

/*
 * A longjmp skips exits, which shows when an outer function's comes:
 *   func_entry attempt, func_entry give_up, func_exit attempt
 * The fast variant of the events has no address there.
 */
static bool take_exit(struct cg_ctf *ctf, const struct cg_ctf_record *record)
{
	struct cg_ctf_thread *thread = cg_ctf_enter_thread(ctf, record);
	if (!thread)
		return false;
	size_t depth = thread->stack.count;
	while (depth > 0 && cg_ctf_has(record, CG_CTF_ADDRESS) &&
	       thread->stack.at[depth - 1] != record->numbers[CG_CTF_ADDRESS])
		depth--;
	/* A forked child leaves functions that its parent entered, but thread 1 is no child. */
	ctf->started_late |= depth == 0 && thread->number == 1;
	if (depth > 0)
		thread->stack.count = depth - 1;
	return true;
}

void cg_lttng_declare(struct cg_ctf_type *type, struct cg_span name)
{
	if (cg_take(&name, "lttng_ust_cyg_profile:") ||
	    cg_take(&name, "lttng_ust_cyg_profile_fast:")) {
		if (cg_is_one_of(name, "func_entry func_exit"))
			type->take = cg_equals(name, "func_entry") ? take_entry : take_exit;
	} else if (cg_take(&name, "lttng_ust_")) {
		if (cg_is_one_of(name, "statedump:bin_info lib:load dl:dlopen dl:dlmopen"))
			type->take = take_mapping;
		if (cg_is_one_of(name, "statedump:build_id lib:build_id dl:build_id"))
			type->take = take_build_id;
	}
}

bool cg_lttng_conclude(struct cg_ctf *ctf)
{
	bool guessed = false;
	for (size_t i = 0; i < ctf->mappings.count; i++)
		guessed |= !ctf->mappings.at[i].path;
	struct cg_facts *facts = &ctf->source->facts;
	if (guessed)
		cg_store_limit(facts, &ctf->fault, CG_LIMIT_UNKNOWN_OBJECTS);
	if (ctf->lacks_threads)
		cg_store_limit(facts, &ctf->fault, CG_LIMIT_NO_THREAD_IDS);
	return !cg_failed(&ctf->fault) &&
	       (!ctf->started_late || cg_store_limit(facts, &ctf->fault, CG_LIMIT_STARTS_LATE));
}
