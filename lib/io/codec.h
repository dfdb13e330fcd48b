/* A decoder of one compressed format or text encoding, recognised by its first bytes. */
#ifndef CG_CODEC_H
#define CG_CODEC_H

#include "base/text.h"

struct cg_codec_io {
	struct cg_span in; /* Advanced past what was used. */
	char *out;
	size_t out_size, produced;
	bool at_rest; /* Set by the codec: the stream may end here. */
};

struct cg_codec {
	void *(*open)(const char *encoding); /* Sets errno and returns NULL on failure. */
	/* Decodes what it can. Returns NULL, or what is wrong with the data. */
	const char *(*decode)(void *state, struct cg_codec_io *io);
	void (*close)(void *state);
};

struct cg_encoding {
	const char *name;
	const char *magic;
	size_t magic_length;
	const struct cg_codec *codec; /* NULL if this build cannot read it. */
	const char *tool;             /* A command that decodes it to standard output. */
};

#define CG_LONGEST_MAGIC 6
#define CG_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* NULL for plain bytes. */
const struct cg_encoding *cg_detect_encoding(struct cg_span head);

#endif
