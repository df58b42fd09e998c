/* Identifies a method by a hash of its names. Unlike its address, that outlives it. */
#ifndef NAMES_H
#define NAMES_H

#include <stdint.h>
#include <surefoot/surefoot.h>

/* From JVMTI's names, where `holder` is a class signature. */
uintptr_t names_of_method(const char *holder, const char *name, const char *signature);

/* The same value from surefoot_describe(), or 0 if that fails. Signal-safe. */
uintptr_t names_of_frame(const surefoot_frame *frame);

#endif
