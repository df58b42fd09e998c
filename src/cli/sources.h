/* Gives C frames their source lines and inlined frames, from the debug files on this machine. */
#ifndef SUREFOOT_CLI_SOURCES_H
#define SUREFOOT_CLI_SOURCES_H

#include "report/locator.h"

/* A frame with no debug file stays as it is. It serves one load. */
struct sources {
    struct locator locator;
    void *libraries; /* private: a tree */
};

void sources_begin(struct sources *sources);
void sources_end(struct sources *sources);

#endif
