/*
 * The core makes each system call that may sleep through one function, without its lock. The
 * linker's --wrap sends it through this file, which is where a task lets the others run.
 *
 * A timeout must end on the schedule's clock. If it ends in real time first, the call is made again
 * with a short timeout, until it succeeds or its time has come.
 */
#include "arch.h"
#include "pin/pin_waits.h"
#include "schedule/turns.h"

enum {
	FD_SETS = 3,
	ALL_WAITERS = 0x7fffffff,
	WAKE_COUNT_ARGUMENT = 2
};

typedef UWord kernel_call(Word number, void *registers, const vki_sigset_t *mask,
			  const vki_sigset_t *mask_afterwards, Word mask_bytes);
kernel_call call_kernel __asm__("__real_vgModuleLocal_do_syscall_for_client_WRK");
kernel_call call_kernel_in_turn __asm__("__wrap_vgModuleLocal_do_syscall_for_client_WRK");

extern ThreadId VG_(lwpid_to_vgtid)(Int lwp);

struct request {
	Word number;
	void *registers;
	const vki_sigset_t *mask, *mask_afterwards;
	Word mask_bytes;
};

static Long *register_at(const struct request *request, Int offset)
{
	return (Long *)((UChar *)request->registers + offset);
}

static Long *argument(const struct request *request, Int index)
{
	return register_at(request, syscall_argument_registers[index]);
}

static UWord make_call(const struct request *request)
{
	return call_kernel(request->number, request->registers, request->mask,
			   request->mask_afterwards, request->mask_bytes);
}

/* select empties its sets when it times out. Returns False if they are too large to keep. */
static Bool copy_fd_sets(const struct request *request, vki_fd_set copies[FD_SETS], Bool restores)
{
	if (request->number != __NR_select && request->number != __NR_pselect6)
		return True;
	const SizeT bytes = VG_ROUNDUP((UInt)*argument(request, 0), 64) / 8;
	for (Int i = 0; i < FD_SETS && bytes <= sizeof(*copies); i++) {
		void *set = program_memory((Addr)*argument(request, 1 + i), bytes, VKI_PROT_WRITE);
		if (set)
			VG_(memcpy)
		(restores ? set : &copies[i], restores ? &copies[i] : set, bytes);
	}
	return bytes <= sizeof(*copies);
}

static UWord wait_on_schedule(ThreadId tid, struct task *task, const struct request *request)
{
	Long *result = register_at(request, syscall_result_register);
	const Long before = *result;
	vki_fd_set sets[FD_SETS];
	const Bool can_repeat = copy_fd_sets(request, sets, False);
	enter_call(task);
	UWord failure = make_call(request);
	while (!failure && can_repeat && pin_wait_has_timed_out(tid, *result) && !times_out(task)) {
		*result = before;
		copy_fd_sets(request, sets, True);
		pin_wait_briefly(tid);
		failure = make_call(request);
		/* It was woken between two attempts. */
		if (task->call.futex && *result == -VKI_EAGAIN)
			*result = 0;
	}
	return failure;
}

/* A waiter that has come again stands elsewhere in the kernel's queue. Waking all, which a futex
 * may always do, makes that order irrelevant. */
static UWord wake_all(struct task *task, const struct request *request)
{
	Long *count = argument(request, WAKE_COUNT_ARGUMENT);
	Long *result = register_at(request, syscall_result_register);
	const Long asked = *count;
	*count = ALL_WAITERS;
	enter_call(task);
	const UWord failure = make_call(request);
	*count = asked;
	*result = VG_MIN(*result, (Long)(Int)asked);
	return failure;
}

UWord call_kernel_in_turn(Word number, void *registers, const vki_sigset_t *mask,
			  const vki_sigset_t *mask_afterwards, Word mask_bytes)
{
	const struct request request = { number, registers, mask, mask_afterwards, mask_bytes };
	const ThreadId tid = is_scheduled() ? VG_(lwpid_to_vgtid)(VG_(gettid)()) : 0;
	struct task *task = task_of(tid);
	if (!task || task->is_in_private_call)
		return make_call(&request);
	if (task->call.reach == WAKES_FUTEX && has_timed_waiter(task->call.futex))
		return wake_all(task, &request);
	return wait_on_schedule(tid, task, &request);
}
