/* The addresses that control is passed to, and their names. */
#ifndef TRACER_TARGETS_H
#define TRACER_TARGETS_H

#include "core.h"

enum mark {
	UNMARKED,
	TAIL_CALL,
	CALLBACK,
	RESUMED
};

/* Never freed, since translations and frames point to it. Its first members are those of a
 * VgHashNode. */
struct target {
	struct target *next;
	Addr address;
	UWord section;
	struct target *marked; /* A list of the same address under each mark that it has had. */
	enum mark mark;
	UInt id;
	Bool has_id;
	Bool inspected; /* `section` and the two on entries hold for the code that is there now. */
	Bool announced; /* So do the other members, and the reader has been told of them. */
	Bool is_entry;
	Bool is_unnamed_entry;
	Bool is_callback;       /* See callbacks.h. */
	Bool is_resolver;       /* The loader function that binds a symbol and jumps to it. */
	Bool invents_file_name; /* Like mkstemp. */
	ULong *counts;          /* NULL, or one for each cg_count_kind. */
	struct plan *plan;      /* NULL if its values are not read. */
};

enum {
	RECENT_TARGETS = 1 << 14
};
extern struct target *recent_targets[RECENT_TARGETS];

void targets_init(void);
struct target *look_up_target(Addr address);

static inline struct target **recent_target(Addr address)
{
	return &recent_targets[(address ^ address >> 14) % RECENT_TARGETS];
}

static inline struct target *target_at(Addr address)
{
	struct target *target = *recent_target(address);
	return LIKELY(target->address == address) ? target : look_up_target(address);
}

struct target *marked_target(struct target *target, enum mark mark);

/* Equal for two addresses in the same kind of section of the same object. */
UWord section_at(Addr address);
Bool is_function_entry(Addr address);
/* Whether a function without a symbol starts there, outside the runtime. */
Bool is_unnamed_entry(Addr address);
/* Whether the file is the loader, or a library of the C or C++ runtime. */
Bool is_runtime_file(const HChar *path);
/* Whether it is in a file other than those, and no stub. */
Bool is_own_code(Addr address);

/* A copy that is never freed, and is the same for equal paths. */
const HChar *lasting_path(const HChar *path);
/* The number by which the reader knows the object with this path, from lasting_path. */
UInt announce_object(const HChar *path);

/* Both are false if there is no code at the target, so that going there will fault. */
Bool inspect_target(struct target *target);
Bool announce_target(struct target *target);

/* The code at the address may be replaced. */
void forget_target(Addr address);
/* In a forked child, whose definitions must all be sent again. */
void forget_announcements(void);
void send_all_counts(void);

#endif
