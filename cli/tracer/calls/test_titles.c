#include "calls/test_titles.h"

enum {
	LONGEST_TITLE = 200,
	LONGEST_STEM = 64,
	LONGEST_NAME = 4096,
	LINES_OF_MACRO = 3, /* The line may be the last of a macro's call that takes several. */
	LARGEST_SOURCE = 16 << 20
};

/* The latest test function. Its lambdas have its name in theirs. */
static struct {
	HChar numbered[LONGEST_STEM], title[LONGEST_TITLE];
} latest;

/* Returns where the stem and its number stand in the name, or NULL. */
static const HChar *find_numbered(const HChar *name, SizeT *length)
{
	static const HChar *const stems[] = { CG_NUMBERED_TESTS };
	for (SizeT i = 0; i < COUNT(stems); i++) {
		const HChar *start = VG_(strstr)(name, stems[i]);
		if (!start)
			continue;
		*length = VG_(strlen)(stems[i]);
		*length += VG_(strspn)(start + *length, "0123456789");
		return start;
	}
	return NULL;
}

/* The caller frees it. NULL if it cannot be read. */
static HChar *read_source(const HChar *folder, const HChar *file)
{
	HChar path[VKI_PATH_MAX];
	struct vg_stat status;
	VG_(snprintf)
	(path, sizeof(path), "%s/%s", *file == '/' ? "" : *folder ? folder : ".", file);
	if (sr_isError(VG_(stat)(path, &status)) || !VKI_S_ISREG(status.mode) ||
	    status.size > LARGEST_SOURCE)
		return NULL;
	const Int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
	if (fd < 0)
		return NULL;
	HChar *text = allocate((SizeT)status.size + 1);
	VG_(read)(fd, text, (Int)status.size);
	VG_(close)(fd);
	return text;
}

/* The first string after TEST_CASE or SCENARIO, on the line or just above it. */
static Bool find_title(HChar *text, UInt line, HChar title[LONGEST_TITLE])
{
	const HChar *macro = NULL;
	for (UInt number = 1; number <= line && *text; number++) {
		HChar *end = text + VG_(strcspn)(text, "\n");
		const HChar ending = *end;
		*end = '\0';
		if (number + LINES_OF_MACRO > line &&
		    (VG_(strstr)(text, "TEST_CASE") || VG_(strstr)(text, "SCENARIO")))
			macro = text;
		*end = ending;
		text = end + (ending != '\0');
	}
	const HChar *next = macro ? macro + VG_(strcspn)(macro, "\"{") : "";
	SizeT length = 0;
	if (*next++ != '"')
		return False;
	for (; *next && *next != '"' && *next != '\n' && length + 1 < LONGEST_TITLE; next++) {
		next += *next == '\\' && next[1];
		title[length++] = *next;
	}
	title[length] = '\0';
	return length > 0;
}

static void learn_title(Addr function, const HChar *numbered, SizeT length)
{
	const HChar *file, *folder;
	UInt line;
	HChar *text =
		VG_(get_filename_linenum)(VG_(current_DiEpoch)(), function, &file, &folder, &line)
			? read_source(folder, file)
			: NULL;
	latest.numbered[0] = '\0';
	if (text && length < LONGEST_STEM && find_title(text, line, latest.title))
		VG_(strncat)(latest.numbered, numbered, length);
	VG_(free)(text);
}

const HChar *with_test_title(const HChar *name, Addr function)
{
	static HChar titled[LONGEST_NAME];
	SizeT length;
	const HChar *numbered = find_numbered(name, &length);
	if (!numbered ||
	    VG_(strlen)(name) + LONGEST_TITLE + sizeof(CG_TEST_TITLE) + 2 > sizeof(titled))
		return name;
	const SizeT before = (SizeT)(numbered - name);
	const HChar *after = numbered + length;
	/* Looking up a line would take Valgrind's copy of the name away. */
	HChar *copy = VG_(strdup)(CG_TRACER_NAME, name);
	if (VG_STREQ(after, "()") || VG_STREQ(after, "::test()"))
		learn_title(function, copy + before, length);
	VG_(strcpy)(titled, copy);
	if (VG_(strlen)(latest.numbered) == length &&
	    VG_STREQN(length, latest.numbered, copy + before))
		VG_(sprintf)
	(titled + before, CG_TEST_TITLE "%s\")%s", latest.title, copy + before + length);
	VG_(free)(copy);
	return titled;
}
