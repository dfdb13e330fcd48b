/* Values as people read them. */
#ifndef CG_VALUE_TEXT_H
#define CG_VALUE_TEXT_H

#include "trace/signature.h"

/* Of a text, it shows about `length` bytes, starting at `from`. */
bool cg_append_value(struct cg_text *out, const struct cg_value *value, size_t from, size_t length,
		     struct cgdiff_error *err);
/* `text="x", limit=?` for arguments, of which one was not read; `-1` or `{x=1, y=2}` for a result.
 */
bool cg_append_values(struct cg_text *out, const struct cg_values *values,
		      struct cgdiff_error *err);

#endif
