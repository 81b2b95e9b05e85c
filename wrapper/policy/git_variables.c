#include "wrapper/policy/git_variables.h"

#include "base/text.h"

enum {
    MAX_SETTINGS = 1000000
};

void git_variables_add(Policy *policy, const char *key, const char *value)
{
    List *environment = &policy->environment;
    const char *known = list_value(environment, "GIT_CONFIG_COUNT");
    uint64_t count = 0;
    if (known != NULL && !text_number(known, MAX_SETTINGS, &count))
        count = 0;
    autofree char *key_name = xasprintf("GIT_CONFIG_KEY_%ju", (uintmax_t)count);
    autofree char *value_name = xasprintf("GIT_CONFIG_VALUE_%ju", (uintmax_t)count);
    autofree char *more = xasprintf("%ju", (uintmax_t)count + 1);
    list_set(environment, key_name, key);
    list_set(environment, value_name, value);
    list_set(environment, "GIT_CONFIG_COUNT", more);
}
