#include "hotspot/thread_list.h"

enum { MAX_THREADS = 1 << 20 };

static uintptr_t current_head(void)
{
    return sf_word_at(sf_vm.thread_list.linked ? sf_vm.thread_list.linked
                                               : sf_vm.thread_list.snapshot);
}

sf_thread_cursor sf_thread_list_open(sf_reader *reader)
{
    sf_reader_forget(reader);
    uintptr_t head = current_head();
    if (sf_vm.thread_list.linked)
        return (sf_thread_cursor){head, head, MAX_THREADS};
    int32_t count = sf_read_int(reader, head + sf_vm.thread_list.length);
    return (sf_thread_cursor){sf_read_word(reader, head + sf_vm.thread_list.array), head,
                              count < MAX_THREADS ? count : MAX_THREADS};
}

bool sf_thread_list_was_replaced(const sf_thread_cursor *cursor)
{
    atomic_thread_fence(memory_order_acquire); /* after the reads that it vouches for */
    return current_head() != cursor->head;
}

uintptr_t sf_thread_list_next(sf_reader *reader, sf_thread_cursor *cursor)
{
    uintptr_t at = cursor->next;
    if (!at || cursor->left <= 0)
        return 0;
    cursor->left--;
    if (sf_vm.thread_list.linked) {
        cursor->next = sf_read_word(reader, at + sf_vm.thread.next);
        return at;
    }
    cursor->next += SF_WORD;
    return sf_read_word(reader, at);
}

/* A new thread goes to the head of the linked list, or to the end of the array. */
uintptr_t sf_oldest_thread(sf_reader *reader)
{
    sf_thread_cursor cursor = sf_thread_list_open(reader);
    uintptr_t oldest = sf_thread_list_next(reader, &cursor);
    for (uintptr_t next; sf_vm.thread_list.linked && (next = sf_thread_list_next(reader, &cursor));)
        oldest = next;
    return oldest;
}
