#include "formats/valgrind_limits.h"

#include <stdio.h>

#include "formats/ctf/ctf.h"
#include "symbols/normalise.h"
#include "trace/limits.h"
#include "wire/protocol.h"

enum {
	/* Unless it is told a size, Valgrind cuts the main stack down to this. */
	DEFAULT_STACK_BYTES = 16 << 20,
	FIRST_SHARED_SYSCALL = 424, /* From here on, all machines have the same numbers. */
	FCHMODAT2 = 452,
	CALLS_BEFORE_BRK = 4 /* sbrk, stubs, and a first brk that only asks. */
};

/* A number that follows the marker is the limit's first. */
static const struct {
	const char *marker;
	enum cg_limit_code code;
	bool needs_context; /* It may be harmless. The tracer can tell, and has its own message. */
} messages[] = {
	{ "Unrecognised instruction at address", CG_LIMIT_UNKNOWN_INSTRUCTION, false },
	{ "-linux syscall: ", CG_LIMIT_UNKNOWN_SYSCALL, false },
	{ "unimplemented fcntl command: ", CG_LIMIT_UNKNOWN_FCNTL, false },
	{ "Use --max-threads=", CG_LIMIT_TOO_MANY_THREADS, false },
	{ "Setting %mxcsr.", CG_LIMIT_SUBNORMALS, true },
	{ "Unmasking SSE FP exceptions", CG_LIMIT_FLOAT_TRAPS, false },
	{ "brk segment overflow in thread", CG_LIMIT_SMALL_HEAP, true },
	{ "main thread stack size used in this run was ", CG_LIMIT_SMALL_STACK, true },
	{ CG_SAYS_SUBNORMAL, CG_LIMIT_SUBNORMALS, false },
	{ CG_SAYS_LONG_DOUBLE, CG_LIMIT_LONG_DOUBLE, false },
	{ CG_SAYS_HEAP, CG_LIMIT_SMALL_HEAP, false },
	{ CG_SAYS_STACK, CG_LIMIT_SMALL_STACK, false },
	{ CG_SAYS_MAPPING, CG_LIMIT_LARGE_MAPPING, false },
	{ CG_SAYS_ROUNDING, CG_LIMIT_ROUNDING_MODE, false },
	{ CG_SAYS_NOT_STARTED, CG_LIMIT_NOT_STARTED, false },
	{ CG_SAYS_GO, CG_LIMIT_GO_PROCESS, false },
};

/* glibc tries these calls by itself, and does without them if they fail. */
static const char optional_syscalls[] = "rseq clone3 faccessat2 fchmodat2";

/* Empty if it is not known. The line names the machine, as in "unhandled arm64-linux syscall". */
static struct cg_span syscall_name(struct cg_span line, uint64_t number)
{
	static const struct {
		const char *machine;
		uint64_t number;
	} rseq[] = { { " arm64-", 293 }, { " arm-", 398 }, { " x86-", 386 }, { " ppc", 387 } };
	for (size_t i = 0; i < CG_COUNT(rseq); i++)
		if (number == rseq[i].number && cg_find(line, rseq[i].machine) != CG_NOT_FOUND)
			return cg_span_of("rseq");
	if (number == FCHMODAT2)
		return cg_span_of("fchmodat2");
	return number >= FIRST_SHARED_SYSCALL || cg_find(line, " amd64-") != CG_NOT_FOUND
		       ? cg_x86_64_syscall(number)
		       : cg_span_of("");
}

/* When the heap cannot grow, malloc turns to mmap and no harm is done. It calls sbrk directly,
 * whereas a program does so from another object. */
static bool program_called_brk(const struct cg_symbols *symbols, const struct cg_batch *batch)
{
	const struct cg_symbol *callee = NULL;
	uint32_t depth = 0;
	for (size_t i = batch->count; i > 0 && batch->count - i < CALLS_BEFORE_BRK; i--) {
		const struct cg_event event = batch->events[i - 1];
		if (cg_event_kind(event) != CG_EVENT_CALL)
			continue;
		const struct cg_symbol *symbol = cg_symbol(symbols, event.value);
		if (!cg_is_one_of(cg_span_of(symbol->name), "brk sbrk"))
			return callee && (symbol->object != callee->object ||
					  cg_event_depth(event) + 1 != depth);
		callee = symbol;
		depth = cg_event_depth(event);
	}
	return false;
}

static bool has_sanitizer(const struct cg_symbols *symbols)
{
	for (uint32_t id = 0; id < cg_symbols_count(symbols); id++) {
		struct cg_span name = cg_span_of(cg_symbol(symbols, id)->name);
		if (cg_take_end(&name, "san_init") && cg_is_one_of(name, "__a __hwa __m __t __l"))
			return true;
	}
	return false;
}

