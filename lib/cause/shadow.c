#include "cause/shadow.h"

#include <string.h>

static struct cg_shadow_slot *find_slot(const struct cg_shadow *shadow, uint64_t number)
{
	const uint64_t index = cg_map_get(&shadow->indexes, number);
	return index ? &shadow->slots.at[index - 1] : NULL;
}

static struct cg_shadow_slot *recent_slot(struct cg_shadow *shadow, uint64_t address)
{
	const uint64_t number = address / CG_SHADOW_PAGE_BYTES + 1;
	struct cg_shadow_slot *recent = &shadow->recent[number % CG_SHADOW_RECENT];
	if (CG_LIKELY(recent->number == number))
		return recent;
	const struct cg_shadow_slot *slot = find_slot(shadow, number);
	cg_note_region(shadow->totals->regions, address, shadow->totals->err);
	*recent = (struct cg_shadow_slot){ number, slot ? slot->page : NULL };
	return recent;
}

static void release_page(struct cg_shadow *shadow, struct cg_shadow_slot *slot)
{
	if (slot->page && --slot->page->users == 0) {
		free(slot->page);
		shadow->totals->pages--;
	}
	slot->page = NULL;
	shadow->recent[slot->number % CG_SHADOW_RECENT].number = 0;
}

/* Gives the shadow a page that it does not share. */
static struct cg_shadow_page *own_page(struct cg_shadow *shadow, struct cg_shadow_slot wanted)
{
	struct cgdiff_error *err = shadow->totals->err;
	if (!find_slot(shadow, wanted.number) &&
	    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room is memory. */
	    (!CG_PUSH(shadow->slots, wanted, err) ||
	     !cg_map_set(&shadow->indexes, wanted.number, shadow->slots.count, err)))
		return NULL;
	struct cg_shadow_page *page = cg_allocate(sizeof(*page), err);
	if (!page)
		return NULL;
	if (wanted.page)
		*page = *wanted.page;
	page->users = 1;
	shadow->totals->pages++;
	struct cg_shadow_slot *slot = find_slot(shadow, wanted.number);
	release_page(shadow, slot);
	return slot->page = page;
}

void cg_shadow_read_slowly(struct cg_shadow *shadow, uint64_t address, size_t size,
			   uint32_t *writers)
{
	for (size_t done = 0; done < size;) {
		const struct cg_shadow_page *page = recent_slot(shadow, address + done)->page;
		for (size_t at = (address + done) % CG_SHADOW_PAGE_BYTES;
		     at < CG_SHADOW_PAGE_BYTES && done < size; at++)
			writers[done++] = page ? page->writers[at] : 0;
	}
}

void cg_shadow_write_slowly(struct cg_shadow *shadow, uint64_t address, uint64_t size,
			    uint32_t writer)
{
	for (uint64_t done = 0; done < size;) {
		const struct cg_shadow_slot *slot = recent_slot(shadow, address + done);
		struct cg_shadow_page *page =
			slot->page && slot->page->users == 1 ? slot->page : own_page(shadow, *slot);
		if (!page)
			return;
		for (size_t at = (address + done) % CG_SHADOW_PAGE_BYTES;
		     at < CG_SHADOW_PAGE_BYTES && done < size; at++, done++)
			page->writers[at] = writer;
	}
}

void cg_shadow_forget(struct cg_shadow *shadow, uint64_t address, uint64_t size)
{
	const uint64_t first = address / CG_SHADOW_PAGE_BYTES + 1,
		       count = size / CG_SHADOW_PAGE_BYTES;
	const bool by_slots = count > shadow->slots.count;
	for (uint64_t i = 0; i < (by_slots ? shadow->slots.count : count); i++) {
		struct cg_shadow_slot *slot =
			by_slots ? &shadow->slots.at[i] : find_slot(shadow, first + i);
		if (slot && slot->number - first < count)
			release_page(shadow, slot);
	}
}

bool cg_shadow_copy(struct cg_shadow *to, const struct cg_shadow *from)
{
	for (size_t i = 0; i < from->slots.count; i++) {
		const struct cg_shadow_slot slot = from->slots.at[i];
		if (!slot.page)
			continue;
		if (!CG_PUSH(to->slots, slot, to->totals->err))
			return false;
		slot.page->users++;
		if (!cg_map_set(&to->indexes, slot.number, to->slots.count, to->totals->err))
			return false;
	}
	return true;
}

void cg_shadow_clear(struct cg_shadow *shadow)
{
	for (size_t i = 0; i < shadow->slots.count; i++)
		release_page(shadow, &shadow->slots.at[i]);
	free(shadow->slots.at);
	free(shadow->indexes.slots);
	*shadow = (struct cg_shadow){ .totals = shadow->totals };
}
