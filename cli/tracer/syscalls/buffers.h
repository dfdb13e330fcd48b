/* Which call put which bytes into a buffer of glibc's stdio, since another call writes them out. */
#ifndef TRACER_BUFFERS_H
#define TRACER_BUFFERS_H

#include "core.h"

/* What is known of the buffer in front of one descriptor. Zeroed has none. */
struct buffer {
	Addr file;       /* The FILE. */
	ThreadId writer; /* Of the bytes up to `end`. */
	SizeT end;       /* 0 if no call has been named since the buffer was emptied. */
};

/* A function such as printf starts to add to the FILE there, in any number of pieces. Since glibc
 * 2.37 it makes no call for those. In all of these, 0 stands for stdout. */
void printing_starts(Addr function, Addr sp, Addr file);
void printing_ends(Addr address);
/* The running thread is about to add bytes to the FILE there. */
void note_buffering(Addr address, SizeT length);
/* Around the records of a write from `address`, which may be emptying the descriptor's buffer. */
Bool before_flush(Int fd, Addr address, SizeT length);
void after_flush(Int fd, SizeT length);

#endif
