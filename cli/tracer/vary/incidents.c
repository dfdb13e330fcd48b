#include "vary/incidents.h"

#include <pub_tool_stacktrace.h>

#include "options.h"
#include "pin/pin.h"

enum {
	MOST_INCIDENTS = 256
};

ULong seeded(enum purpose purpose, ULong index)
{
	return scramble(scramble(scramble(options.vary_seed) + purpose) + index);
}

static Bool is_listed(ULong choice)
{
	HChar *end;
	for (const HChar *next = options.only; *next; next = end + (*end != '\0'))
		if (VG_(strtoull10)(next, &end) == choice)
			return True;
	return False;
}

Bool makes_choice(ULong choice)
{
	HChar digits[sizeof("18446744073709551615")];
	if (options.only && !is_listed(choice))
		return False;
	VG_(sprintf)(digits, "%llu", choice);
	send_fact(CG_FACT_CHOICE, digits);
	return True;
}

static void append_frame(XArray *text, Addr code)
{
	const DiEpoch epoch = VG_(current_DiEpoch)();
	const DebugInfo *object = VG_(find_DebugInfo)(epoch, code);
	const HChar *function;
	if (!object)
		return;
	VG_(xaprintf)
	(text, "\t%s\t%lx", VG_(basename)(VG_(DebugInfo_get_filename)(object)),
	 code - (Addr)VG_(DebugInfo_get_text_bias)(object));
	VG_(xaprintf)(text, "\t%s", VG_(get_fnname)(epoch, code, &function) ? function : "");
}

void report_incident(const struct incident *incident)
{
	static UInt count;
	Addr frames[CG_MOST_INCIDENT_FRAMES] = { incident->code };
	const HChar *variable = "";
	PtrdiffT offset = 0;
	if (count++ >= MOST_INCIDENTS)
		return;
	const UInt depth = incident->code ? 1
					  : VG_(get_StackTrace)(incident->thread, frames,
								COUNT(frames), NULL, NULL, 0);
	XArray *text = new_array(sizeof(HChar));
	if (!VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), incident->variable, &variable,
					 &offset))
		variable = "";
	VG_(xaprintf)
	(text, "%u\t%u\t%u\t%s", incident->kind, incident->thread, incident->other, variable);
	if (*variable && offset)
		VG_(xaprintf)(text, "+%ld", offset);
	for (UInt i = 0; i < depth; i++)
		append_frame(text, frames[i]);
	VG_(addToXA)(text, "");
	send_fact(CG_FACT_INCIDENT, VG_(indexXA)(text, 0));
	VG_(deleteXA)(text);
}
