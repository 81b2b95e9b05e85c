#include "wrapper/config/schema.h"

#include <string.h>

#include "base/buffer.h"
#include "tests/support/test.h"
#include "wrapper/config/launcher.h"

/* The first line of the refusal, or "" if the text is accepted. */
static char *refusal_of(const char *text, Layer layer)
{
    AUTO(error_free) Error error = {0};
    autoconfig config = {0};
    autojson *json = json_parse(text, strlen(text), "f", &error);
    const bool accepted = json != NULL && schema_read(json, (Origin){layer, "f"}, &config, &error);
    assert_int_equal(accepted, error.lines.count == 0);
    return xstrdup(accepted ? "" : error.lines.items[0]);
}

TEST(mistakes_are_refused_by_name)
{
    const char *const cases[][2] = {
        {"{\"blocked\": []}", "f: unknown key \"blocked\"; did you mean \"grants.blocked\"?"},
        {"{\"Grants\": {}}", "f: unknown key \"Grants\"; did you mean \"grants\"?"},
        {"{\"grants.blocked\": []}", "nested objects"},
        {"{\"grants\": {\"blocked\": [], \"blocked\": []}}", "f: duplicate key \"grants.blocked\""},
        {"{\"grants\": {\"blocked\": \".env\"}}",
         "f: \"grants.blocked\" must be a list of strings"},
        {"{\"grants\": {\"blocked\": [null]}}", "must be a list of strings"},
        {"{\"grants\": {\"blocked\": [\"$HOME/x\"]}}", "variables are not expanded"},
        {"{\"grants\": {\"blocked\": [\"a\\u0000b\"]}}", "f:1:27: a string cannot hold a NUL"},
        {"{\"grants\": {\"invisible\": []}}", "is not allowed in this file"},
        {"{\"grants\": []}", "must be an object"},
        {"{\"readOnly\": \"true\"}", "must be true or false"},
        {"{\"network\": {\"publish\": [80.5]}}", "a port is a whole number"},
        {"{\"network\": {\"deny\": [\"https://a.test/\"]}}", "write a host as"},
        {"{\"programs\": [{\"path\": \"/p\", \"writeable\": []}]}",
         "did you mean \"programs.writable\"?"},
        {"{\"programs\": [{\"path\": \"gh\"}]}", "starts with / or ~/"},
        {"{\"programs\": [{}]}", "each with a \"path\""},
        {"{\"network\": {\"mode\": \"of\"}}", "cannot be \"of\""},
        {"{\"shell\": {\"environment\": {\"A B\": \"secret\"}}}", "cannot be \"A B\":"},
        {"{\"future\": 1, \"version\": 2}", "format version 2"},
        {"{\"name\": \"B\xfcro\"}", "f:1:12: this is not UTF-8"},
        {"{\n\"name\": \"ü\" // note\n}", "f:2:13: this is not valid JSON, which has no comments"},
        {"{} {}", "f:1:4: this is not valid JSON"},
        {"[[[[[[[[[[[[[[[[[[[[", "nested too deeply"},
        {"[]", "one JSON object"},
        {" \n", "the file is empty"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        autofree char *refusal = refusal_of(cases[i][0], LAYER_LAUNCHER);
        assert_contains(refusal, cases[i][1]);
    }
}

TEST(a_damaged_file_is_read_or_refused_but_never_crashes)
{
    static const char sample[] =
        "{\"version\":1,\"name\":\"a\\\\u0000/#\",\"grants\":{\"writable\":[\"~/x\"]},"
        "\"shell\":{\"environment\":{\"A\":\"b\"}}}";
    assert_made(refusal_of(sample, LAYER_LAUNCHER), "");
    int refused = 0;
    for (int round = 0; round < 20000; round++) {
        autofree char *text = xstrdup(sample);
        for (int i = 0; i < 2; i++)
            text[test_random(sizeof sample - 1)] = sample[test_random(sizeof sample)];
        autofree char *refusal = refusal_of(text, LAYER_LAUNCHER);
        refused += *refusal != '\0';
    }
    assert_in_range(refused, 10000, 19999);
}

TEST(short_names_are_safe_file_names)
{
    assert_made(launcher_short_name("My Name"), "my-name");
    assert_made(launcher_short_name(" ../Büro ÄÖ (2)! "), "büro-äö-2");
    assert_made(launcher_short_name("/.\n"), "");
}
