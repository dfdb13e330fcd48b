/* Which names mark secrets, and how their values are masked. */
#include <stdio.h>

#include "support/check.h"
#include "trace/secret_names.h"
#include "trace/secrets.h"

extern char **environ;

static const struct name {
	const char *name;
	bool as_variable, as_argument;
} names[] = {
	{ "DB_PASSWORD", true, true },
	{ "PGPASSWORD", true, true },
	{ "apiKey", true, true },
	{ "AWS_SECRET_ACCESS_KEY", true, true },
	{ "login.passwd", true, true },
	{ "GITHUB_TOKEN", true, true },
	{ "MYSQL_PWD", true, true },
	{ "STRIPE_KEY", true, false },
	{ "key", false, false },
	{ "OLDPWD", false, false },
	{ "TOKEN_FILE", false, false },
	{ "SSH_AUTH_SOCK", false, false },
	{ "max_tokens", false, false },
	{ "password_length", false, false },
	{ "GIT_AUTHOR_NAME", false, false },
	{ "passenger", false, false },
};

static void check_name(void **state)
{
	const struct name *row = *state;
	const struct cg_value value = { .field = { .kind = CG_FIELD_TEXT, .name = row->name },
					.form = CG_FORM_TEXT,
					.text = cg_span_of("swordfish") };
	assert_int_equal(cg_is_secret_variable(cg_span_of(row->name)), row->as_variable);
	assert_int_equal(cg_is_secret_value(&value), row->as_argument);
}

static const struct text {
	const char *name, *setting, *text, *masked;
	bool is_command;
} texts[] = {
	{ "whole", "A_TOKEN=swordfish", "a swordfish b", "a ********* b", false },
	{ "cut at both ends", "A_TOKEN=swordfish", "dfish and sword", "***** and *****", false },
	{ "a part in the middle", "A_TOKEN=swordfish", "a sword b", "a sword b", false },
	{ "overlapping", "A_TOKEN=abcabc", "xabcabcabcx", "x*********x", false },
	{ "a line of a key", "A_TOKEN=first\nsecond", "<second>", "<******>", false },
	{ "a switch", "USE_TOKEN=true", "it is true", "it is true", false },
	{ "in a URL", "DB=pg://ann:letmein@host/x", "ann letmein.", "ann *******.", false },
	{ "an assignment", "", "PIN_SECRET=12 X=1 ./t", "PIN_SECRET=** X=1 ./t", true },
	{ "options", "", "t --token=a --db-pass 'b c' --pass -v",
	  "t --token=* --db-pass '***' --pass -v", true },
	{ "escaped", "A_TOKEN=open sesame", "t open\\ sesame x", "t ****\\******* x", true },
};

static void check_text(void **state)
{
	const struct text *row = *state;
	struct cgdiff_error err = { 0 };
	struct cg_secrets *secrets = cg_secrets_new(&err);
	char copy[64];
	assert_true(cg_secrets_add_variable(secrets, cg_span_of(row->setting), &err));
	snprintf(copy, sizeof(copy), "%s", row->text);
	cg_mask_excerpt(secrets, copy, strlen(copy));
	assert_string_equal(row->is_command ? cg_masked(secrets, row->text) : copy, row->masked);
	cg_secrets_reveal(secrets);
	assert_string_equal(cg_masked(secrets, row->text), row->text);
	cg_secrets_free(secrets);
}

int main(void)
{
	static char *nothing[] = { NULL };
	environ = nothing; /* Its secrets would be masked too. */
	return run_rows(names, check_name) + run_rows(texts, check_text);
}
