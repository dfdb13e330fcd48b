#include "formats/log/paths.h"

static bool take_random(const struct cg_path_noise *noise, struct cg_span *path)
{
	const uint64_t count = CG_MIN(noise->random_count, CG_RANDOM_NAMES);
	for (size_t i = 0; i < count && path->length >= CG_RANDOM_BYTES; i++) {
		if (memcmp(path->at, noise->random[i], CG_RANDOM_BYTES) == 0) {
			*path = cg_span_from(*path, CG_RANDOM_BYTES);
			return true;
		}
	}
	return false;
}

/* Takes a random part, a number or a byte, and returns what stands for it. */
static struct cg_span take_piece(const struct cg_path_noise *noise, struct cg_span *path)
{
	const struct cg_span whole = *path;
	uint64_t number;
	if (take_random(noise, path))
		return cg_span_of("XXXXXX");
	if (cg_take_number(path, 10, &number) && number == noise->pid && number != 0)
		return cg_span_of("PID");
	/* A random part may start with a digit, in the middle of what looks like a number. */
	*path = cg_span_from(whole, 1);
	for (struct cg_span rest = *path; cg_is_digit(whole.at[0]) && rest.length > 0 &&
					  cg_is_digit(rest.at[0]) && !take_random(noise, &rest);)
		rest = *path = cg_span_from(rest, 1);
	return whole.at[0] ? cg_span_head(whole, whole.length - path->length) : cg_span_of("?");
}

/* The last six letters or digits in a row. Behind them mkstemps leaves a suffix: ccXXXXXX.s */
static const char *find_random(struct cg_span path)
{
	size_t run = 0;
	while (path.length > 0 && run < CG_RANDOM_BYTES) {
		const char c = path.at[--path.length];
		run = cg_is_letter(c) || cg_is_digit(c) ? run + 1 : 0;
	}
	return run == CG_RANDOM_BYTES ? path.at + path.length : NULL;
}

bool cg_append_steady_path(struct cg_text *text, struct cg_path_noise *noise, struct cg_span path,
			   struct cgdiff_error *err)
{
	const char *random = noise->next_is_random ? find_random(path) : NULL;
	if (random)
		memcpy(noise->random[noise->random_count++ % CG_RANDOM_NAMES], random,
		       CG_RANDOM_BYTES);
	noise->next_is_random = false;
	while (path.length > 0)
		if (!cg_text_append(text, take_piece(noise, &path), err))
			return false;
	return true;
}
