#include "trace/scratch.h"

#include <errno.h>
#include <unistd.h>

#include "io/descriptor.h"

/* The sizes are 16, 20, 24, 28, 32, 40 and so on, so rounding up adds a quarter at most. */
static size_t size_of_class(size_t size_class)
{
	return (4 + size_class % 4) << (2 + size_class / 4);
}

static size_t class_of_size(size_t size)
{
	size_t size_class = 0;
	while (size_of_class(size_class) < size)
		size_class++;
	return size_class;
}

void cg_scratch_free(const struct cg_scratch *scratch)
{
	for (size_t i = 0; i < CG_SCRATCH_CLASSES; i++)
		free(scratch->released[i].at);
	free(scratch->memory);
	if (scratch->has_file)
		close(scratch->fd);
}

uint64_t cg_scratch_allocate(struct cg_scratch *scratch, size_t size)
{
	const size_t size_class = class_of_size(size);
	if (scratch->released[size_class].count > 0)
		return scratch->released[size_class].at[--scratch->released[size_class].count];
	const uint64_t position = scratch->end;
	scratch->end += size_of_class(size_class);
	return position;
}

bool cg_scratch_release(struct cg_scratch *scratch, uint64_t position, size_t size,
			struct cgdiff_error *err)
{
	const size_t size_class = class_of_size(size);
	return CG_PUSH(scratch->released[size_class], position, err);
}

/* How many of the `length` bytes at `position` lie in memory. The rest lie in the file. */
static size_t bytes_in_memory(const struct cg_scratch *scratch, uint64_t position, size_t length)
{
	return position < scratch->memory_bytes
		       ? CG_MIN(length, scratch->memory_bytes - (size_t)position)
		       : 0;
}

bool cg_scratch_write(struct cg_scratch *scratch, uint64_t position, struct cg_span bytes,
		      struct cgdiff_error *err)
{
	size_t done = bytes_in_memory(scratch, position, bytes.length);
	if (done > 0) {
		if (!scratch->memory)
			scratch->memory = cg_allocate(scratch->memory_bytes, err);
		if (!scratch->memory)
			return false;
		memcpy(scratch->memory + position, bytes.at, done);
	}
	if (done < bytes.length && !scratch->has_file) {
		scratch->fd = cg_open_scratch(err);
		if (scratch->fd < 0)
			return false;
		scratch->has_file = true;
	}
	while (done < bytes.length) {
		const ssize_t wrote = pwrite(scratch->fd, bytes.at + done, bytes.length - done,
					     (off_t)(position + done));
		if (wrote < 0 && errno != EINTR)
			return cg_fail_errno(
				err, "cannot write a scratch file (TMPDIR picks the folder)");
		done += wrote < 0 ? 0 : (size_t)wrote;
	}
	return true;
}

bool cg_scratch_read(const struct cg_scratch *scratch, uint64_t position, char *bytes,
		     size_t length, struct cgdiff_error *err)
{
	const size_t head = scratch->memory ? bytes_in_memory(scratch, position, length) : 0;
	if (head > 0)
		memcpy(bytes, scratch->memory + position, head);
	return head == length ||
	       (scratch->has_file && pread(scratch->fd, bytes + head, length - head,
					   (off_t)(position + head)) == (ssize_t)(length - head)) ||
	       cg_fail(err, CGDIFF_ERR_IO, "cannot read back a scratch file");
}
