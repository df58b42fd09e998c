/* A large chunk that is read where the kernel caches it, with few of its pages mapped at a time. */
#ifndef SUREFOOT_JFR_MAPPING_H
#define SUREFOOT_JFR_MAPPING_H

#include <stdint.h>
#include <sys/mman.h>

struct jfr_mapping {
    void *start; /* NULL if the chunk is a copy */
    size_t size;
};

/* A pass over the chunk tells of each step. A page that is read later comes back by itself. */
static inline void jfr_step(const struct jfr_mapping *mapping, const void *from, const void *to)
{
    enum { MOST_MAPPED = 4 << 20 };
    if (((uintptr_t)from ^ (uintptr_t)to) >= MOST_MAPPED && mapping->start)
        madvise(mapping->start, mapping->size, MADV_DONTNEED);
}

#endif
