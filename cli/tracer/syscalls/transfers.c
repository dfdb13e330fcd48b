#include "syscalls/transfers.h"

#include "syscalls/changes.h"
#include "syscalls/descriptors.h"
#include "syscalls/notes.h"

enum {
	FICLONE = 0x40049409,
	FICLONERANGE = 0x4020940d,
	LARGEST_MAPPING = 64 << 20, /* The program may touch a page of it, and we must read all. */
};

#define AT_POSITION (-1) /* In place of an offset: where the descriptor stood. */

static UChar buffer[16 * CG_TRANSFER_MAX_BYTES];

/* Where the bytes of one system call came from, or went. */
struct flow {
	enum cg_record_kind way;
	const HChar *name; /* NULL if they do not count. */
	Long offset;       /* Of the next byte; negative if it just follows the one before. */
};

static Long offset_before(Int fd, Long offset, SizeT length)
{
	return offset >= 0 ? offset : VG_(lseek)(fd, 0, VKI_SEEK_CUR) - (Long)length;
}

/* These only say which locale was set, and that has a record of its own. */
static Bool is_locale_data(const HChar *path)
{
	return path_within(path, "/usr/lib/locale") || VG_(strstr)(path, "/locale.alias");
}

static struct flow input_of(Int fd, Long offset, SizeT length)
{
	const struct descriptor *from = descriptor_of(fd);
	if (!is_kept(CG_RECORD_INPUT) || !from->name || from->is_noise ||
	    is_locale_data(from->name))
		return (struct flow){ 0 };
	return (struct flow){ CG_RECORD_INPUT, from->name,
			      from->has_offsets ? offset_before(fd, offset, length) : -1 };
}

void send_writing(const HChar *path, ULong id, ULong offset, ULong length, Bool at_position)
{
	const ULong fields[] = { length, id, at_position };
	if (path && !is_noise_path(path))
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_WROTE, path, offset, fields,
			      sizeof(fields));
}

/* A stream's bytes are sent as they pass. A file's are read when the run has ended. */
static struct flow output_of(Int fd, Long offset, SizeT length)
{
	struct descriptor *to = descriptor_of(fd);
	if (!to->was_written && to->kind == REGULAR_FILE)
		send_note(CG_RECORD_INPUT, CG_TRANSFER_CHANGED, to->name, 0, "");
	if (!to->was_written && to->kind == SOCKET)
		send_note(CG_RECORD_OUTPUT, CG_TRANSFER_UNSEEN, "", CG_UNSEEN_SOCKET, "");
	to->was_written = True;
	if (to->kind != REGULAR_FILE)
		return (struct flow){ CG_RECORD_OUTPUT, is_kept(CG_RECORD_OUTPUT) ? to->name : NULL,
				      -1 };
	const ULong start = (ULong)offset_before(fd, offset, length);
	if (length > 0) {
		note_change(to->name, start, start + length);
		send_writing(to->name, to->file_id, start, length, offset < 0);
	}
	return (struct flow){ 0 };
}

static void send_unseen(const struct flow *flow, enum cg_unseen reason)
{
	if (flow->name)
		send_transfer(flow->way, CG_TRANSFER_UNSEEN, flow->name, reason, "", 0);
}

static void send_bytes(struct flow *flow, const UChar *bytes, SizeT length)
{
	for (SizeT piece; flow->name && length > 0; bytes += piece, length -= piece) {
		piece = VG_MIN(length, (SizeT)CG_TRANSFER_MAX_BYTES);
		send_transfer(flow->way, flow->offset < 0 ? CG_TRANSFER_MORE : CG_TRANSFER_BYTES,
			      flow->name, (ULong)VG_MAX(flow->offset, 0), bytes, piece);
		flow->offset += flow->offset < 0 ? 0 : (Long)piece;
	}
}

static void send_memory(struct flow *flow, Addr address, SizeT length)
{
	if (!flow->name || length == 0)
		return;
	const UChar *bytes = program_memory(address, length, VKI_PROT_READ);
	if (bytes)
		send_bytes(flow, bytes, length);
	else
		send_unseen(flow, CG_UNSEEN_IN_KERNEL);
}

/* Returns how many bytes the pieces have room for. */
static SizeT send_pieces(struct flow *flow, Addr address, SizeT count, SizeT length)
{
	const struct vki_iovec *pieces =
		program_memory(address, count * sizeof(*pieces), VKI_PROT_READ);
	SizeT room = 0;
	for (SizeT i = 0; pieces && i < count; room += pieces[i++].iov_len)
		send_memory(flow, (Addr)pieces[i].iov_base,
			    VG_MIN(length - VG_MIN(room, length), pieces[i].iov_len));
	return room;
}

