#include "flow/resolvers.h"

struct range {
	Addr start;
	UInt size;
};

/* Its first members are those of a VgHashNode. */
struct listed_object {
	struct listed_object *next;
	UWord key;
	XArray *resolvers; /* Of struct range. */
};

static XArray *list_resolvers(const DebugInfo *object)
{
	XArray *resolvers = new_array(sizeof(struct range));
	for (Int i = 0; i < VG_(DebugInfo_syms_howmany)(object); i++) {
		struct range range;
		Bool is_resolver;
		VG_(DebugInfo_syms_getidx)
		(object, i, &range.start, &range.size, NULL, NULL, NULL, &is_resolver, NULL);
		if (is_resolver)
			VG_(addToXA)(resolvers, &range);
	}
	return resolvers;
}

Bool is_in_resolver(const DebugInfo *object, Addr code)
{
	static VgHashTable *objects;
	if (!objects)
		objects = VG_(HT_construct)(CG_TRACER_NAME);
	/* Another library may come to lie where an unloaded one did. */
	const UWord key =
		VG_(DebugInfo_get_text_avma)(object) ^ VG_(DebugInfo_get_text_size)(object) << 32;
	struct listed_object *listed = VG_(HT_lookup)(objects, key);
	if (!listed) {
		listed = allocate(sizeof(*listed));
		*listed = (struct listed_object){ .key = key, .resolvers = list_resolvers(object) };
		VG_(HT_add_node)(objects, listed);
	}
	for (Word i = 0; i < VG_(sizeXA)(listed->resolvers); i++) {
		const struct range *range = VG_(indexXA)(listed->resolvers, i);
		if (code - range->start < range->size)
			return True;
	}
	return False;
}
