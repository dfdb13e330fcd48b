/* The rules of the walk: what may have made a state differ, and how likely each lead is. */
#ifndef CG_CAUSE_LEADS_H
#define CG_CAUSE_LEADS_H

#include "cause/slice.h"

/* The weight of a cause in machine code that differs, on a line that does not. */
#define CG_CHANGED_FUNCTION 0.3F

enum {
	CG_MOST_LEADS = 48
};

/* An edge that is not yet in the graph. */
struct cg_lead {
	struct cg_written_byte at[2];
	float weight;
};

struct cg_leads {
	struct cg_lead at[CG_MOST_LEADS];
	size_t count;
	bool is_explained; /* By something other than an address. */
	bool is_owed_to_seed;
};

/* `leads` is empty. */
void cg_find_first_leads(struct cg_slice *slice, const struct cg_written_byte symptom[2],
			 struct cg_leads *leads);
/* Returns how well the state would serve as the cause. */
float cg_find_leads(struct cg_slice *slice, const struct cg_written_byte at[2],
		    struct cg_leads *leads);
/* Whether two partners are branches or indirect calls that sent the runs to different places. */
bool cg_part_ways(struct cg_slice *slice, const uint32_t nodes[2]);

#endif
