#include "wrapper/scope/domain.h"

#include "tests/support/test.h"

TEST(a_domain_is_offered_unless_strangers_share_it)
{
    const char *const cases[][2] = {
        {"api.example.com", "example.com"},
        {"a.b.example.co.uk", "example.co.uk"},
        {"someone.github.io", "-"},
        {"bucket.s3.amazonaws.com", "-"},
        {"sts.amazonaws.com", "-"},
        {"site.pages.dev", "-"},
        {"a.ngrok-free.app", "-"},
        {"192.0.2.1.nip.io", "-"},
        {"198.51.100.1", "-"},
        {"co.uk", "-"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Target host;
        Target domain;
        assert_true(target_parse(cases[i][0], &host));
        assert_string_equal(domain_of(&host, &domain) ? domain.name : "-", cases[i][1]);
    }
}
