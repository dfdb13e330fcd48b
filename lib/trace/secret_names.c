#include "trace/secret_names.h"

#include "base/name_words.h"

enum {
	SHORTEST_CREDENTIAL = 6
};

enum secrecy {
	PUBLIC,
	SECRET_AS_VARIABLE, /* STRIPE_KEY is a secret, but an argument cache_key is none. */
	PERHAPS_SECRET,     /* An argument `token` may as well be a parser's. */
	SECRET,
};

static enum secrecy secrecy_of_word(struct cg_span word, struct cg_span previous)
{
	static const char *const endings[] = { "password", "passwd",     "passphrase", "passcode",
					       "secret",   "credential", "apikey",     "privkey" };
	struct cg_span singular = word;
	cg_take_end(&singular, "s");
	for (size_t i = 0; i < CG_COUNT(endings); i++)
		if (cg_ends_with(singular, endings[i]))
			return SECRET;
	if (cg_is_one_of(word, "key token") &&
	    cg_is_one_of(previous, "access api auth bearer csrf encryption license master oauth "
				   "priv private refresh session signing ssh"))
		return SECRET;
	if (cg_ends_with(word, "token") || cg_is_one_of(word, "authorization jwt pass pw pwd"))
		return PERHAPS_SECRET;
	return previous.length > 0 && cg_is_one_of(word, "auth cookie dsn key pat")
		       ? SECRET_AS_VARIABLE
		       : PUBLIC;
}

static enum secrecy secrecy_of(struct cg_span name)
{
	struct cg_name_word word = { 0 }, previous = { 0 };
	enum secrecy secrecy = PUBLIC;
	for (; cg_take_name_word(&name, &word); previous = word) {
		const enum secrecy own =
			secrecy_of_word(cg_name_word_span(&word), cg_name_word_span(&previous));
		secrecy = CG_MAX(secrecy, own);
	}
	/* TOKEN_FILE and password_length only tell of a secret. */
	return cg_is_one_of(cg_name_word_span(&previous),
			    "count dir fd file filename id index kind len length name path prompt "
			    "size sock stdin type url")
		       ? PUBLIC
		       : secrecy;
}

bool cg_is_secret_variable(struct cg_span name)
{
	return !cg_equals(name, "PWD") && secrecy_of(name) != PUBLIC;
}

bool cg_may_be_secret(const struct cg_field *field)
{
	const bool is_number =
		field->kind <= CG_FIELD_UNSIGNED && field->meaning != CG_MEANS_ENUMERATOR;
	return (is_number || field->kind == CG_FIELD_TEXT) &&
	       secrecy_of(cg_span_of(field->name)) >= (is_number ? SECRET : PERHAPS_SECRET);
}

bool cg_is_surely_secret(const struct cg_field *field)
{
	return secrecy_of(cg_span_of(field->name)) == SECRET;
}

bool cg_is_secret_value(const struct cg_value *value)
{
	struct cg_span text = value->text;
	if (value->form == CG_FORM_MISSING ||
	    (value->field.kind == CG_FIELD_TEXT && text.length == 0) ||
	    !cg_may_be_secret(&value->field))
		return false;
	if (cg_is_surely_secret(&value->field) || cg_take(&text, "Bearer ") ||
	    cg_take(&text, "Basic "))
		return true;
	return text.length >= SHORTEST_CREDENTIAL && !memchr(text.at, ' ', text.length);
}

/* The part before the first of these characters, or all of it. */
static struct cg_span head_before(struct cg_span span, const char *stops)
{
	size_t length = 0;
	while (length < span.length && !strchr(stops, span.at[length]))
		length++;
	return cg_span_head(span, length);
}

/* One word as a shell reads it, without the quotes around it. */
static struct cg_span first_word(struct cg_span text)
{
	if (cg_take(&text, "'"))
		return head_before(text, "'");
	if (cg_take(&text, "\""))
		return head_before(text, "\"");
	size_t length = 0;
	while (length < text.length && !strchr(" '\"", text.at[length]))
		length += text.at[length] == '\\' ? 2 : 1;
	return cg_span_head(text, CG_MIN(length, text.length));
}

/* `rest` follows "://". Empty if there is none. */
static struct cg_span password_in_url(struct cg_span rest)
{
	const struct cg_span authority = head_before(rest, "/ ");
	const size_t colon = cg_find(authority, ":"), end = cg_find_last(authority, "@");
	return end != CG_NOT_FOUND && colon < end
		       ? cg_span_from(cg_span_head(authority, end), colon + 1)
		       : cg_span_head(rest, 0);
}

bool cg_take_named_secret(struct cg_span *command, struct cg_span *secret)
{
	for (secret->length = 0; secret->length == 0 && command->length > 0;) {
		const struct cg_span name = head_before(*command, " =:'\"\\?&;/");
		*command = cg_span_from(*command, name.length);
		if (cg_take(command, "://"))
			*secret = password_in_url(*command);
		else if (cg_take(command, "=") ||
			 (cg_starts_with(name, "--") && !cg_starts_with(*command, " -") &&
			  cg_take(command, " ")))
			*secret = cg_is_secret_variable(name) ? first_word(*command) : *secret;
		else if (command->length > 0)
			*command = cg_span_from(*command, 1);
	}
	if (secret->length > 0)
		*command =
			cg_span_from(*command, (size_t)(secret->at - command->at) + secret->length);
	return secret->length > 0;
}
