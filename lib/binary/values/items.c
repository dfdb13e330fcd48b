#include "binary/values/items.h"

#include "base/bytes.h"
#include "base/name_words.h"
#include "binary/arch/abi.h"

enum {
	/* What the fields take at most without enumerators, which get the rest. */
	FIELD_BYTES = 8 + CG_LONGEST_FIELD_NAME,
};

struct plan_writer {
	struct cg_plan *plan;
	unsigned reads;
	struct cg_text signature, enumerators;
	size_t room; /* For enumerators. */
	struct cgdiff_error *err;
};

static bool is_length(const struct cg_item *item)
{
	const struct cg_scalar *scalar = &item->scalar;
	if (scalar->kind > CG_FIELD_UNSIGNED && scalar->kind != CG_FIELD_NOT_LOCATED)
		return false;
	return cg_name_has_word(scalar->name, "n l sz nb count cnt bytes nbytes size length") ||
	       strstr(scalar->name, "len") || strstr(scalar->name, "Len") ||
	       strstr(scalar->name, "size") ||
	       (scalar->kind == CG_FIELD_UNSIGNED && scalar->bits == 64 && scalar->name[0] == '#');
}

/* put(str, lstr), put(name, cbname) */
static bool is_named_after(const struct cg_item *next, const struct cg_item *text)
{
	const struct cg_span name = cg_span_of(next->scalar.name);
	return next->scalar.kind <= CG_FIELD_UNSIGNED && cg_ends_with(name, text->scalar.name) &&
	       cg_is_one_of(cg_span_head(name, name.length - strlen(text->scalar.name)),
			    "l n sz cb");
}

/* In login(user, password, password_length), the length is not that of `user`. */
static bool is_length_of_both(const struct cg_item *length, const struct cg_item *second)
{
	return second->scalar.kind == CG_FIELD_TEXT && is_length(length) &&
	       (strlen(second->scalar.name) < 3 ||
		!strstr(length->scalar.name, second->scalar.name));
}

/* repeat(text, int n) looks just like put(text, int n). */
static bool is_doubtful_length(const struct cg_scalar *length)
{
	return !strstr(length->name, "len") && !strstr(length->name, "Len") &&
	       !(length->kind == CG_FIELD_UNSIGNED && length->bits == 64);
}

static bool is_end(const struct cg_item *item)
{
	return (item->scalar.kind == CG_FIELD_TEXT || item->scalar.kind == CG_FIELD_NOT_LOCATED) &&
	       cg_name_has_word(item->scalar.name, "end last limit stop endp e");
}

/*
 * Text need not end in a zero byte where something else tells its end:
 * put(text, length), compare(a, b, n), copy(first, last), struct { size_t len; const char *str; }
 */
static struct cg_read read_of_text(const struct cg_items *items, const struct cg_item *item)
{
	const struct cg_item *end = items->at + items->count, *next = item + 1, *bound = NULL;
	struct cg_read read = { item->at, CG_NOWHERE, CG_READ_TEXT_OF_LENGTH,
				item->scalar.read_flags };
	if (next < end && is_end(next)) {
		read.kind = CG_READ_TEXT_UP_TO;
		bound = next;
	} else if (next < end && (is_length(next) || is_named_after(next, item))) {
		bound = next;
	} else if (item > items->at && item[-1].position == item->position && is_length(item - 1)) {
		bound = item - 1;
	} else if (next + 1 < end && is_length_of_both(next + 1, next)) {
		bound = next + 1;
	}
	if (bound)
		read.bound = bound->at;
	if (bound && read.kind == CG_READ_TEXT_OF_LENGTH && is_doubtful_length(&bound->scalar))
		read.flags |= CG_READ_BOUND_IS_GUESS;
	if (is_end(item) || (bound && bound->at.base == CG_BASE_NONE))
		read.kind = CG_READ_POINTER;
	else if (!bound)
		read.kind = CG_READ_TEXT;
	return read;
}

