#include "source/elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/console.h"

enum {
	LONGEST_BUILD_ID = 64,
	NOTE_ALIGNMENT = 4
};

/* An open file. Both classes are read as the wider. */
struct reading {
	int fd;
	uint64_t size;
	bool wide, is_ppc64;
	uint64_t sections_at;
	unsigned section_count;
};

static bool read_at(const struct reading *reading, uint64_t offset, void *to, uint64_t size)
{
	return offset <= reading->size && size <= reading->size - offset &&
	       pread(reading->fd, to, (size_t)size, (off_t)offset) == (ssize_t)size;
}

static bool read_header(struct reading *reading)
{
	const uint16_t one = 1;
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	if (!read_at(reading, 0, &header, sizeof(header)) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.wide.e_ident[EI_DATA] != (*(const char *)&one ? ELFDATA2LSB : ELFDATA2MSB))
		return false;
	reading->wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	reading->is_ppc64 = header.wide.e_machine == EM_PPC64;
	reading->sections_at = reading->wide ? header.wide.e_shoff : header.narrow.e_shoff;
	reading->section_count = reading->wide ? header.wide.e_shnum : header.narrow.e_shnum;
	return true;
}

/* The path may come from a trace, so it may name a pipe or a device. */
static bool open_elf(struct reading *reading, const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	*reading = (struct reading){ .fd = open(path, O_RDONLY | O_CLOEXEC),
				     .size = (uint64_t)status.st_size };
	if (reading->fd < 0)
		return false;
	if (read_header(reading))
		return true;
	close(reading->fd);
	return false;
}

static bool read_section_header(const struct reading *reading, uint32_t index, Elf64_Shdr *section)
{
	Elf32_Shdr narrow;
	const size_t size = reading->wide ? sizeof(*section) : sizeof(narrow);
	if (index >= reading->section_count ||
	    !read_at(reading, reading->sections_at + index * size,
		     reading->wide ? (void *)section : (void *)&narrow, size))
		return false;
	if (!reading->wide)
		*section = (Elf64_Shdr){ .sh_type = narrow.sh_type,
					 .sh_offset = narrow.sh_offset,
					 .sh_size = narrow.sh_size,
					 .sh_link = narrow.sh_link };
	return true;
}

/* Its bytes and a NUL, for the caller to free; or NULL. */
static char *read_section(const struct reading *reading, const Elf64_Shdr *section)
{
	char *bytes = section->sh_size <= reading->size ? calloc(section->sh_size + 1, 1) : NULL;
	if (bytes && read_at(reading, section->sh_offset, bytes, section->sh_size))
		return bytes;
	free(bytes);
	return NULL;
}

static uint64_t padded(uint64_t size)
{
	return (size + NOTE_ALIGNMENT - 1) / NOTE_ALIGNMENT * NOTE_ALIGNMENT;
}

static bool find_build_id(const char *notes, uint64_t size, char *identity)
{
	Elf64_Nhdr note;
	for (uint64_t at = 0; at + sizeof(note) <= size;) {
		memcpy(&note, notes + at, sizeof(note));
		const uint64_t name = at + sizeof(note), id = name + padded(note.n_namesz);
		at = id + padded(note.n_descsz);
		if (at > size || note.n_type != NT_GNU_BUILD_ID ||
		    note.n_namesz != sizeof(ELF_NOTE_GNU) || note.n_descsz > LONGEST_BUILD_ID ||
		    note.n_descsz == 0 || strcmp(notes + name, ELF_NOTE_GNU) != 0)
			continue;
		identity += sprintf(identity, "build-id:");
		for (uint32_t i = 0; i < note.n_descsz; i++)
			identity += sprintf(identity, "%02x", (unsigned char)notes[id + i]);
		return true;
	}
	return false;
}

static bool hash_file(const struct reading *reading, char *identity)
{
	unsigned char buffer[1 << 14];
	uint64_t hash = 0xcbf29ce484222325U;
	for (uint64_t at = 0; at < reading->size; at += sizeof(buffer)) {
		const uint64_t length = MIN(reading->size - at, sizeof(buffer));
		if (!read_at(reading, at, buffer, length))
			return false;
		for (uint64_t i = 0; i < length; i++)
			hash = (hash ^ buffer[i]) * 0x100000001b3U;
	}
	sprintf(identity, "fnv1a:%016" PRIx64, hash);
	return true;
}

