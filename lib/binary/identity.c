/* Dumps store identities, so every release of cgdiff must arrive at the same ones. */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "binary/elf.h"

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
	uint8_t id[CG_LONGEST_BUILD_ID];
	if (fread(&header, sizeof(header), 1, file) != 1 ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.wide.e_ident[EI_DATA] !=
		    (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB))
		return false;
	/* Stored dumps know a file without section headers by its hash, even if it has an id. */
	const bool has_sections = header.wide.e_ident[EI_CLASS] == ELFCLASS64
					  ? header.wide.e_shnum
					  : header.narrow.e_shnum;
	const size_t length = has_sections ? cg_read_build_id(fileno(file), id) : 0;
	if (length == 0)
		return hash_file(file, identity);
	identity += sprintf(identity, "build-id:");
	for (size_t i = 0; i < length; i++)
		identity += sprintf(identity, "%02x", id[i]);
	return true;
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
