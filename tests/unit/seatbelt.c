#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/support/sbpl.h"
#include "tests/support/test.h"
#include "wrapper/seatbelt/extensions.h"
#include "wrapper/seatbelt/mend.h"
#include "wrapper/seatbelt/profile.h"

#define TEMP "/private/var/folders/xy/T/ss1"

#ifdef __SANITIZE_ADDRESS__
#define RANDOM_SCOPES 300
#else
#define RANDOM_SCOPES 3000
#endif

static Rule *add(Scope *scope, const char *path, Zone zone, Purpose purpose)
{
    autofree char *own = xstrdup(path);
    scope_add_rule(scope, &(Rule){own, zone, purpose, .file_id.kind = KIND_FOLDER});
    return &scope->rules.items[scope->rules.count - 1];
}

static Scope on_a_mac(Network network)
{
    Scope scope = {.home = xstrdup("/Users/me"),
                   .network = network,
                   .gate_port = 50000,
                   .restricts_missing = true};
    add(&scope, "/", ZONE_READ_ONLY, PURPOSE_SYSTEM);
    add(&scope, "/dev", ZONE_PRIVATE, PURPOSE_KERNEL);
    add(&scope, "/private/tmp", ZONE_WRITABLE, PURPOSE_TEMP);
    add(&scope, "/private/var/folders", ZONE_INVISIBLE, PURPOSE_SHARED);
    add(&scope, TEMP, ZONE_PRIVATE, PURPOSE_TEMP);
    add(&scope, "/Users", ZONE_INVISIBLE, PURPOSE_SHARED);
    add(&scope, "/Users/me/.ssh", ZONE_BLOCKED, PURPOSE_PRIVATE_KEYS);
    add(&scope, "/Users/me/app", ZONE_WRITABLE, PURPOSE_WORKSPACE);
    add(&scope, "/Users/me/app/.git/hooks", ZONE_PROTECTED, PURPOSE_GIT);
    add(&scope, "/Users/me/app/.env", ZONE_BLOCKED, PURPOSE_BLOCK)->file_id.kind = KIND_MISSING;
    return scope;
}

static Sbpl *compile(const Scope *scope)
{
    AUTO(error_free) Error error = {0};
    autoprofile profile = {0};
    assert_true(profile_make(scope, &profile, &error));
    return sbpl_parse(profile.text, &profile.parameters);
}

static char *random_path(void)
{
    static const char *const names[] = {"/h", "/p", "/p.tmp", "/p.tmp2", "/p-q", "/\") (x \\"};
    Buffer path = {0};
    for (size_t depth = 1 + test_random(4); depth > 0; depth--)
        buffer_add(&path, names[test_random(test_random(2) ? 2 : COUNT(names))]);
    return buffer_finish(&path);
}

static Scope random_scope(void)
{
    static const Purpose purposes[] = {PURPOSE_SECRET,  PURPOSE_BLOCK,  PURPOSE_PRIVATE_KEYS,
                                       PURPOSE_STORAGE, PURPOSE_BINARY, PURPOSE_GRANT};
    Scope scope = {.home = xstrdup("/h"), .restricts_missing = true};
    add(&scope, "/", ZONE_READ_ONLY, PURPOSE_SYSTEM);
    add(&scope, "/h", ZONE_INVISIBLE, PURPOSE_HOME);
    for (size_t count = test_random(14); count > 0; count--) {
        autofree char *path = random_path();
        const Zone zone = (Zone)test_random(ZONE_COUNT);
        const bool is_sibling = zone == ZONE_WRITABLE && text_ends(path, ".tmp") && test_random(2);
        Rule *rule = add(&scope, path, zone,
                         is_sibling ? PURPOSE_SIBLING : purposes[test_random(COUNT(purposes))]);
        rule->origin.layer = test_random(2) ? LAYER_FEATURE : LAYER_LAUNCHER;
        rule->file_id.kind = (FileKind)test_random(KIND_COUNT);
    }
    return scope;
}

static bool may_write(const Scope *scope, const char *path)
{
    const Zone zone = scope_decide(scope, path).zone;
    return zone_is_writable(zone) || zone == ZONE_PRIVATE;
}

