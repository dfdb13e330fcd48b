#include "trace/secrets.h"

#include <stdatomic.h>
#include <xxhash.h>

#include "base/bytes.h"
#include "base/interner.h"
#include "trace/details.h"
#include "trace/secret_names.h"
#include "wire/transfers.h"

extern char **environ;

enum {
	MOST_SECRETS = 1024,
	MOST_FROM_ARGUMENTS = 64, /* A server may be given ever new ones. */
	SHORTEST_SECRET = 4,      /* Anything shorter appears everywhere by chance. */
	SHORTEST_PART = 12,       /* Of a secret's start, to get a fingerprint of its own. */
	HASH_BITS = 24,           /* Enough to find a secret in a text, and too few to prove it. */
	TRANSFER_HEAD_BYTES = 1 + sizeof(uint64_t),
};

struct secret {
	uint64_t fingerprint; /* The length above a hash. */
	char *bytes;          /* NULL if only the fingerprint is known. */
	bool is_yielded;
};

struct cg_secrets {
	/* An entry is complete before the count takes it in, so that masking needs no lock. */
	struct secret at[MOST_SECRETS];
	_Atomic size_t count;
	bool is_revealed;
	struct cg_interner copies; /* Those that cg_masked has lent. */

	size_t facts_read, from_arguments;
	struct cg_definitions signatures; /* Empty for one that has no secret field. */
};

static uint64_t fingerprint_of(struct cg_span bytes)
{
	return (uint64_t)bytes.length << HASH_BITS |
	       XXH3_64bits(bytes.at, bytes.length) >> (64 - HASH_BITS);
}

static size_t length_of(const struct secret *secret)
{
	return (size_t)(secret->fingerprint >> HASH_BITS);
}

/* NULL if there is no room for it. `bytes` may be NULL. */
static struct secret *find_or_add(struct cg_secrets *secrets, uint64_t fingerprint,
				  const char *bytes, struct cgdiff_error *err)
{
	struct secret *secret = secrets->at, *end = secret + secrets->count;
	for (; secret < end; secret++)
		if (secret->fingerprint == fingerprint && (secret->bytes || !bytes))
			return secret;
	if (secrets->count == MOST_SECRETS || fingerprint >> HASH_BITS < SHORTEST_SECRET)
		return NULL;
	secret->fingerprint = fingerprint;
	secret->bytes = bytes ? cg_copy_string(bytes, length_of(secret), err) : NULL;
	secrets->count++;
	return secret;
}

/* Reports quote single lines, so each line of a key is a secret by itself. */
static void add_value(struct cg_secrets *secrets, struct cg_span value, struct cgdiff_error *err)
{
	while (value.length > 0) {
		const size_t length = CG_MIN(cg_find(value, "\n"), value.length);
		const struct cg_span line = cg_trim(cg_span_head(value, length));
		if (!cg_is_one_of(line, "true false none null TRUE FALSE True False None"))
			find_or_add(secrets, fingerprint_of(line), line.at, err);
		value = cg_span_from(value, CG_MIN(length + 1, value.length));
	}
}

static void add_named(struct cg_secrets *secrets, struct cg_span command, struct cgdiff_error *err)
{
	for (struct cg_span secret; cg_take_named_secret(&command, &secret);)
		add_value(secrets, secret, err);
}

/* `separator` is what stands between the name and the value. */
static void add_variable(struct cg_secrets *secrets, struct cg_span setting, char separator,
			 struct cgdiff_error *err)
{
	const char *end = memchr(setting.at, separator, setting.length);
	if (!end)
		return;
	const struct cg_span name = cg_span_head(setting, (size_t)(end - setting.at)),
			     value = cg_span_from(setting, name.length + 1);
	if (cg_is_secret_variable(name))
		add_value(secrets, value, err);
	else
		add_named(secrets, value, err);
}

