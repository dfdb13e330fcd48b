#include "symbols/qualified.h"

#define OPERATOR "operator"

/* Of "void std::sort<int*>(int*, int*)": the path from "std" on, and the last part from "sort". */
struct parts {
	struct cg_span path, last;
	bool has_parameters;
};

static bool is_word_character(char c)
{
	return cg_is_letter(c) || cg_is_digit(c) || c == '_' || c == '$';
}

static bool is_one_of(char c, const char *characters)
{
	return c != '\0' && strchr(characters, c) != NULL;
}

/* How long "operator<<" or "operator new[]" is at the start of the text; 0 if it is no operator. */
static size_t operator_length(struct cg_span text)
{
	struct cg_span rest = text;
	if (!cg_take(&rest, OPERATOR) || rest.length == 0 || is_word_character(rest.at[0]) ||
	    rest.at[0] == ':')
		return 0;
	static const char *const longest_first[] = {
		" new[]", " delete[]", " new", " delete", "<=>", "<<=", ">>=", "->*", "()",
		"[]",     "<<",        ">>",   "->",      "++",  "--",  "&&",  "||"
	};
	for (size_t i = 0; i < CG_COUNT(longest_first); i++)
		if (cg_take(&rest, longest_first[i]))
			return text.length - rest.length;
	if (is_one_of(rest.at[0], "<>=!+-*/%&|^~,")) {
		rest = cg_span_from(rest, 1);
		cg_take(&rest, "=");
	}
	return text.length - rest.length;
}

/* How the character at `at` changes the depth of brackets. The > of an arrow is none. */
static int bracket_step(struct cg_span name, size_t at)
{
	if (is_one_of(name.at[at], "<({["))
		return 1;
	return -(is_one_of(name.at[at], ">)}]") && (at == 0 || name.at[at - 1] != '-'));
}

static struct parts take_apart(struct cg_span name)
{
	struct parts parts = { name, name, false };
	bool is_operator = false;
	int depth = 0;
	for (size_t at = 0; at < name.length; at++) {
		const struct cg_span rest = cg_span_from(name, at);
		const size_t skipped =
			at == 0 || !is_word_character(name.at[at - 1]) ? operator_length(rest) : 0;
		if (skipped > 0) {
			is_operator |= depth == 0;
			at += skipped - 1;
			continue;
		}
		/* It returns a pointer to a function: "bool (*&std::forward<T>(T))(int)". */
		if (depth == 0 && !parts.has_parameters && !is_operator &&
		    (cg_starts_with(rest, " (*") || cg_starts_with(rest, " (&"))) {
			for (at++; at + 1 < name.length && is_one_of(name.at[at + 1], "*&");)
				at++;
			parts.path = parts.last = cg_span_from(name, at + 1);
			continue;
		}
		/* In Rust, "::<" brings type arguments. */
		if (depth == 0 && cg_starts_with(rest, "::") && !cg_starts_with(rest, "::<") &&
		    (!is_operator || parts.has_parameters)) {
			parts.last = cg_span_from(rest, strlen("::"));
			is_operator = false;
		} else if (depth == 0 && rest.at[0] == ' ' && !is_operator &&
			   !parts.has_parameters) {
			parts.path = parts.last = cg_span_from(rest, 1); /* After a return type. */
		}
		parts.has_parameters |= depth == 0 && rest.at[0] == '(' &&
					rest.at != parts.last.at &&
					!cg_ends_with(cg_span_head(name, at), "decltype");
		depth = CG_MAX(depth + bracket_step(name, at), 0);
	}
	return parts;
}

struct cg_span cg_simple_name(struct cg_span name)
{
	const struct cg_span last = take_apart(name).last;
	size_t length = operator_length(last);
	if (length == 0 && cg_starts_with(last, "{"))
		length = 1;
	if (length == 0)
		while (length < last.length && !is_one_of(last.at[length], "<([:"))
			length++;
	return length > 0 ? cg_span_head(last, length) : name;
}

static struct cg_span first_word(struct cg_span path)
{
	size_t length = 0;
	while (length < path.length && is_word_character(path.at[length]))
		length++;
	return cg_span_head(path, length);
}

static bool has_scope(struct cg_span path)
{
	return cg_starts_with(cg_span_from(path, first_word(path).length), "::");
}

