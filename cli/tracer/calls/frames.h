/* A thread's shadow stack: its open frames and running signal handlers, as the reader is told. */
#ifndef TRACER_FRAMES_H
#define TRACER_FRAMES_H

#include "calls/targets.h"
#include "stream.h"

struct frame {
	/* The stack pointer on entry, where the return address is. The frame is over once the stack
	 * pointer is above it. A frame that was entered by a jump shares its parent's. */
	Addr sp;
	struct target *target;
};

/* One of the program's stacks that a thread has frames on. */
struct stack {
	Addr low;  /* The stack pointer when the thread went on to the next stack. */
	Addr high; /* The stack pointer on arrival. */
	UInt base; /* The depth of the last frame on the stacks before it. */
	Bool is_for_signal;
};

struct handler {
	struct target *target; /* NULL until it starts. */
	Addr sp;
	Addr interrupted_sp, interrupted_left_sp;
	UInt base; /* The depth of the interrupted frame. */
	UInt signal;
	Word stack_count;
};

struct thread {
	struct frame *frames; /* By depth. The first is not a call, and never ends. */
	UInt depth, capacity;
	UInt sent_depth; /* Returns are sent with the next record that needs them. */
	UInt floor;      /* The innermost stack's base, or the innermost handler's if deeper. */
	Addr left_sp;    /* What the stack pointer was before it was loaded, or 0. */
	XArray *stacks, *handlers; /* Outermost first. */
};

/* A copy of the running thread's, at a fixed address for speed. */
extern struct thread running;

void start_frames(Addr ip, Addr sp);
void free_frames(void);

void send_returns(void);
void push_frame_slowly(struct target *target, Addr sp);
/* Ends the frames beyond a depth, and the handlers that interrupted them. */
void pop_frames(UInt depth);
/* Ends the current stack's frames that lie below `sp`. Returns whether there were any. */
Bool unwind_frames(Addr sp);

/* The thread goes on to another stack, with no frames there yet. */
void push_stack(Addr left_sp, Addr high, Bool is_for_signal);
/* Ends the innermost stack, with its frames and handlers. */
void pop_stack(void);

void signal_arrives(UInt signal, Addr sp);
/* The thread is about to run there. If a signal has just arrived, that is its handler. */
void note_handler(Addr ip, Addr sp);
void signal_returns(void);
void end_handlers(void);

/* In a forked child: tells the reader what is open. */
void resend_frames(void);
/* The function that is running: that of the innermost frame or handler. */
struct target *running_function(void);

/* Whether mkstemp or a similar function is making the thread's system call. */
Bool is_inventing_file_name(void);

/* Whether the frame takes one record and no memory, as nearly all do. */
static inline Bool is_easy_push(const struct target *target)
{
	return target->announced && running.depth + 1 < running.capacity &&
	       running.sent_depth - running.depth <= CG_RECORD_LAST_CALL;
}

static inline void push_easy_frame(struct target *target, Addr sp)
{
	const UInt ended = running.sent_depth - running.depth;
	running.sent_depth = ++running.depth;
	running.frames[running.depth] = (struct frame){ sp, target };
	send_record(ended, target->id);
}

static inline void push_frame(struct target *target, Addr sp)
{
	if (LIKELY(is_easy_push(target)))
		push_easy_frame(target, sp);
	else
		push_frame_slowly(target, sp);
}

#endif
