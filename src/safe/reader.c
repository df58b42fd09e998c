#include "safe/reader.h"

#include "safe/fault.h"
#include "safe/hints.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>

SF_RARE static sf_loaded_word load_through_kernel(sf_reader *reader, uintptr_t address)
{
    uintptr_t start = address - address % sizeof reader->block;
    if (start != reader->block_address) {
        struct iovec to = {reader->block, sizeof reader->block};
        struct iovec from = {(void *)start, sizeof reader->block};
        if (!reader->own_tid) /* the pid would not do once the first thread has ended */
            reader->own_tid = sf_own_tid();
        long copied =
            sf_syscall(SYS_process_vm_readv, reader->own_tid, (long)&to, 1, (long)&from, 1, 0);
        reader->block_address = copied == sizeof reader->block ? start : 0;
    }
    if (!reader->block_address)
        return (sf_loaded_word){0};
    return (sf_loaded_word){reader->block[(address - start) / SF_WORD], 1};
}

SF_INLINE sf_loaded_word load(sf_reader *reader, uintptr_t address)
{
    if (SF_UNLIKELY(reader->method == SF_UNARMED)) {
        sf_prefetch(address); /* it arrives during the system calls */
        bool is_armed = sf_fault_arm(reader->own_stack, &reader->unblocked);
        reader->method = is_armed ? SF_GUARDED : SF_KERNEL_CHECKED;
    }
    return reader->method == SF_GUARDED ? sf_guarded_load(address)
                                        : load_through_kernel(reader, address);
}

/* An aligned word never spans two pages, so it is readable if any of its bytes is. */
SF_INLINE uint64_t load_aligned(sf_reader *reader, uintptr_t address)
{
    sf_loaded_word word = load(reader, address);
    reader->faults += !word.loaded;
    return word.value;
}

SF_HOT SF_OWN_FRAME static uint64_t read_in_any_case(sf_reader *reader, uintptr_t address,
                                                     unsigned width)
{
    if (address < SF_NULL_PAGE) { /* a null pointer plus an offset is not worth a signal */
        reader->faults++;
        return 0;
    }
    unsigned skipped = address % SF_WORD;
    uint32_t faults = reader->faults;
    uint64_t value = load_aligned(reader, address - skipped) >> (8 * skipped);
    if (skipped + width > SF_WORD)
        value |= load_aligned(reader, address - skipped + SF_WORD) << (64 - 8 * skipped);
    return reader->faults == faults ? sf_low_bytes(value, width) : 0;
}

SF_HOT SF_OWN_FRAME uint64_t sf_read_outside_window(sf_reader *reader, uintptr_t address,
                                                    unsigned width)
{
    unsigned skipped = address % SF_WORD;
    if (SF_UNLIKELY((reader->method != SF_GUARDED) | (address < SF_NULL_PAGE) |
                    (skipped + width > SF_WORD)))
        return read_in_any_case(reader, address, width);
    return sf_low_bytes(load_aligned(reader, address - skipped) >> (8 * skipped), width);
}

bool sf_read_starts_with(sf_reader *reader, uintptr_t string, const char *prefix)
{
    for (; *prefix; prefix++, string++)
        if (sf_read(reader, string, 1) != (unsigned char)*prefix)
            return false;
    return true;
}

size_t sf_read_length(sf_reader *reader, uintptr_t string, size_t limit)
{
    size_t length = 0;
    while (length < limit && sf_read(reader, string + length, 1) != 0)
        length++;
    return length;
}

void sf_read_bytes(sf_reader *reader, uintptr_t address, void *to, size_t size)
{
    unsigned char *bytes = to;
    uint32_t faults = reader->faults;
    for (size_t done = 0; done < size; done += SF_WORD) {
        unsigned width = size - done < SF_WORD ? (unsigned)(size - done) : SF_WORD;
        uint64_t word = reader->faults == faults ? sf_read(reader, address + done, width) : 0;
        for (unsigned i = 0; i < width; i++, word >>= 8)
            bytes[done + i] = (unsigned char)word;
    }
}

size_t sf_read_past_clear(sf_reader *reader, uintptr_t address, size_t size, uint64_t bits)
{
    size_t done = 0;
    for (; done + SF_WORD <= size; done += SF_WORD) {
        sf_loaded_word word = load(reader, address + done);
        if (!word.loaded || word.value & bits)
            break;
    }
    return done;
}

uint64_t sf_read_hash(sf_reader *reader, uintptr_t address, size_t size, uint64_t hash)
{
    uint32_t faults = reader->faults;
    for (size_t done = 0; done < size && reader->faults == faults; done += SF_WORD) {
        unsigned width = size - done < SF_WORD ? (unsigned)(size - done) : SF_WORD;
        hash = sf_mix(hash, sf_read(reader, address + done, width));
    }
    return sf_mix(hash, size);
}

/* The kernel compares first, and then wakes and moves no waiters. The check of signal safety
 * knows this function by its name. */
SF_OWN_FRAME bool sf_kernel_finds(uintptr_t address, uint32_t value)
{
    return sf_syscall(SYS_futex, (long)address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, (long)address,
                      value) == 0;
}

void sf_reader_close(sf_reader *reader)
{
    sf_fault_disarm(reader->unblocked);
}
