/* Only the common instructions are known here. Any other may do anything. */
#include "binary/effects.h"

#include "base/bytes.h"
#include "binary/referents.h"

enum {
	LONGEST_INSTRUCTION = 15,
	MOST_INSTRUCTIONS = 2000, /* Of a function and all that it calls. */
	DEEPEST_CALL = 6,
	STACK_POINTER = 4,
	FRAME_POINTER = 5,
};

/*
 * A letter for each opcode, 16 to a row. Capitals store to their operand.
 *
 *     .  stands alone      b, z, q  has a byte, a word, or up to 8 bytes after it
 *     r, R  has an operand      i, I  and a byte      w, W  and a word
 *     j, l  leads somewhere, by a byte or a long offset      g  depends on more      ?  unknown
 */
static const char plain_opcodes[] = "RRrrbz??RRrrbz??"
				    "RRrrbz??RRrrbz??"
				    "RRrrbz??RRrrbz??"
				    "RRrrbz??rrrrbz??"
				    "????????????????"
				    "................"
				    "???r????zwbi????"
				    "jjjjjjjjjjjjjjjj"
				    "gg?grrRRRRrr?r??"
				    "..........??????"
				    "????????bz??????"
				    "bbbbbbbbqqqqqqqq"
				    "II?.??IW?.??????"
				    "RRRR????????????"
				    "????????ll?j????"
				    "??????gg??????gg";

/* After 0x0f. */
static const char escaped_opcodes[] = "????????????????"
				      "rRrRrrrR??????rr"
				      "????????rRr?rrrr"
				      "????????????????"
				      "rrrrrrrrrrrrrrrr"
				      "rrrrrrrrrrrrrrrr"
				      "rrrrrrrrrrrrrrrr"
				      "iiiirrr???????gR"
				      "llllllllllllllll"
				      "RRRRRRRRRRRRRRRR"
				      "???r???????????r"
				      "??????rrr???rrrr"
				      "??i?iii?........"
				      "?rrrrrRrrrrrrrrr"
				      "rrrrrrr?rrrrrrrr"
				      "?rrrrrr?rrrrrrr?";

enum place {
	NOWHERE,
	ON_STACK,
	IN_FRAME, /* If the function has a frame pointer. */
	AT_TARGET,
	ANYWHERE,
};

struct instruction {
	size_t length; /* 0 if it is unknown. */
	enum place stores;
	bool leads; /* To the target. */
	uint64_t target;
};

static char form_in_group(uint8_t opcode, uint8_t operand, bool repeats)
{
	const unsigned member = operand >> 3 & 7;
	switch (opcode) {
	case 0x7e:
		return repeats ? 'r' : 'R';
	case 0x81:
		return "WWWWWWWw"[member];
	case 0xf6:
		return "i?RRrrrr"[member];
	case 0xf7:
		return "w?RRrrrr"[member];
	case 0xfe:
	case 0xff:
		return "RR????r?"[member];
	default:
		return "IIIIIIIi"[member];
	}
}

/* Moves past the operand. One that is AT_TARGET ends in an offset. */
static enum place take_operand(const uint8_t **at, uint8_t rex)
{
	const uint8_t operand = *(*at)++;
	const unsigned mode = operand >> 6;
	if (mode == 3)
		return NOWHERE;
	const bool is_indexed = (operand & 7) == STACK_POINTER;
	const unsigned base = (is_indexed ? *(*at)++ : operand) & 7;
	const bool has_no_base = mode == 0 && base == FRAME_POINTER;
	*at += mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0;
	if (has_no_base)
		return is_indexed ? ANYWHERE : AT_TARGET;
	if (rex & 1)
		return ANYWHERE;
	return base == STACK_POINTER ? ON_STACK : base == FRAME_POINTER ? IN_FRAME : ANYWHERE;
}

static size_t immediate_bytes(char form, uint8_t rex, bool is_short)
{
	if (form == 'q' && (rex & 8))
		return 8;
	return strchr("zqwW", form) ? (is_short ? 2 : 4)
	       : form == 'l'        ? 4
				    : strchr("biIj", form) != NULL;
}

