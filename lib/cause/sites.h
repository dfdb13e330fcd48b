/* The instructions of two builds: where each stands in the source, and what it may be paired with.
 */
#ifndef CG_CAUSE_SITES_H
#define CG_CAUSE_SITES_H

#include "base/interner.h"
#include "binary/binaries.h"
#include "trace/facts.h"

enum cg_site_kind {
	CG_SITE_COMPUTES,
	CG_SITE_COMPARES, /* It sets only condition codes. */
	CG_SITE_BRANCHES,
	CG_SITE_JUMPS,
	CG_SITE_CALLS,
	CG_SITE_RETURNS,
	CG_SITE_SYSCALL,
	CG_SITE_READS, /* These two are no instructions: they move bytes from or to a channel. */
	CG_SITE_WRITES,
};

struct cg_site {
	uint64_t address,
		bias;    /* The first is the link-time one; with the second, that in memory. */
	uint64_t block;  /* The link-time address at which its block starts. */
	uint32_t object; /* Among the side's. */
	const char *function;
	enum cg_site_kind kind;
	uint16_t operation; /* 0 if it only copies or converts. */
	uint8_t length;
	bool loads, stores, is_on_stack, is_indirect;

	/* Filled in by cg_add_site. */
	uint32_t line_token; /* Equal for lines that can be partners, */
	uint32_t token;      /* and for instructions. */
	struct cgdiff_line line;
	bool is_library, is_allocator, is_edited;
};

/* An edit need not leave any code of its own. */
enum cg_near_edit {
	CG_NEAR_NO_EDIT,
	CG_BELOW_EDIT, /* Lines were changed, added or removed just above. */
	CG_UNDER_EDITED_DECLARATION,
};

/* A line, and the function that it stands in, inlined or not. */
struct cg_source_place {
	const char *function;
	struct cgdiff_line line;
	bool is_edited;
	enum cg_near_edit near_edit;
};

struct cg_site_object {
	const char *name;
	struct cg_build builds[2]; /* Its own first. The other's `elf` is NULL if there is none. */
	bool is_runtime, is_same;
};

struct cg_side_sites {
	struct cgdiff_binaries *binaries;
	const struct cg_facts *facts;
	CG_ARRAY(struct cg_site_object) objects;
	CG_ARRAY(struct cg_site) list;
};

/* Zeroed, with `err` and each side's binaries and facts set, is empty. */
struct cg_sites {
	struct cgdiff_error *err;
	struct cg_side_sites of[2];
	/* The other side's object that the calls have shown to stand in its place, or NULL.
	 * Optional. */
	const char *(*find_counterpart)(void *context, int side, const char *object);
	/* Whether the functions that start at these sites count as one. */
	bool (*are_one_function)(void *context, const struct cg_site *const sites[2]);
	void *context; /* Of those two. */
	struct cg_interner names;
	struct cg_edits edits;
	struct cg_map changed_functions, place_indexes;
	CG_ARRAY(struct cg_source_place) places;
	bool is_varied;      /* A seed has made the runs differ. */
	bool are_two_builds; /* Some of the program's own code differs, */
	bool lacks_source;   /* and its source cannot be read. */
};

/* Sets the site's `object` and `function`. */
bool cg_name_site(struct cg_sites *sites, int side, const char *object, const char *function,
		  struct cg_site *site);
bool cg_add_site(struct cg_sites *sites, int side, struct cg_site site);
struct cg_line_edit cg_edit_at(struct cg_sites *sites, int side, const struct cg_site *site,
			       struct cgdiff_line line);

/* The site's own line; or if only a call by which it was inlined has been edited, that call's. */
struct cg_source_place cg_place_of_site(struct cg_sites *sites, int side,
					const struct cg_site *site);
/* Whether the machine code of its function differs between the builds. */
bool cg_is_in_changed_function(struct cg_sites *sites, int side, const struct cg_site *site);

struct cg_binary_place {
	bool is_inside;
	const char *variable; /* NULL if none holds it. */
	uint64_t offset;      /* In the variable. */
};

/* Where an address in memory lies in the site's binary, if that differs between the builds. */
struct cg_binary_place cg_place_in_changed_binary(struct cg_sites *sites, int side,
						  const struct cg_site *site, uint64_t address);
/* Whether they are the same byte of one variable, in two builds. */
bool cg_are_one_place(const struct cg_binary_place places[2]);
void cg_sites_free(struct cg_sites *sites);

static inline const struct cg_build *cg_build_of(const struct cg_sites *sites, int side,
						 const struct cg_site *site)
{
	return sites->of[side].objects.at[site->object].builds;
}

#endif