static bool may_read(const Scope *scope, const char *path)
{
    return zone_is_readable(scope_decide(scope, path).zone) || may_write(scope, path);
}

static bool has_rule_within(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (path_within(rule->path, path))
            return true;
    return false;
}

static void compare(const Scope *scope, const Sbpl *sbpl, const char *path)
{
    const bool reads = may_read(scope, path);
    const bool writes = may_write(scope, path);
    assert_int_equal(ALLOWS(sbpl, "file-read-data", path), reads);
    assert_int_equal(ALLOWS(sbpl, "process-exec", path), reads);
    assert_int_equal(ALLOWS(sbpl, "file-write-data", path), writes);
    assert_int_equal(ALLOWS(sbpl, "file-link", path), writes);
    assert_int_equal(ALLOWS(sbpl, "file-clone", path), writes);
    if (!has_rule_within(scope, path) || !writes) {
        assert_int_equal(ALLOWS(sbpl, "file-write-create", path), writes);
        assert_int_equal(ALLOWS(sbpl, "file-write-unlink", path), writes);
    }
    if (!has_rule_within(scope, path)) {
        assert_int_equal(ALLOWS(sbpl, "file-read-metadata", path), reads);
        assert_int_equal(ALLOWS(sbpl, "file-test-existence", path), reads);
    }
    if (reads && !writes)
        assert_string_equal(ERRNO(sbpl, "file-clone", path), "ENOTSUP");

    autofree char *above = xstrdup(path);
    while (!text_equal(above, "/")) {
        path_ascend(above);
        assert_true(!reads || ALLOWS(sbpl, "file-read-metadata", above));
        assert_true(!reads || ALLOWS(sbpl, "file-test-existence", above));
        assert_true(!reads || !text_equal(ERRNO(sbpl, "file-read-data", above), "ENOENT"));
        /* Otherwise a rename would carry the path out from under its rule. */
        assert_true(writes || !ALLOWS(sbpl, "file-write-unlink", above));
        assert_true(writes || !ALLOWS(sbpl, "file-write-create", above));
    }
}

TEST(the_profile_agrees_with_the_decision_for_random_scopes)
{
    for (int round = 0; round < RANDOM_SCOPES; round++) {
        autoscope scope = random_scope();
        autosbpl *sbpl = compile(&scope);
        EACH(rule, &scope.rules)
            compare(&scope, sbpl, rule->path);
        for (int i = 0; i < 12; i++) {
            autofree char *path = random_path();
            compare(&scope, sbpl, path);
        }
    }
}

static void compare_live(const Scope *next, const Sbpl *sbpl, const List *held, const char *path)
{
    const bool reads = may_read(next, path);
    assert_int_equal(ALLOWS(sbpl, "file-read-data", path, .held = held), reads);
    assert_int_equal(ALLOWS(sbpl, "file-write-data", path, .held = held), may_write(next, path));
    assert_int_equal(ALLOWS(sbpl, "file-link", path, .held = held), may_write(next, path));
    if (!has_rule_within(next, path))
        assert_int_equal(ALLOWS(sbpl, "file-read-metadata", path, .held = held), reads);
    autofree char *above = xstrdup(path);
    while (!text_equal(above, "/")) {
        path_ascend(above);
        assert_true(may_write(next, path) ||
                    !ALLOWS(sbpl, "file-write-unlink", above, .held = held));
    }
}

TEST(extensions_give_exactly_the_next_scope_or_are_refused)
{
    int possible = 0;
    for (int round = 0; round < RANDOM_SCOPES; round++) {
        autoscope start = random_scope();
        autoscope next = scope_copy_paths(&start);
        for (size_t count = 1 + test_random(3); count > 0; count--) {
            static const Zone zones[] = {ZONE_READ_ONLY, ZONE_READ_ONLY, ZONE_WRITABLE,
                                         ZONE_WRITABLE,  ZONE_PROTECTED, ZONE_INVISIBLE};
            autofree char *path = random_path();
            add(&next, path, zones[test_random(COUNT(zones))], PURPOSE_GRANT);
        }
        autolist held = {0};
        if (!extensions_choose(&start, &next, &held) || held.count == 0)
            continue;
        possible++;
        autosbpl *sbpl = compile(&start);
        EACH(rule, &next.rules)
            compare_live(&next, sbpl, &held, rule->path);
        for (int i = 0; i < 12; i++) {
            autofree char *path = random_path();
            compare_live(&next, sbpl, &held, path);
        }
    }
    assert_true(possible > RANDOM_SCOPES / 10);
}

