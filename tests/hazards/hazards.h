/* A JNI library with its own copy of the walker, which it puts in harm's way. Each scenario runs at
 * the top of the stack that Hazards.java builds. It ends the JVM if a check fails, and prints
 * counts for tests/test_hazards.py. */
#ifndef HAZARDS_H
#define HAZARDS_H

#include "probe.h"

#include <signal.h>
#include <ucontext.h>

enum { DEPTH = 64, PAGE = 4096 };

typedef struct {
    surefoot_frame frames[DEPTH];
    surefoot_stack stack;
    surefoot_end end;
} Result;

/* entry.c */
extern JavaVM *vm;
extern uintptr_t unmapped; /* reading here gives SIGSEGV */
extern uintptr_t past_end; /* and here SIGBUS */
/* The linker sends each guarded load through this, which returns the address to read. */
extern uintptr_t (*on_guarded_load)(uintptr_t address);
extern _Atomic long guarded_loads;

Result *prepare(Result *result);
void walk(Result *result, const ucontext_t *context, unsigned options);
bool same_stack(const Result *a, const Result *b);
/* Requires a whole walk, with the methods that Hazards.java calls. */
void require_true(const Result *result);
/* Walks from an sp that cannot be read, and requires that to be reported. */
void walk_into_fault(uintptr_t sp);
void handle(int signo, void (*handler)(int, siginfo_t *, void *), int flags);

/* garbage.c */
void empty_cache(void);

/* others.c: a second thread with the same stack, which waits until it is told to move. */
typedef struct {
    surefoot_thread thread;
    ucontext_t context;
} Subject;
const Subject *await_subject(void);

/* The scenarios. */
void be_subject(void), move_subject(void), unmap_subject(void), end_subject(void);
void inject_faults(void), nest_faults(void), squeeze_names(void);
void recover(void), install_handler(void), crash(void);
void use_small_stacks(void), near_overflow(void), measure_stack(void), use_local_stack(void);
void hold_code_lock(void), spoil_method_id(void), walk_after_a_new_class(void);
void pin_nmethods(void), pin_methods(void), describe_on_agent_thread(void);
void follow_loops(void), step_thread_start(void), report_events(void), step_upcall(void);

#endif
