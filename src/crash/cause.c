#include "crash/cause.h"

#include <inttypes.h>
#include <unistd.h>

#include "hotspot/layout.h"

static const char *name_of_signal(int signal)
{
    static const char *const names[] = {[SIGSEGV] = "SIGSEGV",
                                        [SIGBUS] = "SIGBUS",
                                        [SIGILL] = "SIGILL",
                                        [SIGFPE] = "SIGFPE",
                                        [SIGABRT] = "SIGABRT"};
    return names[signal];
}

static const char *meaning_of(const struct failure *failure)
{
    const siginfo_t *info = &failure->info;
    if (info->si_signo != SIGSEGV)
        return info->si_signo == SIGBUS   ? "no memory or file is behind the address"
               : info->si_signo == SIGILL ? "illegal instruction"
                                          : "arithmetic error";
    if (failure->kind == FAILURE_OVERFLOW)
        return "native stack overflow";
    if (info->si_code == SI_KERNEL)
        return "invalid address, which the CPU does not tell";
    if ((uintptr_t)info->si_addr == failure->pc)
        return failure->pc ? "call or jump to no code" : "call or jump through a null pointer";
    return info->si_code == SEGV_MAPERR ? "the address is not mapped" : "the access is not allowed";
}

static void print_signal(struct page *page, const struct failure *failure)
{
    const siginfo_t *info = &failure->info;
    page_print(page, "Signal:   %s, ", name_of_signal(info->si_signo));
    if (info->si_code <= 0 && info->si_pid == getpid())
        page_print(page, "raised by the process itself\n");
    else if (info->si_code <= 0)
        page_print(page, "sent by process %d\n", info->si_pid);
    else
        page_print(page, "%s\nAddress:  0x%" PRIxPTR "\nPC:       0x%" PRIxPTR "\n",
                   meaning_of(failure), (uintptr_t)info->si_addr, failure->pc);
}

/* The first line of a C string of the JVM's. */
static void print_message(struct page *page, sf_reader *reader, uintptr_t string)
{
    char text[1024] = "";
    sf_read_bytes(reader, string, text, sf_read_length(reader, string, sizeof text - 1));
    text[strcspn(text, "\n")] = '\0';
    if (!*text)
        return;
    page_print(page, "Message:  ");
    page_print_name(page, text);
    page_print(page, "\n");
}

/* JDK 8 keeps its error in an object, which begins with an id and pointers to the two texts. */
static void print_jvms_error(struct page *page, pid_t reporting_thread)
{
    sf_reader reader = {0};
    uintptr_t object = sf_read_word(&reader, sf_vm.unexported.error);
    uintptr_t message = object ? object + SF_WORD : sf_vm.unexported.error_message;
    print_message(page, &reader, sf_read_word(&reader, message));
    print_message(page, &reader,
                  object ? sf_read_word(&reader, message + SF_WORD)
                         : sf_vm.unexported.error_detail);
    int32_t tid = sf_read_int(&reader, sf_vm.unexported.failing_thread);
    if (tid > 0 && tid != reporting_thread)
        page_print(page, "Before:   the JVM had an error in the thread with tid %d\n", tid);
    sf_reader_close(&reader);
}

void print_cause(struct page *page, const struct failure *failure)
{
    if (failure->info.si_signo)
        print_signal(page, failure);
    else
        page_print(page, "Signal:   none, the JVM found an error and ended itself\n");
    print_jvms_error(page, failure->handle.tid);
}
