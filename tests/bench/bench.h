/* Measures scopeshelf beside its floors and peers. docs/performance.md has the method. */
#pragma once

#include <sys/types.h>

#include <limits.h>

#include "base/list.h"
#include "tests/support/system.h"

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})
#define HOST "api.example.test"
#define KEY "sk-test-Zq81mVb0Xw7Lk2Pd9Rt4Hs6Yc3Nf5Ja"

/* What a contender prints once it is ready for input. */
#define READY "ready>"

enum {
    DOWNLOAD_BYTES = 1 << 30,
    MAX_CONTENDERS = 9,
    MAX_RUNS = 201
};

/* Runs a command once, and gives one figure. */
typedef double Gauge(const char *const *command);

typedef struct {
    const char *name;
    const char *const *command; /* left out if its program is not installed */
    const char *target;         /* in words; or NULL */
    double weights[2];          /* the target is this much of the first two contenders' figures, */
    double allowance;           /* and this much more */
    size_t runs;                /* if fewer than the measure's */
    const char *needs;          /* that program, if it is not the command's first word */
} Contender;

typedef struct {
    const char *part; /* for $ONLY */
    const char *title;
    Gauge *gauge;
    const char *unit;
    size_t runs;
    const char *prepare; /* a script; may be NULL */
    bool more_is_better;
    bool has_no_floor; /* otherwise that is the first contender */
    Contender contenders[MAX_CONTENDERS];
} Measure;

/* Ends with a NULL title. */
extern const Measure measures[];

/* The path of a git repository in the home, where every command starts. */
extern char project[PATH_MAX];

/* gauges.c */
Gauge until_exit, until_ready, printed_figure, slow_echo, idle_memory, idle_wake_ups;
double now(void);
/* Sorts the figures, and gives the one that this share of them lies below. */
double quantile(double *figures, size_t count, double share);

/* server.c: at port 80, answers a GET with 1 GiB, for /gigabit at that speed. Echoes all else. */
pid_t server_start(void);
/* Forks a server that gives each client a thread. That closes and frees its `int *`. */
pid_t serve_port(uint16_t port, void *(*serve_client)(void *descriptor));
/* tls_server.c: at port 443, wants KEY, and serves /large and /events. ~/root.pem verifies it. */
pid_t tls_server_start(void);

/* client.c: the benchmark runs a copy of itself inside, so that no start is counted. */
int client_main(char **words);
