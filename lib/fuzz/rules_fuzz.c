/* Any bytes as a rule file, and what its rules do to two small logs. */
#include <stdlib.h>

#include "support/fuzz.h"
#include "view/rules/rules.h"

#define CALL(indent, name, object) indent "> " name "(0x0, 0x0, ...) [" object " / 0x1000]\n"
#define START                                                                                      \
	"==1== Callgrind, a call-graph generating cache profiler\n" CALL(" ", "main", "demo")      \
		CALL("  ", "load", "demo") CALL("   ", "malloc", "libc.so.6")                      \
			CALL("  ", "int ns::Map<K, V>::find(K const&) const", "libmap.so")
#define ROUND CALL("  ", "step", "demo") CALL("   ", "log_1", "demo") CALL("   ", "mix", "demo")
#define OTHER CALL("  ", "app::run::{closure#0}", "demo") CALL("   ", "operator<<(int)", "demo")
#define END "==1== Events    : Ir\n==1== Collected : 1\n"

static const char log_a[] = START ROUND ROUND OTHER END, log_b[] = START OTHER ROUND END;

/* A pruned dump stores its rules as text, and reads them back for the other side. */
static void require_same_after_storing(const struct cgdiff_rules *rules)
{
	struct cgdiff_error err = { 0 };
	struct cgdiff_rules *again;
	fuzz_require(cgdiff_rules_new(&again, &err) == CGDIFF_OK);
	for (size_t i = 0; i < cgdiff_rules_count(rules); i++) {
		const char *text = cgdiff_rules_text(rules, i);
		fuzz_require(cg_rules_add_line(again, cg_span_of(text), &err));
		fuzz_require(strcmp(cgdiff_rules_text(again, i), text) == 0);
	}
	cgdiff_rules_free(again);
}

static void apply(const struct cgdiff_rules *rules)
{
	const struct fuzz_file a = fuzz_file_open(log_a, sizeof(log_a) - 1),
			       b = fuzz_file_open(log_b, sizeof(log_b) - 1);
	const struct cgdiff_view view = { .size = sizeof(view), .rules = rules };
	const struct cgdiff_compare_options options = { .size = sizeof(options), .view = &view };
	const int verdict = fuzz_compare(a.path, b.path, &options);
	fuzz_require(verdict == 1 || cgdiff_rules_count(rules) > 0);
	fuzz_require(fuzz_compare(a.path, a.path, &options) != 1);
	fuzz_file_close(&a);
	fuzz_file_close(&b);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fuzz_file file = fuzz_file_open(data, size);
	struct cgdiff_error err = { 0 };
	struct cgdiff_rules *rules;
	fuzz_require(cgdiff_rules_new(&rules, &err) == CGDIFF_OK);
	if (cgdiff_rules_load(rules, file.path, &err) == CGDIFF_OK) {
		require_same_after_storing(rules);
		apply(rules);
	} else {
		fuzz_require(strstr(err.message, file.path));
	}
	cgdiff_rules_free(rules);
	fuzz_file_close(&file);
	return 0;
}
