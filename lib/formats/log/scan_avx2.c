/* The scanner of scan.h, 64 bytes at a time. A test holds it to the portable one's events. */
#include "formats/log/scan.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

AVX2 static inline __m256i load(const char *from)
{
	return _mm256_loadu_si256((const void *)from);
}

/* Bit i is set where byte i of 64 equals byte i of `low` and `high`. */
AVX2 static inline uint64_t equal_bytes(const char *bytes, __m256i low, __m256i high)
{
	const uint32_t first = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(bytes), low));
	const uint32_t second =
		(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(bytes + 32), high));
	return (uint64_t)second << 32 | first;
}

AVX2 static inline uint64_t different_bytes(const char *a, const char *b)
{
	return ~equal_bytes(a, load(b), load(b + 32));
}

AVX2 static size_t split(const char *text, uint32_t from, uint32_t to, uint32_t *starts)
{
	const __m256i newline = _mm256_set1_epi8('\n');
	uint32_t *next = starts;
	for (; from < to; from += 64) {
		uint64_t found = equal_bytes(text + from, newline, newline);
		if (!CG_LIKELY(to - from >= 64))
			found = _bzhi_u64(found, to - from);
		/* Store two whether or not there are two: that beats a branch that cannot be
		 * learnt. */
		const size_t count = (size_t)_mm_popcnt_u64(found);
		next[0] = from + 1 + (uint32_t)_tzcnt_u64(found);
		found = _blsr_u64(found);
		next[1] = from + 1 + (uint32_t)_tzcnt_u64(found);
		for (size_t i = 2; i < count; i++) {
			found = _blsr_u64(found);
			next[i] = from + 1 + (uint32_t)_tzcnt_u64(found);
		}
		next += count;
	}
	return (size_t)(next - starts);
}

AVX2 static size_t match(const struct cg_line_cache *cache, const char *text,
			 const uint32_t *starts, size_t count, struct cg_event *events)
{
	const __m256i indent = load(CG_INDENT);
	const struct cg_known_line *lines = cache->lines.at;
	size_t i = 0;
	for (; i < count; i++) {
		const char *line = text + starts[i], *end = text + starts[i + 1] - 1;
		const uint32_t depth = (uint32_t)_tzcnt_u64(~equal_bytes(line, indent, indent));
		const uint16_t index = cache->slots[cg_line_slot(end)];
		if (index == 0 || depth - 1 >= CG_DEPTH_CAP)
			break;
		const struct cg_known_line *known = &lines[index];
		const char *head = line + depth;
		if (!cg_fits_known_line(known, (size_t)(end - head)))
			break;
		if ((different_bytes(head, known->head) & known->head_mask) |
		    (different_bytes(end - CG_KNOWN_BYTES, known->tail) & known->tail_mask))
			break;
		if (!CG_LIKELY(known->head_length <= CG_KNOWN_BYTES) &&
		    !cg_matches_whole_head(known, head))
			break;
		events[i] = cg_logged_call(known->symbol, depth);
	}
	return i;
}

const struct cg_scanner *cg_avx2_scanner(void)
{
	static const struct cg_scanner scanner = { split, match };
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &scanner : NULL;
}
#else
const struct cg_scanner *cg_avx2_scanner(void)
{
	return NULL;
}
#endif
