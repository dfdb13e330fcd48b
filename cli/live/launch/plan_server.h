/* A thread that tells our tool where each function's values are. */
#ifndef CLI_PLAN_SERVER_H
#define CLI_PLAN_SERVER_H

struct plan_server;

/* The caller hands *tool_end to the tool, and closes it. NULL after a complaint. */
struct plan_server *plan_server_start(int *tool_end);
/* Accepts NULL. */
void plan_server_stop(struct plan_server *server);

#endif
