#include "profile/profile.h"

enum exit_status compare_profiles(const struct compare_settings *settings,
				  struct cgdiff_trace *const traces[2])
{
	(void)settings;
	(void)traces;
	complain("profiles are not implemented yet");
	return EXIT_TROUBLE;
}
