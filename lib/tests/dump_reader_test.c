/* Dumps whose checksums hold, but whose content is wrong or comes from a later version. */
#include "support/check.h"

#include <stdio.h>
#include <unistd.h>

#include "formats/trace.h"
#include "support/forge.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define SYMBOL(name) "\0\20\0\0\0\0\0\0" name "\0demo\0"
#define CALL_OF_MAIN "\0\0\20\0"
/* Events of kind 40, which no cgdiff knows: with a value, and with a payload of five bytes. */
#define OPTIONAL_EVENT "\1\0\200\250wxyz"
#define OPTIONAL_PAYLOAD "\1\0\300\250\5\0\0\0hello\0\0\0"
#define OPTIONAL_TYPE (CG_OPTIONAL_BLOCK | 40)

/* Each block stands between two calls of main. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows read best in this order. */
static const struct row {
	const char *name;
	uint32_t type;
	const char *content;
	size_t size;
	enum cgdiff_status status;
	const char *reason;
} rows[] = {
	{ "optional block", OPTIONAL_TYPE, BYTES("anything"), CGDIFF_END, "" },
	{ "optional event", CG_BLOCK_EVENTS, BYTES(OPTIONAL_EVENT), CGDIFF_END, "" },
	{ "optional payload", CG_BLOCK_EVENTS, BYTES(OPTIONAL_PAYLOAD), CGDIFF_END, "" },
	{ "known block, marked optional", CG_OPTIONAL_BLOCK | CG_BLOCK_FACTS, BYTES("colour"),
	  CGDIFF_ERR_FORMAT, "fact does not end" },
	{ "known event, marked optional", CG_BLOCK_EVENTS, BYTES("\0\0\200\204\0\0\0\0"),
	  CGDIFF_ERR_FORMAT, "invalid" },
	{ "payload beyond its block", CG_BLOCK_EVENTS, BYTES("\1\0\300\250\5\0\0\0hell"),
	  CGDIFF_ERR_FORMAT, "event does not end" },
	{ "payload on a thread", CG_BLOCK_EVENTS, BYTES("\0\0\100\204\1\0\0\0x\0\0\0"),
	  CGDIFF_ERR_FORMAT, "invalid" },
	{ "input without a payload", CG_BLOCK_EVENTS, BYTES("\0\0\0\223\0\0\0\0"),
	  CGDIFF_ERR_FORMAT, "invalid" },
	{ "unknown fact", CG_BLOCK_FACTS, BYTES("colour=blue\0"), CGDIFF_END, "" },
	{ "empty block", CG_BLOCK_EVENTS, BYTES(""), CGDIFF_END, "" },
	{ "required block", 256, BYTES("anything"), CGDIFF_ERR_UNSUPPORTED, "block type 256" },
	{ "required event", CG_BLOCK_EVENTS, BYTES("\0\0\0\300wxyz"), CGDIFF_ERR_UNSUPPORTED,
	  "event kind 64" },
	{ "required payload", CG_BLOCK_EVENTS, BYTES("\0\0\100\250\4\0\0\0wxyz"),
	  CGDIFF_ERR_UNSUPPORTED, "event kind 40" },
	{ "unknown symbol", CG_BLOCK_EVENTS, BYTES("\1\0\20\0"), CGDIFF_ERR_FORMAT, "invalid" },
	{ "call at depth 0", CG_BLOCK_EVENTS, BYTES("\0\0\0\0"), CGDIFF_ERR_FORMAT, "invalid" },
	{ "depth 1,000,001", CG_BLOCK_EVENTS, BYTES("\101\102\17\200\0\0\0\0"), CGDIFF_ERR_FORMAT,
	  "invalid" },
	{ "thread 0", CG_BLOCK_EVENTS, BYTES("\0\0\0\204\0\0\0\0"), CGDIFF_ERR_FORMAT, "invalid" },
	{ "half a long event", CG_BLOCK_EVENTS, BYTES("\0\0\0\204"), CGDIFF_ERR_FORMAT, "invalid" },
	{ "half a word", CG_BLOCK_EVENTS, BYTES("\0\0"), CGDIFF_ERR_FORMAT, "event does not end" },
	{ "half a fact", CG_BLOCK_FACTS, BYTES("colour"), CGDIFF_ERR_FORMAT, "fact does not end" },
	{ "half a symbol", CG_BLOCK_SYMBOLS, BYTES("\0\0\0\0\0\0\0\0f\0"), CGDIFF_ERR_FORMAT,
	  "symbol does not end" },
	{ "symbol twice", CG_BLOCK_SYMBOLS, BYTES(SYMBOL("main")), CGDIFF_ERR_FORMAT, "twice" },
};

