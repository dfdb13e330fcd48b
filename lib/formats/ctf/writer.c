#include "formats/ctf/writer.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "formats/ctf/folder.h"
#include "io/descriptor.h"
#include "io/output.h"

#define STREAM_FILE "calls"
#define SIGNATURE "/* CTF 1.8 */\n/* Written by " CG_CTF_TRACER

enum {
	PACKET_BYTES = 256 << 10,
	PACKET_HEADER_BYTES = 36,
	EVENT_HEADER_BYTES = 29,
};

static const char declarations[] = SIGNATURE
	". Time is the index of a call. */\n"
	"\n"
	"typealias integer { size = 8; align = 8; signed = false; } := uint8_t;\n"
	"typealias integer { size = 32; align = 8; signed = false; } := uint32_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := uint64_t;\n"
	"\n"
	"trace {\n"
	"\tmajor = 1;\n"
	"\tminor = 8;\n"
	"\tbyte_order = le;\n"
	"\tpacket.header := struct { uint32_t magic; };\n"
	"};\n"
	"\n"
	"clock { name = call_index; freq = 1000000000; };\n"
	"typealias integer { size = 64; align = 8; map = clock.call_index.value; } := index_t;\n"
	"\n"
	"stream {\n"
	"\tpacket.context := struct {\n"
	"\t\tindex_t timestamp_begin;\n"
	"\t\tindex_t timestamp_end;\n"
	"\t\tuint64_t content_size;\n"
	"\t\tuint64_t packet_size;\n"
	"\t};\n"
	"\tevent.header := struct { index_t timestamp; };\n"
	"};\n"
	"\n"
	"event {\n"
	"\tname = \"call\";\n"
	"\tcontext := struct {\n"
	"\t\tuint64_t line;\n"
	"\t\tinteger { size = 64; align = 8; base = 16; } offset;\n"
	"\t\tuint32_t use;\n"
	"\t\tuint8_t flags;\n"
	"\t};\n"
	"\tfields := struct { string name; string object; uint32_t depth; uint32_t thread; };\n"
	"};\n"
	"\n"
	"env {\n"
	"\ttracer_name = \"" CG_CTF_TRACER "\";\n";

enum file {
	STREAM,
	METADATA,
	FILES
};

struct cg_ctf_writer {
	const char *folder;
	struct cgdiff_error *err;
	bool made_folder, replaces, finished;
	struct cgdiff_output *outputs[FILES];
	struct cg_text buffer;
	uint64_t calls, packet_start;
};

/* A reader takes every file of the folder for a stream, so it can hold nothing else. */
static bool check_folder(struct cg_ctf_writer *writer)
{
	DIR *folder = opendir(writer->folder);
	if (!folder)
		return cg_fail_errno(writer->err, "cannot write the folder %s", writer->folder);
	char head[sizeof(SIGNATURE)];
	writer->replaces = cg_starts_with(
		cg_ctf_read_head(writer->folder, CG_CTF_METADATA, head, sizeof(head)), SIGNATURE);
	bool fits = true;
	for (const struct dirent *entry; fits && (entry = readdir(folder));)
		fits = entry->d_name[0] == '.' ||
		       (writer->replaces &&
			cg_is_one_of(cg_span_of(entry->d_name), CG_CTF_METADATA " " STREAM_FILE));
	closedir(folder);
	return fits || cg_fail(writer->err, CGDIFF_ERR_USAGE,
			       "%s holds other files than an earlier export; choose a new folder",
			       writer->folder);
}

static bool open_file(struct cg_ctf_writer *writer, enum file file, const char *name)
{
	writer->buffer.count = 0;
	return cg_text_printf(&writer->buffer, writer->err, "%s/%s", writer->folder, name) &&
	       (writer->outputs[file] = cg_output_open(writer->buffer.at, false, writer->err));
}

struct cg_ctf_writer *cg_ctf_writer_new(const char *folder, struct cgdiff_error *err)
{
	struct cg_ctf_writer *writer = cg_allocate(sizeof(*writer), err);
	if (!writer)
		return NULL;
	writer->folder = folder;
	writer->err = err;
	writer->made_folder = mkdir(folder, 0777) == 0;
	if (!writer->made_folder && errno != EEXIST)
		cg_fail_errno(err, "cannot make the folder %s", folder);
	if (cg_failed(err) || !check_folder(writer) || !open_file(writer, STREAM, STREAM_FILE) ||
	    !open_file(writer, METADATA, CG_CTF_METADATA) ||
	    !CG_RESERVE(writer->buffer, PACKET_HEADER_BYTES, err)) {
		cg_ctf_writer_free(writer);
		return NULL;
	}
	writer->buffer.count = PACKET_HEADER_BYTES;
	return writer;
}

