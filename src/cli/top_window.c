#include "cli/top_window.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/files.h"
#include "common/message.h"

void window_add(struct top_window *window, int fd, uint64_t number)
{
    size_t most_kept = number == window->newest + 1 ? WINDOW_FILES - 1 : 0;
    while (window->count > most_kept) {
        close(window->files[0]);
        memmove(window->files, window->files + 1, --window->count * sizeof *window->files);
    }
    window->files[window->count++] = fd;
    window->newest = number;
}

struct profile *window_load(const struct top_window *window, const struct sample_filter *filter)
{
    int joined = memfd_create("surefoot-window", MFD_CLOEXEC);
    bool is_joined = joined >= 0;
    for (size_t i = 0; is_joined && i < window->count; i++)
        is_joined = append_file(window->files[i], UINT64_MAX, joined);
    if (!is_joined)
        complain("cannot copy the samples: %s", strerror(errno));
    struct selection selection = {.filter = *filter, .may_be_empty = true};
    struct profile *chain = is_joined ? profile_load(joined, "the recording", &selection) : NULL;
    close_if_open(&joined);
    return chain;
}
