/* Gives a reader of foreign bytes a small address space of its own, in which ASan sees every plain
 * load and the guarded loads are counted. */
#ifndef FUZZ_H
#define FUZZ_H

#include "arch/rule.h"
#include "safe/reader.h"

#include <assert.h>

/* The address is fixed so that inputs can hold pointers, and runs can be repeated. */
#define FUZZ_MEMORY ((uintptr_t)0x200000000000)
enum { FUZZ_MAX_BYTES = 1 << 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Moves the input's first `wanted` bytes to `to`. Returns false if it is too short. */
bool fuzz_take(const uint8_t **data, size_t *size, void *to, size_t wanted);

typedef struct {
    const void *bytes; /* what is at FUZZ_MEMORY. Every other address faults. */
    size_t size;
    size_t plain_bytes; /* so many of the first may be loaded without the reader */
    size_t max_loads;
    /* Asserts what must hold of its results, and returns a hash of them. */
    uint64_t (*read)(sf_reader *reader, const void *settings);
    const void *settings;
} fuzz_case;

/* Reads once with no window and once with the bytes as the window. Both must give the same. */
void fuzz_run(const fuzz_case *input);

/* Asserts that the walker could evaluate the place, and mixes it into `hash`. */
uint64_t fuzz_check_place(uint64_t hash, sf_place place);
uint64_t fuzz_check_row(uint64_t hash, const sf_row *row);

#endif
