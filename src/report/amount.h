/* Numbers as people read them. */
#ifndef SUREFOOT_REPORT_AMOUNT_H
#define SUREFOOT_REPORT_AMOUNT_H

#include "common/events.h"

/* A unit that suits an amount, and how many of the event's own it has. A count has "" and 1. */
struct scale {
    const char *name;
    double size;
};

/* The largest of which `amount` has at least `least`. */
struct scale scale_for(enum event_unit unit, double amount, double least);

/* "1.25 GB", "340 ms" or "12345" */
struct amount_text {
    char text[32];
};
struct amount_text amount_in(enum event_unit unit, double amount);

#endif
