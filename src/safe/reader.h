/* Reads memory that may not be there.
 *
 * A reader lives for one walk, starts zeroed and ends with sf_reader_close. A read that fails
 * gives 0 and counts a fault, so a chain of reads needs one check at its end. Reads inside the
 * window, which the owner knows to be mapped, are plain loads. The first read outside it pays the
 * system calls that find out whether a fault can be caught; if not, the kernel does the reading. */
#ifndef SF_SAFE_READER_H
#define SF_SAFE_READER_H

#include "arch/machine.h"
#include "safe/hints.h"
#include "safe/range.h"

#include <stdatomic.h>
#include <string.h>

enum { SF_BLOCK_WORDS = 16, SF_NULL_PAGE = 4096 };

typedef struct {
    sf_range window;
    sf_range own_stack; /* the calling thread's, if the owner knows it */
    uint32_t unblocked;
    uint32_t faults;
    enum { SF_UNARMED, SF_GUARDED, SF_KERNEL_CHECKED } method;
    /* The kernel reads an aligned block at a time, since each call costs a microsecond. */
    int32_t own_tid;
    uintptr_t block_address;
    uint64_t block[SF_BLOCK_WORDS];
} sf_reader;

uint64_t sf_read_outside_window(sf_reader *reader, uintptr_t address, unsigned width);

static inline uint64_t sf_low_bytes(uint64_t word, unsigned width)
{
    return word & (UINT64_MAX >> (64 - 8 * width));
}

/* Reads an unsigned little-endian number of 1 to 8 bytes, at any alignment. */
SF_INLINE uint64_t sf_read(sf_reader *reader, uintptr_t address, unsigned width)
{
    if (SF_UNLIKELY(!sf_range_has_all(reader->window, address, SF_WORD)))
        return sf_read_outside_window(reader, address, width);
    uint64_t word;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no window holds address 0 */
    memcpy(&word, (const void *)address, sizeof word);
    return sf_low_bytes(word, width);
}

static inline uintptr_t sf_read_word(sf_reader *reader, uintptr_t address)
{
    return sf_read(reader, address, SF_WORD);
}

#define SF_READ_MEMBER(reader, address, type, member)                                              \
    sf_read(reader, (address) + offsetof(type, member), sizeof(((type *)0)->member))

static inline int64_t sf_sign_extend(uint64_t value, unsigned width)
{
    unsigned unused = 64 - 8 * width;
    return (int64_t)(value << unused) >> unused;
}

/* Compares a C string with one of ours. */
bool sf_read_starts_with(sf_reader *reader, uintptr_t string, const char *prefix);

/* The length of a C string, or `limit` if it is longer. */
size_t sf_read_length(sf_reader *reader, uintptr_t string, size_t limit);

void sf_read_bytes(sf_reader *reader, uintptr_t address, void *to, size_t size);

/* How many of `size` bytes at an aligned address are whole words with none of `bits` set, before
 * the first that has one or cannot be read. */
size_t sf_read_past_clear(sf_reader *reader, uintptr_t address, size_t size, uint64_t bits);

static inline uint64_t sf_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* Mixes `size` bytes into `hash`. */
uint64_t sf_read_hash(sf_reader *reader, uintptr_t address, size_t size, uint64_t hash);

/* Call it before reading again what may have changed. No later read overtakes an earlier one. */
static inline void sf_reader_forget(sf_reader *reader)
{
    atomic_thread_fence(memory_order_acquire);
    reader->block_address = 0;
}

/* Whether the four aligned bytes at `address` can be read, and hold `value`. One system call. */
bool sf_kernel_finds(uintptr_t address, uint32_t value);

/* For an owner who knows that all it will ask for is there. That spares the system calls. */
static inline void sf_reader_vouch(sf_reader *reader)
{
    reader->method = SF_GUARDED;
}

/* Restores the signal mask. */
void sf_reader_close(sf_reader *reader);

#endif
