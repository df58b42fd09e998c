/* What JVMTI says of the methods in a stack, and which calls their bytecode can make. */
#ifndef METHODS_H
#define METHODS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    jmethodID id;
    char *name, *signature, *holder;
    jboolean is_native;
    jint code_size, pool_count;
    unsigned char *code;
    const unsigned char **pool; /* each entry of the constant pool; NULL if it cannot be had */
} Method;

/* Has the JVM make a jmethodID for every method of `class`, or of every class. */
void methods_make_ids(jvmtiEnv *jvmti, jclass class);
void methods_make_all_ids(jvmtiEnv *jvmti);

/* Adds every loaded class to the table, with its methods' addresses as their native keys. No class
 * may have been unloaded or redefined, and no lookup may come before. */
void methods_index(jvmtiEnv *jvmti);

/* Where classes come and go, these add one as it is prepared, or all that are loaded. They copy the
 * bytecode at once, and the native key is names_of_method(). The first edition of a class stands
 * for all. Any thread may call them. */
void methods_capture(jvmtiEnv *jvmti, jclass class);
void methods_capture_all(jvmtiEnv *jvmti);

/* Ends the capturing, so that lookups can begin. */
void methods_freeze(void);

/* NULL for a method that the JVM does not know. */
const Method *method_by_id(uintptr_t id);
const Method *method_by_native_key(uintptr_t key);

/* Whether `caller`, at `bci` or anywhere if that is negative, can have `callee` above it. */
bool method_can_call(const Method *caller, jint bci, const Method *callee);

#endif
