/* Numbers with a unit, as options have them. */
#ifndef SUREFOOT_COMMON_QUANTITY_H
#define SUREFOOT_COMMON_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* In ns, bytes, ones and millionths. */
enum measure { MEASURE_TIME, MEASURE_SIZE, MEASURE_COUNT, MEASURE_SHARE };

struct quantity {
    const char *name;
    enum measure measure;
    const char *example;
    const char *least, *most; /* as a user would write them */
};

/* If it returns false, it has told the user why. */
bool parse_quantity(const struct quantity *kind, const char *value, uint64_t *result);

#endif
