/* Little-endian integers at any alignment. Compilers turn these into single moves. */
#ifndef CG_BYTES_H
#define CG_BYTES_H

#include <stdint.h>
#include <string.h>

static inline uint32_t cg_load_u32(const void *from)
{
	uint32_t value;
	memcpy(&value, from, sizeof(value));
	return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(value) : value;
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
