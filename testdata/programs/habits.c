/* Does one of the things that make a program hard to record: habits NAME [ARGUMENT]... */
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int work;

static void tick(void)
{
	work++;
}

static void tock(void)
{
	work--;
}

static void pick(int other)
{
	if (other) /* pick */
		tock();
	else
		tick();
}

/* Leaves a process id in a file that appears whole. */
static void announce(const char *path)
{
	char draft[256];
	snprintf(draft, sizeof(draft), "%s.part", path);
	FILE *file = fopen(draft, "w");
	if (!file || fprintf(file, "%ld\n", (long)getpid()) < 0 || fclose(file) != 0 ||
	    rename(draft, path) != 0)
		exit(9);
}

static void wait_for_ever(void)
{
	for (;;)
		pause();
}

/* Calls tick or tock for each letter of the input, and copies that to both streams. */
static int copy(char **arguments)
{
	for (int c; (c = getchar()) != EOF;) {
		pick(c == *arguments[0]);
		putchar(c);
		fputc(c, stderr);
	}
	return 7;
}

static int save_arguments(char **arguments)
{
	const char *colour = getenv("COLOUR");
	FILE *file = fopen(*arguments, "w");
	if (!file)
		return 9;
	fprintf(file, "COLOUR=%s", colour ? colour : "");
	while (*++arguments)
		fprintf(file, " [%s]", *arguments);
	fclose(file);
	pick(colour != NULL);
	return 0;
}

static int crash(char **arguments)
{
	int *volatile target = *arguments[0] == '1' ? NULL : (int *)&work;
	tick();
	*target = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
	tock();
	return 0;
}

/* With "w" it waits, with "s" it spins without a call, with "c" it spins with calls. */
static int hang(char **arguments)
{
	const char manner = *arguments[0];
	announce(arguments[1]);
	if (manner == 'w')
		wait_for_ever();
	/* NOLINTBEGIN(bugprone-infinite-loop) */
	while (manner == 's') /* spin */
		work++;
	while (manner == 'c')
		tick();
	/* NOLINTEND(bugprone-infinite-loop) */
	tock();
	return 0;
}

static int part_then_run_on(char **arguments)
{
	announce(arguments[1]);
	pick(*arguments[0] == '1');
	for (;;)
		tick();
}

static int call_shell(char **arguments)
{
	const int status = system(*arguments); /* NOLINT(cert-env33-c) */
	return WIFEXITED(status) ? WEXITSTATUS(status) : 99;
}

/* Its grandchild leaves the session, holds the log's pipe open and never ends. */
static int leave_daemon(char **arguments)
{
	if (fork() == 0) {
		setsid();
		if (fork() == 0) {
			announce(arguments[0]);
			wait_for_ever();
		}
		_exit(0);
	}
	if (arguments[1])
		wait_for_ever();
	while (access(arguments[0], F_OK) != 0)
		usleep(10000);
	return 0;
}

static void *run_worker(void *other)
{
	for (int i = 0; i < 20; i++)
		pick(other && i == 12);
	return NULL;
}

static int start_workers(char **arguments)
{
	for (int i = 0; i < 3; i++) {
		pthread_t worker;
		pthread_create(&worker, NULL, run_worker,
			       i == *arguments[0] - '0' ? &worker : NULL);
		pthread_join(worker, NULL);
	}
	return 0;
}

static void *idle_worker(void *barrier)
{
	pthread_barrier_wait(barrier);
	wait_for_ever();
	return NULL;
}

static void handle(char request)
{
	pick(request == 'b');
}

/* Answers each byte of its input with a line. */
static int serve(char **arguments)
{
	static pthread_barrier_t barrier;
	pthread_t worker;
	char request;
	if (*arguments) {
		pthread_barrier_init(&barrier, NULL, 2);
		pthread_create(&worker, NULL, idle_worker, &barrier);
		pthread_barrier_wait(&barrier);
	}
	while (write(STDOUT_FILENO, "ready\n", 6) == 6 && read(STDIN_FILENO, &request, 1) == 1)
		handle(request);
	return 0;
}

/* Goes another way only if it finds the file, which it removes. */
static int act_once(char **arguments)
{
	pick(unlink(*arguments) == 0);
	return 0;
}

/* Calls one of two generated functions, and names them only as it ends. For x86-64.
 * With a third argument, "none" leaves no map, and anything else is added to the map. */
static int generate(char **arguments)
{
	char path[64];
	void (*generated)(void);
	unsigned char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const unsigned char *entry = code + (*arguments[0] == 'b' ? 64 : 0);
	code[0] = code[64] = 0xc3;
	memcpy(&generated, &entry, sizeof(generated));
	generated();
	announce(arguments[1]);
	const char *tail = arguments[2] ? arguments[2] : "";
	snprintf(path, sizeof(path), "/tmp/perf-%ld.map", (long)getpid());
	FILE *map = fopen(strcmp(tail, "none") == 0 ? "/dev/null" : path, "w");
	return !map || fprintf(map, "%lx 1 alpha\n%lx 1 beta\n%s", (unsigned long)code,
			       (unsigned long)code + 64, tail) < 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(char **arguments);
	} habits[] = {
		{ "copy", copy },           { "save", save_arguments },   { "crash", crash },
		{ "hang", hang },           { "part", part_then_run_on }, { "shell", call_shell },
		{ "daemon", leave_daemon }, { "threads", start_workers }, { "serve", serve },
		{ "once", act_once },       { "jit", generate },
	};
	for (size_t i = 0; argc > 1 && i < sizeof(habits) / sizeof(habits[0]); i++)
		if (strcmp(argv[1], habits[i].name) == 0)
			return habits[i].run(argv + 2);
	return 2;
}
