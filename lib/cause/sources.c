#include "cause/sources.h"

enum {
	STEPS_BETWEEN_SHORTCUTS = 64
};

struct cg_byte_source cg_source_of_byte(const struct cg_execution *reader, uint32_t node,
					const struct cg_flow_value *value, size_t byte)
{
	const bool is_loaded = value->role == CG_IS_LOADED;
	return (struct cg_byte_source){
		.writer = { cg_writer_of(reader, value, byte), (uint8_t)(value->offset + byte) },
		.address = is_loaded ? cg_address_of(value) + byte : 0,
		.value = cg_byte_of(value, byte),
		.loads = { is_loaded ? node : 0 },
	};
}

const struct cg_flow_value *cg_result_of(const struct cg_execution *instruction, uint8_t byte)
{
	const struct cg_flow_value *found = NULL;
	const size_t wanted = byte == CG_ALL_BYTES ? 0 : byte;
	for (const struct cg_flow_value *value = instruction->values; value < instruction->end;
	     value++)
		if (wanted - value->offset < value->size &&
		    (value->role == CG_IS_STORED ||
		     (value->role == CG_IS_RESULT &&
		      (!found || found->writer == CG_NO_DWARF_REGISTER ||
		       found->writer == value->writer))))
			found = value;
	return found;
}

const struct cg_flow_value *cg_copied_from(const struct cg_execution *instruction, uint8_t byte)
{
	const struct cg_flow_value *result = cg_result_of(instruction, byte), *found = NULL;
	size_t operands = 0;
	if (!result || byte == CG_ALL_BYTES || instruction->site->operation != 0)
		return NULL;
	for (const struct cg_flow_value *value = instruction->values; value < instruction->end;
	     value++) {
		if (!cg_is_operand(value))
			continue;
		operands += value->offset == 0;
		found = (size_t)(byte - value->offset) < value->size ? value : found;
	}
	return operands == 1 && found &&
			       cg_byte_of(found, byte - found->offset) ==
				       cg_byte_of(result, byte - result->offset)
		       ? found
		       : NULL;
}

bool cg_reads_input(const struct cg_execution *instruction, uint8_t byte)
{
	const struct cg_flow_value *from =
		instruction->site->kind == CG_SITE_READS ? cg_copied_from(instruction, byte) : NULL;
	return from && cg_writer_of(instruction, from, byte - from->offset) == 0;
}

/* Which byte of the writer's result went to that address. A system call has none. */
static uint8_t byte_stored_at(const struct cg_execution *writer, uint64_t address)
{
	for (const struct cg_flow_value *value = writer->values; value < writer->end; value++)
		if (value->role == CG_IS_STORED && address - cg_address_of(value) < value->size)
			return (uint8_t)(value->offset + address - cg_address_of(value));
	return CG_ALL_BYTES;
}

bool cg_is_unwritten(struct cg_flow_graph *graph, const struct cg_byte_source *source)
{
	if (!source->address || !source->writer.node)
		return source->address != 0;
	const struct cg_execution writer = cg_execution_of(graph, source->writer.node);
	const uint8_t byte = byte_stored_at(&writer, source->address);
	const struct cg_flow_value *stored = cg_result_of(&writer, byte);
	return byte != CG_ALL_BYTES && stored &&
	       cg_byte_of(stored, byte - stored->offset) != source->value;
}

/* Where realloc moves a block to says nothing about its bytes. */
static bool is_under_allocator(struct cg_flow_graph *graph, const struct cg_execution *own)
{
	return own->site->is_library && (own->site->loads || own->site->stores) &&
	       cg_execution_of(graph, own->node->caller).site->is_allocator;
}

static bool step_back(struct cg_flow_graph *graph, const struct cg_execution *writer,
		      struct cg_byte_source *source)
{
	const uint8_t byte = source->writer.byte;
	const struct cg_flow_value *from = cg_copied_from(writer, byte);
	/* Another process may have changed the byte since. */
	if (!from || cg_reads_input(writer, byte) ||
	    (source->address && cg_byte_of(from, byte - from->offset) != source->value))
		return false;
	struct cg_byte_source earlier =
		cg_source_of_byte(writer, source->writer.node, from, byte - from->offset);
	if (graph->sites->is_varied && cg_is_unwritten(graph, &earlier))
		return false;
	const bool has_place = !writer->site->is_on_stack && !is_under_allocator(graph, writer);
	const size_t added = has_place && earlier.loads[0] && writer->site->kind < CG_SITE_READS;
	memcpy(earlier.loads + added, source->loads,
	       (CG_KEPT_LOADS - added) * sizeof(*earlier.loads));
	earlier.store = has_place && writer->site->stores ? source->writer.node : source->store;
	*source = earlier;
	return true;
}

static struct cg_execution find_writer(struct cg_flow_graph *graph, struct cg_byte_source *source)
{
	const struct cg_execution writer = cg_execution_of(graph, source->writer.node);
	if (source->address && source->writer.node)
		source->writer.byte = byte_stored_at(&writer, source->address);
	return writer;
}

/* A register that a loop keeps is pushed and popped by the calls of every round, so that its way
 * may cross the whole run. Where such a way ends is kept for some of its nodes. */
static struct cg_execution skip_pushes(struct cg_flow_graph *graph, struct cg_byte_source *source)
{
	struct cg_execution writer = find_writer(graph, source);
	size_t steps = 0;
	for (; writer.site->is_on_stack; writer = find_writer(graph, source)) {
		const uint64_t key = (uint64_t)source->writer.node << 8 | source->writer.byte,
			       known = cg_map_get(&graph->shortcuts, key);
		if (known - 1 < graph->shortcut_ends.count) {
			source->writer = graph->shortcut_ends.at[known - 1].writer;
			source->address = graph->shortcut_ends.at[known - 1].address;
			writer = cg_execution_of(graph, source->writer.node);
			break;
		}
		if (++steps % STEPS_BETWEEN_SHORTCUTS == 0)
			cg_map_set(&graph->shortcuts, key, graph->shortcut_ends.count + 1,
				   graph->err);
		if (!step_back(graph, &writer, source))
			break;
	}
	if (steps >= STEPS_BETWEEN_SHORTCUTS)
		(void)CG_PUSH(graph->shortcut_ends,
			      ((struct cg_shortcut_end){ source->writer, source->address }),
			      graph->err);
	return writer;
}

void cg_skip_copies(struct cg_flow_graph *graph, struct cg_byte_source *source)
{
	while (source->writer.node) {
		const struct cg_execution writer = skip_pushes(graph, source);
		if (!source->writer.node || !writer.site->is_library ||
		    !step_back(graph, &writer, source))
			return;
	}
}

bool cg_pass_copy(struct cg_flow_graph *graph, struct cg_byte_source *source)
{
	const struct cg_execution writer = cg_execution_of(graph, source->writer.node);
	if (!step_back(graph, &writer, source))
		return false;
	cg_skip_copies(graph, source);
	return true;
}
