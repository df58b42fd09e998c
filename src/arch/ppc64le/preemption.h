/* How code leaves when the JVM has frozen its thread. See arch/continuation_code.h. */
#ifndef SF_ARCH_PREEMPTION_H
#define SF_ARCH_PREEMPTION_H

#include "safe/reader.h"

/* The field that has been cleared, if the instruction at `pc` is the return that leaves; or 0. */
uint32_t sf_preempted_field(sf_reader *reader, uintptr_t pc);

#endif
