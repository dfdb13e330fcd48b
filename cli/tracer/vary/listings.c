#include "vary/listings.h"

#include "options.h"
#include "syscalls/notes.h"
#include "vary/incidents.h"

struct entry {
	ULong rank;
	const struct vki_dirent64 *record;
};

static Int compare_entries(const void *one, const void *other)
{
	const struct entry *a = one, *b = other;
	return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1)
				  : VG_(strcmp)(a->record->d_name, b->record->d_name);
}

void order_listing(Addr address, SizeT length)
{
	UChar *bytes = length ? program_memory(address, length, VKI_PROT_WRITE) : NULL;
	if (!bytes)
		return;
	UChar *copy = VG_(memcpy)(allocate(length), bytes, length);
	XArray *entries = new_array(sizeof(struct entry));
	for (SizeT at = 0; at < length;) {
		const struct vki_dirent64 *record = (const struct vki_dirent64 *)(copy + at);
		const ULong name = hash_bytes(0, record->d_name, VG_(strlen)(record->d_name));
		VG_(addToXA)
		(entries,
		 &(struct entry){ options.varies_listings ? seeded(FOR_ORDER, name) : 0, record });
		at += record->d_reclen;
	}
	VG_(setCmpFnXA)(entries, compare_entries);
	VG_(sortXA)(entries);
	for (Word i = 0; i < VG_(sizeXA)(entries); i++) {
		const struct vki_dirent64 *record =
			((struct entry *)VG_(indexXA)(entries, i))->record;
		VG_(memcpy)(bytes, record, record->d_reclen);
		bytes += record->d_reclen;
	}
	VG_(deleteXA)(entries);
	VG_(free)(copy);
}
