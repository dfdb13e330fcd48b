/* Input and output at a system call: which paths it touches, and whether it fails. */
#ifndef TRACER_FILES_H
#define TRACER_FILES_H

#include "core.h"

void files_init(void);
/* The process is about to end. */
void files_at_exit(void);
void files_before_syscall(UInt number, const UWord *arguments);
/* `result` is minus the error's number on failure. */
void files_after_syscall(ThreadId tid, UInt number, const UWord *arguments, Long result);

#endif
