#include "calls/targets.h"

#include "arch.h"
#include "calls/test_titles.h"
#include "image.h"
#include "options.h"
#include "stream.h"
#include "values/plans.h"

struct target *recent_targets[RECENT_TARGETS];
static VgHashTable *targets;
static UInt next_id;
static DedupPoolAlloc *paths;
static XArray *objects; /* The paths that have been sent. */

void targets_init(void)
{
	targets = VG_(HT_construct)(CG_TRACER_NAME);
	paths = VG_(newDedupPA)(VKI_PAGE_SIZE, 1, VG_(malloc), CG_TRACER_NAME, VG_(free));
	objects = new_array(sizeof(HChar *));
	struct target *null = look_up_target(0);
	for (SizeT i = 0; i < RECENT_TARGETS; i++)
		recent_targets[i] = null;
}

struct target *look_up_target(Addr address)
{
	struct target *target = VG_(HT_lookup)(targets, address);
	if (!target) {
		target = allocate(sizeof(*target));
		target->address = address;
		VG_(HT_add_node)(targets, target);
	}
	*recent_target(address) = target;
	return target;
}

struct target *marked_target(struct target *target, enum mark mark)
{
	while (target->mark != mark) {
		if (!target->marked) {
			target->marked = allocate(sizeof(*target));
			*target->marked =
				(struct target){ .address = target->address, .mark = mark };
		}
		target = target->marked;
	}
	return target;
}

/* An object is aligned, so its address has room for the kind. */
UWord section_at(Addr address)
{
	const DebugInfo *object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), address);
	return (UWord)object + (object ? Vg_SectText : VG_(DebugInfo_sect_kind)(NULL, address));
}

Bool is_function_entry(Addr address)
{
	const HChar *name;
	return VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name);
}

Bool is_runtime_file(const HChar *path)
{
	static const HChar *const libraries[] = { "ld-linux",     "ld-musl",     "libc.so",
						  "libm.so",      "libmvec.so",  "libdl.so",
						  "librt.so",     "libgcc_s.so", "libpthread.so",
						  "libstdc++.so", "libc++.so",   "libc++abi.so",
						  "libunwind.so", "libgomp.so",  "libomp.so",
						  "vgpreload_",   NULL };
	return starts_with_any(VG_(basename)(path), libraries);
}

static Bool is_outside_runtime(Addr address)
{
	const DebugInfo *object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), address);
	return object && !is_runtime_file(VG_(DebugInfo_get_filename)(object));
}

Bool is_own_code(Addr address)
{
	return is_outside_runtime(address) && VG_(DebugInfo_sect_kind)(NULL, address) != Vg_SectPLT;
}

Bool is_unnamed_entry(Addr address)
{
	const HChar *name;
	return is_outside_runtime(address) &&
	       !VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name) &&
	       starts_unwind_entry(address);
}

Bool inspect_target(struct target *target)
{
	if (!target->inspected && program_memory(target->address, 1, VKI_PROT_EXEC)) {
		target->section = section_at(target->address);
		target->is_entry = is_function_entry(target->address);
		target->is_unnamed_entry = !target->is_entry && is_unnamed_entry(target->address);
		target->inspected = True;
	}
	return target->inspected;
}

const HChar *lasting_path(const HChar *path)
{
	return VG_(allocEltDedupPA)(paths, VG_(strlen)(path) + 1, path);
}

UInt announce_object(const HChar *path)
{
	for (Word i = VG_(sizeXA)(objects); i > 0; i--)
		if (*(HChar **)VG_(indexXA)(objects, i - 1) == path)
			return (UInt)i;
	const UInt number = (UInt)VG_(addToXA)(objects, &path) + 1;
	send_string(path);
	send_record(CG_RECORD_OBJECT, number);
	return number;
}

static const HChar *section_suffix(Addr address)
{
	switch (VG_(DebugInfo_sect_kind)(NULL, address)) {
	case Vg_SectData:
		return " [Data]";
	case Vg_SectBSS:
		return " [BSS]";
	case Vg_SectGOT:
		return " [GOT]";
	case Vg_SectPLT:
		return " [PLT]";
	default:
		return "";
	}
}

