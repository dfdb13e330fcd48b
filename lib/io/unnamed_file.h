/* Files that get a name only once they are whole. Linux has them; elsewhere opening fails. */
#ifndef CG_UNNAMED_FILE_H
#define CG_UNNAMED_FILE_H

#include <stdbool.h>

/* -1 if the system or the folder's file system cannot. */
int cg_open_unnamed_file(const char *folder);
/* Sets errno on failure. */
bool cg_name_file(int fd, const char *path);

#endif