bool cg_secrets_add_variable(struct cg_secrets *secrets, struct cg_span setting,
			     struct cgdiff_error *err)
{
	add_variable(secrets, setting, '=', err);
	return !cg_failed(err);
}

struct cg_secrets *cg_secrets_new(struct cgdiff_error *err)
{
	struct cg_secrets *secrets = cg_allocate(sizeof(*secrets), err);
	for (char **setting = environ; secrets && setting && *setting; setting++)
		add_variable(secrets, cg_span_of(*setting), '=', err);
	return secrets;
}

void cg_secrets_free(struct cg_secrets *secrets)
{
	if (!secrets)
		return;
	for (size_t i = 0; i < secrets->count; i++)
		free(secrets->at[i].bytes);
	cg_interner_free(&secrets->copies);
	cg_definitions_free(&secrets->signatures);
	free(secrets);
}

void cg_secrets_reveal(struct cg_secrets *secrets)
{
	secrets->is_revealed = true;
}

static void learn_from_fact(struct cg_secrets *secrets, struct cg_span fact,
			    struct cgdiff_error *err)
{
	uint64_t fingerprint;
	if (cg_take(&fact, CG_FACT_SECRET "=") && cg_take_number(&fact, 16, &fingerprint))
		find_or_add(secrets, fingerprint, NULL, err);
	else if (cg_take(&fact, "environment="))
		add_variable(secrets, fact, '=', err);
	else if (cg_take(&fact, CG_FACT_COMMAND "=") || cg_take(&fact, CG_FACT_EXEC "=") ||
		 cg_take(&fact, CG_FACT_PROCESS "="))
		add_named(secrets, fact, err);
}

static void learn_signature(struct cg_secrets *secrets, struct cg_span signature,
			    struct cgdiff_error *err)
{
	struct cg_definitions *kept = &secrets->signatures;
	struct cg_span fields = cg_fields_of(signature);
	bool has_secret = false;
	for (struct cg_field field; !has_secret && cg_take_field(&fields, &field);)
		has_secret = field.kind == CG_FIELD_TEXT && cg_may_be_secret(&field);
	if (cg_text_append(&kept->bytes, cg_span_head(signature, has_secret ? signature.length : 0),
			   err))
		(void)CG_PUSH(kept->ends, kept->bytes.count, err);
}

static void learn_from_arguments(struct cg_secrets *secrets, struct cg_span payload,
				 struct cgdiff_error *err)
{
	const struct cg_span signature =
		cg_definition(&secrets->signatures, cg_load_u32(payload.at));
	const size_t before = secrets->count;
	struct cg_values values;
	if (signature.length == 0 || secrets->from_arguments >= MOST_FROM_ARGUMENTS)
		return;
	cg_decode_values(signature, false, cg_span_from(payload, CG_SIGNATURE_NUMBER_BYTES),
			 &values);
	for (const struct cg_value *value = values.at; value < values.at + values.count; value++)
		if (cg_is_surely_secret(&value->field))
			add_value(secrets, value->text, err);
	secrets->from_arguments += secrets->count - before;
}

static void learn_from_payload(struct cg_secrets *secrets, enum cg_event_kind kind,
			       struct cg_span payload, struct cgdiff_error *err)
{
	if (kind == CG_EVENT_SIGNATURE)
		learn_signature(secrets, payload, err);
	else if (kind == CG_EVENT_ARGUMENTS && payload.length > CG_SIGNATURE_NUMBER_BYTES)
		learn_from_arguments(secrets, payload, err);
	else if (kind == CG_EVENT_READING && payload.length == 2 * sizeof(uint64_t) &&
		 cg_load_u64(payload.at) == CG_READING_SECRET)
		find_or_add(secrets, cg_load_u64(payload.at + sizeof(uint64_t)), NULL, err);
	else if (kind == CG_EVENT_INPUT && payload.length > TRANSFER_HEAD_BYTES &&
		 (payload.at[0] & (CG_TRANSFER_AT_EXIT - 1)) == CG_TRANSFER_VARIABLE)
		add_variable(secrets, cg_span_from(payload, TRANSFER_HEAD_BYTES), '\0', err);
}

