#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

static struct {
    struct CMUnitTest *items;
    size_t count;
} tests;

void test_register(const char *name, CMUnitTestFunction function)
{
    PUSH(&tests, (struct CMUnitTest){.name = name, .test_func = function});
}

void test_exclude(const char *name, const char *reason)
{
    size_t kept = 0;
    EACH(test, &tests) {
        if (strcmp(test->name, name) == 0)
            print_message("[ EXCLUDED ] %s: %s\n", name, reason);
        else
            tests.items[kept++] = *test;
    }
    tests.count = kept;
}

int test_run_all(CMFixtureFunction setup, CMFixtureFunction teardown)
{
    EACH(test, &tests) {
        test->setup_func = setup;
        test->teardown_func = teardown;
    }
    cmocka_set_test_filter(getenv("ONLY"));
    return _cmocka_run_group_tests("tests", tests.items, tests.count, NULL, NULL) != 0;
}

void assert_contains(const char *text, const char *part)
{
    if (strstr(text, part) == NULL)
        fail_msg("expected \"%s\" in:\n%s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part) != NULL)
        fail_msg("did not expect \"%s\" in:\n%s", part, text);
}

void assert_made(char *made, const char *expected)
{
    assert_string_equal(made, expected);
    free(made);
}

size_t test_random(size_t bound)
{
    static uint64_t state = 0x5c09e5e1f;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % bound;
}
