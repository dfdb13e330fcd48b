#include "pin/pin.h"

#include "calls/frames.h"
#include "options.h"

enum {
	/* Long enough that a loop which watches the clock for a second soon ends. */
	STEP_NS = 100000,
};

static struct source {
	ULong random;
	ULong elapsed_ns;
} program, file_names;

/* SplitMix64: Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014. */
static ULong draw(struct source *source)
{
	ULong bits = source->random += 0x9e3779b97f4a7c15;
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static void seed(ULong number)
{
	program.random = number;
	file_names = (struct source){ ~number, program.elapsed_ns };
}

/* mkstemp draws again if another run has taken its name. That must not shift what comes later. */
static struct source *current_source(void)
{
	return is_inventing_file_name() ? &file_names : &program;
}

void pin_init(void)
{
	program.elapsed_ns = options.elapsed_ns;
	seed(options.seed);
}

void pin_after_fork(Bool is_child)
{
	const ULong number = draw(&program);
	if (is_child)
		seed(number);
}

void pin_before_exec(void)
{
	pass_option("--pin=", program.random);
	pass_option("--pin-elapsed=", program.elapsed_ns);
}

ULong draw_pinned_number(void)
{
	return draw(current_source());
}

ULong read_pinned_clock(void)
{
	return current_source()->elapsed_ns += STEP_NS;
}

ULong peek_pinned_clock(void)
{
	return program.elapsed_ns;
}

void advance_pinned_clock(ULong elapsed_ns)
{
	program.elapsed_ns = VG_MAX(program.elapsed_ns, elapsed_ns);
}
