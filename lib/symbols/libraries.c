#include "symbols/libraries.h"

#include "base/text.h"

enum {
	SHORTEST_HASH = 8
};

/* "libstd" of libstd-8f3a61c2.so, "liblua5.4" of liblua5.4.so.0. Empty if it is no library. */
static struct cg_span stem_of(struct cg_span file)
{
	file = cg_span_from(file, cg_find_last(file, "/") + 1);
	const size_t versioned = cg_find(file, ".so.");
	if (versioned == CG_NOT_FOUND && !cg_take_end(&file, ".so"))
		return cg_span_head(file, 0);
	file.length = CG_MIN(file.length, versioned);
	size_t digits = 0;
	while (digits < file.length && cg_hex_value(file.at[file.length - 1 - digits]) >= 0)
		digits++;
	if (digits >= SHORTEST_HASH && cg_ends_with(cg_span_head(file, file.length - digits), "-"))
		file.length -= digits;
	return file;
}

static struct cg_span skip_version(struct cg_span stem)
{
	while (stem.length > 0 && (cg_is_digit(*stem.at) || strchr(".-_", *stem.at)))
		stem = cg_span_from(stem, 1);
	return stem;
}

/* Its versions move functions among these. */
static bool is_of_glibc(struct cg_span stem)
{
	stem.length = CG_MIN(stem.length, cg_find(stem, "-"));
	return cg_is_one_of(stem, "libc libm libpthread libdl librt libutil libanl libresolv ld");
}

static bool is_known(const char *object)
{
	return *object && strcmp(object, "???") != 0;
}

bool cg_is_other_library(const char *a, const char *b)
{
	if (strcmp(a, b) == 0 || !is_known(a) || !is_known(b))
		return false;
	struct cg_span left = stem_of(cg_span_of(a)), right = stem_of(cg_span_of(b));
	if (is_of_glibc(left) && is_of_glibc(right))
		return false;
	for (;; left = cg_span_from(left, 1), right = cg_span_from(right, 1)) {
		left = skip_version(left);
		right = skip_version(right);
		if (left.length == 0 || right.length == 0 || *left.at != *right.at)
			return left.length + right.length > 0;
	}
}
