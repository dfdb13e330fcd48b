#include "vary/unset.h"

#include <pub_tool_stacktrace.h>

#include "arch.h"
#include "calls/frames.h"
#include "options.h"
#include "pin/pin.h"
#include "vary/incidents.h"

enum {
	/* Of a larger block only the start is filled, since the program may never touch the rest.
	 */
	LARGEST_FILLING = 128 << 10,
	/* The red zone, and room for the registers that a function saves before it makes more. */
	FIRST_FRAME_BYTES = VG_STACK_REDZONE_SZB + SAVED_REGISTER_BYTES,
	/* Two blocks are told apart by this many callers, to see past wrappers such as xmalloc. */
	TELLING_FRAMES = 4,
	NO_ARGUMENT = -1,
	CHOICE_BITS = 32
};

static const struct allocator {
	const HChar *name;
	Int size, old_block; /* The arguments. */
} allocators[] = {
	{ "malloc", 0, NO_ARGUMENT },           { "realloc", 1, 0 },
	{ "memalign", 1, NO_ARGUMENT },         { "aligned_alloc", 1, NO_ARGUMENT },
	{ "calloc", NO_ARGUMENT, NO_ARGUMENT },
};

/* The first members of both are those of a VgHashNode. */
struct block {
	struct block *next;
	Addr address;
	SizeT size;
};

struct choice {
	struct choice *next;
	UWord number;
	Bool is_made;
};

/* Each thread's call of an allocator. Those that it makes in turn are its own affair. */
static struct allocation {
	Addr sp; /* 0 if there is none. */
	SizeT kept, size;
} * allocations;

static VgHashTable *blocks, *choices;
static Bool uses_spare_bytes; /* The program has called malloc_usable_size. */
static UChar filler;

void unset_init(void)
{
	const ULong number = seeded(FOR_FILLER, 0);
	filler = number % 8 == 0 ? 0 : number % 8 == 1 ? 0xff : (UChar)(number >> 8);
	allocations = allocate(VG_N_THREADS * sizeof(*allocations));
	blocks = VG_(HT_construct)(CG_TRACER_NAME);
	choices = VG_(HT_construct)(CG_TRACER_NAME);
}

static Bool fills(ULong key, const struct incident *incident)
{
	const UWord number = scramble(key) >> (64 - CHOICE_BITS);
	struct choice *choice = VG_(HT_lookup)(choices, number);
	if (choice)
		return choice->is_made;
	choice = allocate(sizeof(*choice));
	*choice = (struct choice){ .number = number, .is_made = makes_choice(number) };
	VG_(HT_add_node)(choices, choice);
	if (choice->is_made && options.only)
		report_incident(incident);
	return choice->is_made;
}

static Bool fills_block(void)
{
	Addr callers[1 + TELLING_FRAMES];
	ULong key = 0;
	for (UInt depth = VG_(get_StackTrace)(VG_(get_running_tid)(), callers, COUNT(callers), NULL,
					      NULL, 0);
	     depth > 1;)
		key = scramble(key) + callers[--depth];
	return fills(key, &(struct incident){ .kind = CG_INCIDENT_BLOCK,
					      .thread = VG_(get_running_tid)() });
}

static void on_allocating(const struct allocator *allocator, Addr sp, SizeT size, Addr old)
{
	struct allocation *allocation = &allocations[VG_(get_running_tid)()];
	if (allocation->sp > sp)
		return;
	const struct block *block = old ? VG_(HT_lookup)(blocks, old) : NULL;
	*allocation = (struct allocation){ .sp = sp, .size = size };
	if (old)
		allocation->kept = block && block->size && !uses_spare_bytes ? block->size : size;
	if (allocator->size != NO_ARGUMENT && !fills_block())
		allocation->kept = size;
}

static void on_any_return(Addr sp, Addr result)
{
	struct allocation *allocation = &allocations[VG_(get_running_tid)()];
	if (!allocation->sp || sp < allocation->sp + RETURN_ADDRESS_BYTES)
		return;
	const Bool returns_block = result && sp == allocation->sp + RETURN_ADDRESS_BYTES;
	const SizeT end = VG_MIN(allocation->size, LARGEST_FILLING);
	allocation->sp = 0;
	if (!returns_block)
		return;
	struct block *block = VG_(HT_lookup)(blocks, result);
	if (!block) {
		block = allocate(sizeof(*block));
		block->address = result;
		VG_(HT_add_node)(blocks, block);
	}
	block->size = allocation->size;
	UChar *bytes = program_memory(result, end, VKI_PROT_WRITE);
	if (bytes && allocation->kept < end)
		VG_(memset)(bytes + allocation->kept, filler, end - allocation->kept);
}

