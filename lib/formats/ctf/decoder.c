#include "formats/ctf/decoder.h"

#ifdef CG_HAVE_BABELTRACE

#include <babeltrace2/babeltrace.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "formats/ctf/writer.h"

enum scope {
	COMMON_CONTEXT,
	OWN_CONTEXT,
	PAYLOAD,
	SCOPES
};

enum {
	LONGEST_BUILD_ID = 64
};

/* Where a type of event has one of our fields. */
struct place {
	enum cg_ctf_field field;
	enum scope scope;
	uint64_t index;
	bt_field_class_type kind;
};

struct layout {
	struct place places[CG_CTF_FIELDS];
	size_t count;
	uint32_t present;
};

struct cg_ctf_decoder {
	const char *label;
	const struct cg_ctf_handler *handler;
	struct cg_ctf *ctf;
	struct cgdiff_error *err;
	const bt_plugin *ctf_plugin, *utils_plugin;
	bt_graph *graph;
	bool ended;
	struct cg_map seen;  /* The traces and classes of stream that have been handed over. */
	struct cg_map types; /* From a class of event to its type plus 1. */
	CG_ARRAY(struct layout) layouts;
	char build_id[2 * LONGEST_BUILD_ID + 1];
};

/* libbabeltrace2 keeps its plugins and shared values in globals that it does not lock. They are
 * touched only while a graph is set up or torn down. */
static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER;

/* The names that LTTng, perf and our own export give each field. */
static const char *const field_names[CG_CTF_FIELDS] = {
	[CG_CTF_PID] = "vpid perf_pid",
	[CG_CTF_TID] = "vtid pthread_id perf_tid",
	[CG_CTF_NAME] = "name",
	[CG_CTF_OBJECT] = "object",
	[CG_CTF_DEPTH] = "depth",
	[CG_CTF_THREAD] = "thread",
	[CG_CTF_USE] = "use",
	[CG_CTF_LINE] = "line",
	[CG_CTF_OFFSET] = "offset",
	[CG_CTF_FLAGS] = "flags",
	[CG_CTF_ADDRESS] = "addr",
	[CG_CTF_BASE] = "baddr",
	[CG_CTF_SIZE] = "memsz",
	[CG_CTF_PATH] = "path",
	[CG_CTF_IS_PIC] = "is_pic",
	[CG_CTF_BUILD_ID] = "build_id",
	[CG_CTF_NUMBER] = "id",
	[CG_CTF_RESULT] = "ret",
	[CG_CTF_FIRST_PATH] = "_filename_val _pathname_val _path_val _oldname_val",
	[CG_CTF_SECOND_PATH] = "_newname_val",
};

/* Takes the library's own report of a failure, of which the first cause is the most exact. */
static bool fail_in_library(const struct cg_ctf_decoder *decoder)
{
	const bt_error *error = bt_current_thread_take_error();
	const char *cause =
		error && bt_error_get_cause_count(error) > 0
			? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0))
			: "it gave no reason";
	cg_fail(decoder->err, CGDIFF_ERR_FORMAT,
		"%s is a CTF trace that libbabeltrace2 cannot read: %.*s", decoder->label,
		(int)strcspn(cause, ":\n"), cause);
	if (error)
		bt_error_release(error);
	return false;
}

static bool is_readable(const bt_field_class *class)
{
	const bt_field_class_type type = bt_field_class_get_type(class);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		return bt_field_class_get_type(
			       bt_field_class_array_borrow_element_field_class_const(class)) ==
		       BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER;
	return type == BT_FIELD_CLASS_TYPE_STRING ||
	       bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER);
}

static void find_fields(struct layout *layout, enum scope scope, const bt_field_class *structure)
{
	const uint64_t count = structure ? bt_field_class_structure_get_member_count(structure) : 0;
	for (uint64_t index = 0; index < count; index++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(structure, index);
		const struct cg_span name =
			cg_span_of(bt_field_class_structure_member_get_name(member));
		const bt_field_class *class =
			bt_field_class_structure_member_borrow_field_class_const(member);
		for (enum cg_ctf_field field = 0; field < CG_CTF_FIELDS; field++) {
			if ((layout->present >> field & 1) ||
			    !cg_is_one_of(name, field_names[field]) || !is_readable(class))
				continue;
			layout->present |= 1U << field;
			layout->places[layout->count++] =
				(struct place){ field, scope, index,
						bt_field_class_get_type(class) };
		}
	}
}

