#include "live/session/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "support/system.h"

static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
static struct sigaction old_actions[COUNT(numbers)];
static int ends[2] = { -1, -1 };

static void note_interrupt(int number, siginfo_t *info, void *context)
{
	const struct interrupt interrupt = { (unsigned char)number,
					     number == SIGINT && info->si_code != SI_USER };
	const int saved = errno;
	(void)context;
	while (write(ends[1], &interrupt, sizeof(interrupt)) < 0 && errno == EINTR)
		continue;
	errno = saved;
}

int catch_interrupts(void)
{
	const struct sigaction action = { .sa_sigaction = note_interrupt,
					  .sa_flags = SA_SIGINFO | SA_RESTART };
	if (!open_pipe(ends))
		return -1;
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	fcntl(ends[1], F_SETFL, O_NONBLOCK);
	for (size_t i = 0; i < COUNT(numbers); i++) {
		sigaction(numbers[i], NULL, &old_actions[i]);
		const bool under_nohup =
			numbers[i] == SIGHUP && old_actions[i].sa_handler == SIG_IGN;
		if (!under_nohup)
			sigaction(numbers[i], &action, NULL);
	}
	return ends[0];
}

void release_interrupts(void)
{
	for (size_t i = 0; ends[0] >= 0 && i < COUNT(numbers); i++)
		sigaction(numbers[i], &old_actions[i], NULL);
	close_fd(&ends[0]);
	close_fd(&ends[1]);
}
