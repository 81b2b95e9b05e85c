/* The published JSON Schema and the manual's example say what the program does. */
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "tests/support/test.h"
#include "wrapper/check/attempts.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/schema.h"

#define IN_FILES                                                                                   \
    (1U << LAYER_SETTINGS | 1U << LAYER_LAUNCHER | 1U << LAYER_PROJECT | 1U << LAYER_MANAGED)

static const char *const types[] = {
    [SHAPE_TEXT] = "string",
    [SHAPE_NUMBER] = "integer",
    [SHAPE_SWITCH] = "boolean",
    [SHAPE_TEXTS] = "array of string",
    [SHAPE_NUMBERS] = "array of integer",
    [SHAPE_VARIABLES] = "object",
    [SHAPE_NAMED_LISTS] = "object",
    [SHAPE_PROGRAMS] = "array of object",
    [SHAPE_SECRETS] = "array of object",
};

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static void describe(const cJSON *schema, const cJSON *node, const char *name, List *lines)
{
    const cJSON *items = member(node, "items");
    if (json_string(items, "$ref") != NULL)
        items = member(member(schema, "$defs"), json_string(items, "$ref") + strlen("#/$defs/"));
    if (member(node, "properties") == NULL) {
        list_take(lines, xasprintf("%s: %s%s%s", name, json_string(node, "type"),
                                   items ? " of " : "", items ? json_string(items, "type") : ""));
        return;
    }
    assert_true(cJSON_IsFalse(member(node, "additionalProperties")));
    for (const cJSON *child = member(node, "properties")->child; child != NULL;
         child = child->next) {
        autofree char *inner = xasprintf("%s%s%s", name, *name ? "." : "", child->string);
        describe(schema, child, inner, lines);
    }
}

TEST(the_schema_has_exactly_the_programs_keys_types_and_modes)
{
    AUTO(error_free) Error error = {0};
    autojson *schema = json_read(SOURCE "/docs/scopeshelf.schema.json", &error);
    autolist published = {0};
    autolist known = {0};
    describe(schema, schema, "", &published);
    for (Key key = 0; key < KEY_COUNT; key++)
        if (keys[key].layers & IN_FILES)
            list_take(&known, xasprintf("%s: %s", keys[key].name, types[keys[key].shape]));
    list_sort(&published);
    list_sort(&known);
    autofree char *expected = list_join(&known, "\n");
    assert_made(list_join(&published, "\n"), expected);

    const cJSON *modes = member(
        member(member(member(member(schema, "properties"), "network"), "properties"), "mode"),
        "enum");
    assert_int_equal(cJSON_GetArraySize(modes), 3);
    for (const cJSON *mode = modes->child; mode != NULL; mode = mode->next)
        assert_null(schema_objection(KEY_NETWORK_MODE, mode->valuestring, LAYER_LAUNCHER));
}

TEST(the_manual_maps_every_attempt_to_a_promise)
{
    autofree char *manual = file_read(SOURCE "/docs/enforcement.md", JSON_MAX_BYTES, NULL);
    autolist pieces = list_split(strstr(manual, "## Promises"), "`");
    for (const Area *area = areas; area->heading != NULL; area++) {
        for (const Attempt *attempt = area->attempts; attempt->name != NULL; attempt++) {
            bool named = false;
            EACH(piece, &pieces)
                named |= fnmatch(*piece, attempt->name, 0) == 0;
            if (!named)
                fail_msg("%s is not in the manual", attempt->name);
        }
    }
}

TEST(the_manuals_launcher_is_valid_and_uses_every_key)
{
    autofree char *manual = file_read(SOURCE "/docs/configuration.md", JSON_MAX_BYTES, NULL);
    const char *example = strstr(manual, "```json\n") + strlen("```json\n");
    autofree char *text = xstrndup(example, strstr(example, "```") - example);
    AUTO(error_free) Error error = {0};
    autoconfig config = {0};
    autojson *json = json_parse(text, strlen(text), "example", &error);
    assert_true(schema_read(json, (Origin){LAYER_LAUNCHER, "example"}, &config, &error));
    for (Key key = KEY_VERSION; key < KEY_COUNT; key++)
        if (keys[key].layers & 1U << LAYER_LAUNCHER && config_last(&config, key) == NULL)
            fail_msg("the example lacks %s", keys[key].name);
}
