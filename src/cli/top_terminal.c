/* Signals have handlers, and not a signalfd, so that they can end a write that nobody reads. */
#include "cli/top_terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/own_process.h"
#include "common/clocks.h"

/* The alternate screen, with no cursor and no wrapping of lines; and back. */
#define TAKE_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define GIVE_SCREEN_BACK "\033[m\033[?7h\033[?25h\033[?1049l"

static struct {
    bool wants_screen, has_screen, has_keys;
    struct termios modes; /* as we found them */
    int real_stderr, held_back;
    sigset_t handled;
    char typed[64]; /* keys that are read and not yet handed out */
} terminal = {.real_stderr = -1};

static volatile sig_atomic_t must_end, must_suspend, has_resumed, has_signal;

static void note_signal(int signal)
{
    has_signal = true;
    if (signal == SIGTSTP)
        must_suspend = true;
    else if (signal == SIGCONT)
        has_resumed = true;
    else if (signal != SIGWINCH)
        must_end = true;
}

static void handle(int signal, int flags)
{
    sigaddset(&terminal.handled, signal);
    sigaction(signal, &(struct sigaction){.sa_handler = note_signal, .sa_flags = flags}, NULL);
}

/* A terminal that is not our controlling one has no background. */
static bool is_in_foreground(void)
{
    pid_t owner = tcgetpgrp(STDOUT_FILENO);
    return owner < 0 || owner == getpgrp();
}

/* The pipe bounds what is held back. */
static void hold_stderr_back(void)
{
    int ends[2];
    if (!isatty(STDERR_FILENO) || pipe2(ends, O_NONBLOCK) != 0)
        return;
    terminal.real_stderr = dup(STDERR_FILENO);
    terminal.held_back = ends[0];
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
}

bool terminal_open(void)
{
    sigset_t requests = heeded_requests_to_end();
    for (int signal = 1; signal < NSIG; signal++)
        if (sigismember(&requests, signal) == 1)
            handle(signal, 0);
    const char *type = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || !is_in_foreground() || (type && strcmp(type, "dumb") == 0))
        return false;
    handle(SIGQUIT, 0);
    handle(SIGTSTP, SA_RESTART);
    handle(SIGCONT, SA_RESTART);
    handle(SIGWINCH, SA_RESTART);
    terminal.has_keys = tcgetattr(STDIN_FILENO, &terminal.modes) == 0;
    hold_stderr_back();
    return terminal.wants_screen = true;
}

static bool write_all(const char *text, size_t length)
{
    while (length > 0) {
        ssize_t written = write(STDOUT_FILENO, text, length);
        if (must_end)
            return true;
        if (written < 0)
            return false;
        text += written;
        length -= (size_t)written;
    }
    return true;
}

static void take_screen(void)
{
    struct termios modes = terminal.modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    if (terminal.has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    write_all(TAKE_SCREEN, strlen(TAKE_SCREEN));
    terminal.has_screen = true;
}

static void give_screen_back(void)
{
    if (terminal.has_screen && is_in_foreground()) {
        if (terminal.has_keys)
            tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
        write_all(GIVE_SCREEN_BACK, strlen(GIVE_SCREEN_BACK));
    }
    terminal.has_screen = false;
}

void terminal_leave(void)
{
    give_screen_back();
    terminal.wants_screen = false;
}

void terminal_close(void)
{
    if (terminal.real_stderr < 0)
        return;
    dup2(terminal.real_stderr, STDERR_FILENO);
    char text[BUFSIZ];
    for (ssize_t length; (length = read(terminal.held_back, text, sizeof text)) > 0;)
        fwrite(text, 1, (size_t)length, stderr);
}

struct terminal_size terminal_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return (struct terminal_size){0};
    /* A serial line, or a container's terminal at first, does not know. */
    return (struct terminal_size){size.ws_row ? size.ws_row : 24, size.ws_col ? size.ws_col : 80};
}

bool terminal_write(const char *text, size_t length)
{
    if (terminal.wants_screen && !is_in_foreground())
        return true;
    if (terminal.wants_screen && !terminal.has_screen)
        take_screen();
    return write_all(text, length) || (must_end = errno == EPIPE || errno == EIO);
}

static void suspend(void)
{
    must_suspend = false;
    give_screen_back();
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    handle(SIGTSTP, SA_RESTART);
}

static int obey_signals(void)
{
    has_signal = false;
    if (must_suspend && !must_end)
        suspend();
    if (has_resumed && terminal.has_screen && is_in_foreground())
        take_screen(); /* after SIGSTOP, a shell has set its own modes */
    has_resumed = false;
    return must_end ? INPUT_END : INPUT_NONE;
}

/* An escape sequence counts as one key, so that its letters are not taken for others. */
static size_t length_of_key(const char *typed)
{
    if (typed[0] != '\033' || (typed[1] != '[' && typed[1] != 'O'))
        return 1;
    size_t length = 2 + strspn(typed + 2, "0123456789;");
    return length + (typed[length] != '\0');
}

static int take_key(void)
{
    static const struct {
        const char *ending;
        enum terminal_input input;
    } sequences[] = {{"A", INPUT_UP},         {"B", INPUT_DOWN}, {"5~", INPUT_PAGE_UP},
                     {"6~", INPUT_PAGE_DOWN}, {"H", INPUT_HOME}, {"1~", INPUT_HOME}};
    char *typed = terminal.typed;
    size_t length = length_of_key(typed);
    int key = length == 1 ? (unsigned char)typed[0] : INPUT_NONE;
    for (size_t i = 0; length > 2 && i < sizeof sequences / sizeof *sequences; i++)
        if (strncmp(typed + 2, sequences[i].ending, length - 2) == 0)
            key = (int)sequences[i].input;
    memmove(typed, typed + length, strlen(typed + length) + 1);
    return key;
}

static int read_keys(void)
{
    ssize_t length = read(STDIN_FILENO, terminal.typed, sizeof terminal.typed - 1);
    if (length <= 0)
        return INPUT_END;
    terminal.typed[length] = '\0';
    return *terminal.typed ? take_key() : INPUT_NONE;
}

int terminal_wait(int socket, int timeout_ms)
{
    if (*terminal.typed)
        return take_key();
    bool hears_keys = terminal.has_keys && terminal.has_screen && is_in_foreground();
    struct pollfd sources[] = {{socket, POLLIN, 0}, {hears_keys ? STDIN_FILENO : -1, POLLIN, 0}};
    struct timespec timeout = from_ns((uint64_t)timeout_ms * NS_PER_MS);
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &terminal.handled, &mask);
    if (!has_signal && !must_end)
        ppoll(sources, sizeof sources / sizeof *sources, &timeout, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (has_signal || must_end)
        return obey_signals();
    if (sources[0].revents)
        return INPUT_SOCKET;
    return sources[1].revents ? read_keys() : INPUT_NONE;
}
