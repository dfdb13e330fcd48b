/*
 * Dumps store identities, so every build of cgdiff must arrive at the same ones. That is why this
 * finds the build id without libelf, which is optional.
 */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cgdiff.h"

enum {
	LONGEST_BUILD_ID = 64
};

/* A member of a header that is read as either class. */
#define MEMBER(header, name) (is_wide ? (header).wide.name : (header).narrow.name)

static bool read_at(FILE *file, uint64_t offset, void *to, size_t size)
{
	return offset <= INT64_MAX && fseeko(file, (off_t)offset, SEEK_SET) == 0 &&
	       fread(to, size, 1, file) == 1;
}

static uint64_t padded(uint64_t size)
{
	return (size + 3) / 4 * 4;
}

static bool find_build_id(FILE *file, uint64_t start, uint64_t size, char *identity)
{
	struct {
		Elf64_Nhdr header;
		char name[sizeof(ELF_NOTE_GNU)];
	} note;
	unsigned char id[LONGEST_BUILD_ID];
	for (uint64_t at = 0; at < size && read_at(file, start + at, &note, sizeof(note));) {
		const uint32_t length = note.header.n_descsz;
		at += sizeof(note.header) + padded(note.header.n_namesz) + padded(length);
		if (at > size || note.header.n_type != NT_GNU_BUILD_ID ||
		    note.header.n_namesz != sizeof(note.name) ||
		    memcmp(note.name, ELF_NOTE_GNU, sizeof(note.name)) != 0 ||
		    length > sizeof(id) || fread(id, length, 1, file) != 1)
			continue;
		identity += sprintf(identity, "build-id:");
		for (uint32_t i = 0; i < length; i++)
			identity += sprintf(identity, "%02x", id[i]);
		return true;
	}
	return false;
}

static bool hash_file(FILE *file, char *identity)
{
	uint64_t hash = 0xcbf29ce484222325U;
	rewind(file);
	for (int byte; (byte = getc_unlocked(file)) != EOF;)
		hash = (hash ^ (unsigned)byte) * 0x100000001b3U;
	sprintf(identity, "fnv1a:%016" PRIx64, hash);
	return !ferror(file);
}

static bool identify(FILE *file, char *identity)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	union {
		Elf32_Shdr narrow;
		Elf64_Shdr wide;
	} section;
	if (!read_at(file, 0, &header, sizeof(header)) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.wide.e_ident[EI_DATA] !=
		    (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB))
		return false;
	const bool is_wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	const size_t size = is_wide ? sizeof(section.wide) : sizeof(section.narrow);
	for (unsigned i = 0; i < MEMBER(header, e_shnum) &&
			     read_at(file, MEMBER(header, e_shoff) + i * size, &section, size);
	     i++)
		if (MEMBER(section, sh_type) == SHT_NOTE &&
		    find_build_id(file, MEMBER(section, sh_offset), MEMBER(section, sh_size),
				  identity))
			return true;
	return hash_file(file, identity);
}

bool cgdiff_identify_build(const char *path, char identity[CGDIFF_IDENTITY_BYTES])
{
	/* The path may come from a trace, so it may name a pipe or a device. */
	struct stat status;
	FILE *file =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
	const bool found = file && identify(file, identity);
	if (file)
		fclose(file);
	return found;
}
