/* Signals are blocked and then taken one at a time, so there is no handler and no race. The command
 * gets the signal mask that we were given, and shares our process group and so the terminal. */
#include "cli/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/own_process.h"
#include "common/clocks.h"
#include "common/message.h"

static bool spawn(pid_t *pid, char **command, const sigset_t *mask)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(pid, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    return error == 0 || complain("cannot run '%s': %s", command[0],
                                  error == ENOENT ? "command not found" : strerror(error));
}

static void pass_on(struct child *child, pid_t pid, const siginfo_t *info)
{
    /* What a key of the terminal sends has reached the whole group already. */
    bool reached_only_us = info->si_code != SI_KERNEL || info->si_signo == SIGHUP;
    if (reached_only_us)
        kill(pid, info->si_signo);
    if (info->si_signo == SIGQUIT)
        return; /* a JVM prints its threads and runs on */
    child->was_interrupted = true;
    if (reached_only_us)
        child->passed_on_signal = info->si_signo;
}

bool child_run(struct child *child, char **command)
{
    *child = (struct child){0};
    sigset_t awaited = requests_to_end();
    sigaddset(&awaited, SIGQUIT);
    sigaddset(&awaited, SIGCHLD);
    sigset_t given;
    sigprocmask(SIG_BLOCK, &awaited, &given);
    signal(SIGCHLD, SIG_DFL); /* if we inherited SIG_IGN, the exit status would be lost */

    pid_t pid;
    if (!spawn(&pid, command, &given))
        return false;
    survive_closed_pipes();
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(&awaited, &info) > 0 && info.si_signo != SIGCHLD)
            pass_on(child, pid, &info);
    }
    child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

bool child_pause(int milliseconds)
{
    sigset_t requests = requests_to_end();
    struct timespec time = from_ns((uint64_t)milliseconds * NS_PER_MS);
    return sigtimedwait(&requests, NULL, &time) < 0;
}
