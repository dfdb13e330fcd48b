#include "io/codec.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/bytes.h"

#ifdef CG_HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

static void *open_zstd(const char *encoding)
{
	(void)encoding;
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
static void *open_gzip(const char *encoding)
{
	(void)encoding;
	const int gzip_wrapper = 16;
	z_stream *stream = calloc(1, sizeof(*stream));
	if (stream && inflateInit2(stream, MAX_WBITS + gzip_wrapper) != Z_OK) {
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

static void *open_utf16(const char *encoding)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	return (intptr_t)converter == -1 ? NULL : converter;
}

static const char *decode_utf16(void *state, struct cg_codec_io *io)
{
	char *in = (char *)io->in.at, *out = io->out;
	size_t room = io->out_size - 1;
	/* Half a surrogate pair in the program's own output must not make the log unreadable. */
	if (iconv(state, &in, &io->in.length, &out, &room) == (size_t)-1 && errno == EILSEQ) {
		*out++ = '?';
		in += 2;
		io->in.length -= 2;
	}
	io->in.at = in;
	io->at_rest = io->in.length == 0;
	/* Each piece that was appended to the file starts with a byte-order mark. */
	for (struct cg_span rest = { io->out, (size_t)(out - io->out) }; rest.length > 0;)
		if (!cg_take(&rest, CG_BYTE_ORDER_MARK)) {
			io->out[io->produced++] = *rest.at;
			rest = cg_span_from(rest, 1);
		}
	return NULL;
}

static void close_utf16(void *state)
{
	iconv_close(state);
}

static const struct cg_codec utf16_codec = { open_utf16, decode_utf16, close_utf16 };

static const struct cg_encoding encodings[] = {
	{ "zstd", "\x28\xb5\x2f\xfd", 4, &zstd_codec, NULL },
	{ "gzip", "\x1f\x8b", 2, GZIP_CODEC, "gzip -dc" },
	{ "xz", "\xfd\x37zXZ", 6, NULL, "xz -dc" },
	{ "bzip2", "BZh", 3, NULL, "bzip2 -dc" },
	{ "lz4", "\x04\x22\x4d\x18", 4, NULL, "lz4 -dc" },
	{ "lz4", "\x02\x21\x4c\x18", 4, NULL, "lz4 -dc" },
	{ "zip", "PK\x03\x04", 4, NULL, "unzip -p" },
	{ "UTF-32", "\xff\xfe\0", 4, NULL, "iconv -f UTF-32 -t UTF-8" },
	{ "UTF-16LE", "\xff\xfe", 2, &utf16_codec, NULL },
	{ "UTF-16BE", "\xfe\xff", 2, &utf16_codec, NULL },
};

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
	while (head.length >= 8 && is_skippable(head))
		head = cg_span_from(head, 8 + CG_MIN(cg_load_u32(head.at + 4), head.length - 8));
	const struct cg_encoding *next = find_magic(head);
	return next && strcmp(next->name, "lz4") == 0 ? next : &encodings[0];
}

/* Without a byte-order mark, UTF-16 shows by the zero beside each ASCII character. */
static bool is_bare_utf16(struct cg_span head, bool big_endian)
{
	for (size_t at = 0; at < CG_LONGEST_MAGIC; at += 2)
		if (at + 1 >= head.length || (signed char)head.at[at + big_endian] < '\t' ||
		    head.at[at + !big_endian] != '\0')
			return false;
	return true;
}

const struct cg_encoding *cg_detect_encoding(struct cg_span head)
{
	if (is_bare_utf16(head, false))
		return find_magic(cg_span_of("\xff\xfe"));
	if (is_bare_utf16(head, true))
		return find_magic(cg_span_of("\xfe\xff"));
	return is_skippable(head) ? past_skippable_frames(head) : find_magic(head);
}
