/* The absolute paths of what the program names. */
#ifndef TRACER_FILE_NAMES_H
#define TRACER_FILE_NAMES_H

#include "core.h"

struct path {
	HChar text[VKI_PATH_MAX];
};

/* Each returns the path's text, or NULL. */
const HChar *path_of_descriptor(Int fd, struct path *path);
/* What a system call's folder and name stand for. Links are not followed. */
const HChar *path_as_given(Int folder, Addr name, struct path *path);
/* The same with the links among its folders followed, which is how a descriptor's path is. */
const HChar *path_as_found(Int folder, Addr name, struct path *path);

/* Replaces a path whose last part is a link by the link's target, one step. False if it is none. */
Bool follow_link(struct path *path);

/* What follows the folder in the path: "" or "/rest". NULL if the path lies elsewhere. */
const HChar *path_within(const HChar *path, const HChar *folder);
/* Whether it differs between equal runs, as the kernel or the counters of coverage make it up. */
Bool is_noise_path(const HChar *path);

/* The next name but . and .. among the entries that getdents64 gave, or NULL. */
const HChar *take_entry_name(const HChar **at, const HChar *end);

#endif
