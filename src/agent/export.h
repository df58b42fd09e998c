/* Turns a finished recording into a profile. It reads library files, and nothing of the JVM. */
#ifndef SUREFOOT_AGENT_EXPORT_H
#define SUREFOOT_AGENT_EXPORT_H

#include "agent/recording.h"
#include "report/profile.h"

/* Call it once, after the last sample. False if memory ran out. */
bool export_recording(struct recording *recording, struct profile *profile);

#endif
