#include "report/amount.h"

#include <stdio.h>

struct scale scale_for(enum event_unit unit, double amount, double least)
{
    static const struct scale scales[][6] = {
        [UNIT_SAMPLES] = {{"", 1}},
        [UNIT_BYTES] = {{"B", 1}, {"KB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}, {"TB", 0x1p40}},
        [UNIT_NANOSECONDS] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}},
        [UNIT_EVENTS] = {{"", 1}},
    };
    const struct scale *scale = scales[unit];
    while (scale[1].name && amount >= least * scale[1].size)
        scale++;
    return *scale;
}

struct amount_text amount_in(enum event_unit unit, double amount)
{
    struct amount_text result;
    struct scale scale = scale_for(unit, amount, 1);
    double number = amount / scale.size;
    snprintf(result.text, sizeof result.text,
             number < 100 && scale.size > 1 ? "%.3g%s%s" : "%.0f%s%s", number,
             unit == UNIT_BYTES || unit == UNIT_NANOSECONDS ? " " : "", scale.name);
    return result;
}
