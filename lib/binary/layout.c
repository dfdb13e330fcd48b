#include "binary/layout.h"

#include <xxhash.h>

const struct cg_section *cg_section_at(const struct cg_layout *layout, uint64_t address)
{
	for (size_t i = 0; i < layout->sections.count; i++)
		if (address - layout->sections.at[i].address < layout->sections.at[i].size)
			return &layout->sections.at[i];
	return NULL;
}

struct cg_span cg_bytes_at(const struct cg_layout *layout, uint64_t address)
{
	const struct cg_section *section = cg_section_at(layout, address);
	if (!section || !section->bytes)
		return cg_span_of("");
	return cg_span_from((struct cg_span){ (const char *)section->bytes, (size_t)section->size },
			    (size_t)(address - section->address));
}

size_t cg_data_up_to(const struct cg_data *data, uint64_t address)
{
	size_t low = 0, high = data->count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (data->at[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct cg_span cg_plain_symbol(const char *name)
{
	const size_t rust_hash = strlen("17h0123456789abcdefE");
	struct cg_span plain = { name, strcspn(name, "@") };
	for (size_t dot; (dot = cg_find_last(plain, ".")) != CG_NOT_FOUND;) {
		const struct cg_span suffix = cg_span_from(plain, dot + 1);
		if (!cg_is_one_of(suffix, "llvm lto_priv") &&
		    strspn(suffix.at, "0123456789") < suffix.length)
			break;
		plain.length = dot;
	}
	if (cg_starts_with(plain, "_ZN") && plain.length > rust_hash && cg_ends_with(plain, "E") &&
	    cg_starts_with(cg_span_from(plain, plain.length - rust_hash), "17h"))
		plain.length -= rust_hash;
	return plain;
}

bool cg_same_symbol(const char *a, const char *b)
{
	const struct cg_span left = cg_plain_symbol(a), right = cg_plain_symbol(b);
	return left.length == right.length && memcmp(left.at, right.at, left.length) == 0;
}

static uint64_t hash_of(const char *name)
{
	const struct cg_span plain = cg_plain_symbol(name);
	return XXH3_64bits(plain.at, plain.length);
}

const struct cg_elf_function *cg_next_namesake(const struct cg_elf *elf, const char *name,
					       size_t *position)
{
	const struct cg_named_function *all = elf->layout->by_name.at;
	const size_t count = elf->layout->by_name.count;
	const uint64_t hash = hash_of(name);
	for (size_t high = *position == 0 ? count : 0; *position < high;) {
		const size_t middle = *position + (high - *position) / 2;
		if (all[middle].hash < hash)
			*position = middle + 1;
		else
			high = middle;
	}
	while (*position < count && all[*position].hash == hash) {
		const struct cg_elf_function *function =
			&elf->functions.at[all[(*position)++].index];
		if (cg_same_symbol(function->lent.name, name))
			return function;
	}
	return NULL;
}

void cg_layout_free(struct cg_layout *layout)
{
	if (!layout)
		return;
	free(layout->sections.at);
	free(layout->variables.at);
	free(layout->slots.at);
	free(layout->thread_variables.at);
	free(layout->by_name.at);
	free(layout);
}

#ifdef CG_HAVE_LIBDW

#include <elfutils/libdwfl.h>

static enum cg_section_kind kind_of(const GElf_Shdr *header, struct cg_span name)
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
		const struct cg_datum slot = { entry.r_offset, sizeof(uint64_t),
					       index > 0 && gelf_getsym(symbols, index, &symbol)
						       ? elf_strptr(file, table.sh_link,
								    symbol.st_name)
						       : NULL,
					       (uint64_t)entry.r_addend };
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
		const struct cg_section section = {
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

/* A program's thread variables end at the thread pointer. */
static uint64_t size_of_thread_variables(Elf *file)
{
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(file, i, &header); i++)
		if (header.p_type == PT_TLS && header.p_align > 0)
			return (header.p_memsz + header.p_align - 1) / header.p_align *
			       header.p_align;
	return 0;
}

static bool load_variables(struct cg_layout *layout, Dwfl_Module *module, uint64_t thread_bytes,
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
		struct cg_datum variable = { address, symbol.st_size, name, 0 };
		if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			(void)CG_PUSH(layout->variables, variable, err);
		variable.address = symbol.st_value - thread_bytes;
		if (GELF_ST_TYPE(symbol.st_info) == STT_TLS)
			(void)CG_PUSH(layout->thread_variables, variable, err);
	}
	return !cg_failed(err);
}

static int by_address(const void *left, const void *right)
{
	const struct cg_datum *a = left, *b = right;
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
	if (elf->layout || !gelf_getehdr(file, &header) || header.e_machine != EM_X86_64)
		return elf->layout;
	struct cg_layout *layout = cg_allocate(sizeof(*layout), err);
	bool ok = layout && load_sections(layout, file, err) &&
		  load_variables(layout, elf->module, size_of_thread_variables(file), err);
	for (size_t i = 0; ok && i < elf->functions.count; i++) {
		const struct cg_named_function named = { hash_of(elf->functions.at[i].lent.name),
							 i };
		ok = CG_PUSH(layout->by_name, named, err);
	}
	if (!ok) {
		cg_layout_free(layout);
		return NULL;
	}
	layout->has_fixed_addresses = header.e_type == ET_EXEC;
	struct cg_data *const lists[] = { &layout->variables, &layout->slots,
					  &layout->thread_variables };
	for (size_t i = 0; i < CG_COUNT(lists); i++)
		cg_sort(lists[i]->at, lists[i]->count, sizeof(*lists[i]->at), by_address);
	cg_sort(layout->by_name.at, layout->by_name.count, sizeof(*layout->by_name.at), by_hash);
	return elf->layout = layout;
}

#else

const struct cg_layout *cg_elf_layout(struct cg_elf *elf, struct cgdiff_error *err)
{
	(void)err;
	return elf->layout;
}

#endif
