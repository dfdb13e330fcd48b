#include "image.h"

#include <elf.h>

enum {
	GO_NOTE_TYPE = 4,
	GO_NOTE_WITHIN = 8 << 10,
	MOST_SEGMENTS_BEFORE_CODE = 4,
	/* The version and the three encodings that every linker gives .eh_frame_hdr. */
	USUAL_UNWIND_HEADER = 0x3b031b01
};

struct unwind_header {
	UInt format, frames, count;
	struct {
		Int start, entry; /* From the header. Sorted by start. */
	} table[];
};

extern UWord *VG_(client_auxv);

Bool is_native_elf(const UChar *head, SizeT length)
{
	const SizeT machine = offsetof(Elf64_Ehdr, e_machine);
	return length > machine + 1 && head[EI_CLASS] == ELFCLASS64 &&
	       head[machine] == ELF_MACHINE && head[machine + 1] == 0;
}

Addr program_entry(void)
{
	const UWord *pair = VG_(client_auxv);
	while (pair[0] != AT_NULL && pair[0] != AT_ENTRY)
		pair += 2;
	return pair[1];
}

/* The header of the file whose code is at the address, or NULL. */
static const Elf64_Ehdr *header_of(Addr address)
{
	const NSegment *code = VG_(am_find_nsegment)(address), *segment = code;
	for (int i = 0; segment && segment->kind == SkFileC && segment->ino == code->ino &&
			i < MOST_SEGMENTS_BEFORE_CODE;
	     i++, segment = VG_(am_find_nsegment)(segment->start - 1)) {
		const Elf64_Ehdr *header =
			program_memory(segment->start, VKI_PAGE_SIZE, VKI_PROT_READ);
		if (segment->offset == 0 && header && VG_(memcmp)(header, ELFMAG, SELFMAG) == 0)
			return header;
	}
	return NULL;
}

/* Go's linker puts a note with its build ID right behind the headers, and stripping keeps it. */
Bool is_go_program(void)
{
	const UInt *words = (const UInt *)header_of(program_entry());
	for (SizeT i = 0; words && i < GO_NOTE_WITHIN / sizeof(*words); i++) {
		const UInt *note = program_memory((Addr)(words + i), 16, VKI_PROT_READ);
		if (note && note[0] == 4 && note[2] == GO_NOTE_TYPE &&
		    VG_(memcmp)(note + 3, "Go\0", 4) == 0)
			return True;
	}
	return False;
}

static const struct unwind_header *unwind_header_of(Addr address)
{
	const Elf64_Ehdr *header = header_of(address);
	const Elf64_Phdr *parts =
		header ? program_memory((Addr)header + header->e_phoff,
					header->e_phnum * sizeof(*parts), VKI_PROT_READ)
		       : NULL;
	Addr bias = 0;
	for (UInt i = 0; parts && i < header->e_phnum; i++) {
		if (parts[i].p_type == PT_LOAD && parts[i].p_offset == 0)
			bias = (Addr)header - parts[i].p_vaddr;
		const struct unwind_header *found =
			parts[i].p_type == PT_GNU_EH_FRAME && parts[i].p_memsz >= sizeof(*found)
				? program_memory(bias + parts[i].p_vaddr, parts[i].p_memsz,
						 VKI_PROT_READ)
				: NULL;
		if (found && found->format == USUAL_UNWIND_HEADER &&
		    found->count <= (parts[i].p_memsz - sizeof(*found)) / sizeof(*found->table))
			return found;
	}
	return NULL;
}

Bool starts_unwind_entry(Addr address)
{
	const struct unwind_header *header = unwind_header_of(address);
	const Long wanted = (Long)(address - (Addr)header);
	UInt low = 0, high = header ? header->count : 0;
	while (low < high) {
		const UInt middle = low + (high - low) / 2;
		if (header->table[middle].start == wanted)
			return True;
		if (header->table[middle].start < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return False;
}
