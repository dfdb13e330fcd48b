/* Every way for control to enter and leave a function. The argument names one. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* The functions are external, so that the optimiser keeps their names and their ABI. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define KEPT __attribute__((noinline))

static volatile int sink;
static sigjmp_buf back;

KEPT void step(void)
{
	sink++;
}

KEPT void leaf(void)
{
	sink--;
}

KEPT int order(const void *a, const void *b)
{
	step();
	return *(const int *)a - *(const int *)b;
}

KEPT void tail(int n)
{
	if (n & 1)
		step();
	else
		leaf();
}

KEPT void dive(int n) /* NOLINT(misc-no-recursion) */
{
	if (n == 0)
		siglongjmp(back, 1);
	if (n > 0)
		dive(n - 1);
	sink++;
}

KEPT void jumps(void)
{
	int list[] = { 5, 2, 9, 1, 7 };
	qsort(list, 5, sizeof(int), order);
	if (!sigsetjmp(back, 0))
		dive(300);
	for (int i = 0; i < 5; i++)
		tail(list[i]);
	atexit(step);
}

KEPT void on_signal(int number)
{
	if (number == SIGUSR2)
		raise(SIGUSR1);
	if (number == SIGHUP || number == SIGSEGV)
		dive(2);
	tail(number);
}

KEPT void handle_on(void *stack, size_t size)
{
	const struct sigaction action = { .sa_handler = on_signal,
					  .sa_flags = stack ? SA_ONSTACK : 0 };
	const int numbers[] = { SIGUSR1, SIGUSR2, SIGHUP, SIGALRM };
	if (stack)
		sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = size }, NULL);
	for (int i = 0; i < 4; i++)
		sigaction(numbers[i], &action, NULL);
	for (volatile int i = 0; i < 3; i++)
		if (!sigsetjmp(back, 1))
			raise(numbers[i]);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 900000 }, NULL);
	pause();
}

KEPT void faults(void)
{
	signal(SIGSEGV, on_signal);
	for (volatile int i = 0; i < 20; i++) {
		if (!sigsetjmp(back, 1))
			*(volatile int *)8 = 0;
		step();
	}
}

KEPT void *work(void *rounds)
{
	for (long i = 0; i < (long)rounds; i++)
		step();
	return NULL;
}

KEPT void threads(void)
{
	for (long i = 1; i <= 3; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, work, (void *)i); /* NOLINT(*-int-to-ptr) */
		pthread_join(thread, NULL);
	}
}

/* Each library takes the addresses of the one before. */
KEPT void libraries(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_LAZY);
		((void (*)(void))dlsym(library, "plug"))();
		dlclose(library);
	}
}

KEPT void generated(void)
{
	static const unsigned char jump_to_argument[] = { 0xff, 0xe7 };
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code, jump_to_argument, sizeof(jump_to_argument));
	((void (*)(void (*)(void)))code)(step);
}

KEPT void files(void)
{
	char name[] = "scratch-XXXXXX", other[32];
	close(mkstemp(name));
	snprintf(other, sizeof(other), "pid-%d", (int)getpid());
	rename(name, other);
	unlink(other);
	(void)access("missing", F_OK);
	if (vfork() == 0) /* NOLINT(*.vfork): it is one of the ways. */
		_exit(0);
	wait(NULL);
}

void count_down(long rounds);
#ifdef __x86_64__
#define COUNT_DOWN "dec %rdi\njnz count_down\n"
#else
#define COUNT_DOWN "subs x0, x0, 1\nb.ne count_down\n"
#endif
__asm__(".text\n.type count_down, @function\ncount_down: " COUNT_DOWN "ret\n"
	".size count_down, . - count_down");

int main(int argc, char **argv)
{
	static char low_stack[1 << 16];
	char high_stack[1 << 16];
	const char *way = argc > 1 ? argv[1] : "";
	if (strcmp(way, "jumps") == 0)
		jumps();
	else if (strcmp(way, "signals") == 0)
		handle_on(NULL, 0);
	else if (strcmp(way, "alternate") == 0)
		handle_on(argc > 2 ? high_stack : low_stack, sizeof(low_stack));
	else if (strcmp(way, "faults") == 0)
		faults();
	else if (strcmp(way, "threads") == 0)
		threads();
	else if (strcmp(way, "libraries") == 0)
		libraries(argv + 2);
	else if (strcmp(way, "generated") == 0)
		generated();
	else if (strcmp(way, "files") == 0)
		files();
	else if (strcmp(way, "loop") == 0)
		count_down(strtol(argv[2], NULL, 10));
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): the signal is our own. */
	else if (strcmp(way, "exit") == 0 && signal(SIGTERM, exit) != SIG_ERR)
		raise(SIGTERM);
	else if (strcmp(way, "null") == 0)
		((void (*)(void))(long)sink)(); /* NOLINT(*-int-to-ptr) */
	leaf();
	return 0;
}
