#include "vary/switches.h"

#include "calls/targets.h"
#include "options.h"
#include "pin/pin.h"
#include "schedule/turns.h"
#include "vary/conflicts.h"
#include "vary/operands.h"

enum {
	SITE_NUMBERS = 999983,
	ORDINAL_BITS = 24,
	LONGEST_FIRST_GAP_BITS = 14,
	WIDEST_UPDATE = 8,
	KINDS_OF_SWITCH = FOR_SWITCH_AT_SITE + 1
};

/* An instruction such as `add $1, total` loads and stores, and a thread can be interrupted between
 * the two. Putting the old value back just before it runs has the same effect. */
struct update {
	Addr instruction, address;
	SizeT size;
	UChar value[WIDEST_UPDATE];
};

static struct thread_switches {
	ULong passes_left; /* 0 until it is drawn. */
	ULong mean_gap;
	ULong ordinals[KINDS_OF_SWITCH];
	struct update update;
} * threads;

static ULong passes_left; /* Of the running thread. Translated code counts it down. */
static Bool has_threads;

static ULong chosen_site(void)
{
	return options.vary_seed / CG_SEEDS_PER_SITE;
}

void switches_init(void)
{
	threads = allocate(VG_N_THREADS * sizeof(*threads));
}

void switches_thread_is_created(ThreadId child)
{
	threads[child] = (struct thread_switches){ 0 };
	if (has_threads)
		return;
	has_threads = True;
	/* A block that is left in its middle needs all registers up to date. */
	VG_(clo_px_file_backed) = VG_(clo_vex_control).iropt_register_updates_default =
		VexRegUpdAllregsAtEachInsn;
	discard_all_translations();
}

ULong site_number(Addr end)
{
	const DebugInfo *object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), end - 1);
	return CG_FIRST_PLAIN_SITE +
	       scramble(end - (object ? (Addr)VG_(DebugInfo_get_text_bias)(object) : 0)) %
		       SITE_NUMBERS;
}

UInt site_of_function(Addr start)
{
	static const HChar *const waits[] = { "pthread_cond_wait",      "pthread_cond_timedwait",
					      "pthread_cond_clockwait", "sem_wait",
					      "sem_timedwait",          NULL };
	static const HChar *const locks[] = { "pthread_mutex_lock",
					      "pthread_rwlock_rdlock",
					      "pthread_rwlock_wrlock",
					      "pthread_cond_signal",
					      "pthread_cond_broadcast",
					      "sem_post",
					      NULL };
	const HChar *name;
	if (!VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), start, &name))
		return 0;
	name += VG_(strspn)(name, "_");
	return starts_with_any(name, waits)   ? CG_SITE_OF_WAITS
	       : starts_with_any(name, locks) ? CG_SITE_OF_LOCKS
					      : 0;
}

static Bool is_chosen(const IRStmt *mark, const struct memory_use *use)
{
	const Addr start = mark->Ist.IMark.addr;
	if (chosen_site() == 0)
		return is_own_code(start) && (use->may_be_shared || use->is_call);
	/* Waits go with every site, since a lost wakeup may need another switch before it. */
	const UInt function = site_of_function(start);
	return function ? function == CG_SITE_OF_WAITS || function == chosen_site()
			: site_number(start + mark->Ist.IMark.len) == chosen_site() &&
				  is_own_code(start);
}

static void note_update(Addr instruction, Addr address, SizeT size)
{
	struct update *update = &threads[VG_(get_running_tid)()].update;
	const void *value = program_memory(address, size, VKI_PROT_READ);
	*update = (struct update){ value ? instruction : 0, address, size, { 0 } };
	if (value)
		VG_(memcpy)(update->value, value, size);
}

IRExpr *add_interruption(IRSB *block, const IRSB *original, Int index, const VexGuestLayout *layout)
{
	const IRStmt *mark = original->stmts[index];
	const Addr start = mark->Ist.IMark.addr;
	if (!has_threads || !options.varies_threads)
		return NULL;
	const struct memory_use use = memory_use_of(original, index, layout);
	if (!is_chosen(mark, &use))
		return NULL;
	IRExpr *counter = mkIRExpr_HWord((HWord)&passes_left);
	IRExpr *left = assign(block, IRExpr_Load(Iend_LE, Ity_I64, counter));
	left = assign(block, IRExpr_Binop(Iop_Sub64, left, mkIRExpr_HWord(1)));
	addStmtToIRSB(block, IRStmt_Store(Iend_LE, counter, left));
	IRExpr *is_due = assign(block, IRExpr_Binop(Iop_CmpEQ64, left, mkIRExpr_HWord(0)));
	IRExpr *updated = use.updated && use.size <= WIDEST_UPDATE
				  ? compute_ahead(block, original, index, use.updated)
				  : NULL;
	if (updated) {
		IRDirty *call = HELPER(note_update, mkIRExprVec_3(mkIRExpr_HWord(start), updated,
								  mkIRExpr_HWord(use.size)));
		call->guard = is_due;
		addStmtToIRSB(block, IRStmt_Dirty(call));
	}
	return is_due;
}

