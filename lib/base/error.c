#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void cg_set_error(struct cgdiff_error *err, enum cgdiff_status status, const char *format, ...)
{
	if (cg_failed(err))
		return;
	va_list args;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	err->status = status;
}

void cg_set_system_error(struct cgdiff_error *err, const char *format, ...)
{
	const int code = errno;
	char action[800], reason[128];
	va_list args;
	va_start(args, format);
	vsnprintf(action, sizeof(action), format, args);
	va_end(args);
	if (strerror_r(code, reason, sizeof(reason)) != 0)
		snprintf(reason, sizeof(reason), "error %d", code);
	cg_set_error(err, code == ENOMEM ? CGDIFF_ERR_MEMORY : CGDIFF_ERR_IO, "%s: %s", action,
		     reason);
}

enum cgdiff_status cg_report(const struct cgdiff_error *fault, struct cgdiff_error *err)
{
	if (err && cg_failed(fault))
		*err = *fault;
	return fault->status;
}

bool cg_copy_options(void *ours, size_t our_size, const void *theirs, struct cgdiff_error *err)
{
	memset(ours, 0, our_size);
	if (!theirs)
		return true;
	size_t their_size;
	memcpy(&their_size, theirs, sizeof(their_size));
	if (their_size < sizeof(their_size))
		return cg_fail(err, CGDIFF_ERR_USAGE, "an option struct must start with its size");
	for (size_t at = our_size; at < their_size; at++)
		if (((const unsigned char *)theirs)[at] != 0)
			return cg_fail(
				err, CGDIFF_ERR_UNSUPPORTED,
				"an option is set that this version of libcgdiff does not know");
	memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
	return true;
}
