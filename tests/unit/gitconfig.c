#include "wrapper/git/config.h"

#include <string.h>

#include "base/buffer.h"
#include "tests/support/test.h"

TEST(settings_are_read_as_git_reads_them)
{
    const char *const cases[][2] = {
        {"\xef\xbb\xbf[Core]\r\n\tHooksPath = a b  \r\n bare\r\n", "core.hookspath=a b|core.bare="},
        {"[includeIf \"gitdir:~/a]\\\"b/\"] path=\" x#\" ; note\n# path = no",
         "includeif.path= x#"},
        {"[a.b]\nk = one\\\n two\\t\\\\\\\"", "a.k=one two\t\\\""},
        {"[a]\nk = \"open\nl = \\", "a.k=open|a.l="},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        autolist settings = git_config_parse(cases[i][0]);
        assert_made(list_join(&settings, "|"), cases[i][1]);
    }
}

TEST(any_text_gives_well_formed_settings)
{
    static const char characters[] = "[]\"\\=#; \r\nab.-";
    for (int round = 0; round < 50000; round++) {
        autofree char *text = xcalloc(17, 1);
        for (size_t i = 0; i < 16; i++)
            text[i] = characters[test_random(sizeof characters - 1)];
        autolist settings = git_config_parse(text);
        EACH(setting, &settings)
            assert_true(strchr(*setting, '.') != NULL &&
                        strchr(*setting, '.') < strchr(*setting, '='));
    }
}
