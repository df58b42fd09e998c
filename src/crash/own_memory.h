/* In a process that crashes or hangs, malloc may be corrupt or locked for good. So the linker leads
 * the agent's calls of it here, with those of the few libc functions that allocate for us. One
 * thread can then run ordinary code on memory of its own. All other threads get libc's. */
#ifndef SUREFOOT_CRASH_OWN_MEMORY_H
#define SUREFOOT_CRASH_OWN_MEMORY_H

/* From now on the calling thread allocates from there, and frees nothing. */
void own_memory_begin(void);

/* Gives it all back. Nothing may still point there. */
void own_memory_end(void);

#endif
