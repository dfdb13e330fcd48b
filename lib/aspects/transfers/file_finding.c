/* Where two files or streams differ, and which could not be compared. */
#include "aspects/ignored.h"
#include "aspects/transfers/files.h"

enum {
	REACH = 512, /* How much of a line is kept on either side of the difference. */
	HEX_BYTES = 4,
};

/* The bytes of one side around the difference. */
struct excerpt {
	char bytes[2 * REACH];
	size_t length;
	size_t at;          /* Of the difference. */
	size_t empty_lines; /* That are skipped at its start. */
};

static bool take_excerpt(struct cg_pages *pages, const struct cg_file *file,
			 const struct cg_match *match, int side, struct excerpt *excerpt)
{
	const struct cg_position *at = &match->at[side];
	const uint64_t before =
		match->has_gap || match->is_binary ? 0 : at->offset - at->line_start;
	uint64_t end;
	excerpt->at = (size_t)CG_MIN(before, REACH);
	const uint64_t start = at->offset - excerpt->at;
	if (cg_content_has(&file->content, start, &end))
		excerpt->length = (size_t)CG_MIN(end - start, excerpt->at + REACH);
	return cg_content_read(pages, &file->content, start, excerpt->bytes, excerpt->length);
}

/* Where only one side goes on, its first line that has any text says more than an empty one. */
static struct cg_span line_of(struct excerpt *excerpt, bool skips_empty)
{
	struct cg_span line = { excerpt->bytes, excerpt->length };
	while (skips_empty && cg_take(&line, "\n"))
		excerpt->empty_lines++;
	return cg_span_head(line, CG_MIN(cg_find(line, "\n"), line.length));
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
	const bool shows_content = difference->form <= CG_DIFFERS_IN_SIDE;
	detail->form = difference->form;
	detail->is_binary = match->is_binary;
	for (int side = 0; side < 2 && shows_content; side++) {
		struct excerpt *excerpt = &excerpts[side];
		if (match->lacks[side] && difference->form != CG_DIFFERS_IN_CONTENT)
			continue;
		if (!take_excerpt(&files->pages, cg_file_of(files, difference, side), match, side,
				  excerpt))
			return false;
		detail->is_binary |= memchr(excerpt->bytes, '\0', excerpt->length) ||
				     (!match->lacks[side] && excerpt->length <= excerpt->at);
	}
	const bool has_lines = shows_content && !detail->is_binary && !match->has_gap;
	cg_text_printf(&finding->signature, err, "%s\n%s", cgdiff_aspect_name(files->aspect),
		       difference->names[0] == difference->names[1]
			       ? cg_file_name(files, difference->names[0])
			       : "");
	for (int side = 0; side < 2; side++) {
		struct excerpt *excerpt = &excerpts[side];
		const struct cg_file *file = cg_file_of(files, difference, side);
		const char *name = cg_file_name(files, difference->names[side]);
		if (!detail->is_binary && excerpt->length > 0) {
			const struct cg_span line =
				line_of(excerpt, match->lacks[!side] &&
							 difference->form != CG_DIFFERS_IN_LINES);
			cg_text_append(&finding->text[side], line, err);
			sign(&finding->signature, line, err);
		} else if (detail->is_binary && !match->lacks[side] && file->size > 0) {
			append_hex(&finding->text[side], excerpt, err);
		}
		detail->is_listing |= file->is_listing;
		detail->of[side] = (struct cg_file_side){
			.name = name,
			.state = file->state,
			.size = file->size,
			.offset = match->at[side].offset,
			.line = has_lines ? match->at[side].newlines + 1 : 0,
			.column = excerpt->at,
			.empty_lines = excerpt->empty_lines,
			.lacks_byte = match->lacks[side],
			.is_whole = files->aspect == CGDIFF_ASPECT_INPUT ||
				    (file->is_sized && !file->is_added_to) ||
				    cg_is_standard_stream(cg_span_of(name)),
			.is_added_to = file->is_added_to,
		};
	}
	const struct cg_file_side *shown = &detail->of[match->lacks[CGDIFF_A]];
	finding->lent.offset = shown->offset;
	finding->lent.line = shown->line;
	return cg_text_append(&finding->name, cg_span_of(detail->of[0].name), err) &&
	       !cg_failed(err);
}

/* Bytes were not recorded, which for output is a hole. */
static bool report_missing(const struct cg_files *files, struct cg_limit limit)
{
	const struct cg_aspect_context *context = files->context;
	limit.aspect = files->aspect;
	/* What goes to a socket is left out on purpose. */
	if ((files->aspect & context->options->decisive & CGDIFF_ASPECT_OUTPUT) &&
	    limit.numbers[1] != CG_UNSEEN_SOCKET)
		limit.kind = CGDIFF_DOUBT_MISSING_OUTPUT;
	return cg_limits_add(context->limits, limit, context->err);
}

/* One past the last reason stands for a file in too many pieces. */
static bool is_unseen_for(const struct cg_file *file, size_t reason)
{
	return reason == CG_UNSEEN_REASONS ? file->content.is_scattered
					   : file->is_unseen && file->reason == reason;
}

static bool report_unseen_files(const struct cg_files *files, size_t reason)
{
	struct cg_limit limit = { CG_LIMIT_UNSEEN_FILES, .numbers = { 0, reason } };
	for (size_t i = files->named.count; i-- > 0;) {
		const struct cg_file *of = files->named.at[i].of;
		const uint32_t sides = is_unseen_for(&of[0], reason) * cg_side_bit(0) |
				       is_unseen_for(&of[1], reason) * cg_side_bit(1);
		if (sides == 0 ||
		    cg_ignores_file(files->context, files->aspect, cg_file_name(files, i)))
			continue;
		limit.sides |= sides;
		limit.numbers[0]++;
		limit.texts[0] = cg_file_name(files, i);
	}
	return limit.numbers[0] == 0 || report_missing(files, limit);
}

bool cg_files_report_unseen(const struct cg_files *files)
{
	struct cg_aspect_context *context = files->context;
	for (size_t reason = 0; reason <= CG_UNSEEN_REASONS; reason++) {
		const uint32_t sides = reason < CG_UNSEEN_REASONS ? files->unseen_sides[reason] : 0;
		if (!report_unseen_files(files, reason) ||
		    (sides != 0 &&
		     !report_missing(files,
				     (struct cg_limit){ CG_LIMIT_UNSEEN_BYTES, .sides = sides,
							.numbers = { 1, reason } })))
			return false;
	}
	return (!files->is_full ||
		report_missing(files,
			       (struct cg_limit){ CG_LIMIT_UNSEEN_BYTES, .sides = CG_BOTH_SIDES,
						  .numbers = { 1, CG_UNSEEN_TOO_MANY } })) &&
	       (!(cg_was_paused(context, CGDIFF_A) || cg_was_paused(context, CGDIFF_B)) ||
		cg_add_unread(context, files->aspect, CG_LIMIT_PAUSED, .numbers = { 1 }));
}
