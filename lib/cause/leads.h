/* The rules of the walk: what may have made a state differ, and how likely each lead is. */
#ifndef CG_CAUSE_LEADS_H
#define CG_CAUSE_LEADS_H

#include "cause/slice.h"

/* The weight of a cause in machine code that differs, on a line that does not. */
#define CG_CHANGED_FUNCTION 0.3F
/* Factors for leads. */
#define CG_POINTER_BESIDE_DATA 0.05F /* Addresses differ between any two builds. */
#define CG_BESIDE_BRANCH 0.3F        /* The data of an instruction that a branch accounts for. */

enum {
	CG_MOST_LEADS = 48
};

/* An edge that is not yet in the graph. */
struct cg_lead {
	struct cg_written_byte at[2];
	float weight;
};

/* A byte that differs between the runs, though no instruction of theirs has made it so. */
struct cg_outside_read {
	uint64_t address; /* 0 if there is none. */
	uint32_t load;
	int side;
	bool is_overwritten; /* It is not what the process had stored there. */
};

struct cg_leads {
	struct cg_lead at[CG_MOST_LEADS];
	size_t count;
	bool is_explained; /* By something other than an address. */
	bool is_owed_to_seed;
	struct cg_outside_read outside;
};

/* `leads` is empty. */
void cg_find_first_leads(struct cg_slice *slice, const struct cg_written_byte symptom[2],
			 struct cg_leads *leads);
/* Returns how well the state would serve as the cause. */
float cg_find_leads(struct cg_slice *slice, const struct cg_written_byte at[2],
		    struct cg_leads *leads);
/* Whether the result of both instructions is an address. */
bool cg_make_addresses(struct cg_slice *slice, const struct cg_written_byte at[2]);
/* Whether two partners are branches or indirect calls that sent the runs to different places. */
bool cg_part_ways(struct cg_slice *slice, const uint32_t nodes[2]);

/* Each adds to the leads. */
void cg_follow_data(struct cg_slice *slice, struct cg_leads *leads,
		    const struct cg_written_byte at[2], float weight);
void cg_follow_control(struct cg_slice *slice, struct cg_leads *leads, int side, uint32_t node);
void cg_follow_control_of_pair(struct cg_slice *slice, struct cg_leads *leads,
			       const struct cg_written_byte at[2]);

static inline void cg_add_lead(struct cg_leads *leads, struct cg_written_byte a,
			       struct cg_written_byte b, float weight)
{
	if (leads->count < CG_MOST_LEADS && (a.node || b.node))
		leads->at[leads->count++] = (struct cg_lead){ { a, b }, weight };
}

/* A node together with its partner, if it has one. */
static inline void cg_add_lead_to(const struct cg_slice *slice, struct cg_leads *leads, int side,
				  struct cg_written_byte own, float weight)
{
	const uint32_t partner = cg_partner_in(slice, side, own.node);
	const struct cg_written_byte other = { partner, partner ? own.byte : 0 };
	cg_add_lead(leads, side ? other : own, side ? own : other, weight);
}

/* For a pair, a writer that differs is an explanation. A lone instruction needs a pair for one. */
static inline bool cg_lead_explains(const struct cg_lead *lead, bool is_of_pair)
{
	const bool is_pair = lead->at[0].node && lead->at[1].node;
	return lead->at[lead->at[0].node == 0].byte != CG_ONLY_PLACE && (is_of_pair || is_pair);
}

#endif
