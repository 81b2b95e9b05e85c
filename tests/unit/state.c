/* The names in an agent's state folder, and the keys in its settings. */
#include "wrapper/scope/state.h"

#include "base/text.h"
#include "tests/support/test.h"
#include "wrapper/config/config.h"
#include "wrapper/watch/harmless_keys.h"

TEST(a_name_is_data_if_it_or_a_folder_above_it_matches)
{
    autolist data = list_split("log *.db var/*/cache", " ");
    assert_int_equal(state_classify(&data, "log/a/b"), STATE_DATA);
    assert_int_equal(state_classify(&data, "a.db"), STATE_DATA);
    assert_int_equal(state_classify(&data, "var/a/cache/b"), STATE_DATA);
    assert_int_equal(state_classify(&data, "var/a"), STATE_ABOVE_DATA);
    assert_int_equal(state_classify(&data, "var/a/b"), STATE_UNKNOWN);
    assert_int_equal(state_classify(&data, "logs"), STATE_UNKNOWN);
    assert_int_equal(state_classify(&data, "skills/a.db"), STATE_UNKNOWN);
}

/* Claude Code 2.1.358 counts UTF-16 units, and cuts a name after 200 of them. */
TEST(projects_are_encoded_as_the_agents_do_it)
{
    assert_made(naming_encode(NAMING_DASHES, "/sub/ü.😀_a"), "-sub------a");
    assert_made(naming_encode(NAMING_PERCENT, "/a b/ü-c"), "%2Fa%20b%2F%C3%BC-c");
    assert_null(naming_encode(NAMING_MARKER ".root", "/a"));

    char name[121] = "";
    memset(name, 'x', sizeof name - 1);
    autofree char *path = xasprintf("/home/me/projects/a/%s/%s", name, name);
    autofree char *expected = xasprintf("-home-me-projects-a-%s-%.59s-cur81q", name, name);
    assert_made(naming_encode(NAMING_DASHES, path), expected);
}

static bool matters(bool is_toml, const char *before, const char *after)
{
    autolist keys = list_split("model ui.theme projects.*.trust trusted.$PWD", " ");
    autofree char *earlier = harmless_keys_remove(before, is_toml, &keys, "/a.b");
    autofree char *later = harmless_keys_remove(after, is_toml, &keys, "/a.b");
    return !text_equal(earlier, later);
}

TEST(in_json_only_the_harmless_keys_are_left_out)
{
    assert_false(matters(false, "", "{\"model\": 1, \"ui\": {\"theme\": {\"a\": 1}}, \"b\": {}}"));
    assert_false(matters(false, "{\"a\": 1, \"b\": 2}", "{\"b\": 2, \"model\": 1, \"a\": 1}"));
    assert_false(matters(false, "{}", "{\"trusted\": {\"/a.b\": true}}"));
    const char *const changes[] = {"{\"trusted\": {\"/\": true}}",
                                   "{\"ui\": {\"command\": \"a\"}}",
                                   "{\"ui\": \"a\"}",
                                   "{\"ui.theme\": 1}",
                                   "{\"a\": {\"model\": 1}}",
                                   "{\"model\\u0000x\": 1}",
                                   "{\"a\": []}",
                                   "{\"model\": 1} // a comment",
                                   "[1]"};
    for (size_t i = 0; i < COUNT(changes); i++)
        if (!matters(false, "{}", changes[i]))
            fail_msg("missed: %s", changes[i]);
}

TEST(in_toml_only_the_harmless_keys_are_left_out)
{
    assert_false(matters(true, "a = 1\n",
                         "model = 'x' # it's\na = 1\n\n# note\n[ ui ]\ntheme = [\n'a',\n]\n"
                         "[projects.\"/a.b\"]\ntrust = \"yes\"\n"));
    const char *const changes[][2] = {
        {"", "[ui]\ncommand = 1"},
        {"", "[servers.a]"},
        {"", "[[servers]]\nmodel = 1"},
        {"", "ui = {theme = 1, command = 1}"},
        {"", "[projects.a.b]\ntrust = 1"},
        {"", "[\"u\\u0069\"]\nmodel = 1"},
        {"", "model = '\\'\na = 1"},
        {"", "model = \"\"\"a\"\"\"\"\na = 1"},
        {"", "model = 1 # [ \"\na = 1"},
        {"a = '''\n'''", "a = '''\nmodel = 1\n'''"},
        {"a = \"\"\"\\\"\"\"\n\"\"\"", "a = \"\"\"\\\"\"\"\n# planted\n\"\"\""},
        {"a = 1", "[ui]\na = 1"}};
    for (size_t i = 0; i < COUNT(changes); i++)
        if (!matters(true, changes[i][0], changes[i][1]))
            fail_msg("missed: %s", changes[i][1]);
}