/* In version 2, the number alone says what is optional and what has a payload. */
static const struct row rows_of_version_2[] = {
	{ "optional block", 256, BYTES("anything"), CGDIFF_END, "" },
	{ "optional event", CG_BLOCK_EVENTS, BYTES("\0\0\100\300wxyz"), CGDIFF_END, "" },
	{ "payload", CG_BLOCK_EVENTS, BYTES("\0\0\0\223\4\0\0\0wxyz"), CGDIFF_END, "" },
	{ "required block", 255, BYTES("anything"), CGDIFF_ERR_UNSUPPORTED, "block type 255" },
	{ "required event", CG_BLOCK_EVENTS, BYTES("\0\0\0\277wxyz"), CGDIFF_ERR_UNSUPPORTED,
	  "event kind 63" },
};

/* Ends the dump, and returns a descriptor that reads it. */
static int finish(struct forged_dump *dump)
{
	assert_true(forge_end(dump));
	const int fd = descriptor_of(dump->bytes.at, dump->bytes.count);
	forge_free(dump);
	return fd;
}

static void check_row(const struct row *row, uint32_t version)
{
	struct forged_dump dump;
	forge_start(&dump, version);
	forge_block(&dump, CG_BLOCK_SYMBOLS, BYTES(SYMBOL("main")));
	forge_block(&dump, CG_BLOCK_EVENTS, BYTES(CALL_OF_MAIN));
	forge_block(&dump, row->type, row->content, row->size);
	forge_block(&dump, CG_BLOCK_EVENTS, BYTES(CALL_OF_MAIN));
	const int fd = finish(&dump);

	struct cgdiff_error err = { 0 };
	struct cgdiff_trace *trace;
	struct cgdiff_cursor *cursor;
	struct cgdiff_call call;
	struct cgdiff_thread thread;
	enum cgdiff_status status;
	size_t calls = 0;
	assert_ok(cgdiff_trace_open_fd(&trace, fd, "dump", NULL, &err), err);
	assert_ok(cgdiff_cursor_new(&cursor, trace, NULL, &err), err);
	for (; (status = cgdiff_cursor_next(cursor, &call, &thread, &err)) == CGDIFF_OK; calls++)
		assert_string_equal(call.name, "main");
	assert_int_equal(status, row->status);
	assert_contains(err.message, row->reason);
	if (status == CGDIFF_END)
		assert_int_equal(calls, 2);
	cgdiff_cursor_free(cursor);
	cgdiff_trace_close(trace);
	close(fd);
}

static void check_latest(void **state)
{
	check_row(*state, CG_DUMP_VERSION);
}

static void check_version_2(void **state)
{
	check_row(*state, 2);
}

/* Packs a dump from a newer cgdiff, and opens the result. With `max_depth`, it is pruned. */
static struct cgdiff_trace *pack_newer_dump(const char *max_depth)
{
	struct forged_dump dump;
	forge_start(&dump, CG_DUMP_VERSION);
	forge_block(&dump, CG_BLOCK_FACTS, BYTES("keeps=values\0keeps=colours\0"));
	forge_block(&dump, CG_BLOCK_SYMBOLS, BYTES(SYMBOL("main") SYMBOL("never_called")));
	forge_block(&dump, CG_BLOCK_EVENTS,
		    BYTES(CALL_OF_MAIN OPTIONAL_EVENT OPTIONAL_PAYLOAD CALL_OF_MAIN));
	forge_block(&dump, OPTIONAL_TYPE, BYTES("anything"));
	forge_block(&dump, CG_BLOCK_EVENTS, BYTES(CALL_OF_MAIN));
	const int fd = finish(&dump);

