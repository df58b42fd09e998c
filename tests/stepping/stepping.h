/* The stepping test. The trap flag stops one Java thread at every instruction, and each stop is
 * walked. A walk has two parts, and each has its own judge:
 *
 *   the callers     must equal the call path, which path.c derives from the instructions executed
 *   the top frame   must belong to the code at the pc, which owners.c knows from JVMTI's events
 *
 * JVMTI's GetStackTrace confirms the path where stepping starts and at checkpoints on the way. */
#ifndef STEPPING_H
#define STEPPING_H

#include <Zydis/Zydis.h>
#include <jvmti.h>
#include <surefoot/surefoot.h>
#include <ucontext.h>

enum { MAX_FRAMES = 8192 };

typedef struct {
    surefoot_frame frames[MAX_FRAMES];
    uint32_t count;
    uint32_t top; /* how many of them the innermost physical frame stands for */
    surefoot_end end;
} walk;

static inline bool is_java(const surefoot_frame *frame)
{
    return frame->type <= SUREFOOT_FRAME_NATIVE_METHOD;
}

/* Up to JDK 25 a jmethodID points at the address that identifies the method in a frame. */
static inline uintptr_t address_of(jmethodID method)
{
    return method ? *(uintptr_t *)method : 0;
}

/* path.c. The first takes the walk on trust; the second returns what is wrong with it, or NULL. */
void path_start(const walk *w, const ucontext_t *context);
const char *path_follow(walk *w, const ucontext_t *context);
/* Likewise, as a stub returns or throws to the frame that it has thawed. */
const char *path_follow_thaw(const walk *w);
void path_forget(void);
const walk *path_last(void);
const ZydisDisassembledInstruction *path_executed(void);
bool same_frames(const surefoot_frame *a, const surefoot_frame *b, uint32_t count);
/* Around a signal handler that is stepped too. */
void path_suspend(void);
const char *path_enter_handler(const walk *w);
void path_resume(void);
bool path_matches_jvmti(jvmtiEnv *jvmti);
void path_print(void);
extern unsigned long osr_entries; /* jumps from the interpreter into the same method, compiled */

/* owners.c */
void owners_listen(jvmtiEnv *jvmti, jvmtiEventCallbacks *callbacks);
bool is_in_interpreter(uintptr_t pc);
void owners_note(uintptr_t pc, const walk *w);
/* Prints how many instructions each kind of code had. Returns how many had a wrong top frame. */
unsigned long owners_judge(jvmtiEnv *jvmti);

/* continuations.c */
typedef struct {
    const char *problem;
    bool has_switched; /* frames came or went with no call or return, and have been judged */
    bool has_thawed;
} continuation_step;
void continuations_note_stub(const char *name, uintptr_t begin, uintptr_t end);
/* Fills in the walk's gap, where one is allowed. */
continuation_step continuations_follow(walk *w, const ucontext_t *context);
void continuations_report(void);

/* stepper.c */
void take_walk(walk *w, const ucontext_t *context, unsigned options);
void print_frames(const char *title, const surefoot_frame *frames, uint32_t count);
void set_trap_flag(bool on);

#endif
