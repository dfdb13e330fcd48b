#include "binary/layout.h"

#include <elfutils/libdwfl.h>

static enum cg_elf_section_kind kind_of(const GElf_Shdr *header, struct cg_span name)
{
	if (header->sh_flags & SHF_EXECINSTR)
		return cg_starts_with(name, ".plt") || cg_equals(name, ".iplt") ? CG_SECTION_STUBS
										: CG_SECTION_CODE;
	return cg_starts_with(name, ".got")      ? CG_SECTION_SLOTS
	       : cg_starts_with(name, ".rodata") ? CG_SECTION_CONSTANTS
						 : CG_SECTION_VARIABLES;
}

static bool load_slots(struct cg_layout *layout, Elf *file, const GElf_Shdr *header,
		       Elf_Data *relocations, struct cgdiff_error *err)
{
	GElf_Shdr table = { 0 };
	GElf_Rela entry;
	GElf_Sym symbol;
	Elf_Scn *section = elf_getscn(file, header->sh_link);
	Elf_Data *symbols = gelf_getshdr(section, &table) ? elf_getdata(section, NULL) : NULL;
	for (int i = 0; gelf_getrela(relocations, i, &entry); i++) {
		const int index = (int)GELF_R_SYM(entry.r_info);
		const struct cg_elf_object slot = {
			entry.r_offset, sizeof(uint64_t),
			index > 0 && gelf_getsym(symbols, index, &symbol)
				? elf_strptr(file, table.sh_link, symbol.st_name)
				: NULL,
			(uint64_t)entry.r_addend
		};
		if (!CG_PUSH(layout->slots, slot, err))
			return false;
	}
	return true;
}

static bool load_sections(struct cg_layout *layout, Elf *file, struct cgdiff_error *err)
{
	size_t names = 0;
	GElf_Shdr header;
	elf_getshdrstrndx(file, &names);
	for (Elf_Scn *next = NULL; (next = elf_nextscn(file, next)) && !cg_failed(err);) {
		if (!gelf_getshdr(next, &header) ||
		    (header.sh_flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC)
			continue;
		Elf_Data *data = elf_getdata(next, NULL);
		const char *name = elf_strptr(file, names, header.sh_name);
		const struct cg_elf_section section = {
			kind_of(&header, cg_span_of(name ? name : "")), header.sh_addr,
			header.sh_size, data && data->d_size == header.sh_size ? data->d_buf : NULL
		};
		if (header.sh_type == SHT_RELA)
			load_slots(layout, file, &header, data, err);
		else if (header.sh_type == SHT_PROGBITS || (header.sh_flags & SHF_WRITE))
			(void)CG_PUSH(layout->sections, section, err);
	}
	return !cg_failed(err);
}

/* Where a program's thread variables start, from the thread pointer. */
static uint64_t start_of_thread_variables(const struct cg_layout *layout, Elf *file)
{
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(file, i, &header); i++)
		if (header.p_type == PT_TLS && header.p_align > 0)
			return layout->decoder.set->thread_block_offset(header.p_memsz,
									header.p_align);
	return 0;
}

static bool load_variables(struct cg_layout *layout, Dwfl_Module *module, uint64_t thread_start,
			   struct cgdiff_error *err)
{
	const int count = dwfl_module_getsymtab(module);
	for (int i = 0; i < count && !cg_failed(err); i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
		if (!name || !*name || symbol.st_shndx == SHN_UNDEF)
			continue;
		struct cg_elf_object variable = { address, symbol.st_size, name, 0 };
		if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			(void)CG_PUSH(layout->variables, variable, err);
		variable.address = thread_start + symbol.st_value;
		if (GELF_ST_TYPE(symbol.st_info) == STT_TLS)
			(void)CG_PUSH(layout->thread_variables, variable, err);
	}
	return !cg_failed(err);
}

static int by_address(const void *left, const void *right)
{
	const struct cg_elf_object *a = left, *b = right;
	return a->address == b->address && a->name && b->name ? strcmp(a->name, b->name)
							      : cg_order(a->address, b->address);
}

static int by_hash(const void *left, const void *right)
{
	const struct cg_named_function *a = left, *b = right;
	return a->hash == b->hash ? cg_order(a->index, b->index) : cg_order(a->hash, b->hash);
}

const struct cg_layout *cg_elf_layout(struct cg_elf *elf, struct cgdiff_error *err)
{
	GElf_Ehdr header;
	Elf *file = elf->module ? dwfl_module_getelf(elf->module, &(GElf_Addr){ 0 }) : NULL;
	if (elf->layout || !gelf_getehdr(file, &header))
		return elf->layout;
	struct cg_layout *layout = cg_allocate(sizeof(*layout), err);
	bool ok = layout && cg_decoder_open(&layout->decoder, elf->machine, err) &&
		  load_sections(layout, file, err) &&
		  load_variables(layout, elf->module, start_of_thread_variables(layout, file), err);
	for (size_t i = 0; ok && i < elf->functions.count; i++) {
		const struct cg_named_function named = {
			cg_hash_symbol(elf->functions.at[i].lent.name), i
		};
		ok = CG_PUSH(layout->by_name, named, err);
	}
	if (!ok) {
		cg_layout_free(layout);
		return NULL;
	}
	layout->has_fixed_addresses = header.e_type == ET_EXEC;
	struct cg_elf_objects *const lists[] = { &layout->variables, &layout->slots,
						 &layout->thread_variables };
	for (size_t i = 0; i < CG_COUNT(lists); i++)
		cg_sort(lists[i]->at, lists[i]->count, sizeof(*lists[i]->at), by_address);
	cg_sort(layout->by_name.at, layout->by_name.count, sizeof(*layout->by_name.at), by_hash);
	return elf->layout = layout;
}

void cg_layout_free(struct cg_layout *layout)
{
	if (!layout)
		return;
	cg_decoder_close(&layout->decoder);
	free(layout->sections.at);
	free(layout->variables.at);
	free(layout->slots.at);
	free(layout->thread_variables.at);
	free(layout->by_name.at);
	free(layout);
}
