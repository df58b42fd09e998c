/* Each part of a crash report is written out before the next begins. */
#include "crash/report.h"

#include <errno.h>
#include <unistd.h>

#include "agent/host.h"
#include "agent/identity.h"
#include "agent/observer.h"
#include "chain/chain.h"
#include "common/files.h"
#include "crash/cause.h"
#include "crash/report_file.h"
#include "crash/stack_text.h"
#include "crash/unmounted_stacks.h"

/* Only what is used of these costs memory. The second has room for a million virtual threads. */
enum { CRASH_MEMORY = 128 << 20, STACKS_MEMORY = 512 << 20 };

static struct snapshot snapshot;
static struct page page;

static void print_process(void)
{
    const struct jfr_settings *jvm = host_description();
    page_print(&page, "Process:  %d ", getpid());
    page_print_name(&page, jvm->java_arguments);
    page_print(&page, "\nJVM:      %s %s\n", jvm->jvm_name, jvm->jvm_version);
}

static void print_failing_thread(struct failure *failure, bool has_snapshot)
{
    page_print(&page, "\nFailing thread:\n  ");
    print_thread(&page, &failure->thread.tag);
    page_print(&page, "\n");
    page_flush(&page);
    enum chain_basis basis = chain_settle(&failure->thread.stack, failure->pc);
    entry_id stack =
        has_snapshot
            ? recorder_adopt(&snapshot.recorder, snapshot.generation, &failure->thread).stack
            : 0;
    if (stack)
        print_stack(&page, &snapshot, stack);
    else
        page_print(&page, "There is no memory left for stacks.\n");
    if (basis == CHAIN_DEDUCED)
        page_print(&page, "  The inlined frames at the top are deduced: the JVM has no record of\n"
                          "  this instruction, and only one Unsafe access in the code fits it.\n");
    else if (basis == CHAIN_APPROXIMATE)
        page_print(&page, "  The inlined frames and the lines at the top are approximate, and\n"
                          "  some may be missing: the JVM has no exact record of this\n"
                          "  instruction. The compiled method and its callers are certain.\n");
}

static void announce_file(const char *what, const char *path)
{
    static struct page errors = {.fd = STDERR_FILENO};
    page_print(&errors, "surefoot: %s is in ", what);
    page_print_name(&errors, path);
    page_print(&errors, "\n");
    page_flush(&errors);
}

static char rescued[PATH_MAX];

static void rescue_recording(int fd)
{
    int copy = report_file_create("jfr", rescued);
    if (copy < 0 || !append_file(fd, UINT64_MAX, copy))
        *rescued = '\0';
    close(copy);
}

void report_crash(struct failure *failure)
{
    static char path[PATH_MAX];
    int file = report_stream() < 0 ? report_file_create("txt", path) : -1;
    page = (struct page){.fd = file >= 0 ? file : report_stream() == STDOUT_FILENO ? 1 : 2};
    page_print(&page, "Surefoot crash report\n\n");
    print_cause(&page, failure);
    print_process();
    if (!failure->thread.stack.is_virtual ||
        !tag_mounted_thread(failure->handle, &failure->thread.tag))
        snapshot_tag(failure->handle, &failure->thread.tag);
    bool has_snapshot = snapshot_open(&snapshot, CRASH_MEMORY);
    page_flush(&page);
    if (has_snapshot) {
        /* This comes first, because it also keeps the program from running on and from our CPU. */
        snapshot.hold = failure_wait;
        snapshot_take(&snapshot, failure->handle.tid);
    }
    print_failing_thread(failure, has_snapshot);
    page_flush(&page);
    page_print(&page, "\nOther threads: %zu\n", snapshot.count);
    print_groups(&page, &snapshot);
    page_flush(&page);
    if (!session_add_crash(&failure->thread, rescue_recording))
        page_print(&page, "\nThe recording could not be given its last samples.\n");
    page_print(&page, "\nEnd of report\n");
    page_flush(&page);
    if (file >= 0)
        announce_file("the crash report", path);
    if (*rescued)
        announce_file("the recording", rescued);
}

bool report_stacks(int fd)
{
    page = (struct page){.fd = fd, .error = snapshot_open(&snapshot, STACKS_MEMORY) ? 0 : ENOMEM};
    if (!page.error) {
        snapshot_take(&snapshot, 0);
        size_t with_tid = snapshot.count;
        const char *why_not_all = snapshot_add_unmounted(&snapshot);
        print_process();
        page_print(&page, "Threads:  %zu\n", with_tid);
        if (snapshot.count > with_tid)
            page_print(&page, "Virtual:  %zu more, with no carrier\n", snapshot.count - with_tid);
        if (why_not_all)
            page_print(&page, "Virtual:  some with no carrier may be missing: %s\n", why_not_all);
        print_groups(&page, &snapshot);
    }
    snapshot_close(&snapshot);
    page_flush(&page);
    errno = page.error;
    return !page.error;
}
