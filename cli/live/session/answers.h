/* What a session does about each request but a stop. */
#ifndef CLI_ANSWERS_H
#define CLI_ANSWERS_H

#include "live/session/request.h"
#include "live/session/session.h"

void answer_request(struct session *session, const struct request *request, int client);

#endif