static bool store_not_started(struct cg_source *source, struct cgdiff_error *err)
{
	return cg_store_limit(&source->facts, err,
			      has_sanitizer(&source->symbols) ? CG_LIMIT_SANITIZED
							      : CG_LIMIT_NOT_STARTED);
}

static bool store_syscall(struct cg_source *source, struct cg_span name, uint64_t number,
			  struct cgdiff_error *err)
{
	char text[40];
	if (name.length > 0)
		snprintf(text, sizeof(text), "%.*s", (int)name.length, name.at);
	else
		snprintf(text, sizeof(text), "number %u", (unsigned)number);
	return cg_store_limit(&source->facts, err, CG_LIMIT_UNKNOWN_SYSCALL, .texts = { text });
}

/* "0x62 0xF1 0x7C 0x48 ...": enough to look the instruction up. */
static void keep_instruction(struct cg_valgrind_limits *limits, struct cg_span line)
{
	const char marker[] = "unhandled instruction bytes: ";
	const size_t at = cg_find(line, marker);
	if (at == CG_NOT_FOUND)
		return;
	struct cg_span bytes = cg_span_from(line, at + strlen(marker));
	uint64_t byte;
	size_t used = 0;
	for (int i = 0; i < 6 && cg_take(&bytes, "0x") && cg_take_number(&bytes, 16, &byte); i++) {
		used += (size_t)snprintf(limits->instruction + used,
					 sizeof(limits->instruction) - used, "%s%02x", i ? " " : "",
					 (uint8_t)byte);
		cg_take(&bytes, " ");
	}
}

bool cg_read_valgrind_line(struct cg_valgrind_limits *limits, struct cg_source *source,
			   struct cg_span line, const struct cg_batch *batch,
			   struct cgdiff_error *err)
{
	if (cg_find(line, "==") == CG_NOT_FOUND && cg_find(line, "--") == CG_NOT_FOUND) {
		keep_instruction(limits, line);
		return true;
	}
	limits->stack_overflowed |= cg_find(line, "Stack overflow in thread #1:") != CG_NOT_FOUND;
	size_t row = 0, at = 0;
	while (row < CG_COUNT(messages) &&
	       (at = cg_find(line, messages[row].marker)) == CG_NOT_FOUND)
		row++;
	if (row == CG_COUNT(messages) || (limits->stored >> row & 1))
		return true;
	const enum cg_limit_code code = messages[row].code;
	struct cg_span rest = cg_span_from(line, at + strlen(messages[row].marker));
	uint64_t number = 0;
	cg_take_number(&rest, 10, &number);
	/* Valgrind reports a deliberate trap, such as ud2, in the same words, but without bytes. */
	if (code == CG_LIMIT_UNKNOWN_INSTRUCTION && !limits->instruction[0])
		return true;
	if (messages[row].needs_context &&
	    (!batch ||
	     (code == CG_LIMIT_SMALL_HEAP && !program_called_brk(&source->symbols, batch)) ||
	     (code == CG_LIMIT_SMALL_STACK &&
	      !(limits->stack_overflowed && number == DEFAULT_STACK_BYTES))))
		return true;
	if (code == CG_LIMIT_UNKNOWN_SYSCALL &&
	    cg_is_one_of(syscall_name(line, number), optional_syscalls))
		return true;
	limits->stored |= 1U << row;
	switch (code) {
	case CG_LIMIT_UNKNOWN_SYSCALL:
		return store_syscall(source, syscall_name(line, number), number, err);
	case CG_LIMIT_UNKNOWN_INSTRUCTION:
		return cg_store_limit(&source->facts, err, code, .texts = { limits->instruction });
	case CG_LIMIT_NOT_STARTED:
		return store_not_started(source, err);
	case CG_LIMIT_SMALL_STACK:
	case CG_LIMIT_LARGE_MAPPING:
		return cg_store_limit(&source->facts, err, code, .numbers = { number >> 20 });
	default:
		return cg_store_limit(&source->facts, err, code, .numbers = { number });
	}
}

/* The loader calls the entry point, and that calls the C library's start-up code. */
bool cg_check_program_started(struct cg_source *source, struct cgdiff_error *err)
{
	const struct cg_symbols *symbols = &source->symbols;
	bool loaded = false;
	for (uint32_t id = 0; id < cg_symbols_count(symbols); id++) {
		const struct cg_span name = cg_span_of(cg_symbol(symbols, id)->name);
		if (cg_equals(name, "(below main)") || cg_equals(name, "main") ||
		    cg_starts_with(name, "__libc_start_main"))
			return true;
		loaded |= id == 0 && cg_equals(name, "_dl_start");
	}
	return !loaded || store_not_started(source, err);
}
