/* Dumps store identities, so these values, which release 0.1.0 gave, must never change. */
#include "cgdiff.h"
#include "support/check.h"

static const struct row {
	const char *name, *path, *identity;
} rows[] = {
	{ "a build id", TESTDATA "/architectures/arm64.debug",
	  "build-id:81ab101ddd11ca2f384a637227546b433f6e2cd5" },
	{ "a 64-bit library", TESTDATA "/fuzz/elf/library_64",
	  "build-id:1c0720b6ee8e6d278a5af2389b4246fd77dacd1c" },
	{ "a 32-bit object", TESTDATA "/fuzz/elf/object_32", "fnv1a:f58cab4bd5cb9d32" },
	{ "no ELF file", TESTDATA "/programs/hops.c", NULL },
	{ "a device", "/dev/zero", NULL },
};

static void check_row(void **state)
{
	const struct row *row = *state;
	char identity[CGDIFF_IDENTITY_BYTES];
	assert_int_equal(cgdiff_identify_build(row->path, identity), row->identity != NULL);
	if (row->identity)
		assert_string_equal(identity, row->identity);
}

int main(void)
{
	return run_rows(rows, check_row);
}
