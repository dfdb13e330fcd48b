/* Takes the place of libdw/ and values/ in a build without libdw: no file opens. */
#include <elf.h>
#include <unistd.h>

#include "binary/inlining.h"
#include "binary/layout.h"
#include "binary/values/planner.h"

/*
 * With a hash in place of the id, a fresh run would not be of the same build as a dump from a
 * cgdiff that has libdw. Linkers put the note in the first page, so that core files include it.
 */
size_t cg_read_build_id(int fd, uint8_t id[CG_LONGEST_BUILD_ID])
{
	char page[4096];
	struct {
		Elf64_Nhdr header;
		char name[sizeof(ELF_NOTE_GNU)];
	} note;
	const ssize_t size = pread(fd, page, sizeof(page), 0);
	for (size_t at = sizeof(note); (ssize_t)at < size; at += sizeof(Elf64_Word)) {
		memcpy(&note, page + at - sizeof(note), sizeof(note));
		const size_t length = note.header.n_descsz;
		if (note.header.n_type == NT_GNU_BUILD_ID &&
		    note.header.n_namesz == sizeof(note.name) &&
		    memcmp(note.name, ELF_NOTE_GNU, sizeof(note.name)) == 0 &&
		    length <= CG_MIN(CG_LONGEST_BUILD_ID, (size_t)size - at)) {
			memcpy(id, page + at, length);
			return length;
		}
	}
	return 0;
}

bool cg_elf_open(struct cg_elf *elf, const char *path, bool with_debug_file,
		 struct cgdiff_error *err)
{
	(void)path, (void)with_debug_file, (void)err;
	*elf = (struct cg_elf){ .problem = "cannot be read, as this build lacks libdw; install "
					   "libdw-dev and build cgdiff again" };
	return false;
}

void cg_elf_close(struct cg_elf *elf)
{
	*elf = (struct cg_elf){ 0 };
}

bool cg_elf_load_lines(struct cg_elf *elf)
{
	return !elf->problem;
}

struct cgdiff_line cg_elf_line(struct cg_elf *elf, uint64_t address, bool outermost)
{
	(void)elf, (void)address, (void)outermost;
	return (struct cgdiff_line){ 0 };
}

struct cgdiff_line cg_elf_starting_line(struct cg_elf *elf, uint64_t address)
{
	return cg_elf_line(elf, address, true);
}

uint64_t cg_elf_next_line_address(struct cg_elf *elf, uint64_t address)
{
	(void)elf, (void)address;
	return UINT64_MAX;
}

const char *cg_elf_find_source(struct cg_elf *elf, const char *path)
{
	(void)elf, (void)path;
	return NULL;
}

struct cg_variable cg_elf_variable(struct cg_elf *elf, const struct cg_variable_place *place)
{
	(void)elf, (void)place;
	return (struct cg_variable){ 0 };
}

struct cg_inlined_calls cg_elf_inlined_calls(struct cg_elf *elf, uint64_t address)
{
	(void)elf, (void)address;
	return (struct cg_inlined_calls){ 0 };
}

bool cg_visit_inlining(struct cg_elf *elf, const struct cg_inlining_visitor *visitor,
		       struct cg_toolchain *toolchain, struct cgdiff_error *err)
{
	(void)elf, (void)visitor, (void)toolchain, (void)err;
	return true;
}

const struct cg_layout *cg_elf_layout(struct cg_elf *elf, struct cgdiff_error *err)
{
	(void)elf, (void)err;
	return NULL;
}

bool cg_plan_function(struct cg_elf *elf, uint64_t address, struct cg_plan *plan,
		      struct cgdiff_error *err)
{
	(void)elf, (void)address, (void)plan, (void)err;
	return true;
}

bool cg_list_compilers(const char *path, struct cg_strings *compilers, struct cgdiff_error *err)
{
	(void)path, (void)compilers, (void)err;
	return true;
}