TEST(a_blocked_path_stays_blocked_in_an_extension_and_the_way_to_it_opens)
{
    autoscope start = on_a_mac(NETWORK_OFF);
    add(&start, "/Users/me/docs/a/keys", ZONE_BLOCKED, PURPOSE_BLOCK);
    autosbpl *sbpl = compile(&start);
    autoscope next = scope_copy_paths(&start);
    Rule *grant = add(&next, "/Users/me/docs/a", ZONE_READ_ONLY, PURPOSE_GRANT);
    autolist held = {0};
    assert_true(extensions_choose(&start, &next, &held));
    assert_true(ALLOWS(sbpl, "file-read-data", "/Users/me/docs/a/b", .held = &held));
    assert_false(ALLOWS(sbpl, "file-read-data", "/Users/me/docs/a/keys/b", .held = &held));
    assert_true(ALLOWS(sbpl, "file-read-metadata", "/Users/me/docs", "DIRECTORY", .held = &held));
    assert_false(ALLOWS(sbpl, "file-read-data", "/Users/me/docs", "DIRECTORY", .held = &held));
    assert_false(ALLOWS(sbpl, "file-read-metadata", "/Users/me/docs/file", .held = &held));
    assert_false(ALLOWS(sbpl, "file-issue-extension", "/Users/me/app"));
    assert_false(
        ALLOWS(sbpl, "file-write-data", "/Users/me/.ssh/id", .extension = EXTENSION_WRITE));

    grant->zone = ZONE_WRITABLE;
    assert_false(extensions_choose(&start, &next, &held));
    *grant = (Rule){grant->path, ZONE_READ_ONLY, .purpose = PURPOSE_SERVICE};
    assert_false(extensions_choose(&start, &next, &held));
}

TEST(what_is_hidden_seems_absent_but_a_block_and_a_folder_on_the_way_do_not)
{
    autoscope scope = on_a_mac(NETWORK_OFF);
    autosbpl *sbpl = compile(&scope);
    assert_string_equal(ERRNO(sbpl, "file-read-data", "/Users/me/.curlrc"), "ENOENT");
    assert_string_equal(ERRNO(sbpl, "file-test-existence", "/Users/me/.ssh"), "ENOENT");
    assert_string_equal(ERRNO(sbpl, "file-read-data", "/Users/me"), "EPERM");
    assert_string_equal(ERRNO(sbpl, "file-read-metadata", "/Users/me/app/.env"), "EPERM");
    assert_string_equal(ERRNO(sbpl, "file-clone", "/Users/me/app", "DIRECTORY"), "ENOTSUP");
    assert_true(ALLOWS(sbpl, "file-test-existence", "/var/folders/xy/T/ss1"));
    assert_true(ALLOWS(sbpl, "file-test-existence", "/dev/null"));
}

static const char *refused_text;

static bool accepts(const Profile *profile)
{
    return strstr(profile->text, refused_text) == NULL;
}

static size_t count_denials(const char *text)
{
    size_t count = 0;
    for (; (text = strstr(text, "\n(deny ")) != NULL; text++)
        count++;
    return count;
}

TEST(whichever_line_is_refused_no_denial_is_left_out)
{
    autoscope scope = on_a_mac(NETWORK_OPEN);
    AUTO(error_free) Error error = {0};
    autoprofile whole = {0};
    assert_true(profile_make(&scope, &whole, &error));
    autolist lines = list_split(whole.text, "\n");
    size_t mended = 0;
    EACH(line, &lines) {
        autoprofile profile = {0};
        autolist left_out = {0};
        refused_text = *line;
        if (**line == ';' || !profile_make(&scope, &profile, &error) ||
            !profile_mend(&profile, accepts, &left_out, &error))
            continue;
        mended++;
        assert_true(left_out.count > 0 && accepts(&profile));
        assert_int_equal(count_denials(profile.text), count_denials(whole.text));
        autosbpl *sbpl = sbpl_parse(profile.text, &profile.parameters);
        assert_false(ALLOWS(sbpl, "file-read-data", "/Users/me/.ssh/id"));
        assert_true(ALLOWS(sbpl, "file-write-data", "/Users/me/app/a"));
    }
    assert_true(mended > 30 && error.lines.count > 10);
}

