/* Turns SIGINT, SIGTERM and SIGHUP into bytes on a pipe, so that a session can end in good order.
 */
#ifndef CLI_INTERRUPTS_H
#define CLI_INTERRUPTS_H

#include <stdbool.h>

struct interrupt {
	unsigned char number;
	bool typed; /* At the terminal, which has sent it to all of the foreground job. */
};

/* Returns a descriptor that yields a struct interrupt for each, or -1 after a complaint. */
int catch_interrupts(void);
/* Gives the signals their old meaning back, and closes that descriptor. */
void release_interrupts(void);

#endif
