/* Little-endian integers at any alignment. Compilers turn these into single moves. */
#ifndef CG_BYTES_H
#define CG_BYTES_H

#include <stdint.h>

static inline uint32_t cg_load_u32(const void *from)
{
	const uint8_t *b = from;
	return (uint32_t)b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static inline uint64_t cg_load_u64(const void *from)
{
	return cg_load_u32(from) | (uint64_t)cg_load_u32((const uint8_t *)from + 4) << 32;
}

static inline void cg_store_u32(void *to, uint32_t value)
{
	uint8_t *b = to;
	b[0] = (uint8_t)value;
	b[1] = (uint8_t)(value >> 8);
	b[2] = (uint8_t)(value >> 16);
	b[3] = (uint8_t)(value >> 24);
}

static inline void cg_store_u64(void *to, uint64_t value)
{
	cg_store_u32(to, (uint32_t)value);
	cg_store_u32((uint8_t *)to + 4, (uint32_t)(value >> 32));
}

#endif
