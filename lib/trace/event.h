/* What a trace holds, as it was logged: the output of every reader and the content of a dump. */
#ifndef CG_EVENT_H
#define CG_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "cgdiff.h"

/* A level 1 log shows every deeper call at this depth. */
#define CG_DEPTH_CAP 40
#define CG_MAX_DEPTH 1000000U
#define CG_MAX_THREADS 1000000U

/* The numbers are those of cgdiff-dump(5). Each comment says what `value` holds. */
enum cg_event_kind {
	CG_EVENT_CALL = 0,        /* A symbol. Closes every frame at its depth or more. */
	CG_EVENT_CAPPED_CALL = 1, /* A symbol, called at its depth or deeper. */
	CG_EVENT_VIEWED_CALL = 2, /* A symbol that a view has already named and placed. */
	CG_EVENT_LINES = 3,       /* How many lines to move on, or back if its depth is 1. */
	CG_EVENT_THREAD = 4,      /* The number of the thread that later events belong to. */
	CG_EVENT_SIGNAL = 5,      /* The number of a signal whose handler starts. */
	CG_EVENT_HANDLER = 6,     /* The symbol of the handler that has just ended. */
	CG_EVENT_SIGNAL_END = 7,  /* The number of a signal whose handler has ended. */
	CG_EVENT_BREAK = 8,       /* Nothing. The trace has a gap: open frames are unknown. */
	CG_EVENT_RETURN = 9,      /* Nothing. Closes deeper frames. No parent is then a guess. */
	CG_EVENT_SYSCALL = 10,    /* A symbol, as trace/syscall.h describes. */
	CG_EVENT_FLAGS = 11,      /* The cg_call flags of the viewed calls that follow. */
	CG_EVENT_NEW_THREAD = 12, /* Which use of the current number starts, from 1. */
	CG_EVENT_SAME_STACK = 13, /* Nothing. The next call has its parent's stack pointer. */
	CG_EVENT_EXEC = 14,       /* Nothing. The process starts anew, in thread 1. */
	CG_EVENT_PROCESS = 15,    /* The index of the process that later events belong to. */
	CG_EVENT_PATH = 16,       /* The number of the path that a frame took. */
	/* The value of each of these is the length of its payload. */
	CG_EVENT_ARGUMENTS = 17,
	CG_EVENT_RESULT = 18,
	CG_EVENT_INPUT = 19,
	CG_EVENT_OUTPUT = 20,
	CG_EVENT_READING = 21, /* A value that differs between any two runs: a clock, a pid. */
	CG_EVENT_SIGNATURE = 22,
	CG_EVENT_STEP = 23,
	CG_EVENT_KINDS,
};

enum cg_event_trait {
	CG_IS_CALL = 1,
	CG_HAS_SYMBOL = 2,  /* Its value is a symbol. */
	CG_HAS_PAYLOAD = 4, /* Its value is a length, and that many bytes fill the next events. */
	/* It says what one function did, so it is dropped where that function is not compared. */
	CG_NEEDS_FRAME = 8,
	/* Other events refer to it. The definitions of each kind are numbered from 0. */
	CG_IS_DEFINITION = 16,
	CG_IS_OPTIONAL = 32, /* An older cgdiff, which does not know the kind, may skip it. */
};

#define CG_DETAILED_ASPECTS                                                                        \
	(CGDIFF_ASPECT_INPUT | CGDIFF_ASPECT_VALUES | CGDIFF_ASPECT_BRANCHES | CGDIFF_ASPECT_OUTPUT)

/*
 * All that tells the kinds apart, short of their meaning. A kind without a row has no traits. An
 * event that some aspect needs is called a detail, and belongs to the open frame at its depth.
 * Every byte has an entry, so that no lookup needs a check.
 */
static const struct cg_event_class {
	uint16_t traits;  /* Of enum cg_event_trait. */
	uint16_t aspects; /* Of enum cgdiff_aspect. */
} cg_event_classes[UINT8_MAX + 1] = {
	[CG_EVENT_CALL] = { CG_IS_CALL | CG_HAS_SYMBOL, 0 },
	[CG_EVENT_CAPPED_CALL] = { CG_IS_CALL | CG_HAS_SYMBOL, 0 },
	[CG_EVENT_VIEWED_CALL] = { CG_IS_CALL | CG_HAS_SYMBOL, 0 },
	[CG_EVENT_HANDLER] = { CG_HAS_SYMBOL, 0 },
	[CG_EVENT_SYSCALL] = { CG_HAS_SYMBOL, 0 },
	[CG_EVENT_PATH] = { CG_NEEDS_FRAME, CGDIFF_ASPECT_BRANCHES },
	[CG_EVENT_ARGUMENTS] = { CG_HAS_PAYLOAD | CG_NEEDS_FRAME, CGDIFF_ASPECT_VALUES },
	[CG_EVENT_RESULT] = { CG_HAS_PAYLOAD | CG_NEEDS_FRAME, CGDIFF_ASPECT_VALUES },
	[CG_EVENT_INPUT] = { CG_HAS_PAYLOAD, CGDIFF_ASPECT_INPUT },
	[CG_EVENT_OUTPUT] = { CG_HAS_PAYLOAD, CGDIFF_ASPECT_OUTPUT },
	[CG_EVENT_READING] = { CG_HAS_PAYLOAD, CG_DETAILED_ASPECTS },
	[CG_EVENT_SIGNATURE] = { CG_HAS_PAYLOAD | CG_IS_DEFINITION, CGDIFF_ASPECT_VALUES },
	[CG_EVENT_STEP] = { CG_HAS_PAYLOAD | CG_IS_DEFINITION, CGDIFF_ASPECT_BRANCHES },
};

