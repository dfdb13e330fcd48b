/* For each byte of memory, the node that last wrote it; 0 if none did. */
#ifndef CG_CAUSE_SHADOW_H
#define CG_CAUSE_SHADOW_H

#include "base/map.h"

enum {
	CG_SHADOW_PAGE_BYTES = 4096,
	CG_SHADOW_RECENT = 1024,
};

struct cg_shadow_page {
	uint32_t users; /* A forked process shares it until either writes. */
	uint32_t writers[CG_SHADOW_PAGE_BYTES];
};

struct cg_shadow_slot {
	uint64_t number;             /* Of the page, plus 1. */
	struct cg_shadow_page *page; /* NULL if no byte has a writer. */
};

/* What all the shadows of a run share. */
struct cg_shadow_totals {
	uint64_t pages;
	struct cg_map *regions; /* Those that were touched; see cg_note_region. */
	struct cgdiff_error *err;
};

/* Zeroed, with `totals` set, is empty. */
struct cg_shadow {
	struct cg_shadow_totals *totals;
	CG_ARRAY(struct cg_shadow_slot) slots;
	struct cg_map indexes; /* Plus 1, by a slot's number. */
	struct cg_shadow_slot recent[CG_SHADOW_RECENT];
};

/* What cg_shadow_read and cg_shadow_write do unless a recent page holds all the bytes. */
void cg_shadow_read_slowly(struct cg_shadow *shadow, uint64_t address, size_t size,
			   uint32_t *writers);
void cg_shadow_write_slowly(struct cg_shadow *shadow, uint64_t address, uint64_t size,
			    uint32_t writer);
void cg_shadow_forget(struct cg_shadow *shadow, uint64_t address, uint64_t size);
/* Into one that is empty. */
bool cg_shadow_copy(struct cg_shadow *to, const struct cg_shadow *from);
/* Leaves it empty. */
void cg_shadow_clear(struct cg_shadow *shadow);

static inline struct cg_shadow_page *cg_recent_page(const struct cg_shadow *shadow,
						    uint64_t address, uint64_t size)
{
	const uint64_t number = address / CG_SHADOW_PAGE_BYTES + 1;
	const struct cg_shadow_slot *recent = &shadow->recent[number % CG_SHADOW_RECENT];
	return recent->number == number &&
			       size <= CG_SHADOW_PAGE_BYTES - address % CG_SHADOW_PAGE_BYTES
		       ? recent->page
		       : NULL;
}

/* Returns the writers of the bytes, which it may have put in `copy`. */
static inline const uint32_t *cg_shadow_read(struct cg_shadow *shadow, uint64_t address,
					     size_t size, uint32_t *copy)
{
	const struct cg_shadow_page *page = cg_recent_page(shadow, address, size);
	if (CG_LIKELY(page))
		return page->writers + address % CG_SHADOW_PAGE_BYTES;
	cg_shadow_read_slowly(shadow, address, size, copy);
	return copy;
}

/* A failure is left in the totals. */
static inline void cg_shadow_write(struct cg_shadow *shadow, uint64_t address, uint64_t size,
				   uint32_t writer)
{
	struct cg_shadow_page *page = cg_recent_page(shadow, address, size);
	if (!page || page->users > 1) {
		cg_shadow_write_slowly(shadow, address, size, writer);
		return;
	}
	for (size_t i = 0; i < size; i++)
		page->writers[address % CG_SHADOW_PAGE_BYTES + i] = writer;
}

/* A number is taken for an address if the run has touched memory near it. */
static inline uint64_t cg_region_of(uint64_t address)
{
	return (address >> 16) + 1;
}

static inline bool cg_note_region(struct cg_map *regions, uint64_t address,
				  struct cgdiff_error *err)
{
	return cg_map_set(regions, cg_region_of(address), 1, err);
}

#endif