static bool declare(struct cg_ctf_decoder *decoder, const bt_event_class *class)
{
	const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(class);
	const char *name = bt_event_class_get_name(class);
	struct layout layout = { 0 };
	find_fields(&layout, COMMON_CONTEXT,
		    bt_stream_class_borrow_event_common_context_field_class_const(stream));
	find_fields(&layout, OWN_CONTEXT,
		    bt_event_class_borrow_specific_context_field_class_const(class));
	find_fields(&layout, PAYLOAD, bt_event_class_borrow_payload_field_class_const(class));
	return CG_PUSH(decoder->layouts, layout, decoder->err) &&
	       cg_map_set(&decoder->types, (uintptr_t) class, decoder->layouts.count,
			  decoder->err) &&
	       decoder->handler->declare(decoder->ctf, name ? name : "");
}

/* False if the trace has no such entry, and on failure. */
static bool take_setting(const struct cg_ctf_decoder *decoder, const bt_trace *trace,
			 const char *key)
{
	const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, key);
	char number[24] = "";
	if (value && bt_value_is_signed_integer(value))
		snprintf(number, sizeof(number), "%" PRId64, bt_value_integer_signed_get(value));
	return value && decoder->handler->setting(
				decoder->ctf, key,
				bt_value_is_string(value) ? bt_value_string_get(value) : number);
}

/* By key, since the order of the entries differs between versions of the library. */
static void take_environment(const struct cg_ctf_decoder *decoder, const bt_trace *trace)
{
	char key[32];
	size_t fact = 0;
	take_setting(decoder, trace, "tracer_name");
	take_setting(decoder, trace, "machine");
	take_setting(decoder, trace, CG_CTF_CALLS_KEY);
	do
		snprintf(key, sizeof(key), CG_CTF_FACT_KEY "%zu", fact++);
	while (take_setting(decoder, trace, key));
}

static bool is_new(struct cg_ctf_decoder *decoder, const void *thing)
{
	return !cg_map_get(&decoder->seen, (uintptr_t)thing) &&
	       cg_map_set(&decoder->seen, (uintptr_t)thing, 1, decoder->err);
}

static bool take_stream(struct cg_ctf_decoder *decoder, const bt_stream *stream)
{
	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	const bt_stream_class *class = bt_stream_borrow_class_const(stream);
	if (is_new(decoder, trace))
		take_environment(decoder, trace);
	const uint64_t count =
		is_new(decoder, class) ? bt_stream_class_get_event_class_count(class) : 0;
	for (uint64_t i = 0; i < count; i++)
		if (!declare(decoder, bt_stream_class_borrow_event_class_by_index_const(class, i)))
			return false;
	return !cg_failed(decoder->err);
}

static const char *in_hex(struct cg_ctf_decoder *decoder, const bt_field *array)
{
	const uint64_t length = CG_MIN(bt_field_array_get_length(array), LONGEST_BUILD_ID);
	decoder->build_id[0] = '\0';
	for (uint64_t i = 0; i < length; i++)
		snprintf(decoder->build_id + 2 * i, 3, "%02x",
			 (uint8_t)bt_field_integer_unsigned_get_value(
				 bt_field_array_borrow_element_field_by_index_const(array, i)));
	return decoder->build_id;
}

