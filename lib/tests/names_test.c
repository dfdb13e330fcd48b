/* The name that a function goes by in every build, and the ways to write or shorten it. */
#include <stdlib.h>

#include "support/check.h"
#include "symbols/normalise.h"
#include "view/rules/pattern.h"

static const struct naming {
	const char *logged, *object, *name;
	enum cg_role role;
} namings[] = {
	{ "parse.constprop.0.isra.1", "app", "parse", CG_ROLE_PROGRAM },
	{ "f(int) [clone .cold]", "app", "f(int)", CG_ROLE_PROGRAM },
	{ "app::run::h0123456789abcdef", "app", "app::run", CG_ROLE_PROGRAM },
	{ "fopen@@GLIBC_2.2.5", "libc.so.6", "fopen", CG_ROLE_RUNTIME },
	{ "__memmove_avx_unaligned_erms", "libc-2.17.so", "memcpy", CG_ROLE_RUNTIME },
	{ "__strlen_sse2", "static-app", "strlen", CG_ROLE_PROGRAM },
	{ "index", "app", "index", CG_ROLE_PROGRAM },
	{ "compress", "libcrypto.so.3", "compress", CG_ROLE_PROGRAM },
	{ "0x0000000000001150", "app", "0x1150", CG_ROLE_PROGRAM },
	{ "0x000000000483c040", "???", "0x483c040", CG_ROLE_STUB },
	{ "_dl_runtime_resolve_xsave", "ld-linux-x86-64.so.2", "_dl_runtime_resolve_xsave",
	  CG_ROLE_RESOLVER },
	{ "(below main)", "libc.so.6", "(below main)", CG_ROLE_STARTUP },
};

static void check_naming(void **state)
{
	const struct naming *row = *state;
	struct cgdiff_error err = { 0 };
	struct cg_text name = { 0 };
	assert_int_equal(cg_role_of(cg_span_of(row->logged), cg_span_of(row->object)), row->role);
	assert_true(cg_normalise(cg_span_of(row->logged), row->role, &name, &err));
	assert_string_equal(name.at, row->name);
	free(name.at);
}

static const struct matching {
	const char *pattern, *name;
	bool matches;
} matchings[] = {
	{ "db::get", "db::get(char const*, int) const", true },
	{ "db::ge", "db::get(int)", false },
	{ "box::put", "void box<std::pair<int, int> >::put<int>(int&&)", true },
	{ "map::operator[]", "map<int>::operator[](int const&)", true },
	{ "f(char*)", "f(char*)", true },
	{ "f(int)", "f(long)", false },
	{ "std::vector<...>::at", "int& std::vector<int, std::allocator<int> >::at(long)", true },
	{ "std::vector<...>::at(int)", "std::vector<int, std::allocator<int> >::at(long)", false },
	{ "std::to_string", "std::__cxx11::to_string[abi:cxx11](int)", true },
	{ "<Range<i32> as Iterator>::next", "<core::ops::Range<i32> as core::iter::Iterator>::next",
	  true },
	{ "a_very...what_matters", "a_very_long_name_that_ends_in_what_matters", true },
	{ "a_very...what_matters", "a_very_long_name_that_ends_otherwise", false },
	{ "print(int, ...)", "print(int, char, char, char)", false },
	{ "box<...>::put~00000", "box<std::pair<int, int> >::put(int)", false },
	{ "log_*", "log_line", true },
	{ "log", "catalog", false },
};

static void check_matching(void **state)
{
	const struct matching *row = *state;
	struct cgdiff_error err = { 0 };
	struct cg_spellings spellings = { 0 };
	assert_true(cg_spell(&spellings, row->name, &err));
	assert_int_equal(cg_pattern_matches(row->pattern, &spellings), row->matches);
	cg_spellings_free(&spellings);
}

static const struct shortening {
	const char *name;
	size_t size;
	const char *shortened;
} shortenings[] = {
	{ "fits(int)", 10, "fits(int)" },
	{ "std::vector<std::string, std::allocator<char> >::at(int)", 30,
	  "std::vector<...>::at(int)" },
	{ "ns::send(ns::message const&, ns::options const&)", 20, "ns::send" },
	{ "a_very_long_name_that_ends_in_what_matters", 22, "a_very...what_matters" },
	{ "\303\251\303\251\303\251\303\251\303\251\303\251", 9, "...\303\251\303\251" },
};

static void check_shortening(void **state)
{
	const struct shortening *row = *state;
	char buffer[64];
	assert_string_equal(cgdiff_shorten_name(row->name, buffer, row->size), row->shortened);
}

static void counts_in_english(void **state)
{
	(void)state;
	static const struct {
		uint64_t number;
		const char *ordinal;
	} rows[] = { { 2, "2nd" },
		     { 13, "13th" },
		     { 311, "311th" },
		     { 1201, "1,201st" },
		     { 1000003, "1,000,003rd" } };
	for (size_t i = 0; i < ROW_COUNT(rows); i++) {
		const struct cgdiff_number ordinal = cgdiff_ordinal(rows[i].number);
		assert_string_equal(ordinal.text, rows[i].ordinal);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(counts_in_english) };
	return run_rows(namings, check_naming) + run_rows(matchings, check_matching) +
	       run_rows(shortenings, check_shortening) + cmocka_run_group_tests(tests, NULL, NULL);
}
