/* cmocka with its prerequisites, and tests that register themselves. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/embedded.h"
#include "tests/support/system.h"

/* The product has a fail() of its own. */
#undef fail
#undef fail_msg
#define fail_msg(format, ...)                                                                      \
    (print_error("ERROR: " format "\n", __VA_ARGS__), _fail(__FILE__, __LINE__))

void test_register(const char *name, CMUnitTestFunction function);
/* Takes a test out of this run, if this program has it, and says why. */
void test_exclude(const char *name, const char *reason);
/* Runs the tests whose names match the pattern in $ONLY, or all. */
int test_run_all(CMFixtureFunction setup, CMFixtureFunction teardown);

#define TEST_IF(applies, name)                                                                     \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        if (applies)                                                                               \
            test_register(#name, name);                                                            \
    }                                                                                              \
    static void name(void **state __attribute__((unused)))

#define TEST(name) TEST_IF(true, name)
/* These compile on both systems, and run on one. */
#define LINUX_TEST(name) TEST_IF(!ON_MACOS, name)
#define MACOS_TEST(name) TEST_IF(ON_MACOS, name)

/* The files in tests/support/files. */
extern const Embedded support_files[];

void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
/* Compares and frees a result. */
void assert_made(char *made, const char *expected);

/* A number below `bound`, from a fixed seed. */
size_t test_random(size_t bound);
