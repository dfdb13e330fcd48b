/* Dumps whose checksums hold, but whose content is wrong or comes from a later version. */
#include "support/check.h"

#include <unistd.h>

#include "support/forge.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define SYMBOL(name) "\0\20\0\0\0\0\0\0" name "\0demo\0"
#define CALL_OF_MAIN "\0\0\20\0"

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
	{ "optional block", 256, BYTES("anything"), CGDIFF_END, "" },
	{ "optional event", CG_BLOCK_EVENTS, BYTES("\0\0\0\300wxyz"), CGDIFF_END, "" },
	{ "unknown fact", CG_BLOCK_FACTS, BYTES("colour=blue\0"), CGDIFF_END, "" },
	{ "empty block", CG_BLOCK_EVENTS, BYTES(""), CGDIFF_END, "" },
	{ "required block", 255, BYTES("anything"), CGDIFF_ERR_UNSUPPORTED, "block type 255" },
	{ "required event", CG_BLOCK_EVENTS, BYTES("\0\0\0\277wxyz"), CGDIFF_ERR_UNSUPPORTED,
	  "event kind 63" },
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

static void check_row(void **state)
{
	const struct row *row = *state;
	struct forged_dump dump;
	forge_start(&dump);
	forge_block(&dump, CG_BLOCK_SYMBOLS, BYTES(SYMBOL("main")));
	forge_block(&dump, CG_BLOCK_EVENTS, BYTES(CALL_OF_MAIN));
	forge_block(&dump, row->type, row->content, row->size);
	forge_block(&dump, CG_BLOCK_EVENTS, BYTES(CALL_OF_MAIN));
	assert_true(forge_end(&dump));
	const int fd = descriptor_of(dump.bytes.at, dump.bytes.count);
	forge_free(&dump);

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

int main(void)
{
	return run_rows(rows, check_row);
}