bool elf_identify(const char *path, char identity[CGDIFF_IDENTITY_BYTES])
{
	struct reading reading;
	Elf64_Shdr section;
	bool found = false;
	if (!open_elf(&reading, path))
		return false;
	for (uint32_t i = 0; !found && read_section_header(&reading, i, &section); i++) {
		char *notes = section.sh_type == SHT_NOTE ? read_section(&reading, &section) : NULL;
		found = notes && find_build_id(notes, section.sh_size, identity);
		free(notes);
	}
	found = found || hash_file(&reading, identity);
	close(reading.fd);
	return found;
}

static Elf64_Sym symbol_at(const struct reading *reading, const char *entry)
{
	Elf64_Sym wide;
	Elf32_Sym narrow;
	if (reading->wide) {
		memcpy(&wide, entry, sizeof(wide));
		return wide;
	}
	memcpy(&narrow, entry, sizeof(narrow));
	return (Elf64_Sym){ .st_name = narrow.st_name,
			    .st_info = narrow.st_info,
			    .st_shndx = narrow.st_shndx,
			    .st_value = narrow.st_value,
			    .st_size = narrow.st_size };
}

static int by_address(const void *left, const void *right)
{
	const struct elf_function *a = left, *b = right;
	return a->address == b->address ? strcmp(a->name, b->name)
					: (a->address > b->address) - (a->address < b->address);
}

static void load_functions(struct elf_file *file, const struct reading *reading,
			   const Elf64_Shdr *table)
{
	const size_t entry_size = reading->wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	Elf64_Shdr names;
	if (!read_section_header(reading, table->sh_link, &names))
		return;
	char *entries = read_section(reading, table);
	file->function_names = read_section(reading, &names);
	if (entries && file->function_names)
		file->functions = calloc(table->sh_size / entry_size + 1, sizeof(*file->functions));
	for (size_t i = 0; file->functions && i < table->sh_size / entry_size; i++) {
		const Elf64_Sym symbol = symbol_at(reading, entries + i * entry_size);
		const unsigned type = ELF64_ST_TYPE(symbol.st_info);
		if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF &&
		    symbol.st_name < names.sh_size)
			file->functions[file->function_count++] = (struct elf_function){
				symbol.st_value, symbol.st_size,
				file->function_names + symbol.st_name,
				symbol.st_value + (reading->is_ppc64
							   ? (unsigned)PPC64_LOCAL_ENTRY_OFFSET(
								     symbol.st_other)
							   : 0)
			};
	}
	if (file->functions)
		qsort(file->functions, file->function_count, sizeof(*file->functions), by_address);
	free(entries);
}

bool elf_load(struct elf_file *file, const char *path)
{
	struct reading reading;
	Elf64_Shdr section, full = { 0 }, dynamic = { 0 };
	*file = (struct elf_file){ 0 };
	if (!open_elf(&reading, path))
		return false;
	for (uint32_t i = 0; read_section_header(&reading, i, &section); i++)
		if (section.sh_type == SHT_SYMTAB)
			full = section;
		else if (section.sh_type == SHT_DYNSYM)
			dynamic = section;
	load_functions(file, &reading, full.sh_size > 0 ? &full : &dynamic);
	if (dynamic.sh_size > 0 && read_section_header(&reading, dynamic.sh_link, &section)) {
		file->dynamic_names = read_section(&reading, &section);
		file->dynamic_names_size = file->dynamic_names ? section.sh_size : 0;
	}
	close(reading.fd);
	return true;
}

void elf_free(struct elf_file *file)
{
	free(file->functions);
	free(file->function_names);
	free(file->dynamic_names);
	*file = (struct elf_file){ 0 };
}

const struct elf_function *elf_function_before(const struct elf_file *file, uint64_t address)
{
	size_t low = 0, high = file->function_count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (file->functions[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0)
		return NULL;
	const struct elf_function *found = &file->functions[low - 1];
	while (found > file->functions && found[-1].address == found->address)
		found--;
	return found;
}
