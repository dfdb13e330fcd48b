/*
 * Words of flow as they travel from the tracer and lie in scratch storage. Most are small numbers
 * or addresses, so leaving out their zero bytes saves two thirds. zstd saves more, but takes
 * longer than recording them.
 *
 * Two words share a byte that has their lengths, the first one's in its low half. Their
 * little-endian bytes follow. An odd word has CG_NO_SECOND_WORD beside it, so that two packed
 * sequences in a row are one.
 */
#ifndef CG_WIRE_PACKED_WORDS_H
#define CG_WIRE_PACKED_WORDS_H

#define CG_NO_SECOND_WORD 15U
#define CG_PACKED_BYTES(words) ((words)*9) /* At most. */

/* It stores all eight bytes, and the next word overwrites those that are not needed. */
static inline unsigned cg_pack_word(unsigned char *to, const void *from)
{
	unsigned long long word;
	__builtin_memcpy(&word, from, sizeof(word));
	__builtin_memcpy(to, &word, sizeof(word));
	return (unsigned)(71 - __builtin_clzll(word | 1)) / 8 - (word == 0);
}

/* Returns where the packed bytes end. */
static inline unsigned char *cg_pack_words(unsigned char *to, const void *words,
					   unsigned long count)
{
	const char *from = words;
	for (; count >= 2; count -= 2, from += 16) {
		const unsigned first = cg_pack_word(to + 1, from),
			       second = cg_pack_word(to + 1 + first, from + 8);
		*to = (unsigned char)(first | second << 4);
		to += 1 + first + second;
	}
	if (count == 0)
		return to;
	const unsigned last = cg_pack_word(to + 1, from);
	*to = (unsigned char)(last | CG_NO_SECOND_WORD << 4);
	return to + 1 + last;
}

#endif
