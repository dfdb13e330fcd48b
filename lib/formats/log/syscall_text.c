#include "formats/log/syscall_text.h"

#include <inttypes.h>

bool cg_invents_path(struct cg_span function)
{
	return cg_starts_with(function, "mk") &&
	       cg_is_one_of(function,
			    "mkstemp mkstemp64 mkostemp mkostemp64 mkdtemp mktemp mkstemps "
			    "mkstemps64 mkostemps mkostemps64");
}

bool cg_append_syscall(struct cg_text *text, struct cg_path_noise *noise,
		       const struct cg_syscall_line *call, struct cgdiff_error *err)
{
	/* A handler's end is an event already. How often mkstemp draws a number is left to chance.
	 */
	if (cg_is_one_of(call->name, "rt_sigreturn sigreturn") ||
	    (noise->next_is_random && cg_is_one_of(call->name, "getrandom clock_gettime")))
		return true;
	if (cg_equals(call->name, "getpid"))
		noise->pid = call->pid;
	if (call->name.length == 0)
		return cg_text_printf(text, err, "#%" PRIu64, call->number);
	cg_text_append(text, call->name, err);
	for (size_t i = 0; i < call->path_count; i++) {
		cg_text_append(text, cg_span_of(i == 0 ? "(\"" : ", \""), err);
		cg_append_steady_path(text, noise, call->paths[i], err);
		cg_text_append(text, cg_span_of(i + 1 == call->path_count ? "\")" : "\""), err);
	}
	return !cg_failed(err);
}
