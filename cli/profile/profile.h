/* Compares and reports where at least one of the traces is a callgrind profile. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "settings.h"

enum exit_status compare_profiles(const struct compare_settings *settings,
				  struct cgdiff_trace *const traces[2]);

#endif
