/* Valgrind's core, which is all the library that the tool has. */
#ifndef TRACER_CORE_H
#define TRACER_CORE_H

#include <pub_tool_basics.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_debuginfo.h>
#include <pub_tool_deduppoolalloc.h>
#include <pub_tool_hashtable.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_oset.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

#include "traits.h"
#include "wire/protocol.h"

/* In the core's library, but in none of its installed headers. */
extern struct log_sink {
	Int fd; /* The log's copy among the descriptors that the program cannot reach. */
} VG_(log_output_sink);
extern Bool VG_(clo_trace_children);
extern SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord,
			      RegWord, RegWord);
extern SysRes VG_(do_sys_sigaction)(Int signal, const vki_sigaction_toK_t *new,
				    vki_sigaction_fromK_t *old);
extern Bool VG_(extend_stack)(ThreadId tid, Addr address);
extern void VG_(discard_translations)(Addr start, ULong length, const HChar *who);
extern void *VG_(get_ThreadState)(ThreadId tid);
/* NOLINTNEXTLINE(readability-redundant-declaration): only older headers have it. */
extern Bool VG_(is_exiting)(ThreadId tid);
extern SysRes VG_(am_mmap_anon_float_valgrind)(SizeT length);
extern void VG_(poll_signals)(ThreadId tid);
extern Int VG_(safe_fd)(Int fd); /* Moves it out of the program's reach. */
extern Int VG_(fcntl)(Int fd, Int command, Addr argument);
extern Int VG_(check_executable)(Bool *is_privileged, const HChar *path, Bool allow_privileged);
extern Int VG_(DebugInfo_syms_howmany)(const DebugInfo *object);
extern void VG_(DebugInfo_syms_getidx)(const DebugInfo *object, Int index, Addr *start, UInt *size,
				       const HChar **name, const HChar ***other_names,
				       Bool *is_text, Bool *is_resolver, Bool *is_global);

/* The headers of Valgrind 3.19 lack these. All machines give them the same numbers. */
enum {
	SYSCALL_OPENAT2 = 437,
	SYSCALL_EPOLL_PWAIT2 = 441
};

/* As fcntl takes it. */
struct file_lock {
	Short type, whence;
	Long start, length, pid;
};

enum {
	WRITE_LOCK = 1,
	NO_LOCK = 2
};

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* A call of one of our functions, for translated code. */
#define HELPER(function, arguments) unsafeIRDirty_0_N(0, #function, function, arguments)

/* Zeroed. The core ends the run if memory runs out. */
static inline void *allocate(SizeT size)
{
	return VG_(calloc)(CG_TRACER_NAME, 1, size);
}

/* Only while no translated code is running. */
static inline void discard_all_translations(void)
{
	VG_(discard_translations)(VKI_PAGE_SIZE, -(ULong)(2 * VKI_PAGE_SIZE), CG_TRACER_NAME);
}

static inline XArray *new_array(SizeT item_size)
{
	return VG_(newXA)(VG_(malloc), CG_TRACER_NAME, VG_(free), (Word)item_size);
}

/* The list ends in NULL. */
static inline Bool starts_with_any(const HChar *text, const HChar *const *prefixes)
{
	while (*prefixes && VG_(strncmp)(text, *prefixes, VG_(strlen)(*prefixes)) != 0)
		prefixes++;
	return *prefixes != NULL;
}

/* NULL if the array is empty. */
static inline void *last_item(const XArray *array)
{
	const Word count = VG_(sizeXA)(array);
	return count > 0 ? VG_(indexXA)(array, count - 1) : NULL;
}

/* The program's memory, or NULL if touching it would fault. */
static inline void *program_memory(Addr address, SizeT size, UInt protection)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return VG_(am_is_valid_for_client)(address, size, protection) ? (void *)address : NULL;
}

static inline SysRes system_call(UWord number, UWord first, UWord second, UWord third, UWord fourth)
{
	return VG_(do_syscall)(number, first, second, third, fourth, 0, 0, 0, 0);
}

/* Adds a statement that computes the value, and returns what stands for it. */
static inline IRExpr *assign(IRSB *block, IRExpr *value)
{
	const IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));
	addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
	return IRExpr_RdTmp(temporary);
}

static inline IRExpr *read_word(IRSB *block, Int offset)
{
	return assign(block, IRExpr_Get(offset, Ity_I64));
}

static inline Bool program_handles(Int signal)
{
	vki_sigaction_fromK_t action;
	return !sr_isError(VG_(do_sys_sigaction)(signal, NULL, &action)) &&
	       action.ksa_handler != VKI_SIG_DFL && action.ksa_handler != VKI_SIG_IGN;
}

/* Valgrind may add a version to a function's name. */
static inline Bool names_function(const HChar *name, const HChar *function)
{
	const SizeT length = VG_(strcspn)(name, "@");
	return VG_(strncmp)(name, function, length) == 0 && !function[length];
}

/* As pread; negative on failure. */
static inline Long read_at(Int fd, void *bytes, SizeT length, Long offset)
{
	const SysRes got =
		system_call(__NR_pread64, (UWord)fd, (UWord)bytes, length, (UWord)offset);
	return sr_isError(got) ? -1 : (Long)sr_Res(got);
}

/* The program's string, or NULL if reading it would fault. */
static inline const HChar *program_string(Addr address)
{
	const HChar *text = program_memory(address, 1, VKI_PROT_READ);
	for (SizeT i = 0; text && text[i]; i++)
		if (VG_IS_PAGE_ALIGNED(address + i + 1) &&
		    !program_memory(address + i + 1, 1, VKI_PROT_READ))
			return NULL;
	return text;
}

#endif
