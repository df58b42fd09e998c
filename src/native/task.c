#include "native/task.h"

#include "arch/machine.h"
#include "safe/hints.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

int64_t sf_task_cpu_time(int32_t tid)
{
    enum { OF_ONE_THREAD = 4, BY_THE_SCHEDULER = 2 }; /* the kernel's encoding of a CPU clock */
    int32_t clock = (int32_t)(~(uint32_t)tid << 3 | OF_ONE_THREAD | BY_THE_SCHEDULER);
    struct timespec time = {0};
    if (tid <= 0 || sf_syscall(SYS_clock_gettime, clock, (long)&time, 0, 0, 0, 0) != 0)
        return -1;
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Writes the path so that it ends at `end`, and returns its start. */
static const char *write_path(char *end, uint32_t tid)
{
    static const char before[] = "/proc/self/task/";
    static const char after[] = "/syscall";
    char *at = memcpy(end - sizeof after, after, sizeof after);
    for (; tid; tid /= 10)
        *--at = (char)('0' + tid % 10);
    const size_t length = sizeof before - 1;
    return memcpy(at - length, before, length);
}

static long read_file(const char *path, char *text, size_t size)
{
    long file = sf_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0, 0, 0);
    if (file < 0)
        return file;
    long length = sf_syscall(SYS_read, file, (long)text, (long)size, 0, 0, 0);
    sf_syscall(SYS_close, file, 0, 0, 0, 0, 0);
    return length;
}

/* The file holds the call's number, then "0x" and hex digits for each of six arguments, sp and pc.
 * For a thread that is in no call, it holds fewer. */
SF_RARE sf_system_call sf_task_system_call(int32_t tid)
{
    enum { HEX_FIELDS = 8, LONGEST_LINE = 176 };
    char text[LONGEST_LINE] = {0};
    long length = read_file(write_path(text + sizeof text, (uint32_t)tid), text, sizeof text);
    sf_system_call call = {0};
    int fields = 0;
    for (long i = 0; i < length; i++) {
        char c = text[i];
        if (c == ' ') {
            call = (sf_system_call){.sp = call.pc};
            fields++;
        } else if (c != 'x' && c != '\n') {
            call.pc = call.pc * 16 + (uintptr_t)(c <= '9' ? c - '0' : c - 'a' + 10);
        }
    }
    return fields == HEX_FIELDS ? call : (sf_system_call){0};
}
