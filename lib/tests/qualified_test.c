/* Taking apart the names of C++ and Rust. */
#include <stdlib.h>

#include "support/check.h"
#include "symbols/qualified.h"

static const struct part {
	const char *name, *simple;
	bool is_library;
} parts[] = {
	{ "parse", "parse", false },
	{ "std::vector<int, std::allocator<int> >::push_back(int const&)", "push_back", true },
	{ "void std::sort<int*, bool (*)(int, int)>(int*, int*, bool (*)(int, int))", "sort",
	  true },
	{ "std::vector<int, std::allocator<int> > make<int>(int)", "make", false },
	{ "decltype ((f)()) std::invoke<F>(F)", "invoke", true },
	{ "decltype(nullptr)&& std::forward<decltype(nullptr)>(T&)", "forward", true },
	{ "bool (*&std::forward<bool (*&)(int)>(T&))(int)", "forward", true },
	{ "bool __gnu_cxx::operator!=<int*>(A<int*> const&, A<int*> const&)", "operator!=", true },
	{ "bool std::operator< <char>(S const&, S const&)", "operator<", true },
	{ "Price::operator std::string() const", "operator", false },
	{ "operator new(unsigned long, void*)", "operator new", true },
	{ "operator new(unsigned long)", "operator new", false },
	{ "(anonymous namespace)::Lexer::~Lexer()", "~Lexer", false },
	{ "run(int) const::{lambda(std::string)#1}::operator()(std::string) const", "operator()",
	  false },
	{ "name[abi:cxx11](int)", "name", false },
	{ "core::start(int)", "start", false },
	{ "operators::sum(int)", "sum", false },
	{ "core::ptr::drop_in_place<app::Job>", "drop_in_place", true },
	{ "app::run::<fn() -> u8>", "run", false },
	{ "app::run::{{closure}}", "{", false },
	{ "{closure#0}<u8>", "{", false },
	{ "<app::Job as core::fmt::Display>::fmt", "fmt", false },
	{ "<&mut u8 as app::Shape>::area", "area", false },
	{ "<alloc::vec::Vec<app::Job> as core::ops::drop::Drop>::drop", "drop", true },
	{ "<&T as core::fmt::Debug>::fmt", "fmt", true },
};

static void check_part(void **state)
{
	const struct part *row = *state;
	assert_true(cg_equals(cg_simple_name(cg_span_of(row->name)), row->simple));
	assert_int_equal(cg_is_standard_library(cg_span_of(row->name)), row->is_library);
}

static const struct spelling {
	const char *one, *other, *neutral;
} spellings[] = {
	{ "<app::Stack<u8>>::push::<u8>::{closure#0}", "app::Stack<T>::push::{{closure}}",
	  "app::Stack::push::{closure}" },
	{ "<app::Job<u8> as app::Run>::run", "<app::Job<T> as app::Run>::run",
	  "<app::Job as app::Run>::run" },
	{ "main::{lambda(int)#1}::operator()(int) const", "main::$_0::operator()(int) const",
	  "main::{lambda}::operator()(int) const" },
};

static void check_spelling(void **state)
{
	const struct spelling *row = *state;
	struct cgdiff_error err = { 0 };
	struct cg_text neutral = { 0 };
	assert_true(cg_neutral_name(cg_span_of(row->one), &neutral, &err));
	assert_string_equal(neutral.at, row->neutral);
	assert_true(cg_neutral_name(cg_span_of(row->other), &neutral, &err));
	assert_string_equal(neutral.at, row->neutral);
	free(neutral.at);
}

int main(void)
{
	return run_rows(parts, check_part) + run_rows(spellings, check_spelling);
}