/* A coroutine's stack may end anywhere, so only the thread's own is filled. */
static void fill_stack(Addr low, Addr high)
{
	const ThreadId tid = VG_(get_running_tid)();
	const Addr top = VG_(thread_get_stack_max)(tid), function = running_function()->address;
	if (low >= high || high > top || top - low > VG_(thread_get_stack_size)(tid) ||
	    VG_(sizeXA)(running.stacks) > 1 ||
	    !fills(function, &(struct incident){
				     .kind = CG_INCIDENT_FRAME, .thread = tid, .code = function }))
		return;
	const SizeT length = VG_MIN(high - low, LARGEST_FILLING);
	void *bytes = program_memory(high - length, length, VKI_PROT_WRITE);
	if (bytes)
		VG_(memset)(bytes, filler, length);
}

static void on_entry(Addr sp)
{
	fill_stack(sp - FIRST_FRAME_BYTES, sp + UNPUSHED_BYTES);
}

static void on_stack_growth(Addr old_sp, Addr new_sp)
{
	fill_stack(new_sp - VG_STACK_REDZONE_SZB, old_sp - VG_STACK_REDZONE_SZB);
}

static IRExpr *read_argument(IRSB *block, Int index)
{
	return index == NO_ARGUMENT ? mkIRExpr_HWord(0)
				    : read_word(block, call_argument_registers[index]);
}

void add_filling_at_start(IRSB *block, Addr start)
{
	const HChar *name;
	if (!VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), start, &name))
		return;
	uses_spare_bytes |= names_function(name, "malloc_usable_size");
	/* A function's cold part is entered with its frame in use. */
	const Bool starts_frame = !VG_(strstr)(name, ".cold");
	const struct allocator *allocator = allocators;
	while (allocator < allocators + COUNT(allocators) && !names_function(name, allocator->name))
		allocator++;
	IRExpr *sp = read_entry_sp(block);
	if (allocator < allocators + COUNT(allocators))
		addStmtToIRSB(block,
			      IRStmt_Dirty(HELPER(
				      on_allocating,
				      mkIRExprVec_4(mkIRExpr_HWord((HWord)allocator), sp,
						    read_argument(block, allocator->size),
						    read_argument(block, allocator->old_block)))));
	else if (starts_frame && is_own_code(start))
		addStmtToIRSB(block, IRStmt_Dirty(HELPER(on_entry, mkIRExprVec_1(sp))));
}

/* `sub $64, %rsp` and alloca. A push stores what it makes room for. */
void add_filling(IRSB *block, const IRSB *original, Int index, const VexGuestLayout *layout)
{
	const IRStmt *statement = original->stmts[index];
	if (statement->tag != Ist_Put || statement->Ist.Put.offset != layout->offset_SP ||
	    statement->Ist.Put.data->tag != Iex_RdTmp)
		return;
	const IRExpr *value = NULL;
	Int at = index;
	for (; at > 0 && original->stmts[at]->tag != Ist_IMark; at--)
		if (original->stmts[at]->tag == Ist_WrTmp &&
		    original->stmts[at]->Ist.WrTmp.tmp == statement->Ist.Put.data->Iex.RdTmp.tmp)
			value = original->stmts[at]->Ist.WrTmp.data;
	if (!value || value->tag != Iex_Binop || value->Iex.Binop.op != Iop_Sub64 ||
	    !is_own_code(original->stmts[at]->Ist.IMark.addr))
		return;
	const IRExpr *amount = value->Iex.Binop.arg2;
	if (amount->tag != Iex_Const || amount->Iex.Const.con->Ico.U64 > sizeof(Addr))
		addStmtToIRSB(block, IRStmt_Dirty(HELPER(on_stack_growth,
							 mkIRExprVec_2(value->Iex.Binop.arg1,
								       statement->Ist.Put.data))));
}

void add_filling_at_return(IRSB *block, const VexGuestLayout *layout)
{
	addStmtToIRSB(block,
		      IRStmt_Dirty(HELPER(on_any_return,
					  mkIRExprVec_2(read_word(block, layout->offset_SP),
							read_word(block, result_register)))));
}
