/* The state that nesting.c, shortcuts.c, program.c, linkage.c and signals.c share. */
#ifndef CG_LEVELS_H
#define CG_LEVELS_H

#include <stdatomic.h>

#include "symbols/normalise.h"
#include "view/jumps.h"
#include "view/nesting.h"

/* Objects beyond this many share their records, which at worst misplaces a call. */
#define CG_OBJECT_SLOTS 4096
#define CG_SHORTCUT_BITS 10
#define CG_NEVER_PLAIN UINT32_MAX
#define CG_NO_LANE UINT32_MAX

/* What is known of one symbol. */
struct cg_function {
	uint32_t plain; /* A call from a level in this state needs no thought. */
	uint32_t name;
	uint16_t object;
	uint8_t role; /* An enum cg_role. */
	/* Bits, so that it all takes 32 bytes. */
	bool unnamed : 1, ifunc : 1, is_setjmp : 1;
	bool named_like_startup : 1;  /* Outside the runtime's libraries, so its caller decides. */
	uint32_t special_name;        /* As a system call or in a pruned dump; 0 until needed. */
	uint64_t by_stub, by_address; /* A bit for each object seen to call it that way. */
};

enum cg_owner {
	CG_OWNER_STARTUP, /* Also the root. */
	CG_OWNER_LOADER,
	CG_OWNER_RUNTIME,
	CG_OWNER_PROGRAM,
};

enum cg_level_flag {
	CG_LEVEL_RESOLVER = 1,
	CG_LEVEL_HANDLER = 2,     /* A signal's frame, whose depth is a guess. */
	CG_LEVEL_LEAF = 4,        /* The runtime call that is in the view. */
	CG_LEVEL_WAS_LEAF = 8,    /* A stub has taken such a call's place. */
	CG_LEVEL_GENERATED = 16,  /* Counted as generated code, until it shows itself a stub. */
	CG_LEVEL_FIRST_HOOK = 32, /* An object's first unnamed function, with no callee so far. */
	CG_LEVEL_UNLOGGED = 64,   /* The level had no line at all. */
	CG_LEVEL_LEFT = 128,      /* Still open, but the view has left it for a signal's frame. */
	CG_LEVEL_GUESSED = 256,   /* Taken for a stub, though the log does not prove it. */
	CG_LEVEL_STUB_LINE = 512, /* A stub that had a line. */
	CG_LEVEL_ENTRY = 1024,    /* The program's entry point, which may be its own. */
	CG_LEVEL_FLAGS = 2047,
};

/* One logged depth of a thread's stack. A stub's level is its caller's, with `skipped` raised. */
struct cg_level {
	union {
		struct {
			unsigned object : 16;
			unsigned flags : 11; /* Of enum cg_level_flag. */
			unsigned owner : 2;  /* An enum cg_owner. */
			unsigned skipped : 3;
		};
		uint32_t state; /* All of the above, to compare at once. */
	};
	uint32_t depth; /* In the view, of the nearest frame that is in it. */
};

/* All that decides where a call goes, until the next lesson. Levels are taken as numbers here. */
struct cg_situation {
	/* The deepest level above the call that had a line, less the one above it. */
	uint64_t rise;
	/* That elder's state, the symbol, and whether a level lies between. */
	uint64_t call;
};

/* What placing a call did. */
struct cg_shortcut {
	struct cg_situation situation;
	uint64_t parent, own; /* The levels it left, less the elder. */
	uint32_t lessons;
	uint32_t flags;
	bool shown, noted;
};

struct cg_handler {
	uint32_t level, depth; /* Logged, and in the view. */
	uint32_t top;
	struct cg_level covered[2];
};

/* One of Valgrind's thread numbers. */
struct cg_slot {
	struct cgdiff_thread thread;
	uint32_t lane;
	CG_ARRAY(struct cg_level) levels;
	uint32_t top;
	bool fresh;          /* No call yet. */
	bool after_setjmp;   /* The C library's last step before main or a thread's function. */
	bool at_cap;         /* The last call was capped. */
	bool cap_in_runtime; /* Stubs and loader aside, the last capped call was the runtime's. */
	bool cap_in_program; /* Some capped call since the last uncapped one was the program's. */

	CG_ARRAY(struct cg_handler) handlers;
	uint32_t pending_signal; /* Its frame waits for a callee to show its depth. */
	uint64_t pending_line;
	uint32_t ended_handler_depth; /* Where the handler's name goes, if it comes next. */
	struct cg_event held;         /* May be the return from the handler; tag 0 if none. */
	uint64_t held_line;
	struct cg_event
		supposed_hook; /* Taken for frame_dummy, until it makes a call; tag 0 if none. */
	uint64_t supposed_hook_line;
};

