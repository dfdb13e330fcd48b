/* Ends, or shares its log, in the way that the first letter of its argument says. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void before(void)
{
}

static void after(void)
{
}

static void in_child(void)
{
}

static void *give_up(void *unused)
{
	(void)unused;
	abort();
}

static void on_one(int number)
{
	(void)number;
}

static void on_two(int number)
{
	(void)number;
}

static void act(char how)
{
	pthread_t thread;
	if (how == 'w' && pthread_create(&thread, NULL, give_up, NULL) == 0)
		pthread_join(thread, NULL);
	if (how == 'h' || how == 't')
		raise(how == 'h' ? SIGHUP : SIGTERM);
	if ((how == '1' || how == '2') && signal(SIGUSR1, how == '1' ? on_one : on_two) != SIG_ERR)
		raise(SIGUSR1);
	if (how == 'a')
		abort();
	if (how == 'e')
		execl("/bin/true", "true", (char *)NULL);
	if (how == 'k' && fork() == 0) {
		kill(getppid(), SIGKILL);
		_exit(0);
	}
	if (how == 'k')
		pause();
	if (how == 'f' && fork() == 0) {
		in_child();
		_exit(0);
	}
	if (how == 'p')
		fputs("working...", stderr);
	wait(NULL);
}

int main(int argc, char **argv)
{
	before();
	if (argc > 1)
		act(argv[1][0]);
	after();
	return 0;
}
