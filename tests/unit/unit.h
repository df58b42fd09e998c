/* cmocka, after the headers that it needs. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static inline void skip_if_libc_has_no_unwind_table(void)
{
#ifndef __GLIBC__
    skip(); /* musl is built without one */
#endif
}

#endif
