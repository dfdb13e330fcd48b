/* The state that reader.c shares with the files that know one tracer each. See cgdiff-ctf(5). */
#ifndef CG_CTF_H
#define CG_CTF_H

#include "base/map.h"
#include "binary/elf.h"
#include "formats/ctf/decoder.h"
#include "formats/reader.h"
#include "trace/emitter.h"

/* How a type of CTF event is handled. */
struct cg_ctf_type {
	char *syscall;    /* Of perf: the name, or "" for the raw events. Otherwise NULL. */
	bool has_partner; /* The trace has both the entry and the exit of that system call. */
	bool (*take)(struct cg_ctf *ctf, const struct cg_ctf_record *record); /* NULL ignores it. */
};

struct cg_ctf_thread {
	uint32_t number;
	CG_ARRAY(uint64_t) stack; /* The addresses of the open functions. */
	struct cg_text syscall;   /* The one under way; empty if none. */
	bool awaits_exit, has_history;
};

/* A program or library, as a process has it mapped. */
struct cg_ctf_mapping {
	uint64_t pid, base, size;
	bool is_pic, opened;
	char *path, *build_id; /* NULL if the trace does not say. */
	struct cg_elf elf;     /* Closed if it cannot be read. */
};

struct cg_ctf {
	struct cg_source *source;
	struct cgdiff_error fault; /* Held back until the events before it have been handed over. */
	struct cg_ctf_decoder *decoder;
	CG_ARRAY(struct cg_ctf_type) types;
	CG_ARRAY(struct cg_event) events;
	size_t delivered;
	bool ended;

	struct cg_emitter emitter, place; /* The line and thread after the events so far, and those
					     of the next event. */
	uint32_t last_number;
	bool has_main_thread;
	CG_ARRAY(struct cg_ctf_thread) threads;
	struct cg_map thread_ids;

	/* exported.c */
	bool is_export;
	uint64_t stated_calls;
	uint32_t flags;
	struct cg_map uses; /* Of each thread number. */

	/* lttng.c */
	CG_ARRAY(struct cg_ctf_mapping) mappings;
	struct cg_map symbol_ids; /* By address, for the process `cached_pid`. */
	uint64_t cached_pid;
	bool is_lttng, started_late, lacks_threads;

	/* perf.c */
	bool is_x86_64, has_raw_syscalls;
};

/* events.c */
bool cg_ctf_emit(struct cg_ctf *ctf, enum cg_event_kind kind, uint32_t value, uint32_t depth);
/* Switches to the record's thread. The result is valid until the next call; NULL on failure. */
struct cg_ctf_thread *cg_ctf_enter_thread(struct cg_ctf *ctf, const struct cg_ctf_record *record);
/* Fails. `count` is 0 if it is not known. */
bool cg_ctf_lose(struct cg_ctf *ctf, uint64_t count, const char *unit);

/* Each claims the types of event that its tracer writes, by setting `take`. */
void cg_export_declare(struct cg_ctf_type *type, struct cg_span name);
void cg_lttng_declare(struct cg_ctf_type *type, struct cg_span name);
bool cg_perf_declare(struct cg_ctf *ctf, struct cg_ctf_type *type, struct cg_span name);

bool cg_export_setting(struct cg_ctf *ctf, const char *key, const char *value);
bool cg_export_conclude(struct cg_ctf *ctf);
bool cg_lttng_conclude(struct cg_ctf *ctf);
bool cg_perf_conclude(struct cg_ctf *ctf);

/* overwritten.c: adds to *packets those that LTTng dropped from the start of a trace. */
bool cg_lttng_count_overwritten(const struct cg_strings *trace, uint64_t *packets,
				struct cgdiff_error *err);
/* syscall_names.c: empty if x86-64 has no system call of that number. */
struct cg_span cg_x86_64_syscall(uint64_t number);

#endif
