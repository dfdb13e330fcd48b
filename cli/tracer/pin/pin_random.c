#include "pin/pin_random.h"

#include "pin/pin.h"

enum {
	DEV_RANDOM = 1 << 8 | 8,
	DEV_URANDOM = 1 << 8 | 9
};

static void fill(Addr address, SizeT length)
{
	UChar *bytes = program_memory(address, length, VKI_PROT_WRITE);
	for (SizeT done = 0; bytes && done < length; done += sizeof(ULong)) {
		const ULong number = draw_pinned_number();
		VG_(memcpy)(bytes + done, &number, VG_MIN(sizeof(number), length - done));
	}
}

Bool is_random_device(UWord fd)
{
	struct vg_stat status;
	return VG_(fstat)((Int)fd, &status) == 0 && VKI_S_ISCHR(status.mode) &&
	       (status.rdev == DEV_RANDOM || status.rdev == DEV_URANDOM);
}

static void fill_pieces(Addr address, SizeT count, SizeT length)
{
	const struct vki_iovec *pieces =
		program_memory(address, count * sizeof(*pieces), VKI_PROT_READ);
	for (SizeT i = 0; pieces && i < count; i++) {
		const SizeT piece = VG_MIN(length, pieces[i].iov_len);
		fill((Addr)pieces[i].iov_base, piece);
		length -= piece;
	}
}

void pin_random_result(UInt number, const UWord *arguments, UWord result)
{
	switch (number) {
	case __NR_getrandom:
		fill(arguments[0], result);
		break;
	case __NR_read:
	case __NR_pread64:
		if (is_random_device(arguments[0]))
			fill(arguments[1], result);
		break;
	case __NR_readv:
	case __NR_preadv:
	case __NR_preadv2:
		if (is_random_device(arguments[0]))
			fill_pieces(arguments[1], arguments[2], result);
		break;
	default:
		break;
	}
}
