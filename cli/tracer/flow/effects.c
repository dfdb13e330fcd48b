#include "flow/effects.h"

#include "arch.h"
#include "flow/flow.h"
#include "flow/operands.h"

enum {
	MOST_EFFECTS = 1024,
	MOST_RUN_WORDS = 1024,
	LONGEST_NAME = 2048, /* A name of C++ that is cut off cannot be shortened for a report. */
	WORD = sizeof(ULong),
};

struct translation {
	struct block_operands all;
	IRSB *block; /* NULL if its flow is not recorded. */
	Addr address;
	Int instruction; /* The one that is being copied. */
	IRConst *length; /* Of a run, in bytes. It is filled in last. */
	IRTemp start;    /* Of the run's words. */
	IRTemp logged;   /* The last value that took words. */
	UInt words, next_slot;
	struct cg_flow_effect effects[MOST_EFFECTS];
	UInt effect_count;
};

static IRType type_of(const struct translation *translation, const IRExpr *value)
{
	return typeOfIRExpr(translation->block->tyenv, value);
}

static UChar size_of(IRType type)
{
	return type == Ity_I1 ? 1 : (UChar)sizeofIRType(type);
}

static IRExpr *load_word(const struct translation *translation, const void *address)
{
	return assign(translation->block,
		      IRExpr_Load(Iend_LE, Ity_I64, mkIRExpr_HWord((HWord)address)));
}

static void store_word(const struct translation *translation, void *address, IRExpr *value)
{
	addStmtToIRSB(translation->block,
		      IRStmt_Store(Iend_LE, mkIRExpr_HWord((HWord)address), value));
}

static IRExpr *plus(const struct translation *translation, IRExpr *value, IRExpr *more)
{
	return assign(translation->block, IRExpr_Binop(Iop_Add64, value, more));
}

static IROp widening_of(IRType type)
{
	return type == Ity_I1    ? Iop_1Uto64
	       : type == Ity_I8  ? Iop_8Uto64
	       : type == Ity_I16 ? Iop_16Uto64
	       : type == Ity_I32 ? Iop_32Uto64
				 : Iop_INVALID;
}

static Bool widens_with_zeros(IROp operation)
{
	return operation == Iop_8Uto32 || operation == Iop_16Uto32 || operation == Iop_8Uto64 ||
	       operation == Iop_16Uto64 || operation == Iop_32Uto64;
}

/* Integers are widened with zeros. */
static void log_value(struct translation *translation, IRExpr *value)
{
	const IROp widening = widening_of(type_of(translation, value));
	if (widening != Iop_INVALID)
		value = assign(translation->block, IRExpr_Unop(widening, value));
	if (type_of(translation, value) == Ity_I128)
		value = assign(
			translation->block,
			IRExpr_Binop(Iop_64HLtoV128,
				     assign(translation->block, IRExpr_Unop(Iop_128HIto64, value)),
				     assign(translation->block, IRExpr_Unop(Iop_128to64, value))));
	IRExpr *place = plus(translation, IRExpr_RdTmp(translation->start),
			     mkIRExpr_HWord((HWord)(1 + translation->words) * WORD));
	addStmtToIRSB(translation->block, IRStmt_Store(Iend_LE, place, value));
	translation->words += (size_of(type_of(translation, value)) + WORD - 1U) / WORD;
}

static Bool has_room(const struct translation *translation)
{
	return translation->effect_count < MOST_EFFECTS &&
	       translation->words + 1 + CG_FLOW_WIDEST / WORD < MOST_RUN_WORDS;
}

static void add_effect(struct translation *translation, struct cg_flow_effect effect)
{
	if (has_room(translation))
		translation->effects[translation->effect_count++] = effect;
}

/* A value that is widened with zeros has the word that was logged for the narrow one. */
static IRTemp narrowest_form(const struct translation *translation, const IRExpr *value)
{
	IRTemp temporary = IRTemp_INVALID;
	while (value && value->tag == Iex_RdTmp) {
		temporary = value->Iex.RdTmp.tmp;
		value = temporary < (IRTemp)translation->all.temporary_count
				? translation->all.temporaries[temporary].value
				: NULL;
		if (value && value->tag == Iex_Unop && widens_with_zeros(value->Iex.Unop.op))
			value = value->Iex.Unop.arg;
	}
	return temporary;
}

