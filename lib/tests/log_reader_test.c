/* What only the library shows of a log: symbols at level 2, and JIT maps that are still growing. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/trace.h"
#include "support/check.h"

static const struct place {
	const char *name;
	const char *logged, *function, *object;
	uint64_t offset;
} places[] = {
	{ "plain", "f demo", "f", "demo", 0x1200 },
	{ "with a file", "f demo /src/demo.c:7", "f", "demo", 0x1200 },
	{ "with a bare file", "f demo demo.c:7", "f", "demo", 0x1200 },
	{ "with spaces in the file", "f demo /my src/a b.c:7", "f", "demo", 0x1200 },
	{ "recursive", "f'2 demo", "f", "demo", 0x1200 },
	{ "with callers", "f(int)'g'main demo", "f(int)", "demo", 0x1200 },
	{ "operator", "bool operator< <A>(A, A)'2 demo", "bool operator< <A>(A, A)", "demo",
	  0x1200 },
	{ "division", "A::operator/(A) const demo", "A::operator/(A) const", "demo", 0x1200 },
	{ "lifetime", "<A<'a> as B>::f demo src/a.rs:1", "<A<'a> as B>::f", "demo", 0x1200 },
	{ "load address unknown", "(below main) libc.so.6", "(below main)", "libc.so.6", 0 },
	{ "load address announced", "cos libm.so.6", "cos", "libm.so.6", 0x8200 },
	{ "stub", "0x0000000000109200 [PLT] ???", "0x0000000000109200 [PLT]", "???", 0x109200 },
	{ "unnamed", "0x0000000000000200 my lib.so", "0x0000000000000200", "my lib.so", 0x200 },
};

/* The symbol of the last call that the trace has to give now. */
static const struct cg_symbol *last_call(struct cgdiff_trace *trace)
{
	static struct cg_batch batch;
	struct cgdiff_error err = { 0 };
	const struct cg_symbol *symbol = NULL;
	for (bool more = true; more && !symbol;) {
		more = cg_trace_read(trace, &batch, &err);
		assert_string_equal(err.message, "");
		for (size_t i = 0; i < batch.count; i++)
			if (cg_event_is_call(batch.events[i]))
				symbol = cg_symbol(&trace->source.symbols, batch.events[i].value);
	}
	assert_non_null(symbol);
	return symbol;
}

static void check_place(void **state)
{
	const struct place *place = *state;
	char log[1024];
	const int length = snprintf(log, sizeof(log),
				    "--1-- Reading syms from /lib/libm.so.6\n"
				    "--1--    svma 0x0000001000, avma 0x0000102000\n"
				    "+  1 0x1 => 0x109130 [calls 1/Ir 0], SP 0x1, RA 0x1\n"
				    "     00109130/T  2:0x0000000000001130 demo\n"
				    "+  2 0x1 => 0x109200 [calls 1/Ir 0], SP 0x1, RA 0x1\n"
				    "     00109200/T  4:%s\n",
				    place->logged);
	const int fd = descriptor_of(log, (size_t)length);
	struct cgdiff_error err;
	struct cgdiff_trace *trace;
	assert_ok(cgdiff_trace_open_fd(&trace, fd, "log", NULL, &err), err);
	const struct cg_symbol *symbol = last_call(trace);
	assert_string_equal(symbol->name, place->function);
	assert_string_equal(symbol->object, place->object);
	assert_int_equal(symbol->offset, place->offset);
	cgdiff_trace_close(trace);
	close(fd);
}

/* Each step adds to the map, and then calls the next of 0x1000, 0x2000 and so on. */
static const struct growth {
	const char *name;
	struct {
		const char *added, *called;
	} steps[4];
} growths[] = {
	{ "map that comes late",
	  { { NULL, "0x1000" },
	    { "2000 9 f\n", "f" },
	    { "3000 9 g\n4000 9 h\n", "g" },
	    { NULL, "h" } } },
	{ "line in two writes",
	  { { "1000 9 f\n3000 9 half", "f" }, { NULL, "0x2000" }, { " done\n", "half done" } } },
	{ "map that goes bad", { { "1000 9 f\n", "f" }, { "oops\n", "0x2000" } } },
};

static void append_to(const char *path, const char *text)
{
	FILE *file = fopen(path, "a");
	assert_non_null(file);
	assert_true(fputs(text, file) >= 0);
	assert_int_equal(fclose(file), 0);
}

static void check_growth(void **state)
{
	const struct growth *growth = *state;
	char map[] = "/tmp/cgdiff-map-XXXXXX";
	int log[2];
	assert_int_equal(close(mkstemp(map)) | unlink(map) | pipe(log), 0);
	const struct cgdiff_trace_options options = { .size = sizeof(options),
						      .jit_map = map,
						      .live = true };
	struct cgdiff_error err;
	struct cgdiff_trace *trace;
	assert_ok(cgdiff_trace_open_fd(&trace, log[0], "log", &options, &err), err);
	for (size_t i = 0; i < ROW_COUNT(growth->steps) && growth->steps[i].called; i++) {
		if (growth->steps[i].added)
			append_to(map, growth->steps[i].added);
		dprintf(log[1], " > 0x%zu000(0x0, 0x0, ...) [??? / 0x%zu000]\n", i + 1, i + 1);
		assert_string_equal(last_call(trace)->name, growth->steps[i].called);
	}
	cgdiff_trace_close(trace);
	assert_int_equal(close(log[0]) | close(log[1]) | unlink(map), 0);
}

int main(void)
{
	return run_rows(places, check_place) + run_rows(growths, check_growth);
}
