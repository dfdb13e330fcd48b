#include "vary/conflicts.h"

#include "calls/targets.h"
#include "options.h"
#include "vary/operands.h"
#include "vary/switches.h"

enum {
	WORD_SHIFT = 2,
	CELLS = 1 << 19, /* Words that share a cell push each other out. */
	MOST_SENT = 2000
};

/* Its first members are those of a VgHashNode. */
struct site {
	struct site *next;
	Addr end;
	ULong passes;
	Bool has_conflict;
};

struct use {
	struct site *site;
	ThreadId thread;
	UInt time;
	Bool is_by_runtime;
};

static struct cell {
	Addr word;
	struct use read, write; /* The latest of each. */
} * cells;

static struct thread_conflicts {
	struct site *last_call;
	UInt start_time, pause_time;
	UInt reports_since; /* 0 for no report. */
	Bool reports_only_write;
} * threads;

static VgHashTable *sites;
static ULong function_passes[CG_FIRST_PLAIN_SITE];
static UInt now = 1; /* It moves when a thread is made or pauses. */

void conflicts_init(void)
{
	threads = allocate(VG_N_THREADS * sizeof(*threads));
	sites = VG_(HT_construct)(CG_TRACER_NAME);
}

void conflicts_thread_is_created(ThreadId child)
{
	if (!cells)
		cells = allocate(CELLS * sizeof(*cells));
	now++;
	threads[child] = (struct thread_conflicts){ .start_time = now, .pause_time = now };
}

void conflicts_thread_pauses(ThreadId tid)
{
	if (threads)
		threads[tid].pause_time = ++now;
}

void report_next_conflict(ThreadId tid, Bool only_write)
{
	if (!threads)
		return;
	threads[tid].reports_since = threads[tid].pause_time;
	threads[tid].reports_only_write = only_write;
}

static void report(const struct use *earlier, Bool wrote, const struct use *later, Bool writes,
		   Addr address)
{
	report_incident(&(struct incident){ wrote ? CG_INCIDENT_WROTE : CG_INCIDENT_READ,
					    earlier->thread, later->thread, address,
					    earlier->site->end - 1 });
	report_incident(&(struct incident){
		writes ? CG_INCIDENT_THEN_WRITES : CG_INCIDENT_THEN_READS, later->thread,
		earlier->thread, address, later->site->end - 1 });
}

/* What came before a thread was made cannot come after it. */
static void check(const struct use *earlier, Bool wrote, const struct use *later, Bool writes,
		  Addr address)
{
	struct thread_conflicts *thread = &threads[later->thread];
	if (!earlier->site || earlier->thread == later->thread ||
	    earlier->time < thread->start_time)
		return;
	earlier->site->has_conflict = later->site->has_conflict = True;
	if (!thread->reports_since || earlier->time < thread->reports_since ||
	    earlier->is_by_runtime || later->is_by_runtime ||
	    (thread->reports_only_write && !writes))
		return;
	thread->reports_since = 0;
	report(earlier, wrote, later, writes, address);
}

static void on_access(struct site *site, Addr address, UWord writes)
{
	const ThreadId tid = VG_(get_running_tid)();
	const struct use use = { site ? site : threads[tid].last_call, tid, now, !site };
	const Addr word = address >> WORD_SHIFT;
	struct cell *cell = &cells[(word ^ word / CELLS) % CELLS];
	if (!use.site)
		return;
	use.site->passes += site != NULL;
	if (cell->word != word)
		*cell = (struct cell){ .word = word };
	check(&cell->write, True, &use, writes != 0, address);
	if (writes)
		check(&cell->read, False, &use, True, address);
	*(writes ? &cell->write : &cell->read) = use;
}

static void on_own_call(struct site *site)
{
	threads[VG_(get_running_tid)()].last_call = site;
	site->passes++;
}

static void on_function(UWord site)
{
	function_passes[site]++;
}

static IRExpr *site_of(const IRStmt *mark)
{
	const Addr end = mark->Ist.IMark.addr + mark->Ist.IMark.len;
	struct site *site = VG_(HT_lookup)(sites, end);
	if (!site) {
		site = allocate(sizeof(*site));
		site->end = end;
		VG_(HT_add_node)(sites, site);
	}
	return mkIRExpr_HWord((HWord)site);
}

void add_conflict_check(IRSB *block, const IRSB *original, Int index, const VexGuestLayout *layout)
{
	static const IRStmt *own_mark; /* NULL in the runtime's code. */
	const IRStmt *statement = original->stmts[index];
	if (!cells)
		return;
	if (statement->tag == Ist_IMark) {
		own_mark = is_own_code(statement->Ist.IMark.addr) ? statement : NULL;
		const UInt function = own_mark ? 0 : site_of_function(statement->Ist.IMark.addr);
		if (function)
			addStmtToIRSB(block,
				      IRStmt_Dirty(HELPER(on_function, mkIRExprVec_1(mkIRExpr_HWord(
									       function)))));
		if (own_mark && memory_use_of(original, index, layout).is_call)
			addStmtToIRSB(block,
				      IRStmt_Dirty(HELPER(on_own_call,
							  mkIRExprVec_1(site_of(own_mark)))));
	}
	const struct access access = access_of(original, index, layout);
	if (access.address)
		addStmtToIRSB(
			block,
			IRStmt_Dirty(HELPER(
				on_access,
				mkIRExprVec_3(own_mark ? site_of(own_mark) : mkIRExpr_HWord(0),
					      access.address, mkIRExpr_HWord(access.writes)))));
}

static void send_site(ULong number, ULong passes)
{
	HChar text[2 * sizeof("18446744073709551615")];
	VG_(sprintf)(text, "%llu %llu", number, passes);
	send_fact(CG_FACT_CONFLICT, text);
}

void send_conflicts(void)
{
	UInt sent = 0;
	if (!cells)
		return;
	for (UInt site = CG_SITE_OF_WAITS; site < CG_FIRST_PLAIN_SITE; site++)
		if (function_passes[site] > 0)
			send_site(site, function_passes[site]);
	VG_(HT_ResetIter)(sites);
	for (struct site *site; sent < MOST_SENT && (site = VG_(HT_Next)(sites));) {
		if (!site->has_conflict)
			continue;
		send_site(site_number(site->end), site->passes);
		site->has_conflict = False;
		sent++;
	}
}