struct cg_nesting {
	const struct cg_symbols *symbols;
	struct cg_names *names;
	const char *label;
	struct cgdiff_error *err;
	bool all, syscalls;
	enum cg_view_version version;
	const struct cg_strings *common_objects;
	struct cg_jumps jumps;
	bool init_called; /* The executable's _init. */
	bool may_hide_calls[CG_OBJECT_SLOTS];
	struct cg_chunk *chunk;
	struct cg_text scratch;
	CG_ARRAY(struct cg_function) functions;
	CG_ARRAY(struct cg_slot *) slots;
	struct cg_slot *slot;
	uint32_t lanes;
	uint64_t line;
	uint32_t exact; /* CG_CALL_EXACT once the log has shown a PLT stub, or a return. */
	bool has_returns;
	uint32_t viewed_flags;
	uint64_t gap_credit;
	bool has_loader;
	uint32_t executable; /* Its object plus 1; 0 until known. */
	struct cg_nesting_counts counts;
	uint32_t lessons; /* Counts what was learnt, from 1. Each lesson outdates all shortcuts. */
	struct cg_shortcut shortcuts[1 << CG_SHORTCUT_BITS];
	_Atomic uint8_t linkage[CG_OBJECT_SLOTS];
	uint64_t first_hook[CG_OBJECT_SLOTS]; /* The offset of each object's frame_dummy. */
};

static inline struct cg_level cg_skipped_level(struct cg_level caller)
{
	caller.skipped = CG_MIN(caller.skipped + 1U, CG_CALL_GAP) & CG_CALL_GAP;
	caller.flags &= CG_LEVEL_HANDLER | CG_LEVEL_WAS_LEAF | CG_LEVEL_ENTRY;
	return caller;
}

/* The chunk has room: cg_nesting_run reserves for the worst case. */
static inline void cg_add_call(struct cg_calls *to, struct cg_call call)
{
	to->at[to->count++] = call;
}

/* nesting.c */
/* Makes levels 0 to `depth` valid, marking those that had no line as skipped. */
bool cg_reach_level(struct cg_nesting *nesting, uint32_t depth);
bool cg_place_call(struct cg_nesting *nesting, struct cg_event event, uint64_t line);
/* Interns nesting->scratch. */
bool cg_name_scratch(struct cg_nesting *nesting, uint32_t *key);

/* shortcuts.c */
/* Places calls up to the first event that needs thought. Returns how many. */
size_t cg_take_known_calls(struct cg_nesting *nesting, const struct cg_event *events, size_t count);
/* As cg_place_call, on the current line. */
bool cg_place_and_remember(struct cg_nesting *nesting, struct cg_event event);

/* program.c: places a call whose logged parent is levels[depth - 1], and returns its own level. */
struct cg_level cg_place_in_program(struct cg_nesting *nesting, struct cg_event event,
				    uint64_t line);

/* Shows the supposed hook after all, if the event is a call that no hook makes. */
bool cg_judge_supposed_hook(struct cg_nesting *nesting, struct cg_event event);

/* linkage.c */
enum cg_placement {
	CG_AS_LOGGED,
	CG_AS_LOGGED_FOR_CERTAIN,
	CG_LIFTED_FOR_CERTAIN, /* The level above is a stub, not the frame that last stood there. */
	CG_LIFTED,             /* Most likely so. */
	CG_LIFTED_ONCE,        /* Likewise, but that frame may well still be open. */
};

/* Learns from a call how its caller is linked, and judges whether the log shows its true parent. */
enum cg_placement cg_judge_call(struct cg_nesting *nesting, struct cg_function *callee,
				uint32_t depth);
void cg_settle_linkage(struct cg_nesting *nesting, uint16_t object, enum cg_linkage linkage);

/* Whether an object may have called the runtime unseen, as it turned out. */
bool cg_may_hide_calls(const struct cg_nesting *nesting);

/* signals.c */
bool cg_signal_starts(struct cg_nesting *nesting, uint32_t number);
bool cg_signal_ends(struct cg_nesting *nesting);
bool cg_signal_handler(struct cg_nesting *nesting, uint32_t symbol);
/* Places a call that is made while a signal is being handled. */
bool cg_call_in_handler(struct cg_nesting *nesting, struct cg_event event);
/* Places whatever was waiting for the thread's next call. */
bool cg_settle_signals(struct cg_nesting *nesting);

/* syscalls.c */
bool cg_place_syscall(struct cg_nesting *nesting, uint32_t symbol);

#endif