static bool take_event(struct cg_ctf_decoder *decoder, const bt_event *event)
{
	const bt_field *scopes[SCOPES] = { bt_event_borrow_common_context_field_const(event),
					   bt_event_borrow_specific_context_field_const(event),
					   bt_event_borrow_payload_field_const(event) };
	const uint64_t id =
		cg_map_get(&decoder->types, (uintptr_t)bt_event_borrow_class_const(event));
	if (id == 0)
		return cg_fail(decoder->err, CGDIFF_ERR_FORMAT,
			       "%s has an event of no declared type", decoder->label);
	const struct layout *layout = &decoder->layouts.at[id - 1];
	struct cg_ctf_record record = { .type = (uint32_t)id - 1, .present = layout->present };
	for (size_t i = 0; i < layout->count; i++) {
		const struct place *place = &layout->places[i];
		const bt_field *field = bt_field_structure_borrow_member_field_by_index_const(
			scopes[place->scope], place->index);
		if (place->kind == BT_FIELD_CLASS_TYPE_STRING)
			record.texts[place->field] = bt_field_string_get_value(field);
		else if (bt_field_class_type_is(place->kind, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
			record.numbers[place->field] = bt_field_integer_unsigned_get_value(field);
		else if (bt_field_class_type_is(place->kind, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
			record.numbers[place->field] =
				(uint64_t)bt_field_integer_signed_get_value(field);
		else
			record.texts[place->field] = in_hex(decoder, field);
	}
	return decoder->handler->record(decoder->ctf, &record);
}

static bool take_message(struct cg_ctf_decoder *decoder, const bt_message *message)
{
	uint64_t count;
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return take_event(decoder, bt_message_event_borrow_event_const(message));
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		return take_stream(decoder,
				   bt_message_stream_beginning_borrow_stream_const(message));
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		if (!bt_message_discarded_events_get_count(message, &count))
			count = 0;
		return decoder->handler->loss(decoder->ctf, count, "event");
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		if (!bt_message_discarded_packets_get_count(message, &count))
			count = 0;
		return decoder->handler->loss(decoder->ctf, count, "packet");
	default:
		return true;
	}
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
								  void *context)
{
	struct cg_ctf_decoder *decoder = context;
	bt_message_array_const messages;
	uint64_t count;
	const bt_message_iterator_next_status status =
		bt_message_iterator_next(iterator, &messages, &count);
	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
	for (uint64_t i = 0; i < count; i++) {
		decoder->ended = decoder->ended || !take_message(decoder, messages[i]);
		bt_message_put_ref(messages[i]);
	}
	return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

bool cg_ctf_decoder_step(struct cg_ctf_decoder *decoder)
{
	if (decoder->ended)
		return false;
	const bt_graph_run_once_status status = bt_graph_run_once(decoder->graph);
	if (status != BT_GRAPH_RUN_ONCE_STATUS_OK && status != BT_GRAPH_RUN_ONCE_STATUS_END)
		fail_in_library(decoder);
	decoder->ended |= status != BT_GRAPH_RUN_ONCE_STATUS_OK;
	return !decoder->ended;
}

static bool find_plugin(const struct cg_ctf_decoder *decoder, const char *name,
			const bt_plugin **plugin)
{
	if (bt_plugin_find(name, BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, plugin) ==
	    BT_PLUGIN_FIND_STATUS_OK)
		return true;
	bt_current_thread_clear_error();
	return cg_fail(decoder->err, CGDIFF_ERR_UNSUPPORTED,
		       "%s is a CTF trace, but libbabeltrace2's plugin '%s' is not installed",
		       decoder->label, name);
}

/* One source reads all the chunks of a rotated trace, and so sees a gap between two. */
static bool add_trace(const struct cg_ctf_decoder *decoder, const struct cg_strings *chunks,
		      const bt_component_filter *muxer)
{
	const bt_component_source *source;
	bt_value *parameters = bt_value_map_create(), *inputs;
	bool ok = parameters &&
		  bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs) == 0;
	for (size_t i = 0; ok && i < chunks->count; i++)
		ok = bt_value_array_append_string_element(inputs, chunks->at[i]) == 0;
	ok = ok && bt_graph_add_source_component(
			   decoder->graph,
			   bt_plugin_borrow_source_component_class_by_name_const(
				   decoder->ctf_plugin, "fs"),
			   chunks->at[0], parameters, BT_LOGGING_LEVEL_NONE, &source) == 0;
	bt_value_put_ref(parameters);
	/* The muxer grows a new port whenever its last one is taken. */
	for (uint64_t i = 0; ok && i < bt_component_source_get_output_port_count(source); i++)
		ok = bt_graph_connect_ports(
			     decoder->graph,
			     bt_component_source_borrow_output_port_by_index_const(source, i),
			     bt_component_filter_borrow_input_port_by_index_const(
				     muxer, bt_component_filter_get_input_port_count(muxer) - 1),
			     NULL) == 0;
	return ok;
}

static bool build_graph(struct cg_ctf_decoder *decoder, const struct cg_ctf_traces *traces)
{
	const bt_component_filter *muxer;
	const bt_component_sink *sink;
	if (!find_plugin(decoder, "ctf", &decoder->ctf_plugin) ||
	    !find_plugin(decoder, "utils", &decoder->utils_plugin))
		return false;
	/* CTF 2 needs the second version of the library's messages, which came with its 2.1. */
	const uint64_t messages = traces->version > 1;
	if (messages > bt_get_maximal_mip_version())
		return cg_fail(
			decoder->err, CGDIFF_ERR_UNSUPPORTED,
			"%s is in CTF 2, which needs libbabeltrace2 2.1; or record it again in a "
			"session made with `lttng create --trace-format=ctf-1.8`",
			decoder->label);
	decoder->graph = bt_graph_create(messages);
	bool ok = decoder->graph &&
		  bt_graph_add_filter_component(
			  decoder->graph,
			  bt_plugin_borrow_filter_component_class_by_name_const(
				  decoder->utils_plugin, "muxer"),
			  "the muxer", NULL, BT_LOGGING_LEVEL_NONE, &muxer) == 0 &&
		  bt_graph_add_simple_sink_component(decoder->graph, "the sink", NULL, consume,
						     NULL, decoder, &sink) == 0;
	for (size_t i = 0; ok && i < traces->count; i++)
		ok = add_trace(decoder, &traces->at[i], muxer);
	ok = ok && bt_graph_connect_ports(
			   decoder->graph,
			   bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
			   bt_component_sink_borrow_input_port_by_index_const(sink, 0), NULL) == 0;
	return ok || fail_in_library(decoder);
}

struct cg_ctf_decoder *cg_ctf_decoder_new(const char *label, const struct cg_ctf_traces *traces,
					  const struct cg_ctf_handler *handler, struct cg_ctf *ctf,
					  struct cgdiff_error *err)
{
	struct cg_ctf_decoder *decoder = cg_allocate(sizeof(*decoder), err);
	if (!decoder)
		return NULL;
	*decoder = (struct cg_ctf_decoder){
		.label = label, .handler = handler, .ctf = ctf, .err = err
	};
	pthread_mutex_lock(&setup_lock);
	if (build_graph(decoder, traces))
		cg_ctf_decoder_step(decoder);
	pthread_mutex_unlock(&setup_lock);
	if (!cg_failed(err))
		return decoder;
	cg_ctf_decoder_free(decoder);
	return NULL;
}

void cg_ctf_decoder_free(struct cg_ctf_decoder *decoder)
{
	if (!decoder)
		return;
	pthread_mutex_lock(&setup_lock);
	bt_graph_put_ref(decoder->graph);
	bt_plugin_put_ref(decoder->ctf_plugin);
	bt_plugin_put_ref(decoder->utils_plugin);
	pthread_mutex_unlock(&setup_lock);
	free(decoder->seen.slots);
	free(decoder->types.slots);
	free(decoder->layouts.at);
	free(decoder);
}

#else

struct cg_ctf_decoder *cg_ctf_decoder_new(const char *label, const struct cg_ctf_traces *traces,
					  const struct cg_ctf_handler *handler, struct cg_ctf *ctf,
					  struct cgdiff_error *err)
{
	(void)traces, (void)handler, (void)ctf;
	cg_fail(err, CGDIFF_ERR_UNSUPPORTED,
		"%s is a CTF trace, which this build does not read; install libbabeltrace2 with "
		"its headers (libbabeltrace2-dev) and build cgdiff again",
		label);
	return NULL;
}

void cg_ctf_decoder_free(struct cg_ctf_decoder *decoder)
{
	(void)decoder;
}

bool cg_ctf_decoder_step(struct cg_ctf_decoder *decoder)
{
	(void)decoder;
	return false;
}

#endif