static bool is_in_rusts_library(struct cg_span path)
{
	return has_scope(path) &&
	       cg_is_one_of(first_word(path), "core alloc std hashbrown compiler_builtins "
					      "panic_unwind std_detect __rustc");
}

/* Whether a type or trait is a crate's own. "u8" and "T" are not. */
static bool is_own_type(struct cg_span type)
{
	while (cg_take(&type, "&") || cg_take(&type, "*const ") || cg_take(&type, "*mut ") ||
	       cg_take(&type, "mut ") || cg_take(&type, "dyn "))
		continue;
	return has_scope(type) && !is_in_rusts_library(type);
}

/* In "<Type as Trait>::method", either one may make it the program's. */
static bool is_own_method(struct cg_span name)
{
	int depth = 0;
	for (size_t at = 0; at < name.length && (depth += bracket_step(name, at)) > 0; at++) {
		struct cg_span rest = cg_span_from(name, at);
		if (depth == 1 && (at == 0 ? cg_take(&rest, "<") : cg_take(&rest, " as ")) &&
		    is_own_type(rest))
			return true;
	}
	return false;
}

bool cg_is_standard_library(struct cg_span name)
{
	const struct parts parts = take_apart(name);
	if (parts.has_parameters)
		return (has_scope(parts.path) &&
			cg_is_one_of(first_word(parts.path),
				     "std __gnu_cxx __gnu_debug __gnu_parallel __pstl")) ||
		       cg_starts_with(parts.path, "__gthread_") ||
		       (cg_starts_with(name, OPERATOR " ") && cg_ends_with(name, ", void*)"));
	if (cg_starts_with(name, "<"))
		return !is_own_method(name);
	return is_in_rusts_library(name) || cg_starts_with(name, "__rust_") ||
	       cg_starts_with(name, "__rdl_") || cg_starts_with(name, "__gthread_") ||
	       cg_is_one_of(name, "rust_eh_personality rust_begin_unwind rust_panic");
}

bool cg_is_standard_library_source(const char *path)
{
	return path && (strstr(path, "/include/c++/") || strstr(path, "/rustc/") ||
			strstr(path, "/rustlib/") || strstr(path, "/rust/deps"));
}

/* Where the bracket that opens at `at` closes. */
static size_t closing_bracket(struct cg_span name, size_t at)
{
	for (int depth = 0; at + 1 < name.length && (depth += bracket_step(name, at)) > 0;)
		at++;
	return at;
}

/*
 *     <app::Stack<u8>>::push::<u8>::{closure#0}     app::Stack<T>::push::{{closure}}
 *     main::{lambda(int)#1}::operator()(int) const  main::$_0::operator()(int) const
 */
bool cg_neutral_name(struct cg_span name, struct cg_text *out, struct cgdiff_error *err)
{
	const struct parts parts = take_apart(name);
	const bool is_rust = !parts.has_parameters;
	size_t dropped_bracket = SIZE_MAX;
	out->count = 0;
	name = is_rust ? name : parts.path;
	for (size_t at = 0; at < name.length && !cg_failed(err); at++) {
		struct cg_span piece = cg_span_head(cg_span_from(name, at), 1);
		const struct cg_span rest = cg_span_from(name, at);
		if (rest.at[0] == '{' || cg_starts_with(rest, "$_")) {
			at = rest.at[0] == '{' ? closing_bracket(name, at)
					       : at + first_word(rest).length - 1;
			piece = cg_span_of(is_rust ? "{closure}" : "{lambda}");
		} else if (is_rust && at == 0 && rest.at[0] == '<' &&
			   cg_find(name, " as ") == CG_NOT_FOUND) {
			dropped_bracket = closing_bracket(name, at);
			continue;
		} else if (at == dropped_bracket || (is_rust && cg_starts_with(rest, "::<"))) {
			at += at != dropped_bracket;
			continue;
		} else if (is_rust && at > 0 && rest.at[0] == '<' && name.at[at - 1] != ' ') {
			at = closing_bracket(name, at);
			continue;
		}
		cg_text_append(out, piece, err);
	}
	return cg_text_append(out, cg_span_of(""), err) && !cg_failed(err);
}
