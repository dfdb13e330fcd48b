#include "schedule/tasks.h"

#include "pin/pin_time.h"
#include "pin/shared.h"
#include "schedule/kernel_state.h"

enum {
	MOST_TASKS = 8192,
	STANDARD_STREAMS = 3,
	SPINS_PER_LOOK = 1000,
	NS_PER_MS = 1000000,
	TURN_NS = 40 * NS_PER_MS, /* On the table's clock. The others are real time. */

	/* Between two looks at the other tasks: at first, at most while one of them is about to
	 * rest, while one has the turn, and if another waiting task looks as well. */
	FIRST_PAUSE_NS = 50000,
	SHORT_PAUSE_NS = 2 * NS_PER_MS,
	LONG_PAUSE_NS = 20 * NS_PER_MS,
	LONGEST_PAUSE_NS = 200 * NS_PER_MS,

	/* After this long, the run goes on without a task that neither rests nor gets on. It then
	 * no longer repeats, but it cannot hang. */
	PATIENCE_NS = 2000 * NS_PER_MS,
	PRIVATE_PATIENCE_NS = 200 * NS_PER_MS,
};

static struct table {
	ULong lock; /* Its owner's pid and lwp. */
	UInt used, count, made;
	UInt holder; /* The last task that was given the turn. */
	ULong handovers;
	ULong now_ns, turn_end_ns;
	ULong seen_now_ns, seen_at_ns; /* When, in real time, the clock was last seen to move. */
	struct {
		ULong device, inode;
	} streams[STANDARD_STREAMS];
	struct task tasks[MOST_TASKS];
} * table;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name. */
#define FOR_EACH_TASK(task)                                                                        \
	for (struct task *task = table->tasks; task < table->tasks + table->used; task++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* It spins, since a thread that slept here would pass for one that sleeps in its system call. */
static void lock_table(void)
{
	const ULong self = (ULong)VG_(getpid)() << 32 | (UInt)VG_(gettid)();
	for (UInt spins = 1;; spins++) {
		const ULong owner = __sync_val_compare_and_swap(&table->lock, 0, self);
		if (owner == 0 ||
		    (spins % SPINS_PER_LOOK == 0 &&
		     kernel_state_of((Int)(owner >> 32), (Int)owner) >= KERNEL_STOPPED &&
		     __sync_bool_compare_and_swap(&table->lock, owner, self)))
			return;
		system_call(__NR_sched_yield, 0, 0, 0, 0);
	}
}

static void unlock_table(void)
{
	__sync_lock_release(&table->lock);
}

Bool tasks_init(void)
{
	table = take_shared(sizeof(*table));
	struct vg_stat status;
	for (Int fd = 0; table && table->made == 0 && fd < STANDARD_STREAMS; fd++) {
		if (VG_(fstat)(fd, &status) != 0)
			continue;
		table->streams[fd].device = status.dev;
		table->streams[fd].inode = status.ino;
	}
	return table != NULL;
}

Bool is_outside_stream(const struct vg_stat *status)
{
	for (Int fd = 0; fd < STANDARD_STREAMS; fd++)
		if (table->streams[fd].device == status->dev &&
		    table->streams[fd].inode == status->ino)
			return True;
	return False;
}

Bool is_only_task(void)
{
	return table->count <= 1;
}

Bool has_other_process(void)
{
	const Int pid = VG_(getpid)();
	FOR_EACH_TASK (task)
		if (task->state != TASK_FREE && task->pid != pid)
			return True;
	return False;
}

struct task *add_task(void)
{
	lock_table();
	struct task *task = table->tasks;
	while (task < table->tasks + MOST_TASKS && task->state != TASK_FREE)
		task++;
	if (task == table->tasks + MOST_TASKS) {
		task = NULL;
	} else {
		/* Until it has ids of its own, it is gone when its maker is. */
		*task = (struct task){ .state = TASK_READY,
				       .pid = VG_(getpid)(),
				       .lwp = VG_(gettid)(),
				       .number = table->made++ };
		table->used = VG_MAX(table->used, (UInt)(task - table->tasks) + 1);
		table->count++;
	}
	unlock_table();
	return task;
}

struct task *claim_task(void)
{
	const Int lwp = VG_(gettid)();
	FOR_EACH_TASK (task)
		if (task->state != TASK_FREE && task->lwp == lwp)
			return task;
	return add_task();
}

static Bool waits_at_futex(const struct task *task)
{
	return task->call.futex && task->call.reach == WAKES_NOBODY;
}

/* Two processes may have one futex at different addresses, but not at different places in a page.
 */
static Bool is_same_futex(Addr one, Addr other)
{
	return (one - other) % VKI_PAGE_SIZE == 0;
}

/* Asking the kernel is slow, so it is asked only about sleepers that may have been woken. */
static void suspect_sleepers(const struct task *waker, enum reach reach)
{
	FOR_EACH_TASK (task) {
		if (task == waker || task->state != TASK_IN_CALL)
			continue;
		if (reach == WAKES_ANYBODY ||
		    (waits_at_futex(task) ? reach == WAKES_FUTEX && is_same_futex(task->call.futex,
										  waker->call.futex)
					  : reach == WAKES_NON_FUTEX)) {
			task->may_be_awake = True;
			task->is_undisturbed = False;
		}
	}
}

static void free_task(struct task *task)
{
	task->state = TASK_FREE;
	table->count--;
	suspect_sleepers(task, WAKES_ANYBODY);
}

void remove_task(struct task *task)
{
	lock_table();
	if (task->state != TASK_FREE)
		free_task(task);
	unlock_table();
}

/* A call may wake others before it sleeps. Returns whether that was known already. */
static Bool note_sleep(struct task *task)
{
	const Bool was_known = task->has_woken_others;
	task->has_woken_others = True;
	task->busy_since_ns = 0;
	if (!was_known)
		suspect_sleepers(task, task->call.reach);
	return was_known;
}

static Bool has_been_busy_for(struct task *task, ULong patience_ns)
{
	const ULong now_ns = real_clock(VKI_CLOCK_MONOTONIC);
	if (task->busy_since_ns == 0)
		task->busy_since_ns = now_ns;
	return now_ns - task->busy_since_ns > patience_ns;
}

static Bool has_stalled(void)
{
	const ULong now_ns = real_clock(VKI_CLOCK_MONOTONIC);
	if (table->seen_now_ns != table->now_ns) {
		table->seen_now_ns = table->now_ns;
		table->seen_at_ns = now_ns;
		table->tasks[table->holder].busy_since_ns = 0;
	}
	return now_ns - table->seen_at_ns >= LONG_PAUSE_NS;
}

static Bool is_at_rest(struct task *task)
{
	if (task->state == TASK_FREE || task->state == TASK_READY ||
	    (task->state == TASK_IN_CALL && !task->may_be_awake))
		return True;
	if (task->state == TASK_RUNNING && !has_stalled())
		return False;
	const enum kernel_state state = kernel_state_of(task->pid, task->lwp);
	if (state == KERNEL_GONE) {
		free_task(task);
		return False;
	}
	if (task->waits_for_cgdiff && state != KERNEL_STOPPED) {
		task->busy_since_ns = 0;
		return False;
	}
	if (task->state == TASK_IN_CALL) {
		if (state == KERNEL_RUNS || (state == KERNEL_BLOCKS && !task->call.is_vfork))
			return has_been_busy_for(task, PATIENCE_NS);
		task->may_be_awake = !waits_at_futex(task);
		return note_sleep(task);
	}
	if (state < KERNEL_SLEEPS) {
		task->busy_since_ns = 0;
	} else if (state == KERNEL_STOPPED ||
		   has_been_busy_for(task, task->is_in_private_call ? PRIVATE_PATIENCE_NS
								    : PATIENCE_NS)) {
		task->state = TASK_IN_CALL;
		task->may_be_awake = True;
	}
	return False;
}

/* It looks twice, since a sleeper can wake one that was looked at earlier and sleep again. */
static Bool are_all_at_rest(void)
{
	for (int round = 0; round < 2; round++)
		FOR_EACH_TASK (task)
			if (!is_at_rest(task))
				return False;
	FOR_EACH_TASK (task)
		task->may_be_awake = False;
	return True;
}

void rouse(struct task *task)
{
	__sync_fetch_and_add(&task->wakeups, 1);
	system_call(__NR_futex, (UWord)&task->wakeups, VKI_FUTEX_WAKE, 1, 0);
}

static Bool has_timeout(const struct task *task)
{
	return task->state == TASK_IN_CALL && task->deadline_ns;
}

static Bool can_run(const struct task *task)
{
	return task->state == TASK_READY ||
	       (has_timeout(task) && task->deadline_ns <= table->now_ns);
}

/* Of those that can run, in a ring that starts behind the holder and leaves it out. */
static struct task *nth_other(ULong n)
{
	ULong count = 0;
	FOR_EACH_TASK (task)
		count += can_run(task) && task != &table->tasks[table->holder];
	for (UInt i = 1, passed = 0; count > 0; i++) {
		struct task *task = &table->tasks[(table->holder + i) % table->used];
		if (can_run(task) && passed++ == n % count)
			return task;
	}
	return NULL;
}

/* With nothing to do, the clock goes to the next timeout. It waits for real time to get there, as
 * something may yet come from outside. */
static struct task *skip_to_timeout(void)
{
	struct task *first = NULL;
	FOR_EACH_TASK (task)
		if (has_timeout(task) && (!first || task->deadline_ns < first->deadline_ns))
			first = task;
	if (!first || !first->has_timed_out)
		return NULL;
	table->now_ns = VG_MAX(table->now_ns, first->deadline_ns);
	return first;
}

static struct task *choose_next(struct task *holder)
{
	if (holder->state == TASK_READY && !holder->gives_way && !holder->preference &&
	    table->now_ns < table->turn_end_ns)
		return holder;
	table->turn_end_ns = table->now_ns + TURN_NS;
	struct task *next = nth_other(holder->preference);
	if (next)
		next->is_out_of_turn = holder->state != TASK_READY && next != nth_other(0);
	return next ? next : can_run(holder) ? holder : skip_to_timeout();
}

static void give_turn(struct task *next)
{
	struct task *holder = &table->tasks[table->holder];
	holder->gives_way = False;
	holder->preference = 0;
	/* How often the holder is given the turn again depends on the machine's speed. */
	table->handovers += next != holder;
	table->now_ns += next != holder;
	table->holder = (UInt)(next - table->tasks);
	next->state = TASK_RUNNING;
}

static void pass_turn_on(const struct task *self)
{
	struct task *next = are_all_at_rest() ? choose_next(&table->tasks[table->holder]) : NULL;
	if (next)
		give_turn(next);
	if (next && next != self)
		rouse(next);
}

Bool has_turn(const struct task *task)
{
	return task->state == TASK_RUNNING;
}

void lend_turn(struct task *task)
{
	lock_table();
	table->turn_end_ns = table->now_ns + TURN_NS;
	give_turn(task);
	unlock_table();
}

Bool spend_turn(ULong ns)
{
	table->now_ns += ns;
	return table->now_ns >= table->turn_end_ns;
}

/* The one that keeps an eye on the others. */
static struct task *first_ready(void)
{
	FOR_EACH_TASK (task)
		if (task->state == TASK_READY)
			return task;
	return NULL;
}

static void sleep_on(struct task *task, ULong ns)
{
	const struct vki_timespec timeout = timespec_of(ns);
	const UInt wakeups = task->wakeups;
	unlock_table();
	system_call(__NR_futex, (UWord)&task->wakeups, VKI_FUTEX_WAIT, wakeups, (UWord)&timeout);
	lock_table();
}

static void set_state(struct task *task, enum task_state state)
{
	table->count += task->state == TASK_FREE; /* It was taken for gone, in another namespace. */
	task->state = state;
	task->busy_since_ns = 0;
}

Bool await_turn(struct task *task, ThreadId tid)
{
	lock_table();
	set_state(task, TASK_READY);
	suspect_sleepers(task, task->call.reach);
	task->call = (struct call){ 0 };
	task->deadline_ns = 0;
	for (ULong pause_ns = FIRST_PAUSE_NS; !has_turn(task);) {
		set_state(task, VG_(is_exiting)(tid) ? TASK_LEAVING : TASK_READY);
		if (task->state == TASK_LEAVING)
			break;
		pass_turn_on(task);
		if (has_turn(task))
			break;
		const Bool is_taken = has_turn(&table->tasks[table->holder]);
		sleep_on(task, task != first_ready() ? LONGEST_PAUSE_NS
			       : is_taken            ? LONG_PAUSE_NS
						     : pause_ns);
		pause_ns = is_taken ? FIRST_PAUSE_NS : VG_MIN(2 * pause_ns, SHORT_PAUSE_NS);
	}
	const Bool others_ran = table->handovers != task->handovers;
	task->handovers = table->handovers;
	unlock_table();
	return others_ran;
}

void describe_call(struct task *task, const struct call *call)
{
	task->call = *call;
}

static void stop_running(struct task *task, enum task_state state)
{
	lock_table();
	set_state(task, state);
	task->deadline_ns = task->call.timeout_ns ? table->now_ns + task->call.timeout_ns : 0;
	task->may_be_awake = task->is_undisturbed = True;
	task->has_timed_out = task->has_woken_others = False;
	struct task *watcher = first_ready();
	unlock_table();
	if (watcher)
		rouse(watcher);
}

void enter_call(struct task *task)
{
	stop_running(task, TASK_IN_CALL);
}

void leave_schedule(struct task *task)
{
	stop_running(task, TASK_LEAVING);
}

Bool times_out(struct task *task)
{
	lock_table();
	task->has_timed_out = True;
	if (task->state == TASK_IN_CALL && task->is_undisturbed) {
		task->may_be_awake = False;
		note_sleep(task);
		pass_turn_on(task);
	}
	task->is_undisturbed = True;
	const Bool is_over = task->state != TASK_IN_CALL;
	unlock_table();
	return is_over;
}

Bool has_timed_waiter(Addr futex)
{
	FOR_EACH_TASK (task)
		if (has_timeout(task) && waits_at_futex(task) &&
		    is_same_futex(task->call.futex, futex))
			return True;
	return False;
}