TEST(the_evaluator_follows_seatbelts_precedence)
{
    autosbpl *sbpl = sbpl_parse(
        "(version 1) (deny default) (allow file-read-metadata)"
        "(allow file-read-data (subpath \"/a\")) (deny file-read* (subpath \"/\"))"
        "(allow file-write* (subpath \"/a\")) (deny file-write* (subpath \"/a/b\")) (allow file-write*)",
        NULL);
    assert_true(ALLOWS(sbpl, "file-read-metadata", "/x"));
    assert_true(ALLOWS(sbpl, "file-read-data", "/a/x"));
    assert_false(ALLOWS(sbpl, "file-read-data", "/ab"));
    assert_false(ALLOWS(sbpl, "file-write-data", "/a/b/c"));
    assert_true(ALLOWS(sbpl, "file-write-data", "/x"));
    assert_true(ALLOWS(sbpl, "process-info-pidinfo", .target = "others"));
    assert_false(ALLOWS(sbpl, "lsopen", 0));
}

TEST(nothing_outside_can_be_started_signalled_or_asked)
{
    static const char *const services[] = {"com.apple.SecurityServer", "com.apple.pasteboard.1",
                                           "com.apple.coreservices.launchservicesd",
                                           "com.apple.coreservices.appleevents",
                                           "com.apple.siri.VoiceShortcuts.xpc"};
    static const char *const operations[] = {
        "lsopen",         "appleevent-send",      "job-creation",           "user-preference-write",
        "signal",         "process-info-pidinfo", "process-info-pidfdinfo", "mach-priv-task-port",
        "mach-task-name", "mach-task-read",       "mach-task-inspect",      "nvram-get",
        "system-sched",   "ipc-sysv-shm"};
    autoscope scope = on_a_mac(NETWORK_OPEN);
    autosbpl *sbpl = compile(&scope);
    for (size_t i = 0; i < COUNT(services); i++)
        assert_false(ALLOWS(sbpl, "mach-lookup", .name = services[i]));
    for (size_t i = 0; i < COUNT(operations); i++)
        assert_false(ALLOWS(sbpl, operations[i], .target = "others"));
    assert_false(ALLOWS(sbpl, "mach-lookup", .xpc_name = "com.apple.a"));
    assert_true(ALLOWS(sbpl, "system-sched", .target = "same-sandbox"));
    assert_true(ALLOWS(sbpl, "file-ioctl", "/Users/me/app/a", .name = "2147772030"));
    assert_true(ALLOWS(sbpl, "signal", .target = "same-sandbox"));
    assert_true(ALLOWS(sbpl, "process-info-pidinfo", .target = "same-sandbox"));
    assert_true(ALLOWS(sbpl, "sysctl-read", .name = "hw.ncpu"));
    assert_false(ALLOWS(sbpl, "sysctl-read", .name = "kern.procargs2"));
    assert_false(ALLOWS(sbpl, "sysctl-read", .name = "kern.proc.all"));
    assert_false(ALLOWS(sbpl, "system-fcntl", .name = "6"));
    assert_false(ALLOWS(sbpl, "ipc-posix-shm-write-data", .name = "apple.shm.notification_center"));
    assert_false(ALLOWS(sbpl, "file-clone", "/Users/me/app", .type = "DIRECTORY"));
}

