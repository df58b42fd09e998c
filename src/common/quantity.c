#include "common/quantity.h"

#include <string.h>

#include "common/message.h"

static const struct {
    const char *form, *list;
    struct unit {
        const char *suffix;
        double size;
    } units[8]; /* ends with a NULL suffix */
} measures[] = {
    [MEASURE_TIME] = {"a number and a unit",
                      " (the units are ns, us, ms, s, m, h and d)",
                      {{"ns", 1},
                       {"us", 1e3},
                       {"ms", 1e6},
                       {"s", 1e9},
                       {"m", 60e9},
                       {"h", 3600e9},
                       {"d", 86400e9}}},
    [MEASURE_SIZE] = {"a number and a unit",
                      " (the units are k, m and g)",
                      {{"k", 1 << 10}, {"m", 1 << 20}, {"g", 1 << 30}}},
    [MEASURE_COUNT] = {"a whole number", "", {{"", 1}}},
    [MEASURE_SHARE] = {"a number and '%'", "", {{"%", 1e4}}},
};

/* Reads digits with an optional fraction. strtod() would obey the host's locale. */
static const char *read_decimal(const char *text, double *number)
{
    double scale = 1;
    for (*number = 0; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (*text - '0');
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9'; text++)
            *number += (*text - '0') * (scale /= 10);
    return text;
}

/* Negative if `text` has another form. */
static double amount_of(const char *text, enum measure measure)
{
    double number;
    const char *suffix = read_decimal(text, &number);
    if (suffix == text || (measure == MEASURE_COUNT && strchr(text, '.')))
        return -1;
    if (number == 0 && !*suffix) /* it is the same in every unit */
        return 0;
    for (const struct unit *unit = measures[measure].units; unit->suffix; unit++)
        if (strcasecmp(unit->suffix, suffix) == 0)
            return number * unit->size;
    return -1;
}

bool parse_quantity(const struct quantity *kind, const char *value, uint64_t *result)
{
    double amount = amount_of(value, kind->measure);
    if (amount < 0)
        return complain("%s '%s' needs %s, such as %s%s", kind->name, value,
                        measures[kind->measure].form, kind->example, measures[kind->measure].list);
    if (amount + 0.5 < amount_of(kind->least, kind->measure) ||
        amount - 0.5 >= amount_of(kind->most, kind->measure))
        return complain("%s '%s' is out of range: use %s to %s", kind->name, value, kind->least,
                        kind->most);
    *result = (uint64_t)(amount + 0.5);
    return true;
}
