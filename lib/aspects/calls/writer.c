#include "aspects/calls/writer.h"

enum {
	WIDEST_NAME = 512,
	NARROWEST_NAME = 16,
};

void cg_say_name(const struct cg_writer *writer, const char *name)
{
	char buffer[WIDEST_NAME];
	const size_t size = CG_MIN(CG_MAX(writer->name_width, NARROWEST_NAME) + 1U, sizeof(buffer));
	cg_say(writer, "%s", writer->name_width ? cgdiff_shorten_name(name, buffer, size) : name);
}
