/* What `surefoot status` shows of a recording. */
#ifndef SUREFOOT_AGENT_DESCRIPTION_H
#define SUREFOOT_AGENT_DESCRIPTION_H

#include "agent/session.h"

/* A few lines to free(), or NULL if memory ran out. */
char *describe_session(const struct session_status *status);

#endif