TEST(only_its_own_terminals_and_sockets_are_open)
{
    autoscope scope = on_a_mac(NETWORK_OPEN);
    autosbpl *sbpl = compile(&scope);
    assert_true(
        ALLOWS(sbpl, "file-write-data", "/dev/ttys003", .extension = "com.apple.sandbox.pty"));
    assert_false(ALLOWS(sbpl, "file-write-data", "/dev/ttys003"));
    assert_false(ALLOWS(sbpl, "file-read-data", "/dev/ttys003"));
    assert_false(ALLOWS(sbpl, "file-read-data", "/dev/rdisk0"));
    assert_true(ALLOWS(sbpl, "file-ioctl", "/dev/tty"));
    assert_false(ALLOWS(sbpl, "file-ioctl", "/dev/tty", .name = "2147578994"));

    assert_true(ALLOWS(sbpl, "network-bind", TEMP "/tmux-501/default"));
    assert_true(ALLOWS(sbpl, "network-outbound", TEMP "/tmux-501/default"));
    assert_false(ALLOWS(sbpl, "network-outbound", "/private/tmp/com.apple.launchd.x/Listeners"));
    assert_false(ALLOWS(sbpl, "network-outbound", "/Users/me/app/.git/fsmonitor--daemon.ipc"));
    assert_true(ALLOWS(sbpl, "file-write-data", "/private/tmp/x"));
    assert_false(ALLOWS(sbpl, "file-write-data", "/private/tmp/x", .type = "FIFO"));
    assert_false(ALLOWS(sbpl, "file-read-data", "/private/tmp/x", .type = "FIFO"));
    assert_false(ALLOWS(sbpl, "file-write-unlink", "/private/tmp/x", .type = "SOCKET"));
    assert_false(ALLOWS(sbpl, "file-write-unlink", "/private/tmp/x", .type = "DIRECTORY"));
}

TEST(the_gate_reaches_the_network_and_can_neither_write_nor_start_a_program)
{
    autoprofile profile = profile_for_gate("/Users/me/bin/scopeshelf");
    autosbpl *sbpl = sbpl_parse(profile.text, &profile.parameters);
    assert_true(ALLOWS(sbpl, "network-outbound", .address = "example.com:443"));
    assert_true(ALLOWS(sbpl, "process-exec", "/Users/me/bin/scopeshelf"));
    assert_false(ALLOWS(sbpl, "process-exec", "/bin/sh"));
    assert_false(ALLOWS(sbpl, "process-fork", 0));
    assert_false(ALLOWS(sbpl, "file-write-create", "/private/tmp/x"));
    assert_false(ALLOWS(sbpl, "file-read-data", "/Users/me/.ssh/id"));
}

TEST(the_temp_folder_has_a_short_spelling)
{
    BackendInfo backend = seatbelt_backend_info("/private/var/folders/USER/T", "NAME", 501);
    assert_string_equal(list_value(&backend.variables, "TMPDIR"), "/var/folders/USER/T/NAME");
    backend_info_free(&backend);
}

TEST(the_three_network_modes)
{
    for (Network mode = 0; mode < NETWORK_COUNT; mode++) {
        autoscope scope = on_a_mac(mode);
        PUSH(&scope.filter.published, 3000);
        PUSH(&scope.filter.host_ports, 5432);
        autosbpl *sbpl = compile(&scope);
        const bool open = mode == NETWORK_OPEN;
        assert_int_equal(ALLOWS(sbpl, "network-outbound", .address = "example.com:443"), open);
        assert_int_equal(ALLOWS(sbpl, "network-outbound", "/private/var/run/mDNSResponder"), open);
        assert_true(ALLOWS(sbpl, "mach-lookup", .name = "com.apple.SystemConfiguration.configd"));
        assert_int_equal(ALLOWS(sbpl, "mach-lookup", .name = "com.apple.trustd.agent"), open);
        assert_int_equal(ALLOWS(sbpl, "network-outbound", .address = "localhost:22"), open);
        assert_int_equal(ALLOWS(sbpl, "network-outbound", .address = "localhost:50000"),
                         mode != NETWORK_OFF);
        assert_int_equal(ALLOWS(sbpl, "network-bind", .address = "localhost:5432"), open);
        assert_int_equal(ALLOWS(sbpl, "network-inbound", .address = "localhost:3000"),
                         mode != NETWORK_OFF);
        assert_int_equal(ALLOWS(sbpl, "network-outbound", .address = "localhost:5432"),
                         mode != NETWORK_OFF);
    }
}

