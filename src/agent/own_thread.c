#include "agent/own_thread.h"

#include <errno.h>
#include <semaphore.h>

bool start_agent_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return !error;
}

struct newcomer {
    enum own_thread role;
    const char *name;
    void (*run)(void);
    sem_t has_begun;
};

static void *run_newcomer(void *argument)
{
    struct newcomer *newcomer = argument;
    void (*run)(void) = newcomer->run;
    pthread_setname_np(pthread_self(), newcomer->name);
    threads_leave_out_current(newcomer->role);
    sem_post(&newcomer->has_begun);
    run();
    return NULL;
}

bool start_known_thread(pthread_t *thread, enum own_thread role, const char *name,
                        void (*run)(void))
{
    struct newcomer newcomer = {.role = role, .name = name, .run = run};
    sem_init(&newcomer.has_begun, false, 0);
    if (!start_agent_thread(thread, run_newcomer, &newcomer))
        return false;
    while (sem_wait(&newcomer.has_begun) != 0)
        continue;
    return true;
}