void cg_ctf_writer_free(struct cg_ctf_writer *writer)
{
	if (!writer)
		return;
	for (int file = 0; file < FILES; file++)
		cgdiff_output_close(writer->outputs[file]);
	if (writer->made_folder && !writer->finished)
		rmdir(writer->folder);
	free(writer->buffer.at);
	free(writer);
}

bool cg_ctf_replaces(const struct cg_ctf_writer *writer)
{
	return writer->replaces;
}

static bool write_buffer(const struct cg_ctf_writer *writer, enum file file)
{
	return cgdiff_write_all(cgdiff_output_fd(writer->outputs[file]), writer->buffer.at,
				writer->buffer.count) ||
	       cg_fail_errno(writer->err, "cannot write %s", writer->folder);
}

static bool end_packet(struct cg_ctf_writer *writer)
{
	char *header = writer->buffer.at;
	const uint64_t bits = 8 * (uint64_t)writer->buffer.count;
	cg_store_u32(header, CG_CTF_PACKET_MAGIC);
	cg_store_u64(header + 4, writer->packet_start);
	cg_store_u64(header + 12, writer->calls);
	cg_store_u64(header + 20, bits);
	cg_store_u64(header + 28, bits);
	const bool ok = write_buffer(writer, STREAM);
	writer->packet_start = writer->calls;
	writer->buffer.count = PACKET_HEADER_BYTES;
	return ok;
}

bool cg_ctf_write(struct cg_ctf_writer *writer, const struct cgdiff_call *call,
		  struct cgdiff_thread thread)
{
	struct cg_text *buffer = &writer->buffer;
	const size_t name_bytes = strlen(call->name) + 1, object_bytes = strlen(call->object) + 1;
	const size_t bytes = EVENT_HEADER_BYTES + name_bytes + object_bytes + 2 * sizeof(uint32_t);
	if ((buffer->count >= PACKET_BYTES && !end_packet(writer)) ||
	    !CG_RESERVE(*buffer, buffer->count + bytes, writer->err))
		return false;
	char *at = buffer->at + buffer->count;
	buffer->count += bytes;
	cg_store_u64(at, writer->calls++);
	cg_store_u64(at + 8, call->line);
	cg_store_u64(at + 16, call->offset);
	cg_store_u32(at + 24, thread.use);
	at[28] = (char)call->flags;
	at += EVENT_HEADER_BYTES;
	memcpy(at, call->name, name_bytes);
	memcpy(at + name_bytes, call->object, object_bytes);
	at += name_bytes + object_bytes;
	cg_store_u32(at, call->depth);
	cg_store_u32(at + 4, thread.number);
	return true;
}

/* Readers differ in the escapes that they know, so anything unusual is written as %XX. */
static bool add_fact(struct cg_ctf_writer *writer, size_t index, const char *fact)
{
	struct cg_text *text = &writer->buffer;
	bool ok = cg_text_printf(text, writer->err, "\t" CG_CTF_FACT_KEY "%zu = \"", index);
	for (; ok && *fact; fact++)
		ok = *fact >= ' ' && *fact <= '~' && !strchr("\"\\%", *fact)
			     ? cg_text_append(text, (struct cg_span){ fact, 1 }, writer->err)
			     : cg_text_printf(text, writer->err, "%%%02x", (unsigned char)*fact);
	return ok && cg_text_printf(text, writer->err, "\";\n");
}

bool cg_ctf_finish(struct cg_ctf_writer *writer, const struct cg_facts *facts)
{
	if (cg_facts_get(facts, CG_FACT_ENVIRONMENT))
		cg_output_restrict(writer->outputs[METADATA]);
	bool ok = end_packet(writer);
	writer->buffer.count = 0;
	ok = ok && cg_text_printf(&writer->buffer, writer->err,
				  "%s\t" CG_CTF_CALLS_KEY " = %" PRIu64 ";\n", declarations,
				  writer->calls);
	for (size_t i = 0; ok && i < facts->entries.count; i++)
		ok = add_fact(writer, i, facts->entries.at[i]);
	ok = ok && cg_text_printf(&writer->buffer, writer->err, "};\n") &&
	     write_buffer(writer, METADATA);
	for (int file = 0; ok && file < FILES; file++)
		ok = cg_output_commit(writer->outputs[file], writer->err);
	writer->finished = ok;
	return ok;
}
