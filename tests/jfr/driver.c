/* usage: jfr_driver MODE SCENE SEED
 *
 * `write` and `append` write the scene to scene.jfr, and print what it holds. `still` writes it
 * with a clock that stands still. The other modes leave
 * many files in the current folder, and print each one's name and how many flushes had succeeded:
 *   kills        what a kill would leave after each write, and after each page of a write
 *   cuts         the second kind alone
 *   full-disk    each page of each write fails in turn
 *   size-limit   RLIMIT_FSIZE rises in small steps
 *   no-memory    each allocation fails in turn */
#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

static struct play play;
static int scene_fd;

static int create(const char *name, int flags)
{
    int fd = open(name, O_RDWR | O_CREAT | flags, 0644);
    CHECK(fd >= 0);
    return fd;
}

static void keep_state(void)
{
    static int count;
    char name[32];
    snprintf(name, sizeof name, "%d.jfr", count++);
    int copy = create(name, O_EXCL);
    CHECK(sendfile(copy, scene_fd, &(off_t){0}, 1 << 30) == lseek(scene_fd, 0, SEEK_END));
    close(copy);
    printf("%s %d\n", name, play.flushes);
}

static void keep_any(bool is_cut)
{
    (void)is_cut;
    keep_state();
}

static void keep_if_cut(bool is_cut)
{
    if (is_cut)
        keep_state();
}

static void fail_page(long turn)
{
    faults.failing_page = turn;
}

static void fail_allocation(long turn)
{
    faults.failing_allocation = turn;
}

/* SIGXFSZ would end this program. */
static void limit_size(long turn)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = (rlim_t)(turn - 1) * 101;
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

/* Ends with the first turn whose fault comes too late. */
static void fail_in_turn(void (*prepare)(long turn), int expected_error)
{
    for (long turn = 1;; turn++) {
        CHECK(ftruncate(scene_fd, 0) == 0);
        prepare(turn);
        int error = play_scene(&play, scene_fd);
        CHECK(faults.live_allocations == 0);
        keep_state();
        if (!error)
            break;
        CHECK(error == expected_error);
    }
    CHECK(prepare != fail_page || faults.failing_page > 0);
    CHECK(prepare != fail_allocation || faults.failing_allocation > 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    const char *mode = argv[1];
    bool appends = strcmp(mode, "append") == 0;
    play = (struct play){.scene = argv[2], .seed = (unsigned)strtoul(argv[3], NULL, 10)};
    play.prints_samples = appends || strcmp(mode, "write") == 0;
    faults.freezes_clock = !play.prints_samples; /* so that equal states are equal files */
    scene_fd = create("scene.jfr", appends ? O_APPEND : 0);

    int error = 0;
    if (strcmp(mode, "full-disk") == 0) {
        fail_in_turn(fail_page, ENOSPC);
    } else if (strcmp(mode, "size-limit") == 0) {
        fail_in_turn(limit_size, EFBIG);
    } else if (strcmp(mode, "no-memory") == 0) {
        fail_in_turn(fail_allocation, ENOMEM);
    } else {
        if (!play.prints_samples && strcmp(mode, "still") != 0)
            faults.after_page = strcmp(mode, "cuts") == 0 ? keep_if_cut : keep_any;
        error = play_scene(&play, scene_fd);
    }
    if (error)
        fprintf(stderr, "%s\n", strerror(error));
    return error != 0;
}
