/* The ring is written backwards and overwrites itself, so from its head the records run from newest
 * to oldest. A sample is these words: header, count, that many pcs, ABI, and the user registers. */
#include "agent/kernel_stacks.h"

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arch/machine.h"
#include "common/clocks.h"
#include "common/perf_event.h"

enum { WORD = sizeof(uint64_t), WORDS_BESIDE_PCS = 5, RING_BYTES = 8192 };

struct kernel_stacks {
    struct perf_event_mmap_page control;
};

static size_t mapping_size(void)
{
    size_t page = (size_t)getpagesize();
    return page + (page > RING_BYTES ? page : RING_BYTES);
}

struct kernel_stacks *kernel_stacks_open(uint64_t period_ns)
{
    struct perf_event_attr attributes = {
        .sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER,
        .sample_regs_user = 1ULL << SF_PERF_SP | 1ULL << SF_PERF_PC,
        .sample_max_stack = MAX_KERNEL_FRAMES,
        .exclude_user = true,
        .exclude_callchain_user = true,
        .write_backward = true,
    };
    int fd = perf_event_open(&attributes, JFR_CPU, 0, period_ns);
    if (fd < 0)
        return NULL;
    void *mapping = mmap(NULL, mapping_size(), PROT_READ, MAP_SHARED, fd, 0);
    close(fd); /* the mapping keeps the event alive */
    return mapping == MAP_FAILED ? NULL : mapping;
}

void kernel_stacks_close(struct kernel_stacks *stacks)
{
    if (stacks)
        munmap(stacks, mapping_size());
}

static uint64_t head_of(const struct kernel_stacks *stacks)
{
    return atomic_load((const _Atomic uint64_t *)&stacks->control.data_head);
}

/* Word `index` of the record at `position`. */
static uint64_t word_of(const struct kernel_stacks *stacks, uint64_t position, uint64_t index)
{
    const char *ring = (const char *)stacks + stacks->control.data_offset;
    return *(const volatile uint64_t *)(ring +
                                        (position + index * WORD) % stacks->control.data_size);
}

static struct perf_event_header header_of(const struct kernel_stacks *stacks, uint64_t position)
{
    struct perf_event_header header;
    memcpy(&header, &(uint64_t){word_of(stacks, position, 0)}, sizeof header);
    return header;
}

static bool was_entered_at(const struct kernel_stacks *stacks, uint64_t position,
                           const char *ucontext)
{
    _Static_assert(SF_PERF_SP < SF_PERF_PC, "registers come in the order of their numbers");
    struct perf_event_header header = header_of(stacks, position);
    uint64_t words = header.size / WORD;
    return header.type == PERF_RECORD_SAMPLE &&
           words == word_of(stacks, position, 1) + WORDS_BESIDE_PCS &&
           word_of(stacks, position, words - 2) == *(const uint64_t *)(ucontext + SF_CONTEXT_SP) &&
           word_of(stacks, position, words - 1) == *(const uint64_t *)(ucontext + SF_CONTEXT_PC);
}

/* Each match is as likely as any other. False if there is none. */
static bool choose(const struct kernel_stacks *stacks, uint64_t head, const void *ucontext,
                   uint64_t *chosen)
{
    uint64_t written = -head;
    uint64_t kept = written < RING_BYTES ? written : RING_BYTES;
    uint64_t matches = 0;
    for (uint64_t at = 0, size; at < kept; at += size) {
        size = header_of(stacks, head + at).size;
        if (size == 0 || at + size > kept)
            break;
        if (was_entered_at(stacks, head + at, ucontext) && random_part_of(++matches) == 0)
            *chosen = head + at;
    }
    return matches > 0;
}

size_t kernel_stacks_draw(const struct kernel_stacks *stacks, const void *ucontext,
                          uint64_t pcs[MAX_KERNEL_FRAMES])
{
    uint64_t head = head_of(stacks);
    uint64_t record = 0;
    if (!choose(stacks, head, ucontext, &record))
        return 0;
    uint64_t entries = word_of(stacks, record, 1);
    size_t depth = 0;
    for (uint64_t i = 0; i < entries && i <= MAX_KERNEL_FRAMES && depth < MAX_KERNEL_FRAMES; i++) {
        pcs[depth] = word_of(stacks, record, 2 + i);
        /* The others are markers, and on ppc64le 0 stands for a frame that is none. */
        depth += pcs[depth] && pcs[depth] < (uint64_t)PERF_CONTEXT_MAX;
    }
    /* A page fault of ours may have added a record meanwhile, over this one. */
    return head_of(stacks) == head ? depth : 0;
}
