/* What each of the program's descriptors stands for. */
#ifndef TRACER_DESCRIPTORS_H
#define TRACER_DESCRIPTORS_H

#include "syscalls/buffers.h"
#include "syscalls/file_names.h"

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
	Bool has_offsets;
	Bool is_noise; /* Its content does not count as input: /proc, the program itself. */
	Bool is_random;
	Bool was_written;
	ULong file_id;
	ULong listed; /* Of a folder: the bytes of the names that have been read. */
	struct buffer buffer;
};

void descriptors_init(void);
void descriptors_before_exec(void);
/* After a system call that succeeded. */
void descriptors_after_syscall(UInt number, const UWord *arguments, Int result);
/* Follows the links that the path ends in. Returns the descriptor that it then stands for, as
 * /dev/stderr does, or -1. */
Int follow_links(struct path *path);
/* `original` is what follow_links gave. */
void descriptor_was_opened(Int fd, Int original, Bool is_for_writing);

/* Never NULL. Valid until the process ends. */
struct descriptor *descriptor_of(Int fd);
/* Another descriptor to read the same file by, or -1. */
Int reopen(Int fd);

#endif