/* Sends bytes that never were in the program's memory, from a file that has them. */
static void send_stored(struct flow *flow, Int fd, Long offset, SizeT length)
{
	while (flow->name && length > 0) {
		const Long got = read_at(fd, buffer, VG_MIN(length, sizeof(buffer)), offset);
		if (got <= 0) {
			send_unseen(flow, CG_UNSEEN_IN_KERNEL);
			return;
		}
		send_bytes(flow, buffer, (SizeT)got);
		offset += got;
		length -= (SizeT)got;
	}
}

static Long size_of(Int fd)
{
	struct vg_stat status;
	return VG_(fstat)(fd, &status) == 0 ? status.size : 0;
}

/* A file gives less than was asked for only at its end, and a stream gives nothing only there. */
static void send_end(const struct flow *flow, Int fd, SizeT got, SizeT wanted)
{
	if (!flow->name || got >= wanted)
		return;
	if (flow->offset >= 0)
		send_transfer(flow->way, CG_TRANSFER_SIZE, flow->name,
			      (ULong)(got > 0 ? flow->offset : VG_MIN(flow->offset, size_of(fd))),
			      "", 0);
	else if (got == 0)
		send_transfer(flow->way, CG_TRANSFER_MORE, flow->name, 0, "", 0);
}

static void after_read(const UWord *arguments, SizeT length, Long offset, Bool in_pieces)
{
	struct flow flow = input_of((Int)arguments[0], offset, length);
	SizeT wanted = arguments[2];
	if (in_pieces)
		wanted = send_pieces(&flow, arguments[1], arguments[2], length);
	else
		send_memory(&flow, arguments[1], length);
	send_end(&flow, (Int)arguments[0], length, wanted);
}

static void after_write(const UWord *arguments, SizeT length, Long offset, Bool in_pieces)
{
	const Int fd = (Int)arguments[0];
	const Bool flushes = before_flush(fd, arguments[1], length);
	struct flow flow = output_of(fd, offset, length);
	if (in_pieces)
		send_pieces(&flow, arguments[1], arguments[2], length);
	else
		send_memory(&flow, arguments[1], length);
	if (flushes)
		after_flush(fd, length);
}

/* The kernel has moved on the offset that the program pointed to. */
static Long offset_at(Addr address, SizeT length)
{
	const Long *after = program_memory(address, sizeof(*after), VKI_PROT_READ);
	return after ? *after - (Long)length : AT_POSITION;
}

static void after_copy(Int from, Long from_offset, Int to, Long to_offset, SizeT length)
{
	struct flow input = input_of(from, from_offset, length),
		    output = output_of(to, to_offset, length);
	const Bool from_file = VG_(lseek)(from, 0, VKI_SEEK_CUR) >= 0;
	const Int copy = from_file || !descriptor_of(to)->has_offsets ? -1 : reopen(to);
	const Long offset = from_file ? offset_before(from, from_offset, length)
				      : offset_before(to, to_offset, length);
	send_stored(&input, from_file ? from : copy, offset, length);
	send_stored(&output, from_file ? from : copy, offset, length);
	send_end(&input, from, length, 1);
	if (copy >= 0)
		VG_(close)(copy);
}

static void send_library(Int fd)
{
	const HChar *path = descriptor_of(fd)->name;
	ULong hash = 0;
	if (!path || !is_kept(CG_RECORD_INPUT) || descriptor_of(fd)->is_noise ||
	    VG_(strstr)(path, "/vgpreload_"))
		return;
	for (Long offset = 0, got; (got = read_at(fd, buffer, sizeof(buffer), offset)) > 0;
	     offset += got)
		hash = hash_bytes(hash, buffer, (SizeT)got);
	send_note(CG_RECORD_INPUT, CG_TRANSFER_LIBRARY, path, hash, "");
}

