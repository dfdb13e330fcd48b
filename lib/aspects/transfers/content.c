#include "aspects/transfers/content.h"

enum {
	PAGES_IN_MEMORY = 64,
	SMALLEST_PAGE_BYTES = 64,
	PAGE_NUMBER_BITS = 40,
	MOST_RANGES = 1 << 14, /* Of one content. */
	MOST_RANGES_IN_ALL = 1 << 20,
};

#define RELEASED UINT64_MAX /* The map cannot forget a key. */
#define END_OF_OFFSETS ((uint64_t)CG_PAGE_BYTES << (PAGE_NUMBER_BITS - 1))

void cg_pages_free(const struct cg_pages *pages)
{
	cg_scratch_free(&pages->scratch);
	free(pages->positions.slots);
}

struct page {
	uint64_t key, start;
	size_t size;
};

/* The first pages are small, and double in size, since a run may write a great many small files. */
static struct page page_at(const struct cg_content *content, uint64_t offset)
{
	struct page page = { (uint64_t)content->id << PAGE_NUMBER_BITS, 0, SMALLEST_PAGE_BYTES };
	for (; page.start + page.size <= offset && page.size < CG_PAGE_BYTES; page.key++) {
		page.start += page.size;
		page.size = (size_t)page.start;
	}
	const uint64_t further = (offset - page.start) / page.size;
	return (struct page){ page.key + further, page.start + further * page.size, page.size };
}

/* Where up to `length` bytes lie in a row in the scratch storage. It allocates their page if need
 * be. Returns how many those are; 0 on failure. */
static size_t locate(struct cg_pages *pages, const struct cg_content *content, uint64_t offset,
		     size_t length, uint64_t *position)
{
	const struct page page = page_at(content, offset);
	uint64_t known = cg_map_get(&pages->positions, page.key);
	if (known == 0 || known == RELEASED) {
		pages->scratch.memory_bytes = PAGES_IN_MEMORY * CG_PAGE_BYTES;
		known = cg_scratch_allocate(&pages->scratch, page.size) + 1;
		cg_map_set(&pages->positions, page.key, known, pages->err);
	}
	*position = known - 1 + (offset - page.start);
	return cg_failed(pages->err) ? 0 : (size_t)CG_MIN(length, page.start + page.size - offset);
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
		const size_t piece = locate(pages, content, offset, bytes.length, &position);
		if (piece == 0 || !cg_scratch_write(&pages->scratch, position,
						    cg_span_head(bytes, piece), pages->err))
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
		piece = locate(pages, content, offset + done, length - done, &position);
		if (piece == 0 ||
		    !cg_scratch_read(&pages->scratch, position, bytes + done, piece, pages->err))
			return false;
	}
	return true;
}

bool cg_content_release(struct cg_pages *pages, const struct cg_content *content,
			struct cg_byte_range range)
{
	for (struct page page = page_at(content, range.start); page.start + page.size <= range.end;
	     page = page_at(content, page.start + page.size)) {
		const uint64_t known = cg_map_get(&pages->positions, page.key);
		if (page.start >= range.start && known != 0 && known != RELEASED &&
		    (!cg_scratch_release(&pages->scratch, known - 1, page.size, pages->err) ||
		     !cg_map_set(&pages->positions, page.key, RELEASED, pages->err)))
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
		const struct page end = page_at(content, last->end - 1);
		const struct cg_byte_range gone = {
			CG_MAX(page_at(content, last->start).start, offset), end.start + end.size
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
