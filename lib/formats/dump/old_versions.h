/*
 * All that the dump reader does only for what releases 0.1 and 0.2 stored, in versions 1 and 2.
 * Those dumps must open for ever. For pruned ones, see also view/nesting/first_view.h.
 */
#ifndef CG_DUMP_OLD_VERSIONS_H
#define CG_DUMP_OLD_VERSIONS_H

#include "formats/dump/layout.h"
#include "formats/reader.h"

/* Versions 1 and 2 have no flags: the number of a type or kind says what the flags now do. */
enum {
	CG_LAST_VERSION_WITHOUT_FLAGS = 2,
	CG_OLD_FIRST_OPTIONAL_BLOCK = 256,
	CG_OLD_FIRST_OPTIONAL_EVENT = 64,
};

/* A block's type as version 3 would have it. */
static inline uint32_t cg_upgrade_block_type(uint32_t type, uint32_t version)
{
	return version <= CG_LAST_VERSION_WITHOUT_FLAGS && type >= CG_OLD_FIRST_OPTIONAL_BLOCK
		       ? type | CG_OPTIONAL_BLOCK
		       : type;
}

/* The first word of an extended event as version 3 would have it. */
static inline uint32_t cg_upgrade_event_word(uint32_t word, uint32_t version)
{
	if (version > CG_LAST_VERSION_WITHOUT_FLAGS)
		return word;
	const uint32_t kind = (word & ~CG_EXTENDED_EVENT) >> CG_KIND_SHIFT;
	if (kind >= CG_OLD_FIRST_OPTIONAL_EVENT)
		return (word & ~CG_PAYLOAD_FOLLOWS) | CG_OPTIONAL_EVENT;
	return kind >= CG_EVENT_ARGUMENTS && kind <= CG_EVENT_STEP ? word | CG_PAYLOAD_FOLLOWS
								   : word;
}

/*
 * Release 0.1 lacked two facts, which these two functions infer. They apply to every version,
 * because packing an old dump again changes its version but not its content.
 */

/* A dump that has a return event shows every return. */
static inline bool cg_infer_returns(struct cg_source *source, struct cg_event event,
				    struct cgdiff_error *err)
{
	return cg_event_kind(event) != CG_EVENT_RETURN || cg_declare_returns(source, err);
}

/* Capped calls were mentioned only in a warning. Returns the fact that `entry` implies, or NULL. */
static inline const char *cg_infer_capped(struct cg_span entry)
{
	return cg_starts_with(entry, CG_FACT_WARNING "=") &&
			       cg_find(entry, " at the depth cap of 40, ") != CG_NOT_FOUND
		       ? CG_FACT_CAPPED "=yes"
		       : NULL;
}

#endif
