/* Finds the traces under a folder. */
#ifndef CLI_LISTING_H
#define CLI_LISTING_H

#include "support/string_list.h"

/* Zeroed is empty. Paths are in no order, and each starts with the root. */
struct listing {
	char *root;                /* Ends in a slash. */
	struct string_list traces; /* Also what cannot be read, since it may be or hold a trace. */
	struct string_list strays; /* Files that are no traces. */
};

/* Leaves out the folder `other` if it lies inside. Complains on failure. Free
 * the listing either way. */
bool list_traces(struct listing *listing, const char *folder, const char *other,
		 bool may_be_absent);
void listing_free(struct listing *listing);

#endif
