#include "wrapper/scope/scope.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/path.h"
#include "tests/support/test.h"
#include "wrapper/mounts/plan.h"
#include "wrapper/scope/serial.h"

static Rule *add(Scope *scope, const char *path, Zone zone, Purpose purpose)
{
    autofree char *own = xstrdup(path);
    scope_add_rule(scope, &(Rule){own, zone, purpose, .file_id.kind = KIND_FOLDER});
    return &scope->rules.items[scope->rules.count - 1];
}

static Scope basic(void)
{
    Scope scope = {.name = xstrdup("n"),
                   .label = xstrdup("l"),
                   .shell = xstrdup("/s"),
                   .home = xstrdup("/h"),
                   .folder = xstrdup("/")};
    add(&scope, "/", ZONE_READ_ONLY, PURPOSE_SYSTEM);
    add(&scope, "/h", ZONE_INVISIBLE, PURPOSE_HOME);
    add(&scope, "/h/p", ZONE_WRITABLE, PURPOSE_GRANT);
    return scope;
}

#define assert_zone(path, expected) assert_int_equal(scope_decide(&scope, path).zone, expected)

TEST(the_longest_path_decides_and_then_the_later_rule)
{
    autoscope scope = basic();
    assert_zone("/usr", ZONE_READ_ONLY);
    assert_zone("/h/pq", ZONE_INVISIBLE);
    assert_zone("/h/p/x", ZONE_WRITABLE);
    add(&scope, "/h/p", ZONE_READ_ONLY, PURPOSE_GRANT);
    assert_zone("/h/p/x", ZONE_READ_ONLY);
}

TEST(no_grant_lifts_a_block)
{
    autoscope scope = basic();
    add(&scope, "/h/p/b", ZONE_BLOCKED, PURPOSE_BLOCK);
    add(&scope, "/h/p/b/deep", ZONE_WRITABLE, PURPOSE_GRANT);
    add(&scope, "/h/p/b/deep", ZONE_UNBLOCKED, PURPOSE_GRANT)->origin.layer = LAYER_FEATURE;
    assert_zone("/h/p/b/deep/x", ZONE_BLOCKED);
}

TEST(only_a_feature_opens_files_beside_private_keys)
{
    autoscope scope = basic();
    add(&scope, "/h/k", ZONE_BLOCKED, PURPOSE_PRIVATE_KEYS);
    add(&scope, "/h/k", ZONE_READ_ONLY, PURPOSE_GRANT);
    add(&scope, "/h/k", ZONE_UNBLOCKED, PURPOSE_GRANT)->origin.layer = LAYER_FEATURE;
    add(&scope, "/h/k/config", ZONE_UNBLOCKED, PURPOSE_GRANT)->origin.layer = LAYER_FEATURE;
    add(&scope, "/h/k/id", ZONE_UNBLOCKED, PURPOSE_GRANT)->origin.layer = LAYER_USER_PRESET;
    assert_zone("/h/k/config", ZONE_READ_ONLY);
    assert_zone("/h/k/id", ZONE_BLOCKED);
}

TEST(protection_shows_nothing_and_opens_to_an_exact_grant)
{
    autoscope scope = basic();
    add(&scope, "/h/rc", ZONE_PROTECTED, PURPOSE_STARTUP);
    add(&scope, "/h/p/rc", ZONE_PROTECTED, PURPOSE_STARTUP);
    add(&scope, "/h/p/binary", ZONE_PROTECTED, PURPOSE_BINARY);
    assert_zone("/h/rc", ZONE_INVISIBLE);
    assert_zone("/h/p/rc", ZONE_PROTECTED);
    add(&scope, "/h/p/rc", ZONE_WRITABLE, PURPOSE_GRANT);
    add(&scope, "/h/p/binary", ZONE_WRITABLE, PURPOSE_GRANT);
    assert_zone("/h/p/rc", ZONE_WRITABLE);
    assert_zone("/h/p/binary", ZONE_PROTECTED);
}

TEST(a_missing_path_is_guarded_only_where_the_back_end_can)
{
    autoscope scope = basic();
    add(&scope, "/h/p/env", ZONE_BLOCKED, PURPOSE_BLOCK)->file_id.kind = KIND_MISSING;
    assert_zone("/h/p/env", ZONE_WRITABLE);
    assert_non_null(scope_decide(&scope, "/h/p/env").pending);
    scope.restricts_missing = true;
    assert_zone("/h/p/env", ZONE_BLOCKED);
}

static char *random_path(void)
{
    Buffer path = {0};
    for (size_t depth = 1 + test_random(4); depth > 0; depth--)
        buffer_add(&path, (const char *[]){"/h", "/p", "/p-q"}[test_random(3)]);
    return buffer_finish(&path);
}

static MountKind top_mount(const Plan *plan, const char *path)
{
    MountKind kind = MOUNT_ROOT;
    EACH(mount, plan)
        if (mount_is_attached(mount->kind) && path_within(path, mount->path))
            kind = mount->kind;
    return kind;
}

TEST(the_mount_plan_and_the_json_copy_agree_with_the_decision)
{
    for (int round = 0; round < 2000; round++) {
        autoscope scope = basic();
        for (int i = 0; i < 8; i++) {
            autofree char *path = random_path();
            add(&scope, path, (Zone)test_random(ZONE_COUNT), PURPOSE_SECRET);
        }
        autoplan plan = plan_make(&scope, &(Session){.binary = "/b", .backend = &(BackendInfo){0}});
        autojson *json = scope_to_json(&scope);
        autoscope copy = {0};
        assert_true(scope_from_json(json, &copy));
        for (int i = 0; i < 20; i++) {
            autofree char *path = random_path();
            const Zone zone = scope_decide(&scope, path).zone;
            assert_int_equal(mount_shows_machine(top_mount(&plan, path)), zone_is_readable(zone));
            assert_int_equal(top_mount(&plan, path) == MOUNT_WRITABLE, zone_is_writable(zone));
            assert_int_equal(scope_decide(&copy, path).zone, zone);
        }
    }
}
