#include "plan/cases/frameworks.h"

#include "wire/protocol.h"

#define GOOGLETEST_BODY "_Test::TestBody"

enum naming {
	BY_CLASS, /* Cart_Seven_Test::TestBody is Cart.Seven. */
	BY_TITLE, /* The tracer has put it in the name; see CG_TEST_TITLE. */
	BY_PATH,  /* shop::tests::seven::{{closure}} is tests::seven. */
	BY_FUNCTION,
};

struct cg_framework {
	const char *sign;   /* How the name of a function starts that every run of it calls. */
	const char *prefix; /* Likewise, of all its functions, */
	const char *object; /* or of the library that holds them. */
	const char *envelope, *failure;
	enum naming naming;
};

static const struct cg_framework frameworks[] = {
	{ "testing::UnitTest::Run(", "testing::", "libgtest", "testing::TestInfo::Run",
	  "testing::internal::AssertHelper::operator=", BY_CLASS },
	{ "Catch::Session::run", "Catch::", "libCatch2", NULL, "Catch::RunContext::reportExpr",
	  BY_TITLE },
	{ "doctest::Context::run(", "doctest::", NULL, NULL, NULL, BY_TITLE },
	{ "_cmocka_run_group_tests", NULL, "libcmocka", NULL, "_fail", BY_FUNCTION },
	{ "UnityDefaultTestRun", "Unity", NULL, "UnityDefaultTestRun", "UnityTestResultsFailBegin",
	  BY_FUNCTION },
	{ "test::test_main", "test::", NULL, "test::__rust_begin_short_backtrace", NULL, BY_PATH },
};

static const struct cg_framework *framework_with_sign(const char *name)
{
	for (size_t i = 0; i < CG_COUNT(frameworks); i++)
		if (cg_starts_with(cg_span_of(name), frameworks[i].sign))
			return &frameworks[i];
	return NULL;
}

bool cg_is_framework_sign(const char *name)
{
	/* Cases are registered before main, and a new one makes the runs diverge there already. */
	for (size_t i = 0; i < CG_COUNT(frameworks); i++)
		if (frameworks[i].prefix && cg_starts_with(cg_span_of(name), frameworks[i].prefix))
			return true;
	return framework_with_sign(name) != NULL;
}

const struct cg_framework *cg_find_framework(const struct cg_symbols *symbols)
{
	const struct cg_framework *found = NULL;
	for (uint32_t id = 0; !found && id < cg_symbols_count(symbols); id++)
		found = framework_with_sign(cg_symbol(symbols, id)->name);
	return found;
}

static bool is_in_library(const struct cg_framework *framework, const char *object)
{
	return framework->object && cg_starts_with(cg_span_of(object), framework->object);
}

/* Empty if it has none. */
static struct cg_span title_of(const char *function)
{
	struct cg_span name = cg_span_of(function);
	const size_t start = cg_find(name, CG_TEST_TITLE), end = cg_find_last(name, "\")");
	if (start == CG_NOT_FOUND || end == CG_NOT_FOUND || end < start + strlen(CG_TEST_TITLE))
		return cg_span_of("");
	return cg_span_from(cg_span_head(name, end), start + strlen(CG_TEST_TITLE));
}

static bool is_untitled(struct cg_span name)
{
	static const char *const stems[] = { CG_NUMBERED_TESTS };
	for (size_t i = 0; i < CG_COUNT(stems); i++)
		if (cg_find(name, stems[i]) != CG_NOT_FOUND)
			return true;
	return false;
}

enum cg_test_role cg_test_role_of(const struct cg_framework *framework,
				  const struct cg_spellings *name, const char *object)
{
	if (!framework)
		return CG_TEST_USER;
	struct cg_span plain = cg_span_of(name->plain.at), whole = cg_span_of(name->whole);
	if (framework->envelope && cg_equals(plain, framework->envelope))
		return CG_TEST_ENVELOPE;
	if (framework->failure && cg_equals(plain, framework->failure))
		return CG_TEST_FAILURE;
	/* A method of a trait of Rust: <test::Summary as Display>::fmt. */
	cg_take(&whole, "<");
	if (is_in_library(framework, object) ||
	    (framework->prefix &&
	     (cg_starts_with(plain, framework->prefix) ||
	      (framework->naming == BY_PATH && cg_starts_with(whole, framework->prefix)))))
		return CG_TEST_FRAMEWORK;
	if (framework->naming == BY_FUNCTION && framework->envelope &&
	    (cg_equals(plain, "setUp") || cg_equals(plain, "tearDown")))
		return CG_TEST_FIXTURE;
	if (framework->naming == BY_CLASS && cg_ends_with(plain, GOOGLETEST_BODY))
		return CG_TEST_BODY;
	if (framework->naming != BY_TITLE)
		return CG_TEST_USER;
	return title_of(name->whole).length > 0 ? CG_TEST_BODY
	       : is_untitled(plain)             ? CG_TEST_UNTITLED
						: CG_TEST_USER;
}

bool cg_calls_only_bodies(const struct cg_framework *framework, enum cg_test_role caller,
			  const char *object)
{
	return framework && (framework->naming == BY_PATH || framework->naming == BY_FUNCTION) &&
	       (caller == CG_TEST_ENVELOPE || is_in_library(framework, object));
}

bool cg_repeats_bodies(const struct cg_framework *framework)
{
	return framework && framework->naming == BY_TITLE;
}

/* googletest forbids underscores in both parts of a name, so the first one joins them. The types of
 * a typed test stay. */
static bool name_by_class(const struct cg_spellings *body, struct cg_text *name,
			  struct cgdiff_error *err)
{
	struct cg_span class = cg_span_of(body->plain.at), whole = cg_span_of(body->whole);
	cg_take_end(&class, GOOGLETEST_BODY);
	const size_t scope = cg_find_last(class, "::");
	class = cg_span_from(class, scope == CG_NOT_FOUND ? 0 : scope + strlen("::"));
	const size_t joint = CG_MIN(cg_find(class, "_"), class.length),
		     types = cg_find(whole, "_Test<");
	whole = cg_span_from(whole, types == CG_NOT_FOUND ? whole.length : types + strlen("_Test"));
	whole.length = CG_MIN(whole.length, cg_find_last(whole, "::TestBody"));
	const struct cg_span rest = cg_span_from(class, CG_MIN(joint + 1, class.length));
	return cg_text_printf(name, err, "%.*s.%.*s%.*s", (int)joint, class.at, (int)rest.length,
			      rest.at, (int)whole.length, whole.at);
}

bool cg_name_case(const struct cg_framework *framework, const struct cg_spellings *body,
		  struct cg_text *name, struct cgdiff_error *err)
{
	const bool is_body = cg_test_role_of(framework, body, "") == CG_TEST_BODY;
	struct cg_span text = cg_span_of(body->bare.at);
	name->count = 0;
	if (is_body && framework->naming == BY_CLASS)
		return name_by_class(body, name, err);
	if (is_body)
		text = title_of(body->whole);
	if (framework && framework->naming == BY_PATH) {
		text.length = CG_MIN(text.length, cg_find(text, "::{"));
		const size_t crate = cg_find(text, "::");
		text = cg_span_from(text, crate == CG_NOT_FOUND ? 0 : crate + strlen("::"));
	}
	return cg_text_append(name, text, err);
}