static struct cg_read read_of(const struct cg_items *items, const struct cg_item *item)
{
	const struct cg_scalar *scalar = &item->scalar;
	struct cg_read read = { item->at, item->second, CG_READ_BITS, scalar->read_flags };
	if (scalar->kind == CG_FIELD_TEXT && scalar->text_end == CG_ENDS_AT_ZERO)
		return read_of_text(items, item);
	if (scalar->kind == CG_FIELD_TEXT)
		read.kind = scalar->text_end == CG_ENDS_AT_LENGTH ? CG_READ_STRING
								  : CG_READ_LIBCXX_STRING;
	else if (scalar->kind == CG_FIELD_POINTER)
		read.kind = CG_READ_POINTER;
	else if (scalar->class == CG_SCALAR_LONG_DOUBLE)
		read.kind = CG_READ_LONG_DOUBLE;
	else if (scalar->kind <= CG_FIELD_UNSIGNED && (scalar->bits == 32 || scalar->bits == 64) &&
		 (scalar->meaning == CG_MEANS_ANYTHING || scalar->meaning == CG_MEANS_ADDRESS))
		read.kind = CG_READ_INTEGER;
	if (cg_names_line(scalar->name))
		read.flags |= CG_READ_NAMES_LINE;
	return read;
}

/* As many as there is room for. The rest show as numbers. */
static bool list_enumerators(struct plan_writer *writer, const struct cg_scalar *scalar)
{
	Dwarf_Die enumeration = scalar->enumeration, child;
	CG_FOR_ENTRIES_IN (child, &enumeration) {
		const struct cg_span name = cg_entry_name(&child);
		char value[CG_ENUMERATOR_BYTES];
		if (dwarf_tag(&child) != DW_TAG_enumerator ||
		    sizeof(value) + name.length >= writer->room)
			continue;
		writer->room -= sizeof(value) + name.length + 1;
		cg_store_u64(value, cg_entry_number(&child, DW_AT_const_value, 0));
		if (!cg_text_append(&writer->enumerators, (struct cg_span){ value, sizeof(value) },
				    writer->err) ||
		    !cg_text_append(&writer->enumerators, cg_span_head(name, name.length + 1),
				    writer->err))
			return false;
	}
	return true;
}

static bool write_item(struct plan_writer *writer, const struct cg_items *items,
		       const struct cg_item *item, unsigned *reads)
{
	const struct cg_scalar *scalar = &item->scalar;
	const bool is_wide = scalar->bits > 64 && scalar->class == CG_SCALAR_INTEGER;
	struct cg_field field = { .kind = scalar->kind,
				  .meaning = scalar->meaning,
				  .bits = (uint8_t)(is_wide ? scalar->bits : item->at.bits),
				  .position = item->position,
				  .name = scalar->name };
	if (cg_is_read(&field) && *reads + 1 + is_wide > CG_MOST_READS)
		field.kind = CG_FIELD_OF_OTHER_TYPE;
	if (!cg_is_read(&field))
		return cg_append_field(&writer->signature, &field, writer->err);
	struct cg_read *read = &writer->plan->reads[writer->reads];
	read[0] = read_of(items, item);
	if (is_wide)
		read[1] = (struct cg_read){ .at = item->second, .kind = CG_READ_BITS };
	writer->reads += 1U + is_wide;
	*reads += 1U + is_wide;
	field.kind = read->kind >= CG_READ_TEXT      ? CG_FIELD_TEXT
		     : read->kind == CG_READ_POINTER ? CG_FIELD_POINTER
						     : field.kind;
	writer->enumerators.count = 0;
	if (scalar->meaning == CG_MEANS_ENUMERATOR && !list_enumerators(writer, scalar))
		return false;
	field.enumerators = (struct cg_span){ writer->enumerators.at, writer->enumerators.count };
	return cg_append_field(&writer->signature, &field, writer->err);
}

static bool write_items(struct plan_writer *writer, const struct cg_items *items, unsigned *reads)
{
	for (const struct cg_item *item = items->at; item < items->at + items->count; item++)
		if (!write_item(writer, items, item, reads))
			return false;
	return true;
}

bool cg_write_plan(const struct cg_items *arguments, const struct cg_items *result,
		   struct cg_plan *plan, struct cgdiff_error *err)
{
	const size_t needed = 1 + (arguments->count + result->count) * FIELD_BYTES;
	struct plan_writer writer = {
		plan, .room = CG_SIGNATURE_BYTES - CG_MIN(needed, CG_SIGNATURE_BYTES), .err = err
	};
	const bool ok = cg_text_printf(&writer.signature, err, "%c", CG_SIGNATURE_OF_FUNCTION) &&
			write_items(&writer, arguments, &plan->argument_reads) &&
			write_items(&writer, result, &plan->result_reads);
	if (ok && writer.signature.count <= sizeof(plan->signature)) {
		plan->signature_bytes = (unsigned)writer.signature.count;
		memcpy(plan->signature, writer.signature.at, writer.signature.count);
	} else {
		plan->kind = CG_PLAN_NONE;
	}
	free(writer.signature.at);
	free(writer.enumerators.at);
	return ok;
}