/* An effect that takes a word for `address` unless that is NULL, and then those of `value`. */
static void log_effect(struct translation *translation, struct cg_flow_effect effect,
		       IRExpr *address, IRExpr *value)
{
	const IRTemp temporary = narrowest_form(translation, value);
	if (!has_room(translation))
		return;
	effect.size = size_of(type_of(translation, value));
	if (temporary != IRTemp_INVALID && temporary == translation->logged)
		effect.flags |= CG_EFFECT_SAME_VALUE;
	add_effect(translation, effect);
	if (address)
		log_value(translation, address);
	if (!(effect.flags & CG_EFFECT_SAME_VALUE))
		log_value(translation, value);
	translation->logged = temporary;
}

static void log_access(struct translation *translation, enum cg_effect_kind kind, IRExpr *guard,
		       IRExpr *address, IRExpr *value)
{
	if (guard)
		address = assign(translation->block, IRExpr_ITE(guard, address, mkIRExpr_HWord(0)));
	log_effect(translation, (struct cg_flow_effect){ .kind = (UChar)kind }, address, value);
}

static void log_register(struct translation *translation, Int offset, IRExpr *value)
{
	if (is_followed_register(translation->all.layout, offset))
		log_effect(translation,
			   (struct cg_flow_effect){
				   .kind = CG_EFFECT_WRITE,
				   .flags = holds_flags(offset) ? CG_EFFECT_OF_FLAGS : 0,
				   .place = (UShort)offset,
				   .other = dwarf_number_of(offset) },
			   NULL, value);
}

static void read_register(struct translation *translation, Int offset, SizeT size, Bool is_data)
{
	add_effect(translation,
		   (struct cg_flow_effect){ .kind = CG_EFFECT_READ,
					    .flags = is_data ? 0 : CG_EFFECT_FOR_ADDRESS,
					    .size = (UChar)size,
					    .place = (UShort)offset });
}

/* Where a value that is read from a register lies, or -1. The x87 stack counts as one register. */
static Int register_in(const IRExpr *value)
{
	return !value                   ? -1
	       : value->tag == Iex_Get  ? value->Iex.Get.offset
	       : value->tag == Iex_GetI ? value->Iex.GetI.descr->base
					: -1;
}

/* Keeps a temporary for the instructions that read it later. */
static void keep_temporary(struct translation *translation, IRTemp number)
{
	if (number == IRTemp_INVALID || !translation->all.temporaries[number].is_read_later)
		return;
	struct temporary *temporary = &translation->all.temporaries[number];
	const UChar size = size_of(type_of(translation, IRExpr_RdTmp(number)));
	if (translation->next_slot + CG_FLOW_WIDEST > CG_FLOW_REGISTER_BYTES)
		return;
	temporary->slot = (UShort)translation->next_slot;
	translation->next_slot += (UInt)VG_ROUNDUP(size, WORD);
	if (register_in(temporary->value) >= 0)
		add_effect(translation,
			   (struct cg_flow_effect){ .kind = CG_EFFECT_ALIAS,
						    .size = size,
						    .place = (UShort)register_in(temporary->value),
						    .other = temporary->slot });
	else
		log_effect(translation,
			   (struct cg_flow_effect){ .kind = CG_EFFECT_WRITE,
						    .place = temporary->slot,
						    .other = CG_NO_DWARF_REGISTER },
			   NULL, IRExpr_RdTmp(number));
}

/* A helper of Valgrind's, as for a string instruction, declares the registers that it uses. */
static void describe_helper(struct translation *translation, const IRDirty *call)
{
	for (Int i = 0; i < call->nFxState; i++) {
		const Int offset = call->fxState[i].offset, size = call->fxState[i].size;
		if ((size != WORD && size != 2 * WORD) ||
		    !is_followed_register(translation->all.layout, offset))
			continue;
		if (call->fxState[i].fx != Ifx_Write)
			read_register(translation, offset, (SizeT)size, True);
		if (call->fxState[i].fx != Ifx_Read)
			log_register(translation, offset,
				     assign(translation->block,
					    IRExpr_Get(offset, size == WORD ? Ity_I64 : Ity_V128)));
	}
	if (call->mFx != Ifx_None && call->mSize >= (Int)WORD && call->mSize <= CG_FLOW_WIDEST &&
	    call->guard->tag == Iex_Const)
		log_access(translation, call->mFx == Ifx_Read ? CG_EFFECT_LOAD : CG_EFFECT_STORE,
			   NULL, call->mAddr,
			   assign(translation->block, IRExpr_Load(Iend_LE, Ity_I64, call->mAddr)));
	keep_temporary(translation, call->tmp);
}

