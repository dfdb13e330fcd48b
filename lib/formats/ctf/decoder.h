/* Pulls the events of CTF traces in order of time. All that knows libbabeltrace2 is behind this. */
#ifndef CG_CTF_DECODER_H
#define CG_CTF_DECODER_H

#include "formats/ctf/folder.h"

/* The fields that mean something to us, in an event's payload or its contexts. */
enum cg_ctf_field {
	CG_CTF_PID,
	CG_CTF_TID,

	CG_CTF_NAME,
	CG_CTF_OBJECT,
	CG_CTF_DEPTH,
	CG_CTF_THREAD,
	CG_CTF_USE,
	CG_CTF_LINE,
	CG_CTF_OFFSET,
	CG_CTF_FLAGS,

	CG_CTF_ADDRESS,
	CG_CTF_BASE,
	CG_CTF_SIZE,
	CG_CTF_PATH,
	CG_CTF_IS_PIC,
	CG_CTF_BUILD_ID,

	CG_CTF_NUMBER,
	CG_CTF_RESULT,
	CG_CTF_FIRST_PATH,
	CG_CTF_SECOND_PATH,
	CG_CTF_FIELDS
};

/* One event, lent for the length of a callback. */
struct cg_ctf_record {
	uint32_t type;                    /* From 0, in order of declaration. */
	uint32_t present;                 /* A bit for each field. */
	uint64_t numbers[CG_CTF_FIELDS];  /* 0 where absent. A signed one keeps its bits. */
	const char *texts[CG_CTF_FIELDS]; /* NULL where absent. An array of bytes is in hex. */
};

static inline bool cg_ctf_has(const struct cg_ctf_record *record, enum cg_ctf_field field)
{
	return (record->present >> field & 1) != 0;
}

struct cg_ctf;

/* Each returns false to stop the decoder, having left its reason in the error. */
struct cg_ctf_handler {
	/* An entry of a trace's environment, if it is there: tracer_name, machine, then those of an
	 * export in their order. Numbers come as text. */
	bool (*setting)(struct cg_ctf *ctf, const char *key, const char *value);
	/* The next type of event. All of a stream's types come before its records. */
	bool (*declare)(struct cg_ctf *ctf, const char *name);
	bool (*record)(struct cg_ctf *ctf, const struct cg_ctf_record *record);
	/* The tracer dropped events or packets; `count` is 0 if it does not say how many. */
	bool (*loss)(struct cg_ctf *ctf, uint64_t count, const char *unit);
};

struct cg_ctf_decoder;

/* Borrows its arguments, and leaves any failure in `err`. It takes the first step at once. */
struct cg_ctf_decoder *cg_ctf_decoder_new(const char *label, const struct cg_ctf_traces *traces,
					  const struct cg_ctf_handler *handler, struct cg_ctf *ctf,
					  struct cgdiff_error *err);
void cg_ctf_decoder_free(struct cg_ctf_decoder *decoder);
/* Hands a few more records over. False after the last, and on failure. */
bool cg_ctf_decoder_step(struct cg_ctf_decoder *decoder);

#endif
