#include "syscalls/lookups.h"

#include "arch.h"
#include "options.h"
#include "syscalls/buffers.h"
#include "syscalls/circumstances.h"
#include "syscalls/notes.h"
#include "syscalls/surroundings.h"

enum function {
	/* Input, whose results count. */
	GETENV,
	SETLOCALE,
	NEWLOCALE,
	STDIO_STAT,
	/* Output. */
	EXIT,
	PRINTF,
	FPRINTF,
	PUTC,
	PUTCHAR,
	ADD_TO_BUFFER, /* All of stdio but putc comes here, with the FILE locked. */
	MAKE_ROOM,     /* The first putchar comes here, which shows where stdout is. */
};

static const struct {
	const HChar *name;
	enum function function;
} watched[] = {
	{ "getenv", GETENV },
	{ "secure_getenv", GETENV },
	{ "setlocale", SETLOCALE },
	{ "newlocale", NEWLOCALE },
	{ "__newlocale", NEWLOCALE },
	{ "_IO_file_stat", STDIO_STAT },
	{ "exit", EXIT },
	{ "printf", PRINTF },
	{ "fprintf", FPRINTF },
	{ "vprintf", PRINTF },
	{ "vfprintf", FPRINTF },
	{ "__printf_chk", PRINTF },
	{ "__fprintf_chk", FPRINTF },
	{ "__vprintf_chk", PRINTF },
	{ "__vfprintf_chk", FPRINTF },
	{ "puts", PRINTF },
	{ "putc", PUTC },
	{ "fputc", PUTC },
	{ "putc_unlocked", PUTC },
	{ "fputc_unlocked", PUTC },
	{ "putchar", PUTCHAR },
	{ "putchar_unlocked", PUTCHAR },
	{ "_IO_file_xsputn", ADD_TO_BUFFER },
	{ "_IO_new_file_xsputn", ADD_TO_BUFFER },
	{ "_IO_file_overflow", MAKE_ROOM },
	{ "_IO_new_file_overflow", MAKE_ROOM },
};

/* By glibc's numbers. */
static const HChar *const categories[] = { "LC_CTYPE",         "LC_NUMERIC",   "LC_TIME",
					   "LC_COLLATE",       "LC_MONETARY",  "LC_MESSAGES",
					   "LC_ALL",           "LC_PAPER",     "LC_NAME",
					   "LC_ADDRESS",       "LC_TELEPHONE", "LC_MEASUREMENT",
					   "LC_IDENTIFICATION" };

enum {
	LC_ALL = 6,
	/* In glibc's locale_t the names follow a pointer for each category, and three tables. */
	NAMES_AT = (COUNT(categories) + 3) * sizeof(Addr),
	MOST_OPEN = 256,
};

/* The calls that have not returned yet, in all threads. */
static struct lookup {
	ThreadId tid;
	enum function function;
	Addr sp;
	UWord arguments[2];
} open_calls[MOST_OPEN];
static UWord open_count;

static XArray *environment; /* The program's own strings may be overwritten. */

void lookups_init(void)
{
	environment = new_array(sizeof(HChar *));
	for (HChar **variable = VG_(client_envp); *variable; variable++) {
		const HChar *copy = VG_(strdup)(CG_TRACER_NAME, *variable);
		VG_(addToXA)(environment, &copy);
	}
}

static const HChar *inherited_value(const HChar *name)
{
	const SizeT length = VG_(strlen)(name);
	for (Word i = 0; i < VG_(sizeXA)(environment); i++) {
		const HChar *variable = *(HChar **)VG_(indexXA)(environment, i);
		if (VG_STREQN(length, variable, name) && variable[length] == '=')
			return variable + length + 1;
	}
	return NULL;
}

static Bool is_choosing_locale(ThreadId tid)
{
	for (UWord i = 0; i < open_count; i++)
		if (open_calls[i].tid == tid &&
		    (open_calls[i].function == SETLOCALE || open_calls[i].function == NEWLOCALE))
			return True;
	return False;
}

/* Variables that the program, Valgrind or the shell has set do not count as input. */
static void after_getenv(const struct lookup *call, const HChar *value)
{
	const HChar *name = program_string(call->arguments[0]);
	if (!name || VG_STREQ(name, "_") || VG_STREQN(sizeof("VALGRIND"), name, "VALGRIND_"))
		return;
	const HChar *inherited = inherited_value(name);
	if (value && inherited ? VG_STREQ(value, inherited) : value == inherited)
		send_note(CG_RECORD_INPUT,
			  is_choosing_locale(call->tid) ? CG_TRANSFER_LOCALE_VARIABLE
							: CG_TRANSFER_VARIABLE,
			  name, value != NULL, value ? value : "");
}

