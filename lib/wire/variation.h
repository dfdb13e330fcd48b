/*
 * What the tracer says of a run that it varies, in FACT records. Dumps keep these facts as they
 * are.
 *
 * A choice is one thing that a seed changes: a switch of threads, or the bytes left in one kind of
 * block or frame. Given a list of choices, the tracer makes only those.
 *
 * A seed's digits from CG_SEEDS_PER_SITE upwards name an instruction, and threads are then
 * interrupted only there: at first about once in 2 to the power of its last digit. So the seed
 * alone repeats a run, though finding that instruction took another.
 */
#ifndef CG_WIRE_VARIATION_H
#define CG_WIRE_VARIATION_H

/* The number of a choice that was made. */
#define CG_FACT_CHOICE "choice"
/* An instruction at which threads use the same memory, and one of them writes: its number as a seed
 * gives it, a space, and how often it ran. */
#define CG_FACT_CONFLICT "conflict"
/* Fields between tabs: a cg_incident, a thread, another thread or 0, and a variable or nothing.
 * Then three for each frame, innermost first: its object's base name, the link-time address in hex,
 * and its function. */
#define CG_FACT_INCIDENT "incident"

/* In place of a signal's name, for a process that the tracer has ended. */
#define CG_DEADLOCK "deadlock"

enum {
	CG_SEEDS_PER_SITE = 100000,
	CG_GAP_LEVELS = 10,
	CG_MOST_INCIDENT_FRAMES = 24
};

/* Two sites stand for many: a lost wakeup or a deadlock needs a switch just before such a call. */
enum cg_function_site {
	CG_SITE_OF_WAITS = 1, /* At a condition variable or a semaphore. */
	CG_SITE_OF_LOCKS,
	CG_FIRST_PLAIN_SITE
};

/* Dumps have these numbers. */
enum cg_incident {
	CG_INCIDENT_INTERRUPTED, /* The thread could have gone on. */
	CG_INCIDENT_SPLIT,       /* The same, between the load and the store of one instruction. */
	CG_INCIDENT_OVERTAKES,   /* It runs before its turn. */
	CG_INCIDENT_READ,        /* What a thread did to the variable while the other was off, */
	CG_INCIDENT_WROTE,
	CG_INCIDENT_THEN_READS, /* and what that one did to it afterwards. */
	CG_INCIDENT_THEN_WRITES,
	CG_INCIDENT_LOCKS, /* In a deadlock: it waits for a mutex that the other holds, */
	CG_INCIDENT_JOINS, /* or for the other to end, */
	CG_INCIDENT_WAITS, /* or for something else. */
	CG_INCIDENT_BLOCK, /* A block from malloc is filled with other bytes. */
	CG_INCIDENT_FRAME, /* Likewise, a frame. */
	CG_INCIDENTS
};

#endif
