#include "formats/valgrind_limits.h"

#include <stdio.h>

#include "symbols/normalise.h"
#include "trace/limits.h"
#include "wire/protocol.h"

enum {
	/* Unless it is told a size, Valgrind cuts the main stack down to this. */
	DEFAULT_STACK_BYTES = 16 << 20,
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
	{ CG_SAYS_HEAP, CG_LIMIT_SMALL_HEAP, false },
	{ CG_SAYS_STACK, CG_LIMIT_SMALL_STACK, false },
	{ CG_SAYS_MAPPING, CG_LIMIT_LARGE_MAPPING, false },
	{ CG_SAYS_ROUNDING, CG_LIMIT_ROUNDING_MODE, false },
	{ CG_SAYS_NOT_STARTED, CG_LIMIT_NOT_STARTED, false },
	{ CG_SAYS_GO, CG_LIMIT_GO_PROCESS, false },
};

/* Since this call, all machines share their numbers. Valgrind has nearly all the older ones. */
enum {
	FIRST_SHARED_SYSCALL = 424
};

static const char *const recent_syscalls[] = {
	"pidfd_send_signal",
	"io_uring_setup",
	"io_uring_enter",
	"io_uring_register",
	"open_tree",
	"move_mount",
	"fsopen",
	"fsconfig",
	"fsmount",
	"fspick",
	"pidfd_open",
	"clone3",
	"close_range",
	"openat2",
	"pidfd_getfd",
	"faccessat2",
	"process_madvise",
	"epoll_pwait2",
	"mount_setattr",
	"quotactl_fd",
	"landlock_create_ruleset",
	"landlock_add_rule",
	"landlock_restrict_self",
	"memfd_secret",
	"process_mrelease",
	"futex_waitv",
	"set_mempolicy_home_node",
	"cachestat",
	"fchmodat2",
};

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

static bool store(struct cg_valgrind_limits *limits, struct cg_source *source,
		  enum cg_limit_code code, uint64_t number, struct cgdiff_error *err)
{
	char syscall[32];
	const char *text = code == CG_LIMIT_UNKNOWN_INSTRUCTION ? limits->instruction : NULL;
	if (code == CG_LIMIT_NOT_STARTED)
		return store_not_started(source, err);
	if (code == CG_LIMIT_SMALL_STACK || code == CG_LIMIT_LARGE_MAPPING)
		number >>= 20;
	if (code == CG_LIMIT_UNKNOWN_SYSCALL) {
		snprintf(syscall, sizeof(syscall), "number %u", (unsigned)number);
		text = number - FIRST_SHARED_SYSCALL < CG_COUNT(recent_syscalls)
			       ? recent_syscalls[number - FIRST_SHARED_SYSCALL]
			       : syscall;
	}
	return cg_store_limit(&source->facts, err, code, .numbers = { number }, .texts = { text });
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
	limits->stored |= 1U << row;
	return store(limits, source, code, number, err);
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
