#include "wrapper/scope/network.h"

#include "tests/support/test.h"

TEST(a_rule_covers_only_narrower_ones)
{
    const char *const covered[][2] = {{"a.test", "A.test"},
                                      {"a.test", "a.test:443"},
                                      {"*.a.test", "b.a.test"},
                                      {"*.a.test", "*.b.a.test"},
                                      {"[::1]:22", "[::1]:22"}};
    const char *const apart[][2] = {{"a.test", "a.test:22"},
                                    {"*.a.test", "a.test"},
                                    {"*.a.test", "evila.test"},
                                    {"b.a.test", "*.a.test"},
                                    {"a.test:443", "a.test"}};
    for (size_t i = 0; i < COUNT(covered); i++)
        assert_true(network_rule_covers(covered[i][0], covered[i][1]));
    for (size_t i = 0; i < COUNT(apart); i++)
        assert_false(network_rule_covers(apart[i][0], apart[i][1]));
}

TEST(users_layers_override_each_other_and_the_rest_only_tighten)
{
    autoconfig config = {0};
    autoscope scope = {0};
    config_add(&config, KEY_NETWORK_MODE, "off", (Origin){LAYER_SETTINGS});
    config_add(&config, KEY_NETWORK_MODE, "open", (Origin){LAYER_LAUNCHER});
    network_resolve(&config, &scope);
    assert_int_equal(scope.network, NETWORK_OPEN);
    config_add(&config, KEY_NETWORK_MODE, "filter", (Origin){LAYER_PROJECT});
    config_add(&config, KEY_NETWORK_MODE, "open", (Origin){LAYER_MANAGED});
    network_resolve(&config, &scope);
    assert_int_equal(scope.network, NETWORK_FILTER);
}
