/*
 * Failures inside the library. A function returns false and leaves the cause in a cgdiff_error,
 * which keeps the first cause: what goes wrong later is usually its consequence.
 */
#ifndef CG_ERROR_H
#define CG_ERROR_H

#include "cgdiff_support.h"

#if defined(__GNUC__)
#define CG_PRINTF(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))
#else
#define CG_PRINTF(format_at)
#endif

void cg_set_error(struct cgdiff_error *err, enum cgdiff_status status, const char *format, ...)
	CG_PRINTF(3);
/* Appends the meaning of errno to the message. */
void cg_set_system_error(struct cgdiff_error *err, const char *format, ...) CG_PRINTF(2);

static inline bool cg_false(void)
{
	return false;
}

/* Macros, so that compilers and analysers see that a failure is always false. */
#define cg_fail(...) (cg_set_error(__VA_ARGS__), cg_false())
#define cg_fail_errno(...) (cg_set_system_error(__VA_ARGS__), cg_false())
#define cg_fail_memory(err) cg_fail(err, CGDIFF_ERR_MEMORY, "out of memory")

static inline bool cg_failed(const struct cgdiff_error *err)
{
	return err->status != CGDIFF_OK;
}

/* Ends a public function: hands `fault` to the caller's `err`, which may be NULL. */
enum cgdiff_status cg_report(const struct cgdiff_error *fault, struct cgdiff_error *err);

/* Copies a caller's option struct, which may be NULL, or older or newer than ours. */
bool cg_copy_options(void *ours, size_t our_size, const void *theirs, struct cgdiff_error *err);

#endif