bool cg_secrets_learn(struct cg_secrets *secrets, const struct cg_facts *facts,
		      const struct cg_batch *batch, struct cgdiff_error *err)
{
	while (secrets->facts_read < facts->entries.count)
		learn_from_fact(secrets, cg_span_of(facts->entries.at[secrets->facts_read++]), err);
	if (batch && batch->is_plain && secrets->signatures.bytes.count == 0)
		return !cg_failed(err);
	for (size_t i = 0; batch && i < batch->count; i += cg_event_size(batch->events[i])) {
		const struct cg_event *event = &batch->events[i];
		const enum cg_event_kind kind = cg_event_kind(*event);
		if ((kind > CG_EVENT_RESULT && cg_event_has_trait(*event, CG_HAS_PAYLOAD)) ||
		    (kind == CG_EVENT_ARGUMENTS && secrets->signatures.bytes.count > 0))
			learn_from_payload(
				secrets, kind,
				(struct cg_span){ (const char *)(event + 1), event->value }, err);
	}
	return !cg_failed(err);
}

static size_t common_length(const char *a, const char *b, size_t most)
{
	size_t length = 0;
	while (length < most && a[length] == b[length])
		length++;
	return length;
}

/* The data may hold only the start of a long secret, as the start of a long argument does. */
static uint64_t new_fingerprint_of(struct cg_secrets *secrets, const struct secret *secret,
				   struct cg_span data)
{
	const size_t whole = length_of(secret), least = CG_MIN(whole, SHORTEST_PART);
	const char *end = data.at + data.length;
	for (const char *at = data.at;
	     (size_t)(end - at) >= least && (at = memchr(at, secret->bytes[0], (size_t)(end - at)));
	     at++) {
		const struct cg_span part = {
			at, common_length(at, secret->bytes, CG_MIN(whole, (size_t)(end - at)))
		};
		struct secret *found =
			part.length >= least
				? find_or_add(secrets, fingerprint_of(part), NULL, NULL)
				: NULL;
		if (found && !found->is_yielded) {
			found->is_yielded = true;
			return found->fingerprint;
		}
	}
	return 0;
}

bool cg_secrets_may_start_in(const struct cg_secrets *secrets, struct cg_span data)
{
	for (size_t i = 0, count = secrets->count; i < count; i++) {
		const struct secret *secret = &secrets->at[i];
		const size_t least = CG_MIN(length_of(secret), SHORTEST_PART);
		if (secret->bytes && data.length >= least &&
		    memchr(data.at, secret->bytes[0], data.length - least + 1))
			return true;
	}
	return false;
}

uint64_t cg_secrets_new_fingerprint(struct cg_secrets *secrets, struct cg_span data)
{
	uint64_t fingerprint = 0;
	for (size_t i = 0; fingerprint == 0 && i < secrets->count; i++)
		if (secrets->at[i].bytes && data.length > 0)
			fingerprint = new_fingerprint_of(secrets, &secrets->at[i], data);
	return fingerprint;
}

bool cg_secrets_are_masked(const struct cg_secrets *secrets)
{
	return secrets && !secrets->is_revealed;
}

/* How many bytes from `at` on are the secret's; 0 if none are. */
static size_t match_at(const struct secret *secret, struct cg_span text, size_t at, bool is_cut)
{
	const size_t whole = length_of(secret), rest = text.length - at;
	if (!secret->bytes)
		return whole <= rest && fingerprint_of((struct cg_span){ text.at + at, whole }) ==
						secret->fingerprint
			       ? whole
			       : 0;
	/* At the start of an excerpt, the secret may have begun earlier. */
	for (size_t skipped = 0; skipped < (is_cut && at == 0 ? whole : 1); skipped++) {
		const size_t length = CG_MIN(whole - skipped, rest);
		if (length >= (is_cut ? SHORTEST_SECRET : whole) &&
		    common_length(text.at + at, secret->bytes + skipped, length) == length)
			return length;
	}
	return 0;
}