/* It stays the same when choices of other tasks are left out. */
static ULong choice_number(ThreadId tid, const struct task *task, enum purpose purpose)
{
	return ((ULong)task->number * KINDS_OF_SWITCH + purpose) << ORDINAL_BITS |
	       threads[tid].ordinals[purpose] % (1 << ORDINAL_BITS);
}

static Bool switches(struct task *task, ULong choice)
{
	if (!makes_choice(choice))
		return False;
	task->preference = seeded(FOR_NEXT_TASK, choice) | 1ULL << 63;
	return True;
}

void switches_before_syscall(ThreadId tid, struct task *task)
{
	/* With one instruction in view, further switches would mostly undo the one that counts. */
	static const ULong rarities[][3] = { { 2, 4, 16 }, { 4, 32, 1024 } };
	const ULong rarity = rarities[chosen_site() != 0][seeded(FOR_RATE, FOR_SWITCH_AT_CALL) % 3];
	const ULong ordinal = ++threads[tid].ordinals[FOR_SWITCH_AT_CALL];
	const ULong choice = choice_number(tid, task, FOR_SWITCH_AT_CALL);
	conflicts_thread_pauses(tid);
	if (seeded(FOR_SWITCH_AT_CALL, choice) % (rarity + ordinal / 4) == 0)
		switches(task, choice);
}

static ULong draw_gap(ThreadId tid, const struct task *task)
{
	struct thread_switches *thread = &threads[tid];
	const ULong rate = seeded(FOR_RATE, FOR_SWITCH_AT_SITE);
	if (thread->ordinals[FOR_SWITCH_AT_SITE]++ == 0)
		thread->mean_gap = chosen_site() ? 1ULL << options.vary_seed % CG_GAP_LEVELS
						 : 2ULL << rate % LONGEST_FIRST_GAP_BITS;
	else
		thread->mean_gap += 1 + thread->mean_gap / 4;
	return 1 + seeded(FOR_SWITCH_AT_SITE, choice_number(tid, task, FOR_SWITCH_AT_SITE)) %
			   thread->mean_gap;
}

void switches_code_starts(ThreadId tid)
{
	struct thread_switches *thread = &threads[tid];
	struct update *update = &thread->update;
	if (thread->passes_left == 0)
		thread->passes_left = draw_gap(tid, task_of(tid));
	passes_left = thread->passes_left;
	void *memory = update->instruction && update->instruction == VG_(get_IP)(tid)
			       ? program_memory(update->address, update->size, VKI_PROT_WRITE)
			       : NULL;
	if (memory)
		VG_(memcpy)(memory, update->value, update->size);
	update->instruction = 0;
}

Bool switches_code_stops(ThreadId tid, struct task *task)
{
	threads[tid].passes_left = passes_left;
	if (passes_left > 0)
		return False;
	const ULong choice = choice_number(tid, task, FOR_SWITCH_AT_SITE);
	/* The instruction is passed once more when the thread goes on. */
	threads[tid].passes_left = 1 + draw_gap(tid, task);
	conflicts_thread_pauses(tid);
	if (!is_only_task() && switches(task, choice))
		return True;
	threads[tid].update.instruction = 0;
	return False;
}

void switches_thread_resumes(ThreadId tid, Bool chose_to_switch, Bool is_out_of_turn)
{
	if (!options.only || !(chose_to_switch || is_out_of_turn))
		return;
	const Bool is_split = chose_to_switch && threads[tid].update.instruction;
	report_incident(&(struct incident){ .kind = is_split          ? CG_INCIDENT_SPLIT
						    : chose_to_switch ? CG_INCIDENT_INTERRUPTED
								      : CG_INCIDENT_OVERTAKES,
					    .thread = tid });
	report_next_conflict(tid, is_split);
}
