/* Lists processes and descriptors in /proc. Nothing is allocated, so a forked child may use it. */
#ifndef CLI_PROC_H
#define CLI_PROC_H

#include <stdint.h>
#include <sys/types.h>

struct proc_listing {
	int fd; /* -1 if the folder cannot be read, which then counts as empty. */
	ssize_t length, next;
	uint64_t entries[512];
};

void proc_listing_open(struct proc_listing *listing, const char *folder);
/* The next entry whose name is a number, or -1. */
int proc_listing_next(struct proc_listing *listing);
void proc_listing_close(struct proc_listing *listing);

#endif
