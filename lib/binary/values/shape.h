/* A type, taken apart into the scalars that it is made of. */
#ifndef CG_SHAPE_H
#define CG_SHAPE_H

#include "binary/libdw/entries.h"
#include "trace/signature.h"

enum {
	CG_LARGEST_SHAPE_BYTES = 64, /* A larger one has no scalars. */
	CG_LONGEST_FIELD_NAME = 96,
};

/* What decides how a scalar is passed. */
enum cg_scalar_class {
	CG_SCALAR_INTEGER,
	CG_SCALAR_FLOAT, /* Or a vector. */
	CG_SCALAR_LONG_DOUBLE,
};

struct cg_scalar {
	enum cg_field_kind kind;
	enum cg_meaning meaning;
	enum cg_scalar_class class;
	uint32_t first_bit, bits;
	bool is_bit_field;
	bool is_reference;                /* It is never null, so there is nothing to show. */
	Dwarf_Die enumeration;            /* With CG_MEANS_ENUMERATOR. */
	char name[CG_LONGEST_FIELD_NAME]; /* "", ".corner.x", ".sides[2]" */
};

struct cg_shape {
	bool is_known;     /* If not, the other members mean nothing. */
	bool by_reference; /* C++ passes the address of a copy. */
	bool is_aggregate;
	bool is_rust_text;
	uint64_t size, alignment;
	size_t count;
	struct cg_scalar scalars[CG_LARGEST_SHAPE_BYTES];
};

void cg_find_shape(Dwarf_Die *type, enum cg_language language, struct cg_shape *shape);

#endif
