#include "flow/flow.h"

#include "flow/resolvers.h"
#include "options.h"
#include "stream.h"
#include "wire/packed_words.h"

struct flow flow;
static ULong buffer[CG_FLOW_USUAL_WORDS + CG_FLOW_MOST_WORDS];
static XArray *block_starts;
static ThreadId running_thread;
static Bool has_translations;

static void send_buffer(void)
{
	static UChar packed[CG_PACKED_BYTES(COUNT(buffer))] __attribute__((aligned(sizeof(ULong))));
	const UInt words = (UInt)(flow.next - buffer);
	if (flow.is_on && words > 0) {
		send_data(packed, (SizeT)(cg_pack_words(packed, buffer, words) - packed));
		send_record(CG_RECORD_FLOW, words);
	}
	flow.next = buffer;
	flow.last_run = NULL;
}

void flow_flush(void)
{
	if (flow.is_on && flow.instructions >= options.flow) {
		*flow.next++ = CG_FLOW_END;
		send_buffer();
		flow.is_on = False;
	}
	send_buffer();
}

ULong *flow_record(enum cg_flow_kind kind, ULong value, SizeT words)
{
	if (flow.next + 1 + words >= buffer + COUNT(buffer))
		flow_flush();
	ULong *head = flow.next;
	*head = value << CG_FLOW_KIND_BITS | kind;
	flow.next += 1 + words;
	return head + 1;
}

/* The loader hands the program's registers back as it found them, whatever it has called. And half
 * of a short run is its own work. */
Bool flow_is_recorded_at(Addr code)
{
	const DebugInfo *object =
		flow.is_on ? VG_(find_DebugInfo)(VG_(current_DiEpoch)(), code) : NULL;
	return flow.is_on && !(object && (VG_STREQN(3, VG_(DebugInfo_get_soname)(object), "ld-") ||
					  is_in_resolver(object, code)));
}

UInt flow_number_block(Addr start)
{
	has_translations = True;
	return (UInt)VG_(addToXA)(block_starts, &start);
}

static void memory_is_mapped(Addr address, SizeT length, Bool reads, Bool writes, Bool runs,
			     ULong debug_info)
{
	(void)reads, (void)writes, (void)runs, (void)debug_info;
	*flow_record(CG_FLOW_MAPPED, length, 1) = address;
}

void flow_init(void)
{
	flow = (struct flow){ options.flow > 0, buffer, buffer + CG_FLOW_USUAL_WORDS, NULL, 0 };
	block_starts = new_array(sizeof(Addr));
	flow_record(CG_FLOW_START, 0, 0);
	if (flow.is_on)
		VG_(track_new_mem_mmap)(memory_is_mapped);
}

void flow_thread_runs(ThreadId tid)
{
	if (tid != running_thread)
		flow_record(CG_FLOW_THREAD, tid, 0);
	running_thread = tid;
}

void flow_thread_stops(void)
{
	if (flow.is_on || !has_translations)
		return;
	has_translations = False;
	discard_all_translations();
}

void flow_thread_is_created(ThreadId child)
{
	flow_record(CG_FLOW_NEW_THREAD, child, 0);
}

/* A run is given its words when it starts, so those after a fault are not its own. */
static void cut_last_run(ThreadId tid)
{
	if (!flow.last_run || tid != running_thread)
		return;
	const UInt block = (UInt)(*flow.last_run >> CG_FLOW_KIND_BITS);
	const Addr offset = VG_(get_IP)(tid) - *(Addr *)VG_(indexXA)(block_starts, block);
	if (offset < VKI_PAGE_SIZE)
		*flow.last_run |= (offset + 1) << CG_FLOW_CUT_SHIFT;
	flow.last_run = NULL;
}

void flow_signal_arrives(ThreadId tid, Int signal)
{
	if (signal == VKI_SIGSEGV || signal == VKI_SIGBUS)
		cut_last_run(tid);
	flow_thread_runs(tid);
	flow_record(CG_FLOW_SIGNAL, 0, 0);
}

void flow_signal_returns(ThreadId tid)
{
	flow_thread_runs(tid);
	flow_record(CG_FLOW_SIGNAL_END, 0, 0);
}

void flow_kernel_wrote(ThreadId tid, Addr address, SizeT length)
{
	flow_thread_runs(tid);
	*flow_record(CG_FLOW_FILLED, length, 1) = address;
}

void flow_forked(UInt parent_pid)
{
	flow.next = buffer;
	flow.is_on &= options.children;
	flow_record(CG_FLOW_FORK, parent_pid, 0);
	flow_flush();
}

void flow_before_exec(void)
{
	flow_flush();
	pass_option("--flow=", flow.is_on ? options.flow - flow.instructions : 0);
}

void flow_finish(Bool was_killed)
{
	if (was_killed)
		cut_last_run(running_thread);
	send_buffer();
}
