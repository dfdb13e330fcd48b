#include "flow/channels.h"

#include "arch.h"
#include "flow/flow.h"
#include "syscalls/descriptors.h"
#include "syscalls/notes.h"

enum {
	PIECE_BYTES = 8192,
	LONGEST_NAME = 1024,
	KEPT_CHANNELS = 64,
	/* The program may touch one page of a mapping, and all go into the flow. */
	LARGEST_MAPPING = 4 << 20,
	MOST_MAPPED_BYTES = 32 << 20,
};

/* A system call that moves bytes. */
struct transfer {
	enum cg_flow_kind kind; /* RUN for any other. */
	Bool is_scattered, has_offset;
};

struct channel {
	ULong id, offset;
};

static struct transfer transfer_of(UInt number)
{
	switch (number) {
	case __NR_read:
	case __NR_recvfrom:
	case __NR_readv:
	case __NR_pread64:
	case __NR_preadv:
		return (struct transfer){ CG_FLOW_READ,
					  number == __NR_readv || number == __NR_preadv,
					  number == __NR_pread64 || number == __NR_preadv };
	case __NR_write:
	case __NR_sendto:
	case __NR_writev:
	case __NR_pwrite64:
	case __NR_pwritev:
		return (struct transfer){ CG_FLOW_WRITE,
					  number == __NR_writev || number == __NR_pwritev,
					  number == __NR_pwrite64 || number == __NR_pwritev };
	default:
		return (struct transfer){ CG_FLOW_RUN, False, False };
	}
}

static void name_channel(ULong id, const HChar *name)
{
	static ULong named[KEPT_CHANNELS];
	const SizeT length = VG_MIN(VG_(strlen)(name), LONGEST_NAME),
		    words = length / sizeof(id) + 1;
	const ULong key = hash_bytes(id, name, length);
	if (named[key % KEPT_CHANNELS] == key)
		return;
	named[key % KEPT_CHANNELS] = key;
	ULong *record = flow_record(CG_FLOW_CHANNEL, words, 1 + words);
	record[0] = id;
	record[words] = 0;
	VG_(memcpy)(record + 1, name, length);
}

/* One that only this process has. */
static ULong private_channel(const HChar *name)
{
	const ULong id =
		hash_bytes((ULong)VG_(getpid)() << 32, name, VG_(strlen)(name)) | 1ULL << 63;
	name_channel(id, name);
	return id;
}

/* `moved` bytes have been read already. */
static struct channel find_channel(struct transfer transfer, const UWord *arguments, ULong moved)
{
	const Int fd = (Int)arguments[0];
	const struct descriptor *descriptor = descriptor_of(fd);
	struct channel channel = { descriptor->standard, CG_FLOW_NEXT };
	struct vg_stat status;
	if (descriptor->kind != STANDARD_STREAM && VG_(fstat)(fd, &status) == 0)
		channel.id = status.dev << 40 ^ status.ino << 2 ^ 3;
	if (descriptor->kind == REGULAR_FILE)
		channel.offset = transfer.has_offset ? arguments[3]
				 : transfer.kind == CG_FLOW_WRITE &&
						 (VG_(fcntl)(fd, VKI_F_GETFL, 0) & VKI_O_APPEND)
					 ? (ULong)status.size
					 : (ULong)VG_(lseek)(fd, 0, VKI_SEEK_CUR) - moved;
	name_channel(channel.id, descriptor->name             ? descriptor->name
				 : descriptor->kind == SOCKET ? "a socket"
							      : "a pipe");
	return channel;
}

/* The bytes that the record puts at `address` are now at `present`. */
static ULong send_moved_bytes(enum cg_flow_kind kind, struct channel *channel, Addr address,
			      Addr present, ULong length)
{
	const HChar *bytes = program_memory(present, length, VKI_PROT_READ);
	for (ULong done = 0, piece; bytes && flow.is_on && done < length; done += piece) {
		piece = VG_MIN(length - done, PIECE_BYTES);
		const SizeT words = 3 + (piece + sizeof(ULong) - 1) / sizeof(ULong);
		ULong *record = flow_record(kind, piece, words);
		record[words - 1] = 0;
		record[0] = channel->id;
		record[1] = channel->offset;
		record[2] = address + done;
		VG_(memcpy)(record + 3, bytes + done, piece);
		channel->offset += channel->offset == CG_FLOW_NEXT ? 0 : piece;
	}
	return bytes ? length : 0;
}

static ULong send_bytes(enum cg_flow_kind kind, struct channel *channel, Addr address, ULong length)
{
	const ULong sent = send_moved_bytes(kind, channel, address, address, length);
	flow.instructions += sent / sizeof(ULong);
	return sent;
}

/* Sends at most `most` bytes of the call's buffers. With a NULL channel it only counts them. */
static ULong send_buffers(struct transfer transfer, struct channel *channel, const UWord *arguments,
			  ULong most)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const struct vki_iovec one = { (void *)arguments[1], arguments[2] },
			       *buffers = transfer.is_scattered
						  ? program_memory(arguments[1],
								   arguments[2] * sizeof(one),
								   VKI_PROT_READ)
						  : &one;
	ULong sent = 0;
	for (UWord i = 0; buffers && i < (transfer.is_scattered ? arguments[2] : 1); i++) {
		const ULong length = VG_MIN(buffers[i].iov_len, most - sent);
		sent += channel ? send_bytes(transfer.kind, channel, (Addr)buffers[i].iov_base,
					     length)
				: length;
	}
	return sent;
}

