#pragma once

#include <stddef.h>

#include "tests/support/system.h"

enum {
    MOST_RUNS = 301
};

typedef struct {
    const char *name;
    const char *const *command;
    double milliseconds[MOST_RUNS];
} Contender;

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

double now(void);
double time_command(const char *const *command);
void prepare(const char *script);
void measure(const char *what, Contender *contenders, size_t count, size_t runs);

/* `srt` is its path, or NULL. */
void measure_network(const char *scopeshelf, const char *bench, const char *srt);

/* The benchmark runs a copy of itself as the client. */
#define CLIENT_COMMAND "--client"
int run_client(const char *task);