static void describe_swap(struct translation *translation, const IRCAS *swap)
{
	IRExpr *old = IRExpr_RdTmp(swap->oldLo);
	log_access(translation, CG_EFFECT_LOAD, NULL, swap->addr, old);
	keep_temporary(translation, swap->oldLo);
	log_access(translation, CG_EFFECT_STORE, NULL, swap->addr,
		   assign(translation->block,
			  IRExpr_Load(Iend_LE, type_of(translation, old), swap->addr)));
}

/* The statement has been added. The address that a call pushes and a return pops is no data. */
static void describe_statement(struct translation *translation, const IRStmt *statement,
			       IRJumpKind end)
{
	switch (statement->tag) {
	case Ist_WrTmp:
		if (statement->Ist.WrTmp.data->tag == Iex_Load && end != Ijk_Ret)
			log_access(translation, CG_EFFECT_LOAD, NULL,
				   statement->Ist.WrTmp.data->Iex.Load.addr,
				   IRExpr_RdTmp(statement->Ist.WrTmp.tmp));
		keep_temporary(translation, statement->Ist.WrTmp.tmp);
		break;
	case Ist_Put:
		log_register(translation, statement->Ist.Put.offset, statement->Ist.Put.data);
		break;
	case Ist_PutI:
		log_register(translation, statement->Ist.PutI.details->descr->base,
			     statement->Ist.PutI.details->data);
		break;
	case Ist_Store:
		if (end != Ijk_Call)
			log_access(translation, CG_EFFECT_STORE, NULL, statement->Ist.Store.addr,
				   statement->Ist.Store.data);
		break;
	case Ist_StoreG: {
		const IRStoreG *store = statement->Ist.StoreG.details;
		log_access(translation, CG_EFFECT_STORE, store->guard, store->addr, store->data);
		break;
	}
	case Ist_LoadG: {
		const IRLoadG *load = statement->Ist.LoadG.details;
		log_access(translation, CG_EFFECT_LOAD, load->guard, load->addr,
			   IRExpr_RdTmp(load->dst));
		keep_temporary(translation, load->dst);
		break;
	}
	case Ist_CAS:
		describe_swap(translation, statement->Ist.CAS.details);
		break;
	case Ist_Dirty:
		describe_helper(translation, statement->Ist.Dirty.details);
		break;
	default:
		break;
	}
}

static void start_instruction(struct translation *translation, Int index)
{
	const struct instruction *instruction = &translation->all.instructions[index];
	const IRStmt *mark = instruction->mark;
	add_effect(translation,
		   (struct cg_flow_effect){
			   .kind = CG_EFFECT_INSTRUCTION,
			   .flags = instruction->moves_stack_pointer ? CG_EFFECT_ON_STACK : 0,
			   .size = (UChar)mark->Ist.IMark.len,
			   .place = (UShort)(mark->Ist.IMark.addr - translation->address),
			   .other = instruction->operation });
	for (Int i = 0; i < instruction->operand_count; i++) {
		const struct operand *operand = &instruction->operands[i];
		const struct temporary *temporary =
			&translation->all.temporaries[operand->temporary];
		const Int place = temporary->instruction == index ? register_in(temporary->value)
								  : temporary->slot;
		if (place > 0 && is_followed_register(translation->all.layout, place))
			read_register(
				translation, place,
				size_of(type_of(translation, IRExpr_RdTmp(operand->temporary))),
				operand->is_data);
	}
}

static void describe_end(struct translation *translation)
{
	const IRJumpKind kind = translation->block->jumpkind;
	if (translation->block->next->tag != Iex_Const && kind != Ijk_Ret)
		add_effect(translation, (struct cg_flow_effect){ .kind = CG_EFFECT_JUMP });
	if (kind == Ijk_Call || kind == Ijk_Ret)
		log_effect(translation,
			   (struct cg_flow_effect){ .kind = kind == Ijk_Call ? CG_EFFECT_CALL
									     : CG_EFFECT_RETURN },
			   NULL,
			   kind == Ijk_Call ? read_entry_sp(translation->block)
					    : assign(translation->block,
						     IRExpr_Get(stack_pointer_register, Ity_I64)));
	if (kind != Ijk_Sys_syscall)
		return;
	for (Int i = 0; i < SYSCALL_ARGUMENTS / 2; i++)
		read_register(translation, syscall_argument_registers[i], WORD, True);
	add_effect(translation, (struct cg_flow_effect){ .kind = CG_EFFECT_SYSCALL });
}

