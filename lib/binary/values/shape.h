/* A type, taken apart into the scalars that it is made of. */
#ifndef CG_SHAPE_H
#define CG_SHAPE_H

#include "binary/libdw/entries.h"
#include "trace/signature.h"

enum {
	CG_LARGEST_SHAPE_BYTES = 64, /* A larger one has no scalars. */
	CG_LONGEST_FIELD_NAME = 96,
};

/* What decides how a scalar is returned. */
enum cg_scalar_class {
	CG_SCALAR_INTEGER,
	CG_SCALAR_FLOAT, /* Or a vector. */
	CG_SCALAR_LONG_DOUBLE,
};

/* What ends the text that a scalar points to. */
enum cg_text_end {
	CG_ENDS_AT_ZERO,
	CG_ENDS_AT_LENGTH, /* That is the next scalar. */
	CG_ENDS_AS_IN_LIBCXX,
};

struct cg_scalar {
	enum cg_field_kind kind;
	enum cg_meaning meaning;
	enum cg_scalar_class class;
	enum cg_text_end text_end;
	uint8_t read_flags; /* Of enum cg_read_flag. */
	uint32_t first_bit, bits;
	bool is_bit_field;
	bool is_hidden;                   /* It tells nothing: a reference, or a string's length. */
	Dwarf_Die enumeration;            /* With CG_MEANS_ENUMERATOR. */
	char name[CG_LONGEST_FIELD_NAME]; /* "", ".corner.x", ".sides[2]" */
};

struct cg_shape {
	bool is_known; /* If not, the other members mean nothing. */
	bool is_aggregate;
	bool is_string;              /* All of it is one text with its length. */
	bool has_constructed_copies; /* In C++, copying its bytes would not do. */
	uint64_t size, alignment;
	size_t count;
	struct cg_scalar scalars[CG_LARGEST_SHAPE_BYTES];
};

void cg_find_shape(Dwarf_Die *type, enum cg_language language, struct cg_shape *shape);
/* Whether the type is a reference to something that is set, and worth reading: a string or a
 * constant number. If so, the shape is that of the referent. */
bool cg_find_referent_shape(Dwarf_Die *type, enum cg_language language, struct cg_shape *shape);
/* The size of an array of bytes or characters. 0 for any other type. */
uint64_t cg_size_of_byte_array(Dwarf_Die *type);

#endif
