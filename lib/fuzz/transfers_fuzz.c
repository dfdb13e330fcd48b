/*
 * Comparing input and output. Each step of the input is a record for the streams of two runs: a
 * byte for the sides, the way and the kind, one for the name, two for the number, and one for how
 * many bytes follow.
 */
#include "base/bytes.h"
#include "base/text.h"
#include "support/fuzz.h"
#include "wire/protocol.h"

enum {
	STEP_BYTES = 5,
	PID = 7
};

static void add_word(struct cg_text *stream, uint32_t word)
{
	struct cgdiff_error err = { 0 };
	char bytes[sizeof(word)];
	cg_store_u32(bytes, word);
	fuzz_require(cg_text_append(stream, (struct cg_span){ bytes, sizeof(bytes) }, &err));
}

/* In a packet of its own. `data` has zeros up to the end of its last word. */
static void add_record(struct cg_text *stream, uint32_t kind, uint32_t value, const char *data,
		       uint32_t length)
{
	const uint32_t words = (length + CG_RECORD_BYTES - 1) / CG_RECORD_BYTES;
	add_word(stream, (words + 1 + (length > 0)) * CG_RECORD_BYTES << 16 | CG_PACKET_MARKER);
	add_word(stream, PID);
	if (length > 0)
		add_word(stream, length << CG_RECORD_KIND_BITS | CG_RECORD_DATA);
	for (size_t i = 0; i < words; i++)
		add_word(stream, cg_load_u32(data + i * CG_RECORD_BYTES));
	add_word(stream, value << CG_RECORD_KIND_BITS | kind);
}

static void add_step(struct cg_text *stream, const uint8_t *step, size_t length)
{
	static const char *const names[] = { "stdout", "stderr", "stdin", "",
					     "a",      "b",      "a/b",   "x.so" };
	const char *name = names[step[1] % CG_COUNT(names)];
	char data[2 * UINT8_MAX] = { 0 };
	cg_store_u64(data, (uint64_t)step[2] << step[3] % 64);
	char *bytes = stpcpy(data + sizeof(uint64_t), name) + 1;
	memcpy(bytes, step + STEP_BYTES, length);
	add_record(stream, step[0] & 0x10 ? CG_RECORD_INPUT : CG_RECORD_OUTPUT,
		   ((step[0] & 0xfU) | (step[0] & 0x20U) >> 1) % CG_TRANSFER_KINDS, data,
		   (uint32_t)(bytes + length - data));
}

static struct fuzz_file make_run(const uint8_t *steps, size_t size, int side)
{
	static const char function[24] = { [16] = 'm', 'a', 'i', 'n' };
	struct cg_text stream = { 0 };
	add_record(&stream, CG_RECORD_START, CG_PROTOCOL_VERSION, "", 0);
	add_record(&stream, CG_RECORD_KEEPS, CG_KEPT_INPUT | CG_KEPT_OUTPUT, "", 0);
	add_record(&stream, CG_RECORD_TARGET, 0, function, sizeof(function));
	add_record(&stream, 0, 0, "", 0);
	for (size_t at = 0, length; at + STEP_BYTES <= size; at += STEP_BYTES + length) {
		length = CG_MIN(steps[at + STEP_BYTES - 1], size - at - STEP_BYTES);
		if (steps[at] >> 6 != 2 + !side)
			add_step(&stream, steps + at, length);
	}
	add_record(&stream, CG_RECORD_EXIT, 0, "", 0);
	const struct fuzz_file file = fuzz_file_open(stream.at, stream.count);
	free(stream.at);
	return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* A step may say that output was not recorded, and a run must still equal itself. */
	const struct cgdiff_compare_options options = {
		.size = sizeof(options),
		.decisive = CGDIFF_ASPECT_OUTPUT,
		.accepted = 1U << CGDIFF_DOUBT_MISSING_OUTPUT,
	};
	const struct fuzz_file a = make_run(data, size, CGDIFF_A),
			       b = make_run(data, size, CGDIFF_B);
	const int verdict = fuzz_compare(a.path, b.path, &options);
	fuzz_require(verdict != 2 && fuzz_compare(b.path, a.path, &options) == verdict);
	fuzz_require(fuzz_compare(a.path, a.path, &options) == 0);
	fuzz_file_close(&a);
	fuzz_file_close(&b);
	return 0;
}
