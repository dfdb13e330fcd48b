/* The options that several commands share. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "support/options.h"

/* In the order of the --view option's choices. */
enum view_choice {
	VIEW_PROGRAM,
	VIEW_OWN,
	VIEW_ALL
};

/* Which calls count. Zeroed is the program view; free `rules` to release it. */
struct view_settings {
	struct cgdiff_rules *rules;
	enum view_choice view;

	bool syscalls, reveal;
};

extern const struct cli_option view_options[];
struct cgdiff_view view_of(const struct view_settings *settings);
/* Makes sure that `rules` exists. */
bool need_rules(struct view_settings *settings);

/* In the order of the --format option's choices. */
enum format_choice {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_UNIFIED,
	FORMAT_HTML
};

/* How to compare, and how to report. */
struct compare_settings {
	struct view_settings view;
	uint32_t context, window;
	bool first, all, quiet, side_by_side;
	enum format_choice format;
	const char *output;
	enum color_choice color;
	uint32_t decisive; /* Of enum cgdiff_aspect; 0 is all that both traces hold. */
	uint32_t accepted; /* As in cgdiff_compare_options. */
	double tolerance;
	bool ignore_inlining, whole_runs, why;
	bool reads_flow; /* As `why`, but a cause is shown only if it stands out. */
	const char *at;
	bool limits_cost; /* The runs also diverge where a cost changes by more than this. */
	double cost_limit_percent;

	/* Only for a single pair. */
	const char *binaries[2], *jit_maps[2];
	bool gdb, children;
};

#define DEFAULT_COMPARE_SETTINGS                                                                   \
	{                                                                                          \
		.context = 5                                                                       \
	}

extern const struct cli_option compare_options[], pair_options[], profile_options[];
/* Complains of options that contradict each other. */
bool check_compare_settings(const struct compare_settings *settings);
/* `view` must outlive the result. */
struct cgdiff_compare_options options_of(const struct compare_settings *settings,
					 const struct cgdiff_view *view);

/* Complains on failure. It sets the options' size. */
bool open_trace(struct cgdiff_trace **trace, const char *path, struct cgdiff_trace_options options);
/* The row of --children, for a struct with a `children` flag. */
#define CHILDREN_OPTION(type)                                                                      \
	{                                                                                          \
		0, "children", NULL, "a folder is one run, with a log for each process", set_flag, \
			offsetof(type, children)                                                   \
	}

/* How to open one side of a pair. */
struct cgdiff_trace_options opening_of(const struct compare_settings *settings, int side);

/* Writes a trace to `path` with cgdiff_pack or cgdiff_export_ctf. Complains on failure. */
bool convert_trace(enum cgdiff_status (*convert)(struct cgdiff_trace *, const char *,
						 const struct cgdiff_view *,
						 const struct cgdiff_caveats **,
						 struct cgdiff_error *),
		   struct cgdiff_trace *trace, const char *path,
		   const struct view_settings *settings);

#endif
