/* The records of input and output in the stream that protocol.h describes. */
#ifndef CG_WIRE_TRANSFERS_H
#define CG_WIRE_TRANSFERS_H

/*
 * A piece of input or output. Unless a comment says otherwise, the name is an absolute path, or one
 * of stdin, stdout and stderr. Dumps have these numbers too.
 */
enum cg_transfer_kind {
	CG_TRANSFER_BYTES,  /* At the offset in the number. */
	CG_TRANSFER_MORE,   /* Bytes that follow the last. None are the end of input. */
	CG_TRANSFER_SIZE,   /* Input ends at the number, or a file is given that size. */
	CG_TRANSFER_UNSEEN, /* Bytes pass unseen: the number is a cg_unseen. Any name, or none. */
	/* Of output alone: */
	CG_TRANSFER_MOVED, /* To the path in the bytes. The number is 1 for a folder. */
	CG_TRANSFER_REMOVED,
	/* Of input alone: */
	CG_TRANSFER_CHANGED, /* The run has written, made or removed it. */
	/* The bytes name a system call, and the number is its error or 0. The name may be empty. */
	CG_TRANSFER_OUTCOME,
	CG_TRANSFER_LIBRARY, /* It is loaded. The number is a hash of the file. */
	/* The name is a variable's, and the bytes are its value. The number is 0 if it is unset. */
	CG_TRANSFER_VARIABLE,
	CG_TRANSFER_LOCALE_VARIABLE, /* The same, if it is read to choose a locale. */
	CG_TRANSFER_LOCALE,          /* The same for a call that sets a locale, and its result. */
	CG_TRANSFER_KINDS,

	CG_TRANSFER_AT_EXIT = 0x80,   /* Added once the process has called exit. */
	CG_TRANSFER_MAX_BYTES = 3072, /* In one record of a file's or a stream's bytes. */
};

enum cg_unseen {
	CG_UNSEEN_MAPPED,
	CG_UNSEEN_IN_KERNEL, /* As from one pipe to another. */
	CG_UNSEEN_QUEUED,    /* By io_uring or io_submit. */
	CG_UNSEEN_SOCKET,
	CG_UNSEEN_REASONS,
};

#endif