static struct instruction decode(const struct cg_layout *layout, uint64_t address)
{
	const struct cg_span code = cg_bytes_at(layout, address);
	uint8_t bytes[2 * LONGEST_INSTRUCTION] = { 0 };
	memcpy(bytes, code.at, CG_MIN(code.length, LONGEST_INSTRUCTION));
	const uint8_t *at = bytes;
	bool is_short = false, repeats = false;
	for (; *at && strchr("\x2e\x64\x66\xf2\xf3", *at); at++) {
		is_short |= *at == 0x66;
		repeats |= *at == 0xf3;
	}
	const uint8_t rex = (*at & 0xf0) == 0x40 ? *at++ : 0;
	const bool is_escaped = *at == 0x0f;
	at += is_escaped;
	const uint8_t opcode = *at++;
	char form = (is_escaped ? escaped_opcodes : plain_opcodes)[opcode];
	if (form == 'g')
		form = form_in_group(opcode, *at, repeats);
	const enum place place = strchr("rRiIwW", form) ? take_operand(&at, rex) : NOWHERE;
	const int64_t offset = form == 'j'          ? (int8_t)*at
			       : form == 'l'        ? (int32_t)cg_load_u32(at)
			       : place == AT_TARGET ? (int32_t)cg_load_u32(at - 4)
						    : 0;
	const size_t length = (size_t)(at - bytes) + immediate_bytes(form, rex, is_short);
	return (struct instruction){ .length = form == '?' || length > code.length ? 0 : length,
				     .stores = strchr("RIW", form) ? place : NOWHERE,
				     .leads = form == 'j' || form == 'l',
				     .target = address + length + (uint64_t)offset };
}

static bool has_frame_pointer(const struct cg_layout *layout, uint64_t address)
{
	struct cg_span code = cg_bytes_at(layout, address);
	cg_take(&code, "\xf3\x0f\x1e\xfa");
	return cg_take(&code, "\x55\x48\x89\xe5");
}

static const struct cg_elf_function *function_at(const struct cg_elf *elf, uint64_t address)
{
	const struct cg_elf_function *function = cg_elf_function_before(elf, address);
	return function && function->lent.address == address ? function : NULL;
}

static bool is_pure_import(const char *name)
{
	return cg_is_one_of(cg_span_of(name),
			    "strlen strcmp strncmp strchr memcmp memchr __stack_chk_fail");
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static bool is_pure(const struct cg_elf *elf, const struct cg_elf_function *function, int depth,
		    int *budget)
{
	if (!function || function->lent.size == 0 || depth > DEEPEST_CALL)
		return false;
	const uint64_t start = function->lent.address, size = function->lent.size;
	const enum place own = has_frame_pointer(elf->layout, start) ? IN_FRAME : ON_STACK;
	for (uint64_t at = start; at - start < size;) {
		const struct instruction next = decode(elf->layout, at);
		if (next.length == 0 || next.stores > own || --*budget < 0)
			return false;
		at += next.length;
		if (!next.leads || next.target - start < size)
			continue;
		const char *import = cg_import_at(elf->layout, next.target);
		if (import ? !is_pure_import(import)
			   : !is_pure(elf, function_at(elf, next.target), depth + 1, budget))
			return false;
	}
	return true;
}

bool cg_is_pure(const struct cg_elf *elf, const struct cg_elf_function *function)
{
	return is_pure(elf, function, 0, &(int){ MOST_INSTRUCTIONS });
}

const char *cg_always_stores_to(const struct cg_elf *elf, const struct cg_elf_function *function)
{
	const struct cg_data *variables = &elf->layout->variables;
	for (uint64_t at = function->lent.address;
	     at - function->lent.address < function->lent.size;) {
		const struct instruction next = decode(elf->layout, at);
		if (next.length == 0 || next.leads)
			break;
		const size_t count =
			next.stores == AT_TARGET ? cg_data_up_to(variables, next.target) : 0;
		if (count > 0)
			return variables->at[count - 1].name;
		at += next.length;
	}
	return NULL;
}

/* Bytes that lead to the very start of a function are a call, wherever instructions start. */
bool cg_next_call_site(const struct cg_elf *elf, const struct cg_elf_function *function,
		       struct cg_call_site *site)
{
	const uint64_t start = function->lent.address;
	const struct cg_span code = cg_bytes_at(elf->layout, start);
	const size_t size = (size_t)CG_MIN(code.length, function->lent.size);
	for (size_t at = site->address ? (size_t)(site->address - start) + 1 : 0; at < size; at++) {
		if (code.at[at] != '\xe8' && code.at[at] != '\xe9')
			continue;
		const struct instruction next = decode(elf->layout, start + at);
		*site = (struct cg_call_site){ start + at, next.target,
					       cg_import_at(elf->layout, next.target) };
		if (site->import || function_at(elf, next.target))
			return true;
	}
	return false;
}
