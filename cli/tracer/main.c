/* cgdiff's Valgrind tool: connects the parts to the core. protocol.h describes what it writes. */
#include "arch.h"
#include "branches/paths.h"
#include "calls/counts.h"
#include "calls/frames.h"
#include "calls/threads.h"
#include "fidelity.h"
#include "float_modes.h"
#include "flow/channels.h"
#include "flow/flow.h"
#include "instrument.h"
#include "options.h"
#include "pin/pin.h"
#include "pin/pin_start.h"
#include "pin/pin_waits.h"
#include "process/process.h"
#include "schedule/deadlock.h"
#include "schedule/turns.h"
#include "syscalls/files.h"
#include "syscalls/syscalls.h"
#include "values/plans.h"
#include "vary/conflicts.h"
#include "vary/switches.h"
#include "vary/unset.h"

enum {
	BLOCKS_PER_TIME_SLICE = 100000
};

static void thread_runs(ThreadId tid)
{
	settle_raise(False);
	switch_to_thread(tid);
	flow_thread_runs(tid);
	note_handler(VG_(get_IP)(tid), as_if_pushed(VG_(get_SP)(tid)));
}

static void code_starts(ThreadId tid, ULong blocks)
{
	if (turns_code_starts(tid, blocks))
		thread_runs(tid);
}

/* A thread also stops for each block that needs translating, which is too often to write. */
static void code_stops(ThreadId tid, ULong blocks)
{
	static ULong flushed_at;
	apply_float_modes();
	flow_thread_stops();
	if (blocks - flushed_at >= BLOCKS_PER_TIME_SLICE) {
		flushed_at = blocks;
		stream_flush();
	}
	turns_code_stops(tid, blocks);
}

static void thread_starts(ThreadId tid)
{
	static Bool started;
	if (options.pin && !started)
		pin_start(tid);
	if (flow.is_on && !started)
		flow_send_command(tid);
	started = True;
	turns_thread_starts(tid);
}

static void before_handler(ThreadId tid, Int signal, Bool on_alternate_stack)
{
	(void)on_alternate_stack;
	if (signal == VKI_SIGSEGV)
		fidelity_check_stack(tid);
	flow_signal_arrives(tid, signal);
	settle_raise(True);
	if (options.pin)
		pin_wait_is_interrupted(tid);
	thread_runs(tid); /* The handler of an earlier signal may not have started yet. */
	send_path();
	if (follows_calls)
		signal_arrives((UInt)signal, VG_(get_SP)(tid));
}

static void after_handler(ThreadId tid, Int signal)
{
	(void)signal;
	switch_to_thread(tid);
	signal_returns();
	flow_signal_returns(tid);
}

static void syscall_starts(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
	if (flow.is_on)
		flow_before_syscall(tid, number, arguments);
	fidelity_before_syscall(tid, number, arguments);
	before_syscall(tid, number, arguments, count);
	turns_before_syscall(tid, number, arguments);
}

static void syscall_ends(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes outcome)
{
	turns_after_syscall(tid, outcome);
	after_syscall(tid, number, arguments, count, outcome);
	fidelity_after_syscall(number, arguments, outcome);
	if (flow.is_on)
		flow_after_syscall(tid, number, arguments,
				   sr_isError(outcome) ? -(Long)sr_Err(outcome)
						       : (Long)sr_Res(outcome));
}

static void kernel_wrote(CorePart part, ThreadId tid, Addr address, SizeT size)
{
	if (options.counts)
		count_kernel(part, tid, CG_COUNT_KERNEL_WRITTEN_BYTES, size);
	if (flow.is_on && part == Vg_CoreSysCall)
		flow_kernel_wrote(tid, address, size);
}

static void translation_is_discarded(Addr start, VexGuestExtents extents)
{
	(void)extents;
	forget_target(start);
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
			const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
			IRType host_word)
{
	(void)extents, (void)host, (void)guest_word, (void)host_word;
	fidelity_sees_block(closure->nraddr);
	correct_ending(block);
	return follows_calls ? instrument_block(block, layout, closure->readdr) : block;
}

static void end_process(void)
{
	fidelity_finish();
	files_at_exit();
	process_ends();
}

static void start(void)
{
	/* Every jump must end a block. */
	VG_(clo_vex_control).guest_chase = False;
	VG_(clo_vex_control).iropt_unroll_thresh = 0;
	/* Only Valgrind's report tells which signal was fatal, and -q would leave it out. */
	VG_(clo_verbosity) = VG_MAX(VG_(clo_verbosity), 1);
	targets_init();
	threads_init();
	if (options.counts)
		counts_init();
	if (options.pin) {
		pin_init();
		pin_waits_init();
		turns_init();
		deadlock_init(end_process);
		switches_init();
	}
	if (options.finds_conflicts)
		conflicts_init();
	if (options.varies_memory)
		unset_init();
	process_starts();
	flow_init();
	fidelity_init();
	if (options.values)
		plans_init();
	files_init();
}

static void finish(Int exit_status)
{
	(void)exit_status; /* The core passes 0, however the process ended. */
	end_process();
}

static void describe_tool(void)
{
	VG_(details_name)(CG_TRACER_NAME);
	VG_(details_version)(NULL);
	VG_(details_description)("a call tracer");
	VG_(details_copyright_author)("Linked with Valgrind's core, and so under the GNU GPL.");
	VG_(details_bug_reports_to)("the maintainers of cgdiff");
	VG_(basic_tool_funcs)(start, instrument, finish);
	VG_(needs_command_line_options)(parse_option, print_options, print_debug_options);
	VG_(needs_syscall_wrapper)(syscall_starts, syscall_ends);
	VG_(needs_superblock_discards)(translation_is_discarded);
	VG_(track_pre_thread_first_insn)(thread_starts);
	VG_(track_start_client_code)(code_starts);
	VG_(track_stop_client_code)(code_stops);
	VG_(track_post_mem_write)(kernel_wrote);
	VG_(track_pre_deliver_signal)(before_handler);
	VG_(track_post_deliver_signal)(after_handler);
}

VG_DETERMINE_INTERFACE_VERSION(describe_tool)
