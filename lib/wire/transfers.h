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
	CG_TRANSFER_MOVED, /* Dumps of version 2 have these two in place of STATE. To the path in
			      the bytes. The number is 1 for a folder. */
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
	/* Input of these kinds may differ between equal runs, without harm. */
	CG_TRANSFER_LISTING,   /* Like BYTES and SIZE, of a folder's names, one a line. */
	CG_TRANSFER_FILE_TIME, /* Of the last change, in nanoseconds. */
	CG_TRANSFER_FILE_SIZE,
	CG_TRANSFER_CLOCK,  /* The time of day, in seconds. The name is the system call's. */
	CG_TRANSFER_RANDOM, /* A few bits of a hash of the bytes. Likewise. */
	/*
	 * Who wrote output. A file's content comes later, from the file system.
	 * WROTE: at the offset in the number. The bytes are three u64: the length, the file's id,
	 * and 1 if the call named no offset. With no length it has made, emptied or removed the
	 * file. BUFFERED: from the offset in the number on, a buffer of stdio holds what this call
	 * wrote. The bytes are the buffer's u64 id, and a u64 that is 0 if the call is not known
	 * after all. FLUSH: the thread's next write empties the buffer whose id is the number.
	 */
	CG_TRANSFER_WROTE,
	CG_TRANSFER_BUFFERED,
	CG_TRANSFER_FLUSH,
	/* What the run left at a path that it touched. The number is the id of the file, and the
	 * bytes are a u64 for each cg_state_field. The content follows as BYTES: for a link, its
	 * target. */
	CG_TRANSFER_STATE, /* One without a name follows the last. */
	/* It is sent whatever is kept, for record/footprint.h. The number is a cg_path_use. */
	CG_TRANSFER_PATH,
	CG_TRANSFER_KINDS,

	CG_TRANSFER_AT_EXIT = 0x80,   /* Added once the process has called exit. */
	CG_TRANSFER_MAX_BYTES = 3072, /* In one record of a file's or a stream's bytes. */
};

enum cg_buffered_by {
	CG_BUFFERED_BY_CALL,
	CG_BUFFERED_BY_THREAD, /* By this one and later calls of the thread. */
	CG_BUFFERED_BY_UNKNOWN,
};

enum cg_path_use {
	CG_PATH_SEEN = 1,    /* What was there, or that nothing was, made a difference to a call. */
	CG_PATH_LISTED = 2,  /* The names in the folder were read. */
	CG_PATH_TOUCHED = 4, /* A call set out to make, write or remove it. */
	CG_PATH_LEFT_CHANGED = 8,          /* When the run ended, it was not as it had been. */
	CG_PATH_READ = 16,                 /* With SEEN: it was opened to be read. */
	CG_PATH_LEFT_MADE_OR_REMOVED = 32, /* With LEFT_CHANGED: not even its type was the same. */
	CG_PATH_MISSED = 64, /* With SEEN, and only in callgrind's logs: that call failed. */
};

enum cg_file_type {
	CG_FILE_ABSENT,
	CG_FILE_REGULAR,
	CG_FILE_FOLDER,
	CG_FILE_LINK,
	CG_FILE_SPECIAL, /* A FIFO, a socket or a device. */
	CG_FILE_TYPES,
};

enum cg_state_field {
	CG_STATE_TYPE,
	CG_STATE_FLAGS,
	CG_STATE_MODE, /* The permissions. */
	CG_STATE_UMASK,
	CG_STATE_START, /* The offset from which those of its content count. */
	CG_STATE_SIZE,  /* Counted from there. */
	CG_STATE_FIELDS,
};

enum cg_state_flag {
	CG_STATE_IS_CHANGED = 1,
	CG_STATE_HAS_NEW_MODE = 2,
	CG_STATE_HAD_CONTENT = 4, /* Before the run, a file with some bytes was there. */
	CG_STATE_IS_ADDED_TO = 8, /* Those are untouched, and the content is what follows them. */
	CG_STATE_IS_PARTIAL =
		16, /* The content is only the part of a large file that was written. */
};

enum cg_unseen {
	CG_UNSEEN_MAPPED,
	CG_UNSEEN_IN_KERNEL, /* As from one pipe to another. */
	CG_UNSEEN_QUEUED,    /* By io_uring or io_submit. */
	CG_UNSEEN_SOCKET,
	CG_UNSEEN_UNREADABLE,
	CG_UNSEEN_TOO_LARGE,
	CG_UNSEEN_TOO_MANY,
	CG_UNSEEN_REASONS,
};

#endif
