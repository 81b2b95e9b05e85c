/* The profile for a real home and the real presets, as `dry` prints it on either system. */
#include "base/path.h"
#include "base/set.h"
#include "tests/support/sbpl.h"
#include "tests/support/world.h"
#include "wrapper/config/json.h"

static Sbpl *profile_for(const char *start)
{
    autofree char *script = xasprintf("scopeshelf dry %s --backend seatbelt --json", start);
    autojson *json = cJSON_Parse(ok(script));
    autolist parameters = {0};
    json_read_list(json, "parameters", &parameters);
    return sbpl_parse(json_string(json, "profile"), &parameters);
}

static const char *at(const char *in_home)
{
    const char *home = ok("cd && printf %s \"$(pwd -P)\"");
    autofree char *path = path_join(home, in_home);
    return intern(path);
}

TEST(the_zones_of_a_real_start)
{
    ok("git init -q && echo {} >~/.claude.json && mkdir ~/.claude && touch ~/.zshrc");
    autosbpl *sbpl = profile_for(". --preset claude --block .env");
    assert_true(ALLOWS(sbpl, "file-write-create", at("project/new")));
    assert_true(ALLOWS(sbpl, "file-read-data", at(".zshrc")));
    assert_true(ALLOWS(sbpl, "file-read-metadata", at("")));
    assert_false(ALLOWS(sbpl, "file-read-data", at("")));
    assert_false(ALLOWS(sbpl, "file-read-metadata", at("secret")));
    assert_false(ALLOWS(sbpl, "file-read-data", at("../neighbour/diary")));
    assert_false(ALLOWS(sbpl, "file-read-data", "/System/Volumes/Data/Users/me/.ssh/id"));
    assert_false(ALLOWS(sbpl, "file-write-create", at("project/.env")));
    assert_false(ALLOWS(sbpl, "file-write-create", at("project/.git/commondir")));
    assert_false(ALLOWS(sbpl, "file-write-unlink", at("project/.git")));
    assert_true(ALLOWS(sbpl, "file-write-create", at(".claude.json.tmp.1.2")));
    assert_true(ALLOWS(sbpl, "file-write-unlink", at(".claude.json")));
    assert_false(ALLOWS(sbpl, "file-write-create", at(".claude.json.other")));
    assert_false(ALLOWS(sbpl, "file-write-create", at(".claude/hooks/x")));
}

TEST(every_feature_gives_a_profile_that_keeps_the_keys_and_the_network_closed)
{
    ok("mkdir -p ~/Library/Keychains");
    autolist features = list_split(
        ok("scopeshelf list --presets | sed -n '/^Features/,$s/^  \\([^ ]*\\) .*/\\1/p'"), "\n");
    assert_true(features.count > 30);
    EACH(feature, &features) {
        autofree char *start = xasprintf(". --no-network --enable %s", *feature);
        autosbpl *sbpl = profile_for(start);
        assert_false(ALLOWS(sbpl, "file-read-data", at(".ssh/id")));
        assert_false(ALLOWS(sbpl, "network-bind", .address = "localhost:80"));
        assert_false(ALLOWS(sbpl, "network-outbound", .address = "localhost:80"));
    }
}

TEST(a_feature_opens_its_own_service_and_no_other)
{
    autosbpl *sbpl = profile_for(". --enable clipboard --enable process-control");
    assert_true(ALLOWS(sbpl, "mach-lookup", .name = "com.apple.pasteboard.1"));
    assert_true(ALLOWS(sbpl, "signal", .target = "others"));
    assert_true(ALLOWS(sbpl, "process-info-pidinfo", .target = "others"));
    assert_false(ALLOWS(sbpl, "mach-lookup", .name = "com.apple.SecurityServer"));
    autosbpl *reviewer = profile_for(". --enable keychain --read-only");
    assert_false(ALLOWS(reviewer, "mach-lookup", .name = "com.apple.SecurityServer"));
    put(".config/scopeshelf/presets/x.json",
        "{\"seatbelt\": {\"services\": [\"a\\\")) (allow default\"]}}");
    fails("scopeshelf dry . --preset x --backend seatbelt", 125, "a service's name has only");
}

TEST(agents_get_what_they_need_on_a_mac_and_no_more)
{
    ok("mkdir ~/.claude ~/.codex");
    autosbpl *sbpl = profile_for(". --preset claude --preset codex");
    autosbpl *plain = profile_for(".");
    assert_true(ALLOWS(sbpl, "file-write-create", at(".claude.lock")));
    assert_false(ALLOWS(plain, "file-write-create", at(".claude.lock")));
    assert_false(ALLOWS(sbpl, "file-write-create", at(".claude.tmp")));
    assert_true(ALLOWS(sbpl, "mach-lookup", .name = "com.apple.cfprefsd.agent"));
    assert_false(ALLOWS(plain, "mach-lookup", .name = "com.apple.cfprefsd.agent"));
    assert_true(ALLOWS(sbpl, "user-preference-read", .name = "com.openai.codex"));
    assert_false(ALLOWS(sbpl, "user-preference-read", .name = "com.apple.mail"));
    autofree char *shared = xasprintf("/private/tmp/claude-%s/a", ok("printf %s $(id -u)"));
    assert_false(ALLOWS(plain, "file-write-data", shared));
    assert_false(ALLOWS(plain, "file-read-data", "/opt/homebrew/var/postgresql@17/base"));
}

