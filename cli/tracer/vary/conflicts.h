/*
 * With --conflicts: finds the instructions at which two threads use one word, and one of them
 * writes it. Locks are not looked at: these are places worth a switch, not races. What the runtime
 * does is put down to the program's call of it.
 */
#ifndef TRACER_CONFLICTS_H
#define TRACER_CONFLICTS_H

#include "vary/incidents.h"

void conflicts_init(void);
void conflicts_thread_is_created(ThreadId child);
/* Before each statement is copied. */
void add_conflict_check(IRSB *block, const IRSB *original, Int index, const VexGuestLayout *layout);

void conflicts_thread_pauses(ThreadId tid);
/* Reports the thread's next use of a word that another has used since its last pause; or only its
 * next write. */
void report_next_conflict(ThreadId tid, Bool only_write);
void send_conflicts(void);

#endif
