/* Numbers the distinct runs of bytes that it is shown, from 1. All zeros is an empty table. */
#ifndef SUREFOOT_JFR_INTERN_H
#define SUREFOOT_JFR_INTERN_H

#include "jfr/encode.h"

struct jfr_intern_table {
    struct htab *members;
    uint64_t count;
};

/* 0 if memory has run out, here or in `key`. A new key raises the table's count. */
uint64_t jfr_intern(struct jfr_intern_table *table, const struct jfr_buffer *key);

void jfr_intern_clear(struct jfr_intern_table *table);

#endif
