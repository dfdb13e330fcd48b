#include "options.h"

struct options options = { .start_ns = FIXED_START_NS };

static Bool parse_number(const HChar *argument, const HChar *digits, ULong *number)
{
	HChar *end;
	*number = VG_(strtoull10)(digits, &end);
	if (end == digits || *end)
		VG_(fmsg_bad_option)(argument, "It takes a decimal number.\n");
	return True;
}

Bool parse_option(const HChar *argument)
{
	const HChar *value;
	if (VG_STR_CLO(argument, "--pin", value))
		return options.pin = parse_number(argument, value, &options.seed);
	if (VG_STR_CLO(argument, "--flow", value))
		return parse_number(argument, value, &options.flow);
	if (VG_STR_CLO(argument, "--plan-fd", value))
		return parse_number(argument, value, &options.plan_fd);
	if (VG_STR_CLO(argument, "--claims-fd", value))
		return parse_number(argument, value, &options.claims_fd);
	if (VG_STR_CLO(argument, "--pin-start", value))
		return parse_number(argument, value, &options.start_ns);
	if (VG_STR_CLO(argument, "--pin-shared-fd", value))
		return parse_number(argument, value, &options.shared_fd);
	if (VG_STR_CLO(argument, "--vary-seed", value))
		return options.ends_deadlock = parse_number(argument, value, &options.vary_seed);
	if (VG_STR_CLO(argument, "--pin-elapsed", value))
		return parse_number(argument, value, &options.elapsed_ns);
	return VG_STR_CLO(argument, "--streams", options.streams) ||
	       VG_STR_CLO(argument, "--only", options.only) ||
	       VG_BOOL_CLO(argument, "--vary-threads", options.varies_threads) ||
	       VG_BOOL_CLO(argument, "--vary-memory", options.varies_memory) ||
	       VG_BOOL_CLO(argument, "--vary-addresses", options.varies_addresses) ||
	       VG_BOOL_CLO(argument, "--vary-listings", options.varies_listings) ||
	       VG_BOOL_CLO(argument, "--order-listings", options.orders_listings) ||
	       VG_BOOL_CLO(argument, "--hide-terminal", options.hides_terminal) ||
	       VG_BOOL_CLO(argument, "--conflicts", options.finds_conflicts) ||
	       VG_BOOL_CLO(argument, "--children", options.children) ||
	       VG_BOOL_CLO(argument, "--counts", options.counts) ||
	       VG_BOOL_CLO(argument, "--input", options.input) ||
	       VG_BOOL_CLO(argument, "--values", options.values) ||
	       VG_BOOL_CLO(argument, "--branches", options.branches) ||
	       VG_BOOL_CLO(argument, "--output", options.output);
}

void print_options(void)
{
	VG_(printf)
	("    --children=no|yes         record forked children too [no]\n"
	 "    --counts=no|yes           count each function's operations [no]\n"
	 "    --input=no|yes            record what the program reads [no]\n"
	 "    --values=no|yes           record arguments and results [no]\n"
	 "    --plan-fd=<number>        where to ask cgdiff how to read them\n"
	 "    --branches=no|yes         record the way taken inside functions [no]\n"
	 "    --output=no|yes           record what the program writes [no]\n"
	 "    --claims-fd=<number>      where to claim the files that it overwrites\n"
	 "    --flow=<number>           record the flow of this many instructions [0]\n"
	 "    --pin=<seed>              make the clock, random bytes and thread order repeat\n"
	 "    --pin-start=<ns>          the time of day at which that clock starts [2024]\n"
	 "    --order-listings=no|yes   sort the entries of folders [no]\n"
	 "    --hide-terminal=no|yes    the standard streams are no terminal [no]\n"
	 "    --vary-seed=<seed>        with --pin: end a deadlock, and seed the following\n"
	 "    --vary-threads=no|yes     switch threads out of turn [no]\n"
	 "    --vary-memory=no|yes      fill new blocks and frames [no]\n"
	 "    --vary-addresses=no|yes   move the stack [no]\n"
	 "    --vary-listings=no|yes    shuffle what would be sorted [no]\n"
	 "    --only=<choice>,...       make only these of the seed's choices\n"
	 "    --conflicts=no|yes        find where threads use the same memory [no]\n");
}

void print_debug_options(void)
{
	VG_(printf)
	("    --pin-elapsed=<ns>        start the pinned clock this much later [0]\n"
	 "    --pin-shared-fd=<number>  the memory that the processes share\n"
	 "    --streams=<fd>=<0|1|2>,   the descriptors of the standard streams\n");
}

static HChar **find_option(const HChar *prefix, Word first)
{
	for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)) - 1; i >= first; i--) {
		HChar **option = VG_(indexXA)(VG_(args_for_valgrind), i);
		if (VG_STREQN(VG_(strlen)(prefix), *option, prefix))
			return option;
	}
	return NULL;
}

const HChar *given_option(const HChar *prefix)
{
	HChar **option = find_option(prefix, 0);
	return option ? *option + VG_(strlen)(prefix) : NULL;
}

/* The few bytes of the option that is replaced are not freed: most are not ours. */
void pass_text_option(const HChar *prefix, const HChar *value)
{
	HChar *option = allocate(VG_(strlen)(prefix) + VG_(strlen)(value) + 1);
	HChar **old = find_option(prefix, VG_(args_for_valgrind_noexecpass));
	VG_(sprintf)(option, "%s%s", prefix, value);
	if (old)
		*old = option;
	else
		VG_(addToXA)(VG_(args_for_valgrind), &option);
}

void pass_option(const HChar *prefix, ULong value)
{
	HChar digits[sizeof("18446744073709551615")];
	VG_(sprintf)(digits, "%llu", value);
	pass_text_option(prefix, digits);
}

Int adopt_descriptor(ULong given)
{
	return given > 2 && VG_(fcntl)((Int)given, VKI_F_GETFD, 0) >= 0 ? VG_(safe_fd)((Int)given)
									: -1;
}

void keep_descriptor_across_exec(const HChar *prefix, Int fd, Bool keeps)
{
	if (fd >= 0)
		VG_(fcntl)(fd, VKI_F_SETFD, keeps ? 0 : VKI_FD_CLOEXEC);
	pass_option(prefix, (ULong)VG_MAX(fd, 0));
}