LINUX_TEST(temp_has_three_folders)
{
    autosbpl *sbpl = profile_for(".");
    assert_true(ALLOWS(sbpl, "file-write-create", "/private/var/folders/USER/C/NAME/mds"));
    assert_true(ALLOWS(sbpl, "file-write-create", "/private/var/folders/USER/0/NAME/a"));
    assert_false(ALLOWS(sbpl, "file-write-create", "/private/var/folders/USER/C/mds"));
}

TEST(features_reopen_what_the_base_denies)
{
    autosbpl *sbpl = profile_for(". --enable gpu --enable lldb --enable shared-memory");
    assert_true(ALLOWS(sbpl, "mach-lookup", .xpc_name = "com.apple.MTLCompilerService"));
    assert_false(ALLOWS(sbpl, "mach-lookup", .xpc_name = "com.apple.other"));
    assert_true(ALLOWS(sbpl, "mach-task-read", .target = "same-sandbox"));
    assert_false(ALLOWS(sbpl, "mach-task-read", .target = "others"));
    assert_true(ALLOWS(sbpl, "ipc-sysv-shm", 0));
}

TEST(a_pattern_blocks_later_matches_also_in_a_live_grant)
{
    autosbpl *sbpl = profile_for(
        ". --block-pattern '*.pem' --block-pattern '!public.pem' --block-pattern '/a (b)/'");
    const char *const blocked[] = {"project/key.pem", "project/deep/er/key.pem", "project/a (b)/c"};
    const char *const open[] = {"project/public.pem", "project/key.pem.txt", "project/keypem",
                                "project/node_modules/a/key.pem", "project/deep/a (b)/c"};
    for (size_t i = 0; i < COUNT(blocked); i++) {
        assert_false(ALLOWS(sbpl, "file-write-create", at(blocked[i])));
        assert_false(ALLOWS(sbpl, "file-read-data", at(blocked[i]),
                            .extension = "com.apple.app-sandbox.read"));
    }
    for (size_t i = 0; i < COUNT(open); i++)
        assert_true(ALLOWS(sbpl, "file-write-create", at(open[i])));
}

TEST(an_appended_profile_comes_last_and_never_from_a_sandbox)
{
    put("project/extra.sb",
        "\xef\xbb\xbf; Büro\r\n; old\r(allow system-fcntl (fcntl-command 6))\r\n");
    autosbpl *sbpl = profile_for(". --append-profile extra.sb");
    assert_true(ALLOWS(sbpl, "system-fcntl", .name = "6"));
    assert_false(ALLOWS(sbpl, "file-write-data", at("project/extra.sb")));
    fails("scopeshelf dry . --append-profile none.sb --backend seatbelt", 125,
          "none.sb: no such file");
    ok("scopeshelf run . -- true");
    fails("scopeshelf dry . --append-profile extra.sb --backend seatbelt", 125,
          "a sandbox could have written it");
    assert_contains(ok("scopeshelf dry . --append-profile extra.sb --backend bubblewrap"),
                    "--unshare-pid");
}

LINUX_TEST(an_appended_profile_has_no_effect_on_linux_and_cannot_undo_a_policy)
{
    put("extra.sb", "(allow default)");
    assert_contains(ok("scopeshelf dry . --append-profile ~/extra.sb"),
                    "No effect on this system: --append-profile");
    put("policy/managed.json", "{\"forbid\": [\"docker\"]}");
    fails(
        ON_MACHINE(
            "--unshare-user --uid 0 --tmpfs /etc --bind ~/policy /etc/scopeshelf") "scopeshelf dry . --append-profile ~/extra.sb --backend seatbelt",
        125, "could undo the managed policy");
}

TEST(a_real_lock_file_is_no_sibling_and_a_clone_brings_no_profile)
{
    put("gems/Gemfile", "a");
    put("gems/Gemfile.lock", "b");
    autosbpl *sbpl = profile_for(". ~/gems:ro ~/gems/Gemfile");
    assert_true(ALLOWS(sbpl, "file-write-create", at("gems/Gemfile.tmp")));
    assert_false(ALLOWS(sbpl, "file-write-data", at("gems/Gemfile.lock")));
    put_launcher("work", "{\"seatbelt\": {\"append\": [\"extra.sb\"]}}");
    fails("scopeshelf dry work .", 125, "it must start with / or ~/");
}

TEST(a_hostile_path_is_only_ever_a_parameter)
{
    ok("mkdir ~/'a\")) (allow default) ;\\\nb'");
    autosbpl *sbpl = profile_for("~/a*b");
    assert_true(ALLOWS(sbpl, "file-write-data", at("a\")) (allow default) ;\\\nb/x")));
    prints(
        "scopeshelf dry ~/a*b --backend seatbelt | grep -v '^;; -D' | grep -c 'allow default' || :",
        "0\n");
}
