#include "fidelity.h"

#include "calls/frames.h"
#include "image.h"

enum {
	BRK_FRAMES = 2, /* sbrk and brk. */
	LARGE_MAPPING = 1 << 30,
	/* A frame that does not fit can take the stack pointer this far past the stack's end. */
	LARGEST_FRAME = 1 << 30,
	STACK_SLACK = 16 << 10, /* Guard pages and the red zone. */
	MAIN_THREAD = 1,
	SPAWN_FRAME_BYTES = 1024,
	SPAWN_FAILED = 127
};

extern Bool VG_(clo_show_emwarns), VG_(clo_sigill_diag);
extern struct vki_rlimit VG_(client_rlimit_stack);

Bool follows_calls = True;
static Addr entry_point;
static Bool has_started;
static Bool has_failed = True;
static SizeT refused_mapping;
static SizeT stack_size; /* Of the main thread. */

/*
 * posix_spawn lends the child its memory, and the child leaves its error in the parent's frame.
 * Valgrind forks instead, so the parent would hear of no error. The parent waits all the while, so
 * a child that gives up can send it the frame through a pipe.
 */
static struct {
	void *frame; /* NULL unless such a child is under way. */
	Int pipe[2];
} spawn;

void fidelity_init(void)
{
	VG_(clo_show_emwarns) = VG_(clo_sigill_diag) = True;
	entry_point = program_entry();
	follows_calls = !is_go_program();
	if (!follows_calls)
		VG_(umsg)(CG_SAYS_GO "\n");
}

void fidelity_sees_block(Addr start)
{
	if (!stack_size)
		stack_size = VG_(thread_get_stack_size)(MAIN_THREAD);
	has_started |= start == entry_point;
}

static void before_spawn(ThreadId tid)
{
	spawn.frame = program_memory(VG_(get_SP)(tid), SPAWN_FRAME_BYTES, VKI_PROT_WRITE);
	if (!spawn.frame || VG_(pipe)(spawn.pipe) != 0) {
		spawn.frame = NULL;
		return;
	}
	for (int i = 0; i < 2; i++)
		spawn.pipe[i] = VG_(safe_fd)(spawn.pipe[i]);
	VG_(fcntl)(spawn.pipe[0], VKI_F_SETFL, VKI_O_NONBLOCK);
}

static void after_spawn_in_parent(void)
{
	VG_(read)(spawn.pipe[0], spawn.frame, SPAWN_FRAME_BYTES);
	VG_(close)(spawn.pipe[0]);
	VG_(close)(spawn.pipe[1]);
	spawn.frame = NULL;
}

void fidelity_before_syscall(ThreadId tid, UInt number, const UWord *arguments)
{
	const UWord lending = VKI_CLONE_VM | VKI_CLONE_VFORK;
	if (number == __NR_clone && (arguments[0] & lending) == lending && arguments[1] &&
	    !spawn.frame)
		before_spawn(tid);
	if (number != __NR_exit_group)
		return;
	has_failed = arguments[0] != 0;
	if (spawn.frame && arguments[0] == SPAWN_FAILED)
		VG_(write)(spawn.pipe[1], spawn.frame, SPAWN_FRAME_BYTES);
}

static Bool is_named(UInt depth, const HChar *part)
{
	const HChar *name;
	return VG_(get_fnname)(VG_(current_DiEpoch)(), running.frames[depth].target->address,
			       &name) &&
	       VG_(strstr)(name, part);
}

static Bool is_in_allocator_library(UInt depth)
{
	const HChar *path;
	return VG_(get_objname)(VG_(current_DiEpoch)(), running.frames[depth].target->address,
				&path) &&
	       VG_(strstr)(VG_(basename)(path), "malloc");
}

/* When the heap cannot grow, an allocator turns to mmap and no harm is done. That of the C library
 * lies deeper in the library than a program's own call does. In a static program, only names tell.
 */
static Bool is_allocators_brk(void)
{
	const UWord library = running.frames[running.depth].target->section;
	UInt caller = running.depth;
	while (caller > 0 && running.frames[caller].target->section == library)
		caller--;
	if (running.depth - caller > BRK_FRAMES)
		return !is_named(running.depth - 1, "sbrk") || section_at(entry_point) != library ||
		       is_named(running.depth - BRK_FRAMES, "morecore") ||
		       is_named(running.depth - BRK_FRAMES, "sysmalloc");
	/* A stub may lie between. */
	return caller > 0 &&
	       (is_in_allocator_library(caller) || is_in_allocator_library(caller - 1));
}

/* Valgrind has far less address space than the machine. Runtimes that reserve much of it ask again
 * for less, and then no harm is done. */
static void after_large_mmap(const UWord *arguments, Bool failed)
{
	if (!failed) {
		refused_mapping = 0;
		return;
	}
	const SysRes native = VG_(do_syscall)(__NR_mmap, 0, arguments[1], arguments[2],
					      arguments[3] & ~(UWord)VKI_MAP_FIXED, arguments[4],
					      arguments[5], 0, 0);
	if (sr_isError(native))
		return;
	system_call(__NR_munmap, sr_Res(native), arguments[1], 0, 0);
	refused_mapping = arguments[1];
}

void fidelity_after_syscall(UInt number, const UWord *arguments, SysRes outcome)
{
	const UWord map_populate = 0x8000;
	if (number == __NR_clone && spawn.frame && (sr_isError(outcome) || sr_Res(outcome) != 0))
		after_spawn_in_parent();
	if (number == __NR_brk && follows_calls && arguments[0] > sr_Res(outcome) &&
	    !is_allocators_brk())
		VG_(umsg)(CG_SAYS_HEAP "\n");
	if (number == __NR_mmap && arguments[1] >= LARGE_MAPPING && !(arguments[3] & map_populate))
		after_large_mmap(arguments, sr_isError(outcome));
}

/* A program may also raise its limit as it runs, which Valgrind only pretends to do. */
void fidelity_check_stack(ThreadId tid)
{
	const SizeT size = stack_size, used = VG_(thread_get_stack_max)(tid) - VG_(get_SP)(tid);
	if (tid == MAIN_THREAD && has_failed && used + STACK_SLACK > size &&
	    used < size + LARGEST_FRAME &&
	    VG_(client_rlimit_stack).rlim_cur > VG_MAX(size, used) + STACK_SLACK)
		VG_(umsg)(CG_SAYS_STACK "%lu\n", size);
}

void fidelity_finish(void)
{
	stream_flush(); /* The reader looks among the calls for a sanitizer. */
	if (refused_mapping)
		VG_(umsg)(CG_SAYS_MAPPING "%lu\n", refused_mapping);
	/* The loader also ends early, and well, when it is only asked to list libraries. */
	if (!has_started && has_failed)
		VG_(umsg)(CG_SAYS_NOT_STARTED "\n");
}