/* A write is sent ahead of its call, so that it comes before another process's read. */
void flow_before_syscall(ThreadId tid, UInt number, const UWord *arguments)
{
	const struct transfer transfer = transfer_of(number);
	flow.last_run = NULL;
	flow_thread_runs(tid);
	if (transfer.kind != CG_FLOW_WRITE)
		return;
	struct channel channel = find_channel(transfer, arguments, 0);
	send_buffers(transfer, &channel, arguments, ~0ULL);
	flow_flush();
}

/* The tables of a locale are no more input than those that the C library has built in. */
static Bool is_table_of_libc(const HChar *path)
{
	return VG_(strstr)(path, "/locale/") || VG_(strstr)(path, "/gconv/");
}

/* Mappings have a budget of their own, so that they leave that of instructions alone. */
static Bool admits_mapping(ULong length)
{
	static ULong admitted;
	const Bool fits = length <= LARGEST_MAPPING && admitted + length <= MOST_MAPPED_BYTES;
	admitted += fits ? length : 0;
	return fits;
}

/* To map a file is to read it. */
static void send_mapped_file(const UWord *arguments, Addr address)
{
	const UWord fd = arguments[4], offset = arguments[5];
	const struct descriptor *descriptor = descriptor_of((Int)fd);
	struct vg_stat status;
	if (descriptor->kind != REGULAR_FILE || is_table_of_libc(descriptor->name) ||
	    VG_(fstat)((Int)fd, &status) != 0 || (ULong)status.size <= offset)
		return;
	const UWord length = VG_MIN(arguments[1], (ULong)status.size - offset),
		    as_pread[] = { fd, address, length, offset };
	struct channel channel = find_channel(transfer_of(__NR_pread64), as_pread, 0);
	if (admits_mapping(length))
		send_moved_bytes(CG_FLOW_READ, &channel, address, address, length);
}

/* realloc has the kernel move a large block. That is sent as a copy through a channel. */
static void send_move(Addr from, Addr to, ULong length)
{
	struct channel channel = { private_channel("mremap"), 0 };
	send_moved_bytes(CG_FLOW_WRITE, &channel, from, to, length);
	channel.offset = 0;
	send_moved_bytes(CG_FLOW_READ, &channel, to, to, length);
}

void flow_after_syscall(ThreadId tid, UInt number, const UWord *arguments, Long result)
{
	const struct transfer transfer = transfer_of(number);
	const ULong moved = (ULong)VG_MAX(result, 0);
	flow_thread_runs(tid);
	if (number != __NR_rt_sigreturn)
		*flow_record(CG_FLOW_RESULT, (ULong)syscall_result_register, 1) = (ULong)result;
	if (transfer.kind == CG_FLOW_READ && moved > 0 && flow_is_recorded_at(VG_(get_IP)(tid))) {
		struct channel channel = find_channel(transfer, arguments, moved);
		send_buffers(transfer, &channel, arguments, moved);
	}
	if (number == __NR_mmap && result > 0 && !(arguments[3] & VKI_MAP_ANONYMOUS) &&
	    flow_is_recorded_at(VG_(get_IP)(tid)))
		send_mapped_file(arguments, (Addr)result);
	if (number == __NR_mremap && result > 0 && (Addr)result != arguments[0] &&
	    admits_mapping(arguments[1]))
		send_move(arguments[0], (Addr)result, VG_MIN(arguments[1], arguments[2]));
	const ULong offered =
		transfer.kind == CG_FLOW_WRITE ? send_buffers(transfer, NULL, arguments, ~0ULL) : 0;
	if (offered > moved) {
		const ULong id = find_channel(transfer, arguments, 0).id;
		*flow_record(CG_FLOW_UNWRITTEN, offered - moved, 1) = id;
	}
}

static void send_string_of(const HChar *name, const HChar *text)
{
	struct channel channel = { private_channel(name), 0 };
	send_bytes(CG_FLOW_READ, &channel, (Addr)text, VG_(strlen)(text) + 1);
}

void flow_send_command(ThreadId tid)
{
	HChar name[64];
	/* The stack starts with the number of arguments, and both lists end in NULL. */
	const HChar *const *word = program_memory(VG_(get_SP)(tid), sizeof(*word), VKI_PROT_READ);
	if (!word)
		return;
	flow_thread_runs(tid);
	send_bytes(CG_FLOW_READ, &(struct channel){ private_channel("argc"), 0 }, (Addr)word,
		   sizeof(*word));
	for (Int i = 0; *++word; i++) {
		VG_(snprintf)(name, sizeof(name), "argv[%d]", i);
		send_string_of(name, *word);
	}
	while (*++word) {
		const HChar *value = VG_(strchr)(*word, '=');
		if (!value)
			continue;
		VG_(snprintf)
		(name, (Int)VG_MIN(sizeof(name), (SizeT)(value - *word) + 2), "$%s", *word);
		send_string_of(name, value + 1);
	}
}
