#define _GNU_SOURCE /* For getdents64. */
#include "live/launch/proc.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>

#include "support/system.h"

void proc_listing_open(struct proc_listing *listing, const char *folder)
{
	listing->fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	listing->length = listing->next = 0;
}

int proc_listing_next(struct proc_listing *listing)
{
	for (;;) {
		if (listing->next >= listing->length) {
			listing->length =
				getdents64(listing->fd, listing->entries, sizeof(listing->entries));
			listing->next = 0;
		}
		if (listing->length <= 0)
			return -1;
		const struct dirent64 *entry = (void *)((char *)listing->entries + listing->next);
		listing->next += entry->d_reclen;
		if (isdigit((unsigned char)entry->d_name[0]))
			return (int)strtol(entry->d_name, NULL, 10);
	}
}

void proc_listing_close(struct proc_listing *listing)
{
	close_fd(&listing->fd);
}
