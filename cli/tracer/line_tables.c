/*
 * Valgrind reads the line table of every object that it loads. With libc6-dbg installed, those of
 * libc and the loader take a third of a short process's time, and no report shows their lines. The
 * linker's --wrap sends the core's call through this file.
 */
#include "calls/targets.h"

/* A section of the file, as the core passes it. */
struct section {
	void *image;
	ULong offset, size;
};

typedef void line_reader(DebugInfo *object, struct section, struct section, struct section,
			 struct section, struct section, struct section, struct section);
line_reader read_line_table __asm__("__real_vgModuleLocal_read_debuginfo_dwarf3");
line_reader read_wanted_line_table __asm__("__wrap_vgModuleLocal_read_debuginfo_dwarf3");

void read_wanted_line_table(DebugInfo *object, struct section info, struct section types,
			    struct section abbreviations, struct section lines,
			    struct section strings, struct section shared_strings,
			    struct section line_strings)
{
	if (!is_runtime_file(VG_(DebugInfo_get_filename)(object)))
		read_line_table(object, info, types, abbreviations, lines, strings, shared_strings,
				line_strings);
}