/* The aspects that need an event of this kind. */
static inline uint32_t cg_aspects_of(enum cg_event_kind kind)
{
	return cg_event_classes[kind].aspects;
}

#define CG_MAX_PAYLOAD_BYTES 4096

/* A call stands on the current line, which starts at 1, and moves on to the next. */
struct cg_event {
	uint32_t value;
	uint32_t tag; /* Kind above depth, so that a plain call's tag is its depth. */
};

#define CG_KIND_SHIFT 24

static inline struct cg_event cg_event(enum cg_event_kind kind, uint32_t value, uint32_t depth)
{
	return (struct cg_event){ value, (uint32_t)kind << CG_KIND_SHIFT | depth };
}

static inline enum cg_event_kind cg_event_kind(struct cg_event event)
{
	return (enum cg_event_kind)(event.tag >> CG_KIND_SHIFT);
}

static inline uint32_t cg_event_depth(struct cg_event event)
{
	return event.tag & ((1U << CG_KIND_SHIFT) - 1);
}

static inline bool cg_event_has_trait(struct cg_event event, enum cg_event_trait trait)
{
	return (cg_event_classes[cg_event_kind(event)].traits & trait) != 0;
}

static inline bool cg_event_is_call(struct cg_event event)
{
	return cg_event_has_trait(event, CG_IS_CALL);
}

static inline bool cg_event_is_detail(struct cg_event event)
{
	return cg_aspects_of(cg_event_kind(event)) != 0;
}

static inline bool cg_event_needs_frame(struct cg_event event)
{
	return cg_event_has_trait(event, CG_NEEDS_FRAME);
}

static inline bool cg_event_is_definition(struct cg_event event)
{
	return cg_event_has_trait(event, CG_IS_DEFINITION);
}

static inline bool cg_event_has_symbol(struct cg_event event)
{
	return cg_event_has_trait(event, CG_HAS_SYMBOL);
}

/* How far it is to the next event. Every loop over events must step by this. */
static inline size_t cg_event_size(struct cg_event event)
{
	return cg_event_has_trait(event, CG_HAS_PAYLOAD)
		       ? 1 + (event.value + sizeof(event) - 1) / sizeof(event)
		       : 1;
}

/* The line after an event on `line`. */
static inline uint64_t cg_event_next_line(struct cg_event event, uint64_t line)
{
	if (cg_event_kind(event) != CG_EVENT_LINES)
		return line + cg_event_is_call(event);
	return cg_event_depth(event) ? line - event.value : line + event.value;
}

/* A reader stops filling at CG_BATCH_EVENTS. The margin lets it finish the line or the payload that
 * it is on. The calls fit a block of a tape, which can then take them without a copy. */
#define CG_BATCH_EVENTS 4000
#define CG_BATCH_MARGIN (64 + CG_MAX_PAYLOAD_BYTES / sizeof(struct cg_event))

struct cg_batch {
	size_t count;
	bool is_plain; /* Its reader vouches that only values have payloads, which saves a search.
			*/
	struct cg_event events[CG_BATCH_EVENTS + CG_BATCH_MARGIN];
};

static inline void cg_batch_clear(struct cg_batch *batch)
{
	batch->count = 0;
	batch->is_plain = false;
}

static inline void cg_batch_add(struct cg_batch *batch, enum cg_event_kind kind, uint32_t value,
				uint32_t depth)
{
	batch->events[batch->count++] = cg_event(kind, value, depth);
}

/* `length` is at most CG_MAX_PAYLOAD_BYTES. */
static inline void cg_batch_add_payload(struct cg_batch *batch, enum cg_event_kind kind,
					const void *payload, size_t length, uint32_t depth)
{
	struct cg_event *event = &batch->events[batch->count];
	const struct cg_event head = cg_event(kind, (uint32_t)length, depth);
	batch->count += cg_event_size(head);
	batch->events[batch->count - 1] = (struct cg_event){ 0 };
	*event = head;
	memcpy(event + 1, payload, length);
}

#endif
