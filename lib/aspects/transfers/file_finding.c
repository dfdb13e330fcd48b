/* Where two files or streams differ, and which could not be compared. */
#include "aspects/transfers/files.h"

enum {
	REACH = 512, /* How much of a line is kept on either side of the difference. */
	HEX_BYTES = 4,
};

/* The bytes of one side around the difference. */
struct excerpt {
	char bytes[2 * REACH];
	size_t length;
	size_t at; /* Of the difference. */
};

static bool take_excerpt(struct cg_pages *pages, const struct cg_file *file,
			 const struct cg_match *match, int side, struct excerpt *excerpt)
{
	const uint64_t before =
		match->has_gap || match->is_binary ? 0 : match->offset - match->line_start;
	uint64_t end;
	excerpt->at = (size_t)CG_MIN(before, REACH);
	const uint64_t start = cg_offset_in(match, side) - excerpt->at;
	if (cg_content_has(&file->content, start, &end))
		excerpt->length = (size_t)CG_MIN(end - start, excerpt->at + REACH);
	return cg_content_read(pages, &file->content, start, excerpt->bytes, excerpt->length);
}

static struct cg_span line_of(const struct excerpt *excerpt)
{
	const char *end = memchr(excerpt->bytes, '\n', excerpt->length);
	return (struct cg_span){ excerpt->bytes,
				 end ? (size_t)(end - excerpt->bytes) : excerpt->length };
}

/* Where there is no byte, a gap in a new file holds a zero. */
static void append_hex(struct cg_text *text, const struct excerpt *excerpt,
		       struct cgdiff_error *err)
{
	cg_text_printf(text, err, "%02x",
		       excerpt->length > excerpt->at ? (uint8_t)excerpt->bytes[excerpt->at] : 0);
	for (size_t i = excerpt->at + 1; i < CG_MIN(excerpt->length, excerpt->at + HEX_BYTES); i++)
		cg_text_printf(text, err, " %02x", (uint8_t)excerpt->bytes[i]);
}

/* One cause gives other numbers in each test. */
static void sign(struct cg_text *signature, struct cg_span line, struct cgdiff_error *err)
{
	cg_text_printf(signature, err, "\n");
	for (size_t i = 0; i < line.length; i++)
		if (!cg_is_digit(line.at[i]))
			cg_text_printf(signature, err, "%c", line.at[i]);
}

bool cg_describe_files(struct cg_files *files, const struct cg_file_difference *difference,
		       struct cg_finding *finding)
{
	struct cgdiff_error *err = files->context->err;
	const struct cg_match *match = &difference->match;
	struct cg_files_detail *detail = &finding->detail.files;
	struct excerpt excerpts[2] = { 0 };
	detail->is_binary = match->is_binary;
	for (int side = 0; side < 2; side++) {
		struct excerpt *excerpt = &excerpts[side];
		const struct cg_file *file = &files->named.at[difference->names[side]].of[side];
		const char *name = cg_file_name(files, difference->names[side]);
		if (!take_excerpt(&files->pages, file, match, side, excerpt))
			return false;
		detail->is_binary |= memchr(excerpt->bytes, '\0', excerpt->length) ||
				     (!match->lacks[side] && excerpt->length <= excerpt->at);
		detail->of[side] = (struct cg_file_side){
			.name = name,
			.size = file->size,
			.offset = cg_offset_in(match, side),
			.column = excerpt->at,
			.exists = file->mark != 0,
			.lacks_byte = match->lacks[side],
			.is_whole = files->aspect == CGDIFF_ASPECT_INPUT || file->is_sized ||
				    cg_is_standard_stream(cg_span_of(name)),
			.is_added_to = file->is_added_to,
		};
	}
	finding->lent.offset = match->offset;
	finding->lent.line = detail->is_binary || match->has_gap ? 0 : match->newlines + 1;
	cg_text_printf(&finding->signature, err, "%s\n%s", cgdiff_aspect_name(files->aspect),
		       difference->names[0] == difference->names[1] ? detail->of[0].name : "");
	for (int side = 0; side < 2; side++) {
		if (!detail->is_binary && excerpts[side].length > 0) {
			cg_text_append(&finding->text[side], line_of(&excerpts[side]), err);
			sign(&finding->signature, line_of(&excerpts[side]), err);
		} else if (detail->is_binary && !match->lacks[side]) {
			append_hex(&finding->text[side], &excerpts[side], err);
		}
	}
	return cg_text_append(&finding->name, cg_span_of(detail->of[0].name), err) &&
	       !cg_failed(err);
}

/* One past the last reason stands for a file in too many pieces. */
static bool is_unseen_for(const struct cg_file *file, size_t reason)
{
	return reason == CG_UNSEEN_REASONS ? file->content.is_scattered
					   : file->is_unseen && file->reason == reason;
}

static bool tell_unseen_files(const struct cg_files *files, size_t reason)
{
	size_t count = 0, first = 0;
	for (size_t i = files->named.count; i-- > 0;)
		if (is_unseen_for(&files->named.at[i].of[0], reason) ||
		    is_unseen_for(&files->named.at[i].of[1], reason)) {
			count++;
			first = i;
		}
	return count == 0 ||
	       cg_add_unread(files->context, files->aspect, CG_LIMIT_UNSEEN_FILES,
			     .numbers = { count, reason }, .texts = { cg_file_name(files, first) });
}

bool cg_files_tell_unseen(const struct cg_files *files)
{
	struct cg_aspect_context *context = files->context;
	for (size_t reason = 0; reason <= CG_UNSEEN_REASONS; reason++)
		if (!tell_unseen_files(files, reason) ||
		    (reason < CG_UNSEEN_REASONS && files->has_unseen[reason] &&
		     !cg_add_unread(context, files->aspect, CG_LIMIT_UNSEEN_BYTES,
				    .numbers = { 1, reason })))
			return false;
	return (!files->is_full || cg_add_unread(context, files->aspect, CG_LIMIT_TOO_MANY_FILES,
						 .numbers = { 1, files->named.count })) &&
	       (!(cg_was_paused(context, CGDIFF_A) || cg_was_paused(context, CGDIFF_B)) ||
		cg_add_unread(context, files->aspect, CG_LIMIT_PAUSED, .numbers = { 1 }));
}
