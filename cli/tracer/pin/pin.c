#include "pin/pin.h"

#include "calls/frames.h"
#include "options.h"
#include "pin/pin_time.h"
#include "pin/shared.h"
#include "pin/stamps.h"

enum {
	/* Long enough that a loop which watches the clock for a second soon ends. */
	STEP_NS = 100000,
};

/* Each thread has its own, so that the order in which they run does not matter. */
static struct generator {
	ULong state;
	ULong threads_created;
} * generators;

static ULong clock_ns;

/* mkstemp draws again if another run has taken its name. That must not shift what comes later. */
static struct {
	ULong state, clock_ns;
} file_names;

/* SplitMix64: Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014. */
ULong scramble(ULong bits)
{
	bits += GOLDEN_RATIO;
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static ULong draw(ULong *state)
{
	*state += GOLDEN_RATIO;
	return scramble(*state - GOLDEN_RATIO);
}

/* No thread runs yet while the first one's stack is set up. */
static struct generator *current_generator(void)
{
	return &generators[VG_MAX(VG_(get_running_tid)(), 1)];
}

static void seed(ULong number)
{
	*current_generator() = (struct generator){ .state = number };
	file_names.state = ~number;
	/* glibc takes its first name from the clock alone, and other runs must get other names. */
	file_names.clock_ns = clock_ns + number % NS_PER_SECOND;
}

void pin_init(void)
{
	generators = allocate(VG_N_THREADS * sizeof(*generators));
	clock_ns = options.elapsed_ns;
	seed(options.seed);
	shared_init();
	stamps_init();
}

void pin_after_fork(Bool is_child)
{
	const ULong number = draw(&current_generator()->state);
	if (is_child)
		seed(number);
}

void pin_thread_is_created(ThreadId parent, ThreadId child)
{
	ULong state = generators[parent].state ^ ++generators[parent].threads_created;
	generators[child] = (struct generator){ .state = draw(&state) };
}

void pin_before_exec(void)
{
	pass_option("--pin=", current_generator()->state);
	pass_option("--pin-elapsed=", clock_ns);
}

void pin_before_exit(void)
{
	stamp_of_process(VG_(getpid)())->pinned_ns = clock_ns + STEP_NS;
}

void pin_child_is_reaped(Int pid)
{
	advance_pinned_clock(stamp_of_process(pid)->pinned_ns);
}

ULong draw_pinned_number(void)
{
	return draw(is_inventing_file_name() ? &file_names.state : &current_generator()->state);
}

ULong read_pinned_clock(void)
{
	return *(is_inventing_file_name() ? &file_names.clock_ns : &clock_ns) += STEP_NS;
}

ULong peek_pinned_clock(void)
{
	return clock_ns;
}

void advance_pinned_clock(ULong elapsed_ns)
{
	clock_ns = VG_MAX(clock_ns, elapsed_ns);
}

void catch_up_pinned_clock(ULong elapsed_ns)
{
	if (elapsed_ns >= clock_ns + STEP_NS)
		clock_ns = elapsed_ns;
}