static void after_mmap(const UWord *arguments, Bool by_loader)
{
	const UWord protection = arguments[2], flags = arguments[3];
	const Int fd = (Int)arguments[4];
	const Long offset = (Long)arguments[5];
	if ((flags & VKI_MAP_ANONYMOUS) || !descriptor_of(fd)->has_offsets)
		return;
	if (by_loader) {
		if (protection & VKI_PROT_EXEC)
			send_library(fd);
		return;
	}
	const Bool can_write = (flags & VKI_MAP_SHARED) && (protection & VKI_PROT_WRITE);
	const Long size = size_of(fd);
	const SizeT length = VG_MIN(VG_PGROUNDUP(arguments[1]), (SizeT)VG_MAX(size - offset, 0));
	if (can_write) {
		output_of(fd, offset, arguments[1]);
		return;
	}
	struct flow flow = input_of(fd, offset, 0);
	if (length > LARGEST_MAPPING) {
		send_unseen(&flow, CG_UNSEEN_MAPPED);
		return;
	}
	send_stored(&flow, fd, offset, length);
	if (flow.offset == size)
		send_end(&flow, fd, 0, 1);
}

/* All from the offset on may have changed. */
static void after_resizing(Int fd, ULong offset)
{
	const struct descriptor *file = descriptor_of(fd);
	if (file->kind != REGULAR_FILE)
		return;
	output_of(fd, 0, 0);
	note_change(file->name, offset, END_OF_FILE);
	send_writing(file->name, 0, 0, 0, False);
}

static void after_unseen_write(Int fd)
{
	const struct flow flow = output_of(fd, 0, 0);
	send_unseen(&flow, CG_UNSEEN_IN_KERNEL);
}

void transfers_before_syscall(UInt number, const UWord *arguments)
{
	static const struct {
		UInt number, argument;
	} writers[] = {
		{ __NR_write, 0 },     { __NR_writev, 0 },          { __NR_pwrite64, 0 },
		{ __NR_pwritev, 0 },   { __NR_pwritev2, 0 },        { __NR_sendfile, 0 },
		{ __NR_ftruncate, 0 }, { __NR_fallocate, 0 },       { __NR_fchmod, 0 },
		{ __NR_splice, 2 },    { __NR_copy_file_range, 2 },
	};
	for (SizeT i = 0; i < COUNT(writers); i++) {
		if (writers[i].number != number)
			continue;
		const struct descriptor *to = descriptor_of((Int)arguments[writers[i].argument]);
		if (to->kind == REGULAR_FILE && !to->was_written)
			note_touch(to->name);
	}
}

void transfers_after_syscall(UInt number, const UWord *arguments, UWord result, Bool by_loader)
{
	const Int first = (Int)arguments[0];
	switch (number) {
	case __NR_read:
	case __NR_readv:
		if (!by_loader)
			after_read(arguments, result, AT_POSITION, number == __NR_readv);
		break;
	case __NR_pread64:
	case __NR_preadv:
	case __NR_preadv2:
		if (!by_loader)
			after_read(arguments, result, (Long)arguments[3], number != __NR_pread64);
		break;
	case __NR_write:
	case __NR_sendto:
		after_write(arguments, result, AT_POSITION, False);
		break;
	case __NR_writev:
	case __NR_vmsplice:
		after_write(arguments, result, AT_POSITION, True);
		break;
	case __NR_pwrite64:
	case __NR_pwritev:
	case __NR_pwritev2:
		after_write(arguments, result, (Long)arguments[3], number != __NR_pwrite64);
		break;
	case __NR_sendfile:
		after_copy((Int)arguments[1], offset_at(arguments[2], result), first, AT_POSITION,
			   result);
		break;
	case __NR_splice:
	case __NR_copy_file_range:
		after_copy(first, offset_at(arguments[1], result), (Int)arguments[2],
			   offset_at(arguments[3], result), result);
		break;
	case __NR_ioctl:
		if ((UInt)arguments[1] == FICLONE)
			after_copy((Int)arguments[2], 0, first, 0, (SizeT)size_of(first));
		else if ((UInt)arguments[1] == FICLONERANGE)
			after_resizing(first, 0);
		break;
	case __NR_tee:
		after_unseen_write((Int)arguments[1]);
		break;
	case __NR_sendmsg:
	case __NR_sendmmsg:
		after_unseen_write(first);
		break;
	case __NR_io_submit:
	case __NR_io_uring_enter:
		send_note(CG_RECORD_INPUT, CG_TRANSFER_UNSEEN, "", CG_UNSEEN_QUEUED, "");
		send_note(CG_RECORD_OUTPUT, CG_TRANSFER_UNSEEN, "", CG_UNSEEN_QUEUED, "");
		break;
	case __NR_ftruncate:
		after_resizing(first, arguments[1]);
		break;
	case __NR_fallocate:
		after_resizing(first, arguments[2]);
		break;
	case __NR_mmap:
		after_mmap(arguments, by_loader);
		break;
	default:
		break;
	}
}
