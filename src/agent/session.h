/* One recording, from its start to its stop. A process has one at a time, and any number in turn.
 * Calls must not overlap. */
#ifndef SUREFOOT_AGENT_SESSION_H
#define SUREFOOT_AGENT_SESSION_H

#include "agent/observer.h"
#include "agent/recorder.h"
#include "agent/scribe.h"
#include "common/options.h"

/* Does the slow part of the start in the background. Call it as early as possible. */
void session_prepare(const struct options *options);

/* All that it points to must last until the stop. */
struct session_request {
    const struct options *options;
    const struct jfr_settings *jvm; /* only its strings count */
    int fd;                         /* an empty file, or -1 if the options ask for a series */
    series_opener open_next;
    int end_alarm;      /* an eventfd, which is written to when the recording has ended */
    bool ends_with_jvm; /* the file has no name, and no other process has it */
};

/* If it returns false, it has told the user why. */
bool session_start(const struct session_request *request);

/* Call it once after each start that succeeded, even if the recording has ended by itself. False if
 * a failure, of which the user has been told, cut the recording short. */
bool session_stop(void);

/* Any thread may call this one at any time. Gives a running recording its last samples and a crash,
 * and lends `rescue` a file that would be lost. False if the recording could not be written. */
bool session_add_crash(const struct held_thread *thread, void (*rescue)(int fd));

/* The rest are for the time between those two. */
struct session_status {
    const struct options *options;
    uint64_t elapsed_ns, samples;
    bool has_ended;
    int failure; /* after the stop, the errno that cut it short, or 0 */
};
struct session_status session_status(void);

/* Lends `take` the file, whose first `length` bytes hold all its samples so far and will not
 * change. False if the recording has ended, or ends now because the file cannot be written. */
bool session_dump(void (*take)(int fd, uint64_t length));

#endif
