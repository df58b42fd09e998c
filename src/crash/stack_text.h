/* Prints the stacks of a snapshot for people to read. */
#ifndef SUREFOOT_CRASH_STACK_TEXT_H
#define SUREFOOT_CRASH_STACK_TEXT_H

#include "crash/page.h"
#include "crash/snapshot.h"

/* As in: "main" #1, tid 4242 */
void print_thread(struct page *page, const struct thread_tag *tag);

/* One line for each frame, innermost first. Recursion is folded. */
void print_stack(struct page *page, struct snapshot *snapshot, entry_id id);

/* Threads with the same state and stack come together, and running ones first. */
void print_groups(struct page *page, struct snapshot *snapshot);

#endif
