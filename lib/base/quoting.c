#include "base/quoting.h"

#include "cgdiff_support.h"

static bool is_inside_character(struct cg_span text, size_t at)
{
	return at < text.length && cg_continues_character(text.at[at]);
}

size_t cg_start_of_character(struct cg_span text, size_t at)
{
	for (int back = 0; back < 3 && at > 0 && is_inside_character(text, at); back++)
		at--;
	return CG_MIN(at, text.length);
}

size_t cg_printable_length(struct cg_span text, size_t at)
{
	const uint8_t lead = (uint8_t)text.at[at];
	const size_t length =
		lead < ' ' || (lead >= 0x7f && lead < 0xc2) || lead > 0xf4
			? 0
			: 1 + (size_t)(lead >= 0xc2) + (lead >= 0xe0) + (lead >= 0xf0);
	for (size_t i = 1; i < length; i++)
		if (!is_inside_character(text, at + i))
			return 0;
	return length;
}

bool cg_append_escaped(struct cg_text *out, struct cg_span text, char quote,
		       struct cgdiff_error *err)
{
	const char special[] = { quote, '\\', '\n', '\r', '\t' },
		   letters[] = { quote, '\\', 'n', 'r', 't' };
	bool ok = true;
	for (size_t at = 0, length; ok && at < text.length; at += CG_MAX(length, 1)) {
		const char *found = memchr(special, text.at[at], sizeof(special));
		length = cg_printable_length(text, at);
		if (found)
			ok = cg_text_printf(out, err, "\\%c", letters[found - special]);
		else if (length == 0)
			ok = cg_text_printf(out, err, "\\%03o", (uint8_t)text.at[at]);
		else
			ok = cg_text_append(out, (struct cg_span){ text.at + at, length }, err);
	}
	return ok;
}

char *cgdiff_shell_word(const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
	if (*word && !word[strspn(word, plain)])
		return strdup(word);
	char *quoted = malloc(strlen(word) * strlen("'\\''") + sizeof("''"));
	if (!quoted)
		return NULL;
	char *end = stpcpy(quoted, "'");
	for (; *word; word++)
		end = stpcpy(end, *word == '\'' ? "'\\''" : (const char[]){ *word, '\0' });
	stpcpy(end, "'");
	return quoted;
}
