/*
 * What a trace says about its run, as an ordered list of keys and values. A dump stores the list
 * as it is, so a new fact needs no new format. cgdiff-dump(5) describes each key.
 */
#ifndef CG_FACTS_H
#define CG_FACTS_H

#include "base/text.h"

#define CG_FACT_COMMAND "command"
#define CG_FACT_ENDING "ending"
#define CG_FACT_SIGNAL "signal"
#define CG_FACT_CRASH_REPORT "crash-report"
#define CG_FACT_EXIT_STATUS "exit-status"
#define CG_FACT_LIMIT "limit"
#define CG_FACT_STUCK "stuck"   /* The run had ceased to make calls when it was cut off. */
#define CG_FACT_CHOSEN "chosen" /* A kind of limit that the user asked for, which is no hole. */
/* A limit as dumps of versions 1 and 2 store it. A doubt alone marks guessed callers. */
#define CG_FACT_WARNING "warning"
#define CG_FACT_DOUBT "doubt"
#define CG_FACT_SHARED_LINE "shared-line"
#define CG_FACT_OBJECT "object"
#define CG_FACT_IDENTITY "identity"
#define CG_FACT_COMPILER "compiler"
#define CG_FACT_PARTIAL "partial"
#define CG_FACT_RETURNS "returns"
#define CG_FACT_RULE "rule"
#define CG_FACT_VALUE_RULE "value-rule"
#define CG_FACT_VIEW "view"
#define CG_FACT_VIEW_VERSION "view-version"
#define CG_FACT_VIEW_CHANGED "view-changed"
/* The view showed functions of the runtime as callbacks. */
#define CG_FACT_CALLBACKS "callbacks"
#define CG_FACT_LEFT_OUT "left-out"
#define CG_FACT_UNSURE "unsure"
#define CG_FACT_ENVIRONMENT "environment"
#define CG_FACT_PIN "pin"
#define CG_FACT_SCHEDULE "schedule"
#define CG_FACT_VARY "vary"
#define CG_FACT_ALONGSIDE "alongside"
#define CG_FACT_TRACER "tracer"
#define CG_FACT_KEEPS "keeps"
#define CG_FACT_CAPPED "capped"
#define CG_FACT_EXEC "exec"
#define CG_FACT_CHILDREN "children"
#define CG_FACT_SIGCHLD "sigchld"
#define CG_FACT_PROCESS "process"
#define CG_FACT_PROCESS_ENDING "process-ending"
#define CG_FACT_LOGS "logs"
#define CG_FACT_LOST_AT_EXEC "lost-at-exec"

/* Zeroed is empty. */
struct cg_facts {
	struct cg_strings entries; /* Each is "key=value". */
};

static inline struct cg_span cg_fact_key(const char *entry)
{
	return (struct cg_span){ entry, strcspn(entry, "=") };
}

bool cg_facts_add(struct cg_facts *facts, const char *key, struct cg_span value,
		  struct cgdiff_error *err);
/* Whether any limit of this kind is among them. */
bool cg_facts_have_doubt(const struct cg_facts *facts, enum cgdiff_doubt doubt);
/* The last value of a key, which overrides earlier ones, or NULL. */
const char *cg_facts_get(const struct cg_facts *facts, const char *key);
/* Each value of a key in turn, then NULL. *position starts at 0. */
const char *cg_facts_next(const struct cg_facts *facts, const char *key, size_t *position);

enum cgdiff_ending cg_facts_ending(const struct cg_facts *facts);
/* Removes all that tells how the run ended. */
void cg_facts_drop_ending(struct cg_facts *facts);

/* CGDIFF_DOUBT_OTHER if there is none of this name. */
enum cgdiff_doubt cg_doubt_named(struct cg_span name);
/* The enum cgdiff_aspect of this name, or 0. */
uint32_t cg_aspect_named(struct cg_span name);

/* "SIGSEGV", by Linux's numbering; NULL if it has no name. */
const char *cg_signal_name(uint32_t number);

#endif