/* Returns the length of a run, to be filled in. */
static IRConst *start_run(struct translation *translation, UInt number)
{
	IRExpr *length = mkIRExpr_HWord(0);
	IRDirty *flush = HELPER(flow_flush, mkIRExprVec_0());
	flush->guard = assign(translation->block,
			      IRExpr_Binop(Iop_CmpLE64U, mkIRExpr_HWord((HWord)flow.limit),
					   load_word(translation, &flow.next)));
	flush->mFx = Ifx_Modify;
	flush->mAddr = mkIRExpr_HWord((HWord)&flow);
	flush->mSize = sizeof(flow);
	addStmtToIRSB(translation->block, IRStmt_Dirty(flush));
	IRExpr *start = load_word(translation, &flow.next);
	translation->start = start->Iex.RdTmp.tmp;
	addStmtToIRSB(
		translation->block,
		IRStmt_Store(Iend_LE, start,
			     mkIRExpr_HWord((HWord)number << CG_FLOW_KIND_BITS | CG_FLOW_RUN)));
	store_word(translation, &flow.last_run, start);
	store_word(translation, &flow.next, plus(translation, start, length));
	store_word(translation, &flow.instructions,
		   plus(translation, load_word(translation, &flow.instructions),
			mkIRExpr_HWord((HWord)translation->all.count)));
	return length->Iex.Const.con;
}

static void send_block(const struct translation *translation)
{
	const Addr start = translation->address;
	const DebugInfo *object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), start);
	HChar text[2 * LONGEST_NAME + WORD] = "";
	const HChar *function;
	if (!VG_(get_fnname)(VG_(current_DiEpoch)(), start, &function))
		function = "";
	VG_(strncpy)
	(text, object ? VG_(basename)(VG_(DebugInfo_get_filename)(object)) : "", LONGEST_NAME - 1);
	HChar *second = text + VG_(strlen)(text) + 1;
	VG_(strncpy)(second, function, LONGEST_NAME - 1);
	const SizeT text_words = ((SizeT)(second - text) + VG_(strlen)(second)) / WORD + 1;
	ULong *words = flow_record(CG_FLOW_BLOCK, translation->effect_count,
				   4 + text_words + translation->effect_count);
	words[0] = start - (object ? (Addr)VG_(DebugInfo_get_text_bias)(object) : 0);
	words[1] = start;
	words[2] = translation->words;
	words[3] = text_words;
	VG_(memcpy)(words + 4, text, text_words * WORD);
	VG_(memcpy)(words + 4 + text_words, translation->effects, translation->effect_count * WORD);
}

static struct translation current;

void flow_starts_block(const IRSB *original, IRSB *block, const VexGuestLayout *layout, Addr start)
{
	current.block = NULL;
	if (!flow_is_recorded_at(start))
		return;
	current.all = find_operands(original, layout);
	current.block = current.all.count > 0 ? block : NULL;
	current.address = start;
	current.instruction = -1;
	current.logged = IRTemp_INVALID;
	current.words = current.effect_count = 0;
	current.next_slot = CG_FLOW_GUEST_BYTES;
}

void flow_before_statement(Int index)
{
	const IRStmt *statement = current.block ? current.all.block->stmts[index] : NULL;
	if (statement && current.instruction + 1 < current.all.count &&
	    index == current.all.instructions[current.instruction + 1].first) {
		if (++current.instruction == 0)
			current.length = start_run(&current, flow_number_block(current.address));
		if (current.all.instructions[current.instruction].has_effect)
			start_instruction(&current, current.instruction);
	}
	/* Valgrind leaves a block for reasons of its own too. */
	if (statement && statement->tag == Ist_Exit && current.instruction >= 0)
		log_effect(&current,
			   (struct cg_flow_effect){ .kind = CG_EFFECT_TEST,
						    .other = statement->Ist.Exit.jk == Ijk_Boring },
			   NULL, statement->Ist.Exit.guard);
}

void flow_before_exit(IRExpr *guard)
{
	if (current.block && current.instruction >= 0)
		log_effect(&current, (struct cg_flow_effect){ .kind = CG_EFFECT_TEST }, NULL,
			   guard);
}

void flow_after_statement(Int index)
{
	if (current.block && current.instruction >= 0)
		describe_statement(&current, current.all.block->stmts[index],
				   current.instruction + 1 == current.all.count
					   ? current.block->jumpkind
					   : Ijk_Boring);
}

void flow_ends_block(void)
{
	if (!current.block)
		return;
	describe_end(&current);
	current.length->Ico.U64 = (1ULL + current.words) * WORD;
	send_block(&current);
}
