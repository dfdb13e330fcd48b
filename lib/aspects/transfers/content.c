#include "aspects/transfers/content.h"

enum {
	PAGES_IN_MEMORY = 64,
	PAGE_NUMBER_BITS = 40,
	MOST_RANGES = 1 << 14, /* Of one content. */
	MOST_RANGES_IN_ALL = 1 << 20,
};

#define RELEASED UINT64_MAX /* The map cannot forget a key. */
#define END_OF_OFFSETS ((uint64_t)CG_PAGE_BYTES << PAGE_NUMBER_BITS)

void cg_pages_free(const struct cg_pages *pages)
{
	cg_scratch_free(&pages->scratch);
	free(pages->positions.slots);
}

static uint64_t key_of(const struct cg_content *content, uint64_t offset)
{
	return (uint64_t)content->id << PAGE_NUMBER_BITS | offset / CG_PAGE_BYTES;
}

/* Finds a byte's position in the scratch storage, and allocates its page if need be. */
static bool locate(struct cg_pages *pages, const struct cg_content *content, uint64_t offset,
		   uint64_t *position)
{
	uint64_t page = cg_map_get(&pages->positions, key_of(content, offset));
	if (page == 0 || page == RELEASED) {
		pages->scratch.memory_bytes = PAGES_IN_MEMORY * CG_PAGE_BYTES;
		page = cg_scratch_allocate(&pages->scratch, CG_PAGE_BYTES) + 1;
		cg_map_set(&pages->positions, key_of(content, offset), page, pages->err);
	}
	*position = page - 1 + offset % CG_PAGE_BYTES;
	return !cg_failed(pages->err);
}

static size_t rest_of_page(uint64_t offset, size_t length)
{
	return CG_MIN(length, CG_PAGE_BYTES - (size_t)(offset % CG_PAGE_BYTES));
}

/* The first range that ends at the offset or later. */
static size_t find_range(const struct cg_content *content, uint64_t offset)
{
	size_t low = 0, high = content->known.count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (content->known.at[middle].end < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool add_range(struct cg_pages *pages, struct cg_content *content,
		      struct cg_byte_range range)
{
	const size_t first = find_range(content, range.start), count = content->known.count;
	size_t last = first;
	for (; last < count && content->known.at[last].start <= range.end; last++)
		range = (struct cg_byte_range){ CG_MIN(range.start, content->known.at[last].start),
						CG_MAX(range.end, content->known.at[last].end) };
	if (last == first && (count == MOST_RANGES || pages->range_count >= MOST_RANGES_IN_ALL)) {
		content->is_scattered = true;
		return false;
	}
	if (!CG_RESERVE(content->known, count + 1, pages->err))
		return false;
	memmove(&content->known.at[first + 1], &content->known.at[last],
		(count - last) * sizeof(range));
	content->known.at[first] = range;
	content->known.count = count + 1 - (last - first);
	pages->range_count += content->known.count - count;
	return true;
}

bool cg_content_put(struct cg_pages *pages, struct cg_content *content, uint64_t offset,
		    struct cg_span bytes)
{
	const bool fits = offset < END_OF_OFFSETS - bytes.length;
	content->is_scattered |= !fits;
	if (!fits || bytes.length == 0 ||
	    !add_range(pages, content, (struct cg_byte_range){ offset, offset + bytes.length }))
		return !cg_failed(pages->err);
	for (uint64_t position; bytes.length > 0;) {
		const size_t piece = rest_of_page(offset, bytes.length);
		if (!locate(pages, content, offset, &position) ||
		    !cg_scratch_write(&pages->scratch, position, cg_span_head(bytes, piece),
				      pages->err))
			return false;
		bytes = cg_span_from(bytes, piece);
		offset += piece;
	}
	return true;
}

bool cg_content_read(struct cg_pages *pages, const struct cg_content *content, uint64_t offset,
		     char *bytes, size_t length)
{
	for (size_t done = 0, piece; done < length; done += piece) {
		uint64_t position;
		piece = rest_of_page(offset + done, length - done);
		if (!locate(pages, content, offset + done, &position) ||
		    !cg_scratch_read(&pages->scratch, position, bytes + done, piece, pages->err))
			return false;
	}
	return true;
}

bool cg_content_release(struct cg_pages *pages, const struct cg_content *content,
			struct cg_byte_range range)
{
	for (uint64_t at = range.start + -range.start % CG_PAGE_BYTES;
	     at + CG_PAGE_BYTES <= range.end; at += CG_PAGE_BYTES) {
		const uint64_t page = cg_map_get(&pages->positions, key_of(content, at));
		if (page != 0 && page != RELEASED &&
		    (!cg_scratch_release(&pages->scratch, page - 1, CG_PAGE_BYTES, pages->err) ||
		     !cg_map_set(&pages->positions, key_of(content, at), RELEASED, pages->err)))
			return false;
	}
	return true;
}

bool cg_content_cut(struct cg_pages *pages, struct cg_content *content, uint64_t offset)
{
	content->is_scattered &= offset > 0;
	while (content->known.count > 0) {
		struct cg_byte_range *last = &content->known.at[content->known.count - 1];
		if (last->end <= offset)
			break;
		const struct cg_byte_range gone = {
			CG_MAX(last->start - last->start % CG_PAGE_BYTES, offset),
			last->end + CG_PAGE_BYTES - 1
		};
		last->end = offset;
		if (last->start >= offset) {
			content->known.count--;
			pages->range_count--;
		}
		if (!cg_content_release(pages, content, gone))
			return false;
	}
	return true;
}

bool cg_content_has(const struct cg_content *content, uint64_t offset, uint64_t *end)
{
	const size_t index = offset < END_OF_OFFSETS ? find_range(content, offset + 1) : SIZE_MAX;
	const struct cg_byte_range next =
		index < content->known.count ? content->known.at[index]
					     : (struct cg_byte_range){ UINT64_MAX, UINT64_MAX };
	*end = next.start <= offset ? next.end : next.start;
	return next.start <= offset && offset < next.end;
}
