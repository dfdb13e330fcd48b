/* The grammar of what --trace-syscalls=yes prints: SYSCALL[PID,TID](NUMBER) CALL --> RESULT */
#ifndef CG_SYSCALL_LINE_H
#define CG_SYSCALL_LINE_H

#include "base/text.h"

enum {
	CG_MOST_PATHS = 3
};

struct cg_syscall_line {
	uint64_t pid, thread, number;
	bool resumes;        /* It only brings the result of the thread's call that blocked. */
	bool open_path;      /* It ends inside a path, which must hold a newline. */
	struct cg_span name; /* Empty if Valgrind does not know the call. */
	struct cg_span paths[CG_MOST_PATHS];
	size_t path_count;
	uint64_t flags; /* The number that follows the first path, if one does. */
};

/* Takes all up to the end of the arguments. Other output may be glued in front. */
bool cg_take_syscall(struct cg_span *line, struct cg_syscall_line *call);

enum cg_syscall_result {
	CG_RESULT_ABSENT,
	CG_RESULT_BROKEN,
	CG_RESULT_LATER, /* The call blocks, and another line will resume it. */
	CG_RESULT_GIVEN,
};

/* Takes what follows the arguments, which may stand on a line of its own. */
enum cg_syscall_result cg_take_syscall_result(struct cg_span *line, int64_t *result);

#endif
