/* Two coroutines that take turns with main. The argument says where their stacks are. */
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
	STACK_BYTES = 1 << 15
};

static ucontext_t scheduler, contexts[2];

static void step(void)
{
}

static void yield(int self)
{
	swapcontext(&contexts[self], &scheduler);
	step();
}

static void worker(int self)
{
	yield(self);
	step();
}

static void resume(int which)
{
	swapcontext(&scheduler, &contexts[which]);
	step();
}

int main(int argc, char **argv)
{
	char in_frame[2 * STACK_BYTES];
	char *stacks =
		argc > 1 && strcmp(argv[1], "frame") == 0 ? in_frame : malloc(sizeof(in_frame));
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 2; i++) {
			getcontext(&contexts[i]);
			contexts[i].uc_stack.ss_sp = stacks + i * STACK_BYTES;
			contexts[i].uc_stack.ss_size = STACK_BYTES;
			contexts[i].uc_link = &scheduler;
			makecontext(&contexts[i], (void (*)(void))worker, 1, i);
		}
		for (int turn = 0; turn < 4; turn++)
			resume(turn % 2);
	}
	return 0;
}
