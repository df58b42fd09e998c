#include "api/self_check.h"

#include "walk/describe.h"
#include "walk/walk.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The name ends in an address, so that each copy of the library defines a class of its own. */
#define CLASS_PREFIX "surefoot/SelfCheck"
enum { NAME_OFFSET = 13, NAME_LENGTH = sizeof CLASS_PREFIX - 1 + 16 };
enum { CALL_BCI = 1, CALL_LINE = 300 };

/* clang-format off */
static const char class_file[] =
    "\xca\xfe\xba\xbe" "\0\0" "\0\x32"             /* version 50, which needs no stack maps */
    "\0\x0c"                                       /* 11 constants */
    "\1\0\x22" CLASS_PREFIX "0123456789abcdef"     /* 1 */
    "\7\0\1"                                       /* 2: this class */
    "\1\0\x10" "java/lang/Object"                  /* 3 */
    "\7\0\3"                                       /* 4: its superclass */
    "\1\0\3" "run"                                 /* 5 */
    "\1\0\5" "probe"                               /* 6 */
    "\1\0\3" "()V"                                 /* 7 */
    "\x0c\0\6\0\7"                                 /* 8: probe()V */
    "\x0a\0\2\0\x08"                               /* 9: that method of this class */
    "\1\0\4" "Code"                                /* 10 */
    "\1\0\x0f" "LineNumberTable"                   /* 11 */
    "\0\x30" "\0\2" "\0\4" "\0\0" "\0\0"           /* final; no interfaces or fields */
    "\0\2"                                         /* 2 methods */
    "\1\x08" "\0\6" "\0\7" "\0\0"                  /* static native void probe() */
    "\0\x08" "\0\5" "\0\7" "\0\1"                  /* static void run() */
    "\0\x0a" "\0\0\0\x1d" "\0\0" "\0\0" "\0\0\0\5" /* its code: */
    "\0" "\xb8\0\x09" "\xb1"                       /* nop; invokestatic probe; return */
    "\0\0" "\0\1"                                  /* no handlers; one attribute: */
    "\0\x0b" "\0\0\0\6" "\0\1" "\0\0" "\1\x2c"     /* all of it is on line 300 */
    "\0\0";
/* clang-format on */

static const char *verdict;

static bool frame_is(const surefoot_frame *frame, const char *name, int bci, int line)
{
    char text[128];
    surefoot_names names;
    return sf_describe(frame, &names, text, sizeof text) && strcmp(names.name, name) == 0 &&
           strncmp(names.class_name, CLASS_PREFIX, strlen(CLASS_PREFIX)) == 0 &&
           frame->bci == bci && names.line == line;
}

static void JNICALL probe(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    surefoot_frame frames[3];
    surefoot_stack stack = {.frames = frames, .capacity = 3};
    sf_walk_facts facts;
    surefoot_end end = sf_walk(&stack, NULL, 0, &facts);
    bool is_right = (end == SUREFOOT_END_ROOT || end == SUREFOOT_END_DEPTH) && stack.count >= 2 &&
                    frame_is(&frames[0], "probe", SUREFOOT_NO_BCI, -1) &&
                    frame_is(&frames[1], "run", CALL_BCI, CALL_LINE);
    verdict = is_right ? NULL : "a walk of a known stack gave a wrong answer";
}

static jclass define_class(JNIEnv *jni)
{
    char name[NAME_LENGTH + 1];
    (void)snprintf(name, sizeof name, CLASS_PREFIX "%016" PRIxPTR, (uintptr_t)class_file);
    jbyte bytes[sizeof class_file - 1];
    memcpy(bytes, class_file, sizeof bytes);
    memcpy(bytes + NAME_OFFSET, name, NAME_LENGTH);
    return (*jni)->DefineClass(jni, name, NULL, bytes, sizeof bytes);
}

const char *sf_self_check(JNIEnv *jni)
{
    verdict = "it did not run the class that checks the walker";
    JNINativeMethod native = {"probe", "()V", (void *)probe};
    jclass class = define_class(jni);
    jmethodID run = class && (*jni)->RegisterNatives(jni, class, &native, 1) == JNI_OK
                        ? (*jni)->GetStaticMethodID(jni, class, "run", "()V")
                        : NULL;
    if (run)
        (*jni)->CallStaticVoidMethod(jni, class, run);
    if ((*jni)->ExceptionCheck(jni))
        (*jni)->ExceptionClear(jni);
    return verdict;
}
