/*
 * What the run leaves behind. Each process notes the paths that it touches in a list that all
 * share. When the run ends, their state is taken from the file system.
 */
#ifndef TRACER_CHANGES_H
#define TRACER_CHANGES_H

#include "core.h"

#define END_OF_FILE (~0ULL >> 2)

/* `list` is the descriptor that an earlier image passed on, or -1 to start a list. */
void changes_init(Int list, Bool is_first_process);
/* Lets the list's descriptor outlive an exec, or not, and returns it. */
Int keep_changes_across_exec(Bool keeps);
Bool is_first_process(void);

/* Before a call that may change what is at the path. */
void note_touch(const HChar *path);
/* After a call that has written, cut off or replaced these bytes of the file. */
void note_change(const HChar *path, ULong start, ULong end);
/* As the process ends. */
void send_final_states(void);

/* The same under each of a file's names, and for as long as it exists. */
ULong file_id(ULong device, ULong inode);

#endif