	struct cgdiff_error err = { 0 };
	struct cgdiff_rules *rules;
	struct cgdiff_trace *trace;
	char path[32];
	snprintf(path, sizeof(path), "packed-%ld.cgd", (long)getpid());
	assert_ok(cgdiff_rules_new(&rules, &err), err);
	if (max_depth)
		assert_ok(cgdiff_rules_add(rules, "max-depth", max_depth, &err), err);
	const struct cgdiff_view view = { .size = sizeof(view), .rules = rules };
	assert_ok(cgdiff_trace_open_fd(&trace, fd, "dump", NULL, &err), err);
	assert_ok(cgdiff_pack(trace, path, &view, NULL, &err), err);
	cgdiff_trace_close(trace);
	cgdiff_rules_free(rules);
	close(fd);
	assert_ok(cgdiff_trace_open(&trace, path, NULL, &err), err);
	unlink(path);
	trace->source.wants_unknown = true;
	return trace;
}

static struct cg_batch batch;

static void expect_unknown(struct cgdiff_trace *trace, uint64_t calls_before, uint32_t block_type,
			   const char *bytes, size_t length)
{
	struct cgdiff_error err = { 0 };
	const struct cg_unknown_part *part = &trace->source.unknown;
	assert_true(cg_trace_read(trace, &batch, &err));
	assert_int_equal(trace->source.calls, calls_before);
	assert_int_equal(part->block_type, block_type);
	const size_t skipped = block_type ? 0 : sizeof(part->first_word);
	if (skipped)
		assert_int_equal(part->first_word, cg_load_u32(bytes));
	assert_int_equal(part->bytes.length, length - skipped);
	assert_memory_equal(part->bytes.at, bytes + skipped, length - skipped);
}

static void expect_end(struct cgdiff_trace *trace)
{
	struct cgdiff_error err = { 0 };
	assert_false(cg_trace_read(trace, &batch, &err));
	assert_ok(err.status, err);
	assert_int_equal(trace->source.calls, 3);
}

static void test_pack_keeps_unknown_parts_in_place(void **state)
{
	(void)state;
	struct cgdiff_trace *trace = pack_newer_dump(NULL);
	expect_unknown(trace, 1, 0, BYTES(OPTIONAL_EVENT));
	assert_int_equal(cg_symbols_count(&trace->source.symbols), 2);
	expect_unknown(trace, 1, 0, BYTES(OPTIONAL_PAYLOAD));
	expect_unknown(trace, 2, OPTIONAL_TYPE, BYTES("anything"));
	expect_end(trace);
	assert_string_equal(cg_facts_get(&trace->source.facts, CG_FACT_KEEPS), "colours");
	cgdiff_trace_close(trace);
}

static void test_pruning_drops_unknown_parts_and_says_so(void **state)
{
	(void)state;
	struct cgdiff_trace *trace = pack_newer_dump("5");
	expect_end(trace);
	assert_int_equal(trace->source.unknown_count, 0);
	assert_string_equal(cg_facts_get(&trace->source.facts, CG_FACT_KEEPS), "values");
	assert_contains(cg_facts_get(&trace->source.facts, CG_FACT_LIMIT), "UNKNOWN_RECORDS 3 ");
	cgdiff_trace_close(trace);
}

int main(void)
{
	const struct CMUnitTest packing[] = {
		cmocka_unit_test(test_pack_keeps_unknown_parts_in_place),
		cmocka_unit_test(test_pruning_drops_unknown_parts_and_says_so),
	};
	return run_rows(rows, check_latest) + run_rows(rows_of_version_2, check_version_2) +
	       cmocka_run_group_tests(packing, NULL, NULL);
}
