#include "values/buffers.h"

#include "calls/frames.h"

enum {
	MOST_SEARCHED = 32
};

struct copy {
	UInt depth;
	struct frame frame; /* The copy is void once another frame is at its depth. */
	Addr start;
	SizeT size;
	SizeT offset; /* In the thread's bytes. */
	Bool ends_texts;
};

/* The copies of one thread, outermost first. */
struct copies {
	XArray *list;
	UChar *bytes;
	SizeT capacity;
};

static struct copies *threads;

static void add_copy(struct copies *copies, Addr start, const struct cg_buffer *buffer)
{
	const struct copy *last = last_item(copies->list);
	const struct copy copy = {
		running.depth, running.frames[running.depth],        start,
		buffer->bytes, last ? last->offset + last->size : 0, buffer->ends_texts != 0
	};
	if (copy.offset + copy.size > copies->capacity) {
		copies->capacity = 2 * (copy.offset + copy.size);
		copies->bytes = VG_(realloc)(CG_TRACER_NAME, copies->bytes, copies->capacity);
	}
	for (SizeT done = 0, part; done < copy.size; done += part) {
		part = VG_MIN(copy.size - done, VKI_PAGE_SIZE - (start + done) % VKI_PAGE_SIZE);
		const UChar *bytes = readable_bytes(start + done, part);
		/* Where the stack has yet to grow, it will be zero. */
		if (bytes)
			VG_(memcpy)(copies->bytes + copy.offset + done, bytes, part);
		else
			VG_(memset)(copies->bytes + copy.offset + done, 0, part);
	}
	VG_(addToXA)(copies->list, &copy);
}

void copy_buffers(const struct machine *machine, const struct plan *plan)
{
	if (!threads)
		threads = allocate(VG_N_THREADS * sizeof(*threads));
	struct copies *copies = &threads[VG_(get_running_tid)()];
	if (!copies->list)
		copies->list = new_array(sizeof(struct copy));
	for (const struct copy *last;
	     (last = last_item(copies->list)) && last->depth >= running.depth;)
		VG_(dropTailXA)(copies->list, 1);
	for (UInt i = 0; i < plan->buffer_count; i++)
		add_copy(copies, address_of(machine, &plan->buffers[i].start), &plan->buffers[i]);
}

static Bool holds(const struct copy *copy, Addr address)
{
	return address - copy->start < copy->size && copy->depth <= running.depth &&
	       running.frames[copy->depth].sp == copy->frame.sp &&
	       running.frames[copy->depth].target == copy->frame.target;
}

SizeT count_set_bytes(Addr address, SizeT length)
{
	const struct copies *copies = threads ? &threads[VG_(get_running_tid)()] : NULL;
	const Word count = copies && copies->list ? VG_(sizeXA)(copies->list) : 0;
	for (Word i = count - 1; i >= 0 && i >= count - MOST_SEARCHED; i--) {
		const struct copy *copy = VG_(indexXA)(copies->list, i);
		if (!holds(copy, address))
			continue;
		const SizeT skipped = address - copy->start, room = copy->size - skipped;
		const UChar *before = copies->bytes + copy->offset + skipped,
			    *now = readable_bytes(address, 1);
		if (length > room && !copy->ends_texts)
			break;
		length = VG_MIN(length, room);
		while (length > 0 && now[length - 1] == before[length - 1])
			length--;
		return length;
	}
	return IN_NO_BUFFER;
}