static void send_locale(const HChar *function, UInt category, Addr wanted, const HChar *locale)
{
	HChar call[128];
	if (category >= COUNT(categories) || !program_string(wanted))
		return;
	VG_(snprintf)
	(call, sizeof(call), "%s(%s, \"%s\")", function, categories[category],
	 program_string(wanted));
	send_note(CG_RECORD_INPUT, CG_TRANSFER_LOCALE, call, locale != NULL, locale ? locale : "");
}

static void after_newlocale(const struct lookup *call, Addr locale)
{
	const Addr *names = locale ? program_memory(locale + NAMES_AT,
						    COUNT(categories) * sizeof(Addr), VKI_PROT_READ)
				   : NULL;
	for (UInt category = 0; category < COUNT(categories); category++)
		if (category != LC_ALL && locale && !(names && program_string(names[category])))
			return; /* The locale_t is not glibc's. */
	for (UInt category = 0; category < COUNT(categories); category++)
		if (category != LC_ALL && call->arguments[0] >> category & 1)
			send_locale("newlocale", category, call->arguments[1],
				    names ? program_string(names[category]) : NULL);
}

static void await_return(enum function function, Addr sp, UWord first, UWord second)
{
	if (open_count < MOST_OPEN)
		open_calls[open_count++] =
			(struct lookup){ VG_(get_running_tid)(), function, sp, { first, second } };
}

static void function_starts(UWord function, Addr start, Addr sp, UWord first, UWord second,
			    UWord third)
{
	switch ((enum function)function) {
	case GETENV:
	case SETLOCALE:
	case NEWLOCALE:
		await_return((enum function)function, sp, first, second);
		break;
	case STDIO_STAT:
		skip_next_fstat();
		break;
	case EXIT:
		note_exit();
		break;
	case PRINTF:
	case FPRINTF:
		printing_starts(start, sp, function == FPRINTF ? first : 0);
		await_return(PRINTF, sp, function == FPRINTF ? first : 0, 0);
		break;
	case PUTC:
	case PUTCHAR:
		note_buffering(function == PUTC ? second : 0, 1);
		break;
	case ADD_TO_BUFFER:
	case MAKE_ROOM:
		note_buffering(first, function == ADD_TO_BUFFER ? third : 0);
		break;
	}
}

/* A call ends at the first return that lifts the stack pointer above it. */
static void function_returns(Addr sp, UWord result)
{
	for (UWord i = open_count; i-- > 0;) {
		const struct lookup call = open_calls[i];
		if (call.tid != VG_(get_running_tid)() || call.sp >= sp)
			continue;
		VG_(memmove)(&open_calls[i], &open_calls[i + 1], (--open_count - i) * sizeof(call));
		if (call.sp + RETURN_ADDRESS_BYTES != sp)
			continue;
		if (call.function == PRINTF)
			printing_ends(call.arguments[0]);
		else if (call.function == GETENV)
			after_getenv(&call, program_string(result));
		else if (call.function == SETLOCALE)
			send_locale("setlocale", (UInt)call.arguments[0], call.arguments[1],
				    program_string(result));
		else
			after_newlocale(&call, result);
	}
}

void watch_lookup_start(IRSB *block, Addr start)
{
	const HChar *name;
	if (!(options.input || options.output || options.values) ||
	    !VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), start, &name))
		return;
	const SizeT length = VG_(strcspn)(name, "@");
	for (SizeT i = 0; i < COUNT(watched); i++) {
		if (!VG_STREQN(length, name, watched[i].name) || watched[i].name[length] ||
		    !(watched[i].function < EXIT ? options.input : options.output))
			continue;
		IRExpr **arguments = mkIRExprVec_6(mkIRExpr_HWord(watched[i].function),
						   mkIRExpr_HWord(start), read_entry_sp(block),
						   read_word(block, call_argument_registers[0]),
						   read_word(block, call_argument_registers[1]),
						   read_word(block, call_argument_registers[2]));
		addStmtToIRSB(block, IRStmt_Dirty(HELPER(function_starts, arguments)));
	}
	send_source_file(start);
}

void watch_lookup_end(IRSB *block, const VexGuestLayout *layout)
{
	if (block->jumpkind != Ijk_Ret || !(options.input || options.output))
		return;
	IRExpr *count =
		assign(block, IRExpr_Load(Iend_LE, Ity_I64, mkIRExpr_HWord((HWord)&open_count)));
	IRDirty *call = HELPER(function_returns, mkIRExprVec_2(read_word(block, layout->offset_SP),
							       read_word(block, result_register)));
	call->guard = assign(block, IRExpr_Binop(Iop_CmpNE64, count, mkIRExpr_HWord(0)));
	addStmtToIRSB(block, IRStmt_Dirty(call));
}
