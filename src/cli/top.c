/* A keeper has the JVM record a series of files in memory, one a second, and passes them on. It
 * ends the sampling when this process ends, however that happens. This process only shows them. */
#include "cli/top.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/keeper.h"
#include "cli/own_process.h"
#include "cli/target.h"
#include "cli/top_columns.h"
#include "cli/top_view.h"
#include "cli/top_window.h"
#include "common/clocks.h"
#include "common/files.h"
#include "common/message.h"
#include "common/packet.h"

enum { REFRESH_MS = 1000, LATE_SECONDS = 3, SHORTEST_DURATION_NS = 10 * NS_PER_MS };

struct top {
    struct process jvm;
    struct options options; /* of the keeper's recording */
    struct keeper_link keeper;
    struct top_window window;
    struct profile *profiles; /* of the window, or as it was at the pause */
    struct view view;
    uint64_t end_ns, heard_ns; /* `end_ns` is 0 without -d */
    bool is_screen;
    bool is_switching; /* the keeper is ending, and the next will sample the view's event */
    bool is_over;
    int status;
};

static void fail(struct top *top)
{
    top->is_over = true;
    top->status = EXIT_FAILURE;
}

static void tell_keeper(const struct top *top, enum packet_kind kind)
{
    packet_send(top->keeper.socket, kind, 0, NULL, -1);
}

static void start_sampling(struct top *top)
{
    uint64_t now = top->heard_ns = clock_ns(CLOCK_MONOTONIC);
    if (top->end_ns)
        top->options.duration_ns =
            top->end_ns > now + SHORTEST_DURATION_NS ? top->end_ns - now : SHORTEST_DURATION_NS;
    sigset_t requests = heeded_requests_to_end();
    sigprocmask(SIG_BLOCK, &requests, NULL);
    if (start_keeper(&top->keeper, &top->jvm, &top->options, false))
        tell_keeper(top, PACKET_DUMP);
    else
        fail(top);
    sigprocmask(SIG_UNBLOCK, &requests, NULL);
}

static const struct profile *shown_profile(const struct top *top)
{
    const struct profile *profile = top->profiles;
    while (profile && profile->event != top->view.event)
        profile = profile->next;
    return profile;
}

static bool write_frames(struct top *top, FILE *out)
{
    if (top->is_screen)
        return view_write(&top->view, shown_profile(top), terminal_size(), true, out);
    /* With no keys to choose by, every event is shown. */
    for (const struct profile *profile = top->profiles; profile; profile = profile->next) {
        top->view.event = profile->event;
        if (!view_write(&top->view, profile, terminal_size(), false, out))
            return false;
    }
    return true;
}

/* In one write, so that a screen does not flicker. */
static void draw(struct top *top)
{
    uint64_t silence = (clock_ns(CLOCK_MONOTONIC) - top->heard_ns) / NS_PER_SECOND;
    top->view.silent_seconds = silence >= LATE_SECONDS ? (unsigned)silence : 0;
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    bool is_made = out && write_frames(top, out);
    if (!out || fclose(out) != 0 || !is_made || !terminal_write(text, length)) {
        complain("cannot show the samples: %s", strerror(errno));
        fail(top);
    }
    free(text);
}

static void take_file(struct top *top, const struct packet *packet)
{
    top->heard_ns = clock_ns(CLOCK_MONOTONIC);
    window_add(&top->window, packet->fd, packet->number);
    tell_keeper(top, PACKET_DUMP);
    if (top->view.is_paused || top->is_switching)
        return;
    profile_free(top->profiles);
    top->profiles = window_load(&top->window, &top->options.filter);
    if (!top->profiles)
        fail(top);
    else if (!top->is_screen)
        draw(top);
}

static void part_with_keeper(struct top *top, int status)
{
    close_if_open(&top->keeper.socket);
    waitpid(top->keeper.pid, NULL, 0);
    top->status = status;
    top->is_over = !top->is_switching || status != EXIT_SUCCESS;
    top->is_switching = false;
    if (top->is_over)
        return;
    top->options.events = 1U << top->view.event;
    top->options.intervals[JFR_WALL] *= top->view.event == JFR_WALL; /* or that would add it */
    start_sampling(top);
}

static void hear_keeper(struct top *top)
{
    struct packet packet;
    if (!packet_receive(top->keeper.socket, &packet, 0)) {
        complain("the process that was passing on the samples has been killed");
        fail(top);
    } else if (packet.kind == PACKET_RECORDING) {
        take_file(top, &packet);
    } else {
        part_with_keeper(top, (int)packet.number);
    }
}

/* Only the event on show is sampled, unless -e has named several. */
static void switch_event(struct top *top)
{
    top->view.event = view_next_event(&top->view);
    if (options_interval(&top->options, top->view.event))
        return;
    top->view.is_paused = false;
    top->is_switching = true;
    tell_keeper(top, PACKET_STOP);
}

static void obey_key(struct top *top, int key)
{
    struct view *view = &top->view;
    if (key == 's')
        view->sorts_by_total = !view->sorts_by_total;
    else if (key == 't')
        view->shows_threads = !view->shows_threads;
    else if (key == 'e')
        switch_event(top);
    else if (key == 'p' || key == ' ')
        view->is_paused = !view->is_paused;
    else if (key == INPUT_UP || key == INPUT_DOWN)
        view->first_row += key == INPUT_UP ? -1 : 1;
    else if (key == INPUT_PAGE_UP || key == INPUT_PAGE_DOWN)
        view->first_row += key == INPUT_PAGE_UP ? -view->page_rows : view->page_rows;
    if (key == 's' || key == 't' || key == 'e' || key == INPUT_HOME)
        view->first_row = 0;
}

/* Returns whether it was the user who ended it. */
static bool watch(struct top *top)
{
    while (!top->is_over) {
        if (top->is_screen)
            draw(top);
        int input = terminal_wait(top->keeper.socket, REFRESH_MS);
        if (input == INPUT_END || input == 'q')
            return true;
        if (input == INPUT_SOCKET)
            hear_keeper(top);
        else
            obey_key(top, input);
    }
    return false;
}

/* So that the next command finds the JVM free. A signal ends the wait, and the keeper goes on. */
static void wait_for_keeper_to_end(const struct top *top)
{
    if (top->keeper.socket >= 0)
        poll(&(struct pollfd){top->keeper.socket, 0, 0}, 1, -1);
}

int show_top(const struct options *options, const char *target)
{
    struct top top = {.options = *options, .keeper.socket = -1};
    fill_standard_streams();
    if (!options_check(options) || !target_find(&top.jvm, target))
        return EXIT_WRONG_CALL;
    top.options.loop_ns = (uint64_t)REFRESH_MS * NS_PER_MS;
    top.end_ns = options->duration_ns ? clock_ns(CLOCK_MONOTONIC) + options->duration_ns : 0;
    top.view = (struct view){.pid = top.jvm.pid,
                             .event = __builtin_ctz(options_events(options)),
                             .events = options_events(options),
                             .is_filtered = options->thread || *options->filter.included ||
                                            *options->filter.excluded || *options->filter.labels};
    columns_prepare();
    top.is_screen = terminal_open();
    start_sampling(&top);
    bool has_quit = watch(&top);
    tell_keeper(&top, PACKET_STOP);
    terminal_leave();
    if (top.is_screen && !has_quit) { /* the last frame would go with the screen */
        top.is_screen = top.view.is_paused = false;
        draw(&top);
    }
    wait_for_keeper_to_end(&top);
    terminal_close();
    profile_free(top.profiles);
    return top.status;
}
