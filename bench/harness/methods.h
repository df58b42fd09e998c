/* What JVMTI says of the methods in a stack, and which calls their bytecode can make. */
#ifndef METHODS_H
#define METHODS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t address; /* of the JVM's Method */
    jmethodID id;
    char *name, *holder;
    jboolean is_native;
    jint code_size, pool_count;
    unsigned char *code;
    const unsigned char **pool; /* each entry of the constant pool; NULL if it cannot be had */
} Method;

/* Has the JVM make a jmethodID for every method of `class`, or of every class. */
void methods_make_ids(jvmtiEnv *jvmti, jclass class);
void methods_make_all_ids(jvmtiEnv *jvmti);

/* Lists every method, for the lookups below. No class may have been unloaded. */
void methods_index(jvmtiEnv *jvmti);

/* NULL for a method that the JVM does not know. */
const Method *method_by_id(uintptr_t id);
const Method *method_by_address(uintptr_t address);

/* Whether `caller`, at `bci` or anywhere if that is negative, can have `callee` above it. */
bool method_can_call(const Method *caller, jint bci, const Method *callee);

#endif