static Bool has_been_read(const HChar *path)
{
	for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));)
		if (VG_(DebugInfo_get_text_size)(info) > 0 &&
		    VG_STREQ(VG_(DebugInfo_get_filename)(info), path))
			return True;
	return False;
}

/* Valgrind passes over some files in silence: one in memory, or one without data. Their code would
 * be taken for stubs, so this says what Valgrind does of others (see formats/log/unread.h). */
static void complain_if_unread(Addr address)
{
	static const HChar *last;
	const NSegment *segment = VG_(am_find_nsegment)(address);
	const HChar *path =
		segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
	if (!path || (last && VG_STREQ(last, path)) || has_been_read(path))
		return;
	last = lasting_path(path);
	const void *head = program_memory(segment->start - (Addr)segment->offset, 4, VKI_PROT_READ);
	if (head && VG_(memcmp)(head, "\177ELF", 4) == 0)
		VG_(dmsg)(CG_UNREAD_FILE_MESSAGE "%s:\nit found no code there\n", path);
}

Bool announce_target(struct target *target)
{
	static const HChar *const resolvers[] = { "_dl_runtime_resolve", NULL };
	static const HChar *const name_inventors[] = { "mkstemp", "mkostemp", "mkdtemp", "mktemp",
						       NULL };
	static const HChar *const marks[] = { "", CG_MARK_TAIL_CALL, CG_MARK_CALLBACK,
					      CG_MARK_RESUMED };
	if (target->announced || !inspect_target(target))
		return target->announced;
	const DiEpoch epoch = VG_(current_DiEpoch)();
	const DebugInfo *object = VG_(find_DebugInfo)(epoch, target->address);
	const HChar *path = object ? lasting_path(VG_(DebugInfo_get_filename)(object)) : NULL;
	const UInt object_number = path ? announce_object(path) : 0;
	const Addr offset =
		target->address - (object ? (Addr)VG_(DebugInfo_get_text_bias)(object) : 0);
	if (!object)
		complain_if_unread(target->address);
	HChar unnamed[32];
	const HChar *name;
	if (!VG_(get_fnname)(epoch, target->address, &name)) {
		VG_(sprintf)(unnamed, "0x%016lx%s", offset, section_suffix(target->address));
		name = unnamed;
	}
	name = with_test_title(name, target->address);
	/* One that is inlined or stripped gets the usual name, by which the view leaves it out. */
	if (!target->is_entry && starts_retpoline(target->address))
		name = CG_RETPOLINE_NAME;
	if (!target->has_id)
		target->id = next_id++;
	tl_assert2(target->id <= CG_RECORD_MAX_VALUE, "too many distinct functions");
	target->has_id = target->announced = True;
	target->is_resolver = starts_with_any(name, resolvers);
	target->invents_file_name = starts_with_any(name, name_inventors);
	send_number(offset);
	send_number(object_number);
	send_data(name, VG_MIN(VG_(strlen)(name), LONGEST_STRING));
	send_string(marks[target->mark]);
	send_record(CG_RECORD_TARGET, target->id);
	if (options.values)
		plan_target(target, path, offset);
	return True;
}

static void drop_counts(struct target *target)
{
	VG_(free)(target->counts);
	target->counts = NULL;
}

static void send_counts(struct target *target)
{
	if (!target->counts)
		return;
	for (SizeT kind = 0; kind < CG_COUNT_KINDS; kind++)
		send_number(target->counts[kind]);
	send_record(CG_RECORD_COUNTS, target->id);
	drop_counts(target);
}

void forget_target(Addr address)
{
	for (struct target *target = VG_(HT_lookup)(targets, address); target;
	     target = target->marked) {
		send_counts(target);
		target->inspected = target->announced = False;
	}
}

static void for_each_target(void (*visit)(struct target *target))
{
	VG_(HT_ResetIter)(targets);
	for (struct target *target; (target = VG_(HT_Next)(targets));)
		for (; target; target = target->marked)
			visit(target);
}

static void forget_announcement(struct target *target)
{
	target->has_id = target->announced = False;
	drop_counts(target);
}

void forget_announcements(void)
{
	for_each_target(forget_announcement);
	next_id = 0;
	VG_(dropTailXA)(objects, VG_(sizeXA)(objects));
}

void send_all_counts(void)
{
	for_each_target(send_counts);
}
