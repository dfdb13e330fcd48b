#include "io/codec.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/bytes.h"

#ifdef CG_HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

static void *open_zstd(void)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	/* `zstd --long` needs a window beyond the decoder's cautious default. */
	if (context)
		ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
				       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	return context;
}

static const char *decode_zstd(void *state, struct cg_codec_io *io)
{
	ZSTD_inBuffer in = { io->in.at, io->in.length, 0 };
	ZSTD_outBuffer out = { io->out, io->out_size, 0 };
	const size_t result = ZSTD_decompressStream(state, &out, &in);
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return "out of memory for its window";
	if (ZSTD_isError(result))
		return ZSTD_getErrorName(result);
	io->in = cg_span_from(io->in, in.pos);
	io->produced = out.pos;
	if (in.pos > 0 || out.pos > 0)
		io->at_rest = result == 0;
	return NULL;
}

static void close_zstd(void *state)
{
	ZSTD_freeDCtx(state);
}

static const struct cg_codec zstd_codec = { open_zstd, decode_zstd, close_zstd };

#ifdef CG_HAVE_ZLIB
static void *open_gzip(void)
{
	enum {
		GZIP_WRAPPER = 16
	};
	z_stream *stream = calloc(1, sizeof(*stream));
	if (stream && inflateInit2(stream, MAX_WBITS + GZIP_WRAPPER) != Z_OK) {
		free(stream);
		return NULL;
	}
	return stream;
}

static const char *decode_gzip(void *state, struct cg_codec_io *io)
{
	z_stream *stream = state;
	/* Tapes and some archivers pad a file with zeros, and gzip accepts that. */
	while (io->at_rest && io->in.length > 0 && io->in.at[0] == '\0')
		io->in = cg_span_from(io->in, 1);
	if (io->at_rest && io->in.length == 0)
		return NULL;
	if (io->at_rest)
		inflateReset(stream); /* Another member follows. */
	stream->next_in = (const Bytef *)io->in.at;
	stream->avail_in = (uInt)io->in.length;
	stream->next_out = (Bytef *)io->out;
	stream->avail_out = (uInt)io->out_size;
	const int result = inflate(stream, Z_NO_FLUSH);
	if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
		return stream->msg ? stream->msg : zError(result);
	io->in = cg_span_from(io->in, io->in.length - stream->avail_in);
	io->produced = io->out_size - stream->avail_out;
	io->at_rest = result == Z_STREAM_END;
	return NULL;
}

static void close_gzip(void *state)
{
	inflateEnd(state);
	free(state);
}

static const struct cg_codec gzip_codec = { open_gzip, decode_gzip, close_gzip };
#define GZIP_CODEC (&gzip_codec)
#else
#define GZIP_CODEC NULL
#endif

enum {
	BYTE_ORDER_MARK = 0xfeff,
	LONGEST_UTF8 = 4
};

struct utf16 {
	bool started, big_endian;
};

static void *open_utf16(void)
{
	return calloc(1, sizeof(struct utf16));
}

static uint32_t utf16_unit(const struct utf16 *utf16, const char *at)
{
	const uint8_t high = (uint8_t)at[!utf16->big_endian], low = (uint8_t)at[utf16->big_endian];
	return (uint32_t)high << 8 | low;
}

static size_t put_utf8(char *out, uint32_t code)
{
	static const uint8_t leads[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	const size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
	for (size_t i = length - 1; i > 0; i--, code >>= 6)
		out[i] = (char)(0x80 | (code & 0x3f));
	out[0] = (char)(leads[length] | code);
	return length;
}

static const char *decode_utf16(void *state, struct cg_codec_io *io)
{
	struct utf16 *utf16 = state;
	if (!utf16->started)
		*utf16 = (struct utf16){ .started = true,
					 .big_endian =
						 io->in.at[0] == '\xfe' || io->in.at[0] == '\0' };
	while (io->in.length >= 2 && io->produced + LONGEST_UTF8 <= io->out_size) {
		uint32_t code = utf16_unit(utf16, io->in.at);
		const bool pair = (code & 0xfc00) == 0xd800;
		if (pair && io->in.length < 4)
			break;
		if (pair)
			code = 0x10000 + ((code & 0x3ff) << 10) +
			       (utf16_unit(utf16, io->in.at + 2) & 0x3ff);
		io->in = cg_span_from(io->in, pair ? 4 : 2);
		if (code != BYTE_ORDER_MARK)
			io->produced += put_utf8(io->out + io->produced, code);
	}
	io->at_rest = io->in.length == 0;
	return NULL;
}

static const struct cg_codec utf16_codec = { open_utf16, decode_utf16, free };

static const struct cg_encoding encodings[] = {
	{ "zstd", "\x28\xb5\x2f\xfd", 4, &zstd_codec, NULL },
	{ "gzip", "\x1f\x8b", 2, GZIP_CODEC, "gzip -dc" },
	{ "xz", "\xfd\x37zXZ", 6, NULL, "xz -dc" },
	{ "bzip2", "BZh", 3, NULL, "bzip2 -dc" },
	{ "lz4", "\x04\x22\x4d\x18", 4, NULL, "lz4 -dc" },
	{ "lz4", "\x02\x21\x4c\x18", 4, NULL, "lz4 -dc" },
	{ "zip", "PK\x03\x04", 4, NULL, "unzip -p" },
	{ "UTF-32", "\xff\xfe\0", 4, NULL, "iconv -f UTF-32 -t UTF-8" },
	{ "UTF-16", "\xff\xfe", 2, &utf16_codec, NULL },
	{ "UTF-16", "\xfe\xff", 2, &utf16_codec, NULL },
};

/* Without a byte-order mark, UTF-16 shows by the zero beside each ASCII character. */
static bool is_bare_utf16(struct cg_span head)
{
	if (head.length < CG_LONGEST_MAGIC)
		return false;
	const size_t big_endian = head.at[0] == '\0';
	for (size_t at = 0; at < CG_LONGEST_MAGIC; at += 2)
		if ((signed char)head.at[at + big_endian] < '\t' ||
		    head.at[at + !big_endian] != '\0')
			return false;
	return true;
}

/* A frame for decoders to skip, as pzstd writes first: one of 16 magics, then its length. */
static bool is_skippable(struct cg_span head)
{
	return head.length >= 4 &&
	       (cg_load_u32(head.at) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static const struct cg_encoding *find_magic(struct cg_span head)
{
	for (size_t i = 0; i < CG_COUNT(encodings); i++)
		if (head.length >= encodings[i].magic_length &&
		    memcmp(head.at, encodings[i].magic, encodings[i].magic_length) == 0)
			return &encodings[i];
	return NULL;
}

/* lz4 has the same frames. It is zstd unless what follows them is at hand and says otherwise. */
static const struct cg_encoding *past_skippable_frames(struct cg_span head)
{
	enum {
		HEADER_BYTES = 8
	};
	while (head.length >= HEADER_BYTES && is_skippable(head)) {
		const uint64_t length = HEADER_BYTES + (uint64_t)cg_load_u32(head.at + 4);
		head = cg_span_from(head, (size_t)CG_MIN(length, head.length));
	}
	const struct cg_encoding *next = find_magic(head);
	return next && strcmp(next->name, "lz4") == 0 ? next : &encodings[0];
}

const struct cg_encoding *cg_detect_encoding(struct cg_span head)
{
	static const struct cg_encoding bare_utf16 = { .name = "UTF-16", .codec = &utf16_codec };
	if (is_bare_utf16(head))
		return &bare_utf16;
	return is_skippable(head) ? past_skippable_frames(head) : find_magic(head);
}
