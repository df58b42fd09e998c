#include "agent/own_thread.h"

#include <errno.h>
#include <semaphore.h>

bool start_agent_thread(pthread_t *thread, void *(*run)(void *))
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return !error;
}

static struct newcomer {
    enum own_thread role;
    const char *name;
    void (*run)(void);
    sem_t has_begun;
} newcomer;

static void *run_resident(void *unused)
{
    void (*run)(void) = newcomer.run;
    pthread_setname_np(pthread_self(), newcomer.name);
    threads_leave_out_current(newcomer.role);
    sem_post(&newcomer.has_begun);
    run();
    return unused;
}

bool start_resident_thread(enum own_thread role, const char *name, void (*run)(void))
{
    pthread_t thread;
    newcomer = (struct newcomer){.role = role, .name = name, .run = run};
    sem_init(&newcomer.has_begun, false, 0);
    if (!start_agent_thread(&thread, run_resident))
        return false;
    while (sem_wait(&newcomer.has_begun) != 0)
        continue;
    return true;
}
