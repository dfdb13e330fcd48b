/* Two profiles in HTML. With no order of calls there is nothing to draw, so it is their text. */
#ifndef CLI_HTML_PROFILE_H
#define CLI_HTML_PROFILE_H

#include "profile/profile.h"

/* A part of a page, and a whole one. Both complain on failure. */
bool html_profile(const struct sink *out, const struct profile_report *report);
bool html_profile_page(const struct sink *out, const struct profile_report *report);

#endif