/* Secrets may overlap, so a byte is replaced only once every secret has been tried at it. */
static void mask(const struct cg_secrets *secrets, char *bytes, size_t length, bool is_cut)
{
	const size_t count = cg_secrets_are_masked(secrets) ? secrets->count : 0;
	size_t masked_end = 0;
	for (size_t at = 0; count > 0 && at < length; at++) {
		for (size_t i = 0; i < count; i++) {
			const size_t end =
				at + match_at(&secrets->at[i], (struct cg_span){ bytes, length },
					      at, is_cut);
			masked_end = CG_MAX(masked_end, end);
		}
		if (at < masked_end)
			bytes[at] = '*';
	}
}

void cg_mask_excerpt(const struct cg_secrets *secrets, char *bytes, size_t length)
{
	mask(secrets, bytes, length, true);
}

void cg_mask_text(const struct cg_secrets *secrets, char *bytes, size_t length)
{
	mask(secrets, bytes, length, false);
}

/* A trace's command has a backslash before each space of a word. */
static bool has_escapes(const struct cg_secrets *secrets, const char *command)
{
	return secrets->count > 0 && strchr(command, '\\');
}

static bool mask_escaped(const struct cg_secrets *secrets, char *command, struct cgdiff_error *err)
{
	char *plain = cg_copy_string(command, strlen(command), err);
	size_t length = 0;
	if (!plain)
		return false;
	for (const char *c = command; *c; c++) {
		c += c[0] == '\\' && c[1];
		plain[length++] = *c;
	}
	cg_mask_text(secrets, plain, length);
	length = 0;
	for (char *c = command; *c; c++) {
		c += c[0] == '\\' && c[1];
		*c = plain[length++];
	}
	free(plain);
	return true;
}

/* After a failure the command may still hold a secret. */
static bool mask_command(const struct cg_secrets *secrets, char *command, struct cgdiff_error *err)
{
	struct cg_span rest = cg_span_of(command);
	cg_mask_text(secrets, command, rest.length);
	if (has_escapes(secrets, command) && !mask_escaped(secrets, command, err))
		return false;
	for (struct cg_span secret; cg_take_named_secret(&rest, &secret);)
		memset(command + (secret.at - command), '*', secret.length);
	return true;
}

static bool may_hold_secret(const struct cg_secrets *secrets, const char *command)
{
	struct cg_span text = cg_span_of(command), named;
	for (size_t i = 0; i < secrets->count; i++)
		for (size_t at = 0; at < text.length; at++)
			if (match_at(&secrets->at[i], text, at, false))
				return true;
	return has_escapes(secrets, command) || cg_take_named_secret(&text, &named);
}

const char *cg_masked(struct cg_secrets *secrets, const char *text)
{
	struct cgdiff_error fault = { 0 };
	uint32_t id;
	if (!text || !cg_secrets_are_masked(secrets) || !may_hold_secret(secrets, text))
		return text;
	char *copy = cg_copy_string(text, strlen(text), &fault);
	if (copy && mask_command(secrets, copy, &fault) && strcmp(copy, text) != 0 &&
	    cg_intern(&secrets->copies, copy, strlen(copy), &id, &fault))
		text = cg_interned(&secrets->copies, id)->bytes;
	free(copy);
	return cg_failed(&fault) ? "(not shown: out of memory)" : text;
}

void cgdiff_mask_command(char *command)
{
	struct cgdiff_error fault = { 0 };
	struct cg_secrets *secrets = cg_secrets_new(&fault);
	if (secrets)
		add_named(secrets, cg_span_of(command), &fault);
	if (cg_failed(&fault) || !mask_command(secrets, command, &fault))
		memset(command, '*', strlen(command));
	cg_secrets_free(secrets);
}
