/* Sends the records of input and output, as enum cg_transfer_kind describes them. */
#ifndef TRACER_NOTES_H
#define TRACER_NOTES_H

#include "core.h"

/* `way` is CG_RECORD_INPUT or CG_RECORD_OUTPUT. Nothing is sent unless that is kept. */
Bool is_kept(enum cg_record_kind way);
void send_transfer(enum cg_record_kind way, enum cg_transfer_kind kind, const HChar *name,
		   ULong number, const void *bytes, SizeT length);
/* The same with a text, unless this process has said just that before: a loop may call getenv. */
Bool send_note(enum cg_record_kind way, enum cg_transfer_kind kind, const HChar *name, ULong number,
	       const HChar *text);
/* This is sent whatever is kept. The path may be NULL, and `use` is of enum cg_path_use. */
void send_path_use(const HChar *path, UInt use);
/* False if this process has asked about the hash before. */
Bool is_news(ULong hash);
/* What is sent from now on belongs to the end of the process. */
void note_exit(void);

ULong hash_bytes(ULong hash, const void *bytes, SizeT length);

#endif
