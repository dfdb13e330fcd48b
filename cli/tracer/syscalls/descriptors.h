/* What each of the program's descriptors stands for. */
#ifndef TRACER_DESCRIPTORS_H
#define TRACER_DESCRIPTORS_H

#include "core.h"

enum descriptor_kind {
	NOT_INSPECTED,
	STANDARD_STREAM, /* As the first process got it, wherever it points. */
	REGULAR_FILE,
	NAMED_STREAM, /* A FIFO or a terminal. */
	SOCKET,
	UNNAMED, /* A pipe, a deleted file, /dev/null: nothing outside the run sees it. */
};

struct descriptor {
	enum descriptor_kind kind;
	HChar *name;   /* An absolute path, or stdin, stdout or stderr; else NULL. */
	UInt standard; /* Which standard stream it is. */
	Bool has_offsets, appends;
	Bool is_noise; /* Its content does not count as input: /proc, random bytes, the program
			  itself. */
	Bool was_written;
};

void descriptors_init(void);
void descriptors_before_exec(void);
/* After a system call that succeeded. */
void descriptors_after_syscall(UInt number, const UWord *arguments, Int result);
/* `path` is absolute, or NULL. */
void descriptor_was_opened(Int fd, const HChar *path, Bool is_for_writing);
/* `to` is NULL if the file was removed. */
void descriptors_follow_rename(const HChar *from, const HChar *to);

/* Never NULL. Valid until the process ends. */
struct descriptor *descriptor_of(Int fd);
/* Another descriptor to read the same file by, or -1. */
Int reopen(Int fd);

#endif