TEST(links_are_followed_to_a_grant_and_kept_on_the_way_to_a_block)
{
    autoscope scope = on_a_mac(NETWORK_OFF);
    links_add(&scope.links, &(Link){"/Users/me/.config/link", "../app", false});
    links_add(&scope.links, &(Link){"/Users/me/app/a/link", "../.env", true});
    autosbpl *sbpl = compile(&scope);
    assert_true(ALLOWS(sbpl, "file-read-metadata", "/Users/me/.config/link"));
    assert_true(ALLOWS(sbpl, "file-test-existence", "/Users/me/.config/link/file"));
    assert_false(ALLOWS(sbpl, "file-read-metadata", "/Users/me/.config/other"));
    assert_false(ALLOWS(sbpl, "file-write-unlink", "/Users/me/app/a/link"));
    assert_false(ALLOWS(sbpl, "file-write-unlink", "/Users/me/app/a"));
    assert_true(ALLOWS(sbpl, "file-write-unlink", "/Users/me/app/a/other"));
}

TEST(a_profile_that_the_system_would_not_take_is_refused)
{
    autoscope scope = on_a_mac(NETWORK_OFF);
    AUTO(error_free) Error error = {0};
    for (int i = 0; i < 1000; i++) {
        autofree char *path = xasprintf("/Users/me/repositories/number-%d", i);
        add(&scope, path, ZONE_READ_ONLY, PURPOSE_GRANT);
        autoprofile profile = {0};
        if (i == 400 || i == 999)
            assert_int_equal(profile_make(&scope, &profile, &error), i == 400);
    }
    assert_contains(error.lines.items[0], "too large for Seatbelt");

    autoscope other = on_a_mac(NETWORK_OFF);
    autofree char *path = xasprintf("/Users/%01100d", 0);
    add(&other, path, ZONE_READ_ONLY, PURPOSE_GRANT);
    autoprofile profile = {0};
    error_free(&error);
    assert_false(profile_make(&other, &profile, &error));
    assert_contains(error.lines.items[0], "no path of more than 1023 bytes");
}

/* On a difference, the new text is saved in the current folder, to review and copy over. */
static void compare_with_golden(const Scope *scope, const char *name)
{
    AUTO(error_free) Error error = {0};
    autoprofile profile = {0};
    assert_true(profile_make(scope, &profile, &error));
    autofree char *parameters = list_join(&profile.parameters, "\n;; -D");
    autofree char *text = xasprintf("%s\n;; -D%s\n", profile.text, parameters);
    autofree char *path = path_join(SOURCE "/tests/golden", name);
    autofree char *expected = file_read(path, 1 << 20, NULL);
    autofree char *made = xasprintf("./%s", name);
    if (!text_equal(text, expected))
        fail_msg("%s differs from %s", file_save(made, text, true) ? made : "the profile", path);
}

TEST(whole_profiles_are_as_in_the_golden_files)
{
    autoscope open = on_a_mac(NETWORK_OPEN);
    add(&open, "/Users/me/.claude.json", ZONE_WRITABLE, PURPOSE_GRANT)->file_id.kind = KIND_FILE;
    add(&open, "/Users/me/.claude.json.tmp", ZONE_WRITABLE, PURPOSE_SIBLING);
    compare_with_golden(&open, "open.sb");

    autoscope filter = on_a_mac(NETWORK_FILTER);
    PUSH(&filter.filter.published, 3000);
    PUSH(&filter.filter.host_ports, 5432);
    add(&filter, "/private/tmp/agent", ZONE_READ_ONLY, PURPOSE_SERVICE);
    LIST_ADD(&filter.seatbelt.services, "com.apple.pasteboard.1", "com.apple.CoreSimulator.*");
    compare_with_golden(&filter, "filter.sb");

    autoscope off = on_a_mac(NETWORK_OFF);
    add(&off, "/Users/me/app", ZONE_READ_ONLY, PURPOSE_WORKSPACE);
    list_add(&off.seatbelt.appended, "(deny process-exec (literal \"/usr/bin/make\"))");
    compare_with_golden(&off, "review-offline.sb");
}
