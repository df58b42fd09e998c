#ifndef CLIENTS_CHECK_H
#define CLIENTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

/* For a step of a test's own set-up. */
#define CHECK(step) ((step) ? (void)0 : (fputs("failed: " #step "\n", stderr), _Exit(3)))

#endif
