/* The state that the parts of the tracer's reader share. protocol.h describes the stream. */
#ifndef CG_TRACER_H
#define CG_TRACER_H

#include "formats/crash_report.h"
#include "formats/log/paths.h"
#include "formats/log/unread.h"
#include "formats/reader.h"
#include "formats/valgrind_limits.h"
#include "trace/emitter.h"
#include "wire/protocol.h"

/* Added to the symbol of a target such as mkstemp. */
#define CG_TARGET_INVENTS_PATH 0x80000000U

struct cg_traced_thread {
	uint32_t number;
	uint32_t use; /* Which thread with this number it is, from 1. */
	uint32_t depth;
	bool returned; /* To `depth`, and no event has said so yet. */
	bool ended;
	struct cg_text syscall; /* The one whose result is still to come. */
};

/* A process that has not ended yet. */
struct cg_traced_process {
	uint32_t pid, index, parent_index;
	CG_ARRAY(uint32_t) targets;    /* Their symbols. */
	CG_ARRAY(uint32_t) objects;    /* Their ids in `paths`. */
	CG_ARRAY(uint32_t) paths;      /* Their ids in `steps`. */
	CG_ARRAY(uint32_t) signatures; /* By target: the id plus 1. */
	CG_ARRAY(struct cg_traced_thread) threads;
	size_t running; /* In `threads`. */
	struct cg_text data, command;
	struct cg_path_noise noise;
	bool has_execed;
	bool left_by_exec; /* Its image has ended in the middle of an exec. */
	bool sends_states; /* Past the cut, it has begun to send the states of its files. */
	char signal[CG_SIGNAL_NAME_BYTES]; /* The fatal one, once it is known. */
};

/* What Valgrind's text has said. */
struct cg_tracer_messages {
	struct cg_text line;           /* So far. */
	struct cg_crash_report report; /* Of the first process's fatal signal. */
	struct cg_text complaint;      /* The first line with which Valgrind gave up. */
	struct cg_unread unread;
	struct cg_valgrind_limits limits;
};

struct cg_tracer {
	struct cg_source *source;
	struct cg_batch *batch;
	CG_ARRAY(struct cg_traced_process *) processes;
	uint32_t process_count; /* With those that have ended. */
	struct cg_interner paths;
	struct cg_interner steps;      /* The definitions so far. */
	struct cg_interner signatures; /* Likewise. */
	struct cg_tracer_messages messages;
	uint64_t unrecorded_children;
	struct cg_text folder;    /* In which the run started. */
	uint64_t stream_bytes[3]; /* So far, of stdin, stdout and stderr. */

	/* The packet being read. */
	uint64_t offset;
	size_t bytes_left;
	uint32_t pid;
	struct cg_traced_process *process; /* NULL if the pid is not known. */

	struct cg_emitter emitted; /* But for its line, which no event here moves. */
	bool rested; /* A batch has been handed over since the buffered input ran out. */
	bool at_end;
	/* Unless 0, the offset at which the run was stopped. Any thread may set it. */
	_Atomic uint64_t cut_offset;
};

/* events.c */
/* Fails with a message that says what was wrong at the current record. */
bool cg_tracer_refuse(const struct cg_tracer *tracer, const char *harm, struct cgdiff_error *err);
/* Makes later events belong to a thread. */
void cg_tracer_select(struct cg_tracer *tracer, const struct cg_traced_process *process,
		      const struct cg_traced_thread *thread);
/* Returns are held back, since most are implied by the next call. This adds the event. */
void cg_tracer_settle_returns(struct cg_tracer *tracer, const struct cg_traced_process *process,
			      struct cg_traced_thread *thread);
/* Adds the event of the thread's waiting system call, if it has one. */
bool cg_tracer_finish_syscall(struct cg_tracer *tracer, const struct cg_traced_process *process,
			      struct cg_traced_thread *thread, int64_t result,
			      struct cgdiff_error *err);
/* Adds a detail of the running thread's innermost frame, or a definition. */
bool cg_tracer_add_detail(struct cg_tracer *tracer, enum cg_event_kind kind, struct cg_span payload,
			  struct cgdiff_error *err);
/* Takes from the front of a record's data, or returns false. */
bool cg_tracer_take_number(struct cg_span *data, uint64_t *number);

static inline struct cg_traced_thread *cg_running_thread(const struct cg_traced_process *process)
{
	return &process->threads.at[process->running];
}

/* records.c */
/* The base name of an object of the process; `number` is in range. */
struct cg_span cg_tracer_object_name(const struct cg_tracer *tracer, uint64_t number);

/* These are nearly all of a stream. */
static inline bool cg_is_frequent_record(enum cg_record_kind kind)
{
	return kind <= CG_RECORD_RETURN || kind == CG_RECORD_PATH;
}

/* Reads the frequent ones at the front of `count` records, and says how many there were. */
bool cg_tracer_read_calls(struct cg_tracer *tracer, const char *records, size_t count,
			  size_t *taken, struct cgdiff_error *err);
/* Reads any other record of a known process, but for those below. */
bool cg_tracer_read_record(struct cg_tracer *tracer, enum cg_record_kind kind, uint32_t value,
			   struct cg_span data, struct cgdiff_error *err);

/* paths.c */
bool cg_tracer_read_step(struct cg_tracer *tracer, uint32_t number, struct cg_span data,
			 struct cgdiff_error *err);
bool cg_tracer_read_longer_path(struct cg_tracer *tracer, uint32_t number, struct cg_span data,
				struct cgdiff_error *err);

/* values.c */
bool cg_tracer_read_signature(struct cg_tracer *tracer, uint32_t target, struct cg_span data,
			      struct cgdiff_error *err);
bool cg_tracer_read_values(struct cg_tracer *tracer, enum cg_event_kind kind, uint32_t frames_above,
			   struct cg_span data, struct cgdiff_error *err);

/* processes.c */
/*
 * To end an image takes an event for each system call that waits. So these may fill the batch and
 * return false with no error; they are then called again.
 */
bool cg_tracer_start(struct cg_tracer *tracer, uint32_t version, struct cgdiff_error *err);
bool cg_tracer_fork(struct cg_tracer *tracer, uint32_t parent_pid, struct cgdiff_error *err);
/* With CGDIFF_ENDING_UNKNOWN, the process has not said how it ended. */
bool cg_tracer_end(struct cg_tracer *tracer, struct cg_traced_process *process,
		   enum cgdiff_ending ending, uint32_t exit_status, struct cgdiff_error *err);
bool cg_tracer_conclude(struct cg_tracer *tracer, struct cgdiff_error *err);

bool cg_tracer_read_command(struct cg_tracer *tracer, struct cg_span words,
			    struct cgdiff_error *err);
bool cg_tracer_note_unrecorded_child(struct cg_tracer *tracer, struct cgdiff_error *err);
struct cg_traced_process *cg_tracer_find(const struct cg_tracer *tracer, uint64_t pid);
void cg_traced_process_free(struct cg_traced_process *process);

/* transfers.c */
bool cg_tracer_read_folder(struct cg_tracer *tracer, struct cg_span data, struct cgdiff_error *err);
bool cg_tracer_read_transfer(struct cg_tracer *tracer, enum cg_event_kind way, uint32_t kind,
			     struct cg_span data, struct cgdiff_error *err);

/* messages.c */
/* Reads a piece of Valgrind's text, which may start and end anywhere in a line. */
bool cg_tracer_read_text(struct cg_tracer *tracer, struct cg_span text, struct cgdiff_error *err);

#endif
