#include "source/locate.h"

bool locate_divergence(struct report *report)
{
	if (!report->settings->gdb && !report->settings->binaries[0] &&
	    !report->settings->binaries[1])
		return true;
	complain("source lines and gdb commands are not implemented yet");
	return false;
}
