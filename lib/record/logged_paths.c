#include "record/logged_paths.h"

#include "trace/syscall.h"

/* Linux's numbers. */
enum {
	WRITE_ONLY = 01,
	READ_AND_WRITE = 02,
	CREATE = 0100,
	EXCLUSIVE = 0200,
	TRUNCATE = 01000,
};

enum effect {
	LOOKS,
	READS,
	UPDATES,
	OVERWRITES,
	MAKES_OR_REMOVES,
};

static enum effect effect_of(const struct cg_logged_syscall *call, bool is_last_path)
{
	const struct cg_span name = cg_syscall_name(call->text);
	if (cg_is_one_of(name, "open openat"))
		return (call->flags & CREATE) && (call->flags & EXCLUSIVE) ? MAKES_OR_REMOVES
		       : call->flags & (WRITE_ONLY | TRUNCATE)             ? OVERWRITES
		       : call->flags & READ_AND_WRITE                      ? UPDATES
									   : READS;
	if (cg_is_one_of(name, "rename renameat renameat2"))
		return is_last_path ? OVERWRITES : MAKES_OR_REMOVES;
	if (cg_is_one_of(name, "link linkat symlink symlinkat mkdir mkdirat rmdir unlink unlinkat"))
		return is_last_path ? MAKES_OR_REMOVES : LOOKS;
	return cg_is_one_of(name, "creat truncate") ? OVERWRITES : LOOKS;
}

static void apply(uint8_t *uses, enum effect effect, bool succeeded)
{
	const uint8_t left = CG_PATH_LEFT_CHANGED | CG_PATH_LEFT_MADE_OR_REMOVED;
	const bool was_missed = (*uses & (CG_PATH_TOUCHED | CG_PATH_MISSED)) == CG_PATH_MISSED;
	if (!(*uses & CG_PATH_TOUCHED) && effect != OVERWRITES)
		*uses |= (uint8_t)(CG_PATH_SEEN |
				   (effect == READS || effect == UPDATES ? CG_PATH_READ : 0) |
				   (succeeded ? 0 : CG_PATH_MISSED));
	if (!succeeded || effect < UPDATES)
		return;
	/* What is made and then removed, as a lock is, leaves nothing behind. */
	if (effect == MAKES_OR_REMOVES && (*uses & CG_PATH_LEFT_MADE_OR_REMOVED))
		*uses &= (uint8_t)~left;
	else
		*uses |= effect == MAKES_OR_REMOVES || was_missed ? left : CG_PATH_LEFT_CHANGED;
	*uses |= CG_PATH_TOUCHED;
}

bool cg_footprint_take_syscall(struct cg_footprint *footprint, const struct cg_logged_syscall *call,
			       const char *folder, struct cgdiff_error *err)
{
	struct cg_text path = { 0 };
	for (size_t i = 0; i < call->path_count && !cg_failed(err); i++) {
		struct cg_span given = { call->paths[i].at, call->paths[i].count };
		while (cg_take(&given, "./"))
			continue;
		/* These names stand for other things in each run. */
		if (cg_starts_with(given, "/dev/") || cg_starts_with(given, "/proc/"))
			continue;
		path.count = 0;
		uint8_t *uses =
			(cg_starts_with(given, "/") || cg_text_printf(&path, err, "%s/", folder)) &&
					cg_text_append(&path, given, err)
				? cg_footprint_add(footprint,
						   (struct cg_span){ path.at, path.count },
						   call->calls_before, err)
				: NULL;
		if (uses)
			apply(uses, effect_of(call, i + 1 == call->path_count), call->result >= 0);
	}
	free(path.at);
	return !cg_failed(err);
}
