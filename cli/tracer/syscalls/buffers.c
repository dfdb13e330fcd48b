#include "syscalls/buffers.h"

#include "calls/frames.h"
#include "syscalls/descriptors.h"
#include "syscalls/notes.h"

enum {
	/* Beyond these only a change of thread is sent, or a loop over putchar would swell the
	 * trace. */
	MOST_NAMED_CALLS = 1 << 18,
	FRAMES_IN_PRINTF = 8,
	FILE_MAGIC = 0xfbad, /* In the upper half of the flags. */
	FILE_IS_UNBUFFERED = 2,
};

#define OPEN_END (~(SizeT)0 >> 1)

/* The start of glibc's FILE, which its macros have made a part of its ABI. */
struct glibc_file {
	UInt flags;
	Addr for_reading[3];
	Addr write_base, write_next;
	Addr others[8];
	Int fd;
};

/* By thread: its latest call of a function such as printf. */
static struct printing {
	Addr function, sp;
	Bool is_named;
} * printings;

static Addr standard_output;
static ULong named_calls;

static struct printing *printing_of(ThreadId tid)
{
	if (!printings)
		printings = allocate(VG_N_THREADS * sizeof(*printings));
	return &printings[tid];
}

void printing_starts(Addr function, Addr sp, Addr file)
{
	*printing_of(VG_(get_running_tid)()) = (struct printing){ function, sp, False };
	note_buffering(file, 1);
}

static Bool is_open(const struct printing *printing)
{
	for (UInt up = 0; up < FRAMES_IN_PRINTF && up < running.depth; up++) {
		const struct frame *frame = &running.frames[running.depth - up];
		if (frame->sp == printing->sp && frame->target->address == printing->function)
			return True;
	}
	return False;
}

static const struct glibc_file *file_at(Addr address)
{
	const struct glibc_file *file = program_memory(address, sizeof(*file), VKI_PROT_READ);
	return file && file->flags >> 16 == FILE_MAGIC ? file : NULL;
}

static void send_writer(const struct descriptor *to, SizeT start, enum cg_buffered_by by)
{
	const ULong fields[] = { to->buffer.file, by };
	send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_BUFFERED, to->name, start, fields,
		      sizeof(fields));
}

static void send_call(struct descriptor *to, SizeT start)
{
	const ThreadId tid = VG_(get_running_tid)();
	if (++named_calls <= MOST_NAMED_CALLS)
		send_writer(to, start, CG_BUFFERED_BY_CALL);
	else if (to->buffer.end == 0 || to->buffer.writer != tid ||
		 named_calls == MOST_NAMED_CALLS + 1)
		send_writer(to, start, CG_BUFFERED_BY_THREAD);
	to->buffer.writer = tid;
}

/* A macro such as putc_unlocked adds bytes without a call. */
static void close_call(const struct descriptor *to, SizeT filled)
{
	if (to->buffer.end > 0 && to->buffer.end < filled && named_calls <= MOST_NAMED_CALLS)
		send_writer(to, to->buffer.end, CG_BUFFERED_BY_UNKNOWN);
}

void note_buffering(Addr address, SizeT length)
{
	address = address ? address : standard_output;
	const struct glibc_file *file = file_at(address);
	if (!file || file->fd < 0 || (file->flags & FILE_IS_UNBUFFERED))
		return;
	struct descriptor *to = descriptor_of(file->fd);
	struct printing *printing = printing_of(VG_(get_running_tid)());
	const SizeT filled = file->write_next - file->write_base;
	const Bool is_printing = is_open(printing);
	if (file->fd == 1 && !standard_output)
		standard_output = address;
	if (!to->name || length == 0)
		return;
	if (to->buffer.file != address)
		to->buffer = (struct buffer){ .file = address };
	if (!is_printing || !printing->is_named || to->buffer.end == 0) {
		close_call(to, filled);
		send_call(to, filled);
	}
	printing->is_named = True;
	to->buffer.end = is_printing ? OPEN_END : filled + length;
}

void printing_ends(Addr address)
{
	const struct glibc_file *file = file_at(address ? address : standard_output);
	struct descriptor *to = file && file->fd >= 0 ? descriptor_of(file->fd) : NULL;
	if (!to || to->buffer.end <= OPEN_END / 2)
		return;
	to->buffer.end = file->write_next - file->write_base;
	if (to->buffer.end == 0 && named_calls <= MOST_NAMED_CALLS)
		send_writer(to, 0, CG_BUFFERED_BY_UNKNOWN);
}

Bool before_flush(Int fd, Addr address, SizeT length)
{
	const struct descriptor *to = descriptor_of(fd);
	const struct glibc_file *file = to->buffer.end > 0 ? file_at(to->buffer.file) : NULL;
	const ULong bytes = length;
	if (!file || file->write_base != address || length == 0)
		return False;
	close_call(to, length);
	send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_FLUSH, to->name, to->buffer.file, &bytes,
		      sizeof(bytes));
	return True;
}

/* A call that has filled the buffer goes on at its start. */
void after_flush(Int fd, SizeT length)
{
	struct descriptor *to = descriptor_of(fd);
	const SizeT rest = to->buffer.end - VG_MIN(to->buffer.end, length);
	to->buffer.end = 0;
	if (rest > 0 && to->buffer.writer == VG_(get_running_tid)()) {
		send_call(to, 0);
		to->buffer.end = rest;
	}
}
