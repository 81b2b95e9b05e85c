/* A fuzz target runs under libFuzzer with `./dev fuzz`, and under fuzz_main.c in every test run. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/list.h"

/* What inputs are put together from. Ends with NULL. */
extern const char *const fuzz_pieces[];

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))
