/*
 * After a start and any `allow` and `revoke`, no path is more open than after a start with the
 * same grants. The homes are real folders, drawn from a fixed seed; $HOMES asks for more of them.
 */
#include "wrapper/policy/live.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/support/test.h"
#include "wrapper/config/json.h"
#include "wrapper/config/keys.h"
#include "wrapper/policy/start.h"
#include "wrapper/sandbox/sandbox.h"

#define PICK(array) (array)[test_random(COUNT(array))]
#define FAIL_WITH_STORY(...) (fputs(story.data, stderr), fail_msg(__VA_ARGS__))
#define NEW_REPOSITORY "[core]\nrepositoryformatversion = 0\n"

enum {
    USUAL_HOMES = 60,
    CHANGES_PER_HOME = 6
};

/* Repositories, and the files that their settings name, are drawn from the same few folders. */
static const char *const folders[] = {"project/sub", "tools",    "tools/deep", "repos",  "repos/a",
                                      "repos/b",     "dotfiles", ".claude",    ".codex", ".local"};
static const char *const work_trees[] = {"repos/a", "repos/b", "dotfiles", "tools"};
static const char *const delicate[] = {
    "project",     "project/.git", "project/.git/hooks", "repos/a/.git", "repos/a/.git/config",
    "tools/hooks", ".ssh",         ".claude/hooks",      ".local/bin",   ".config"};
static const char *const project_files[] = {
    "{\"grants\": {\"blocked\": [\"sub/key\", \"~/tools/key\"]}}",
    "{\"grants\": {\"readOnly\": [\"sub\"]}}",
    "{\"grants\": {\"writable\": [\"sub\"]}}",
    "{\"shell\": {\"workingDirectory\": \".\"}}",
};

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has no header for it */

static const Origin typed = {LAYER_COMMAND_LINE, NULL};
static char *home;
static Buffer story; /* what has been done in this home, for the message of a failure */

static struct {
    size_t starts;
    size_t proposed;
    size_t accepted;
    size_t revoked;
} counts;

static bool one_in(size_t cases)
{
    return test_random(cases) == 0;
}

PRINTF(2, 3) static void append(const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    autofree char *text = xvasprintf(format, arguments);
    va_end(arguments);
    autofree char *path = path_join(home, name);
    autofree char *folder = path_parent(path);
    assert_true(folder_create(folder));
    autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CREAT, 0644);
    assert_true(fd >= 0 && file_write_all(fd, text, strlen(text)));
    autofree char *shown = text_escape(text);
    if (*text != '\0')
        buffer_printf(&story, "%s: %s\n", name, shown);
}

static void append_in(const char *folder, const char *name, const char *text)
{
    autofree char *path = path_join(folder, name);
    append(path, "%s", text);
}

static void add_link(const char *folder, const char *name, const char *to_folder, const char *to)
{
    autofree char *path = xasprintf("%s/%s/%s", home, folder, name);
    autofree char *target = xasprintf("%s/%s/%s", home, to_folder, to);
    if (symlink(target, path) == 0)
        buffer_printf(&story, "%s/%s -> %s/%s\n", folder, name, to_folder, to);
}

static void add_git_settings(const char *config)
{
    if (one_in(2))
        append(config, "[core]\nhooksPath = ~/%s/%s\n", PICK(folders), one_in(4) ? "way" : "hooks");
    if (one_in(4)) {
        autofree char *included = path_join(PICK(folders), "included");
        append(config, "[include]\npath = ~/%s\n", included);
        if (one_in(2))
            append(included, "[core]\nhooksPath = ~/%s/hooks\n", PICK(folders));
    }
}

static void add_repository(const char *tree)
{
    autofree char *git = path_join(tree, ".git");
    autofree char *config = path_join(git, "config");
    append(config, NEW_REPOSITORY);
    add_git_settings(config);
    if (one_in(4))
        add_link(git, "hooks", PICK(folders), "hooks");
    else if (one_in(2))
        append_in(git, "hooks/pre-commit", "");
    if (one_in(3)) {
        autofree char *inner = path_join(git, "modules/lib/config");
        append(inner, NEW_REPOSITORY "worktree = ../../../lib\n");
        add_git_settings(inner);
        append_in(tree, "lib/.git", "gitdir: ../.git/modules/lib\n");
    }
}

static void add_worktree(const char *tree, const char *main_tree)
{
    autofree char *entry = xasprintf("%s/.git/worktrees/%s", main_tree, path_name(tree));
    autofree char *pointer = path_join(tree, ".git");
    autofree char *back = path_join(entry, "gitdir");
    append(pointer, "gitdir: %s/%s\n", home, entry);
    append(back, "%s/%s\n", home, pointer);
    append_in(entry, "commondir", "../..\n");
}

static void add_repositories(void)
{
    const char *main_tree = NULL;
    for (size_t i = 0; i <= COUNT(work_trees); i++) {
        const char *tree = i < COUNT(work_trees) ? work_trees[i] : "project";
        if (main_tree != NULL && one_in(5))
            add_worktree(tree, main_tree);
        else if (i == COUNT(work_trees) || one_in(2))
            add_repository(main_tree = tree);
    }
}

static void fill_home(void)
{
    static const char *const files[] = {"key", "rc", "hooks/pre-commit", "bin/tool", "included"};
    for (size_t i = 0; i < COUNT(folders); i++)
        for (size_t j = 0; j < COUNT(files); j++)
            if (j == 0 || !one_in(4))
                append_in(folders[i], files[j], "");
    for (size_t i = 0; i < COUNT(folders); i++)
        if (one_in(2))
            add_link(folders[i], "way", PICK(folders), "hooks");
    append(".ssh/id", "%s", "");
    append(".claude/.credentials.json", "%s", "");
    append(".config/scopeshelf/key", "%s", "");
    add_repositories();
    if (one_in(3))
        add_git_settings(".gitconfig");
    if (one_in(3))
        add_link(".", ".bashrc", PICK(folders), "rc");
    else if (one_in(2))
        append(".bashrc", ". ~/%s/rc\n", PICK(folders));
    if (one_in(3))
        add_link(".", "bin", PICK(folders), "bin");
    if (one_in(4))
        add_link(".", ".aws", PICK(folders), "bin");
    if (one_in(4))
        append("project/.scopeshelf", "%s", PICK(project_files));
}

static void add_flag(Config *flags, Key key, const char *folder, const char *name)
{
    autofree char *path = xasprintf("%s/%s%s", home, folder, name);
    config_add(flags, key, path, typed);
    buffer_printf(&story, "start with %s %s%s\n", keys[key].name, folder, name);
}

static Config draw_flags(void)
{
    Config flags = {0};
    add_flag(&flags, one_in(2) ? KEY_WORKING_DIRECTORY : KEY_WRITABLE, "project", "");
    while (one_in(3))
        add_flag(&flags, one_in(2) ? KEY_WRITABLE : KEY_READ_ONLY, PICK(folders), "");
    while (one_in(3))
        add_flag(&flags, KEY_BLOCKED, PICK(folders), one_in(3) ? "/absent" : "/key");
    return flags;
}

static void compare_at(const Scope *running, const Scope *started, const char *path)
{
    const Zone zone = verdict_once_present(scope_decide(running, path));
    const Zone wanted = verdict_once_present(scope_decide(started, path));
    if (zone_is_writable(zone) && !zone_is_writable(wanted))
        FAIL_WITH_STORY("Only after a live change, %s is writable.", path);
    if (zone_is_readable(zone) && !zone_is_readable(wanted))
        FAIL_WITH_STORY("Only after a live change, %s is readable.", path);
}

/* A verdict changes only at the path of a rule, so those paths stand for all others. */
static void compare(const Scope *running, const Scope *started)
{
    const Scope *const both[] = {running, started};
    for (size_t i = 0; i < COUNT(both); i++)
        EACH(rule, &both[i]->rules)
            if (path_within(rule->path, home))
                compare_at(running, started, rule->path);
    EACH(link, &started->links)
        if (link->pinned && zone_is_writable(scope_decide(running, link->path).zone) &&
            !links_have(&running->links, link))
            FAIL_WITH_STORY("Only after a live change, %s can be replaced.", link->path);
}

/* The other start takes the place of this one, so it must not see this one's record of grants. */
static void compare_with_start(const Policy *running, const Config *flags)
{
    autofree char *record = path_join(running->input.machine->state_folder, "writable.jsonl");
    autofree char *aside = xasprintf("%s.aside", record);
    PolicyInput input = {.machine = running->input.machine, .mode = POLICY_REPORT};
    EACH(flag, flags)
        config_add(&input.flags, flag->key, flag->value, typed);
    AUTO(error_free) Error error = {0};
    autopolicy started = {0};
    assert_int_equal(rename(record, aside), 0);
    if (!policy_load(&started, &input, &error))
        FAIL_WITH_STORY("A start refuses this: %s", error.lines.items[0]);
    assert_int_equal(rename(aside, record), 0);
    compare(&running->scope, &started.scope);
    config_free(&input.flags);
}

/* Takes out the live grant of a path, and with `also_read_only` the start's read-only one. */
static void forget(Config *flags, const char *path, bool also_read_only)
{
    Config kept = {0};
    EACH(flag, flags)
        if (!text_equal(flag->value, path) ||
            !(flag->origin.layer == LAYER_LIVE || (also_read_only && flag->key == KEY_READ_ONLY)))
            config_add(&kept, flag->key, flag->value, flag->origin);
    config_free(flags);
    *flags = kept;
}

static bool try_allow(Policy *policy, Config *flags)
{
    autofree char *spelled = path_join(home, one_in(5) ? PICK(delicate) : PICK(folders));
    autofree char *path = file_real_path(spelled);
    const Entry grant = {one_in(4) ? KEY_READ_ONLY : KEY_WRITABLE, path, LIVE_ORIGIN};
    AUTO(error_free) Error error = {0};
    autoproposal proposal = {0};
    counts.proposed++;
    if (path == NULL || !policy_propose(policy, &policy->scope, &grant, &proposal, &error))
        return false;
    assert_true(policy_commit(policy, &proposal, &error));
    policy_apply(&policy->scope, &proposal);
    counts.accepted++;
    buffer_printf(&story, "allow %s %s\n", keys[grant.key].name, path);
    const Zone zone = scope_decide(&policy->scope, path).zone;
    if (!zone_is_readable(zone) || zone_is_writable(zone) != (grant.key == KEY_WRITABLE))
        FAIL_WITH_STORY("The grant of %s has not taken effect.", path);
    forget(flags, path, grant.key == KEY_WRITABLE);
    config_add(flags, grant.key, path, LIVE_ORIGIN);
    return true;
}

/* A grant of the start stays among the flags: what it has implied, such as a preset, remains. */
static bool try_revoke(Policy *policy, Config *flags)
{
    if (flags->items == NULL)
        return false;
    autofree char *path = xstrdup(flags->items[test_random(flags->count)].value);
    AUTO(error_free) Error error = {0};
    if (!policy_revoke_path(&policy->scope, path, &error))
        return false;
    counts.revoked++;
    buffer_printf(&story, "revoke %s\n", path);
    if (zone_is_writable(scope_decide(&policy->scope, path).zone))
        FAIL_WITH_STORY("%s is still writable.", path);
    forget(flags, path, false);
    return true;
}

static void live_in_new_home(void)
{
    autofree char *project = path_join(home, "project");
    fill_home();
    assert_int_equal(chdir(project), 0);
    AUTO(error_free) Error error = {0};
    automachine machine = {0};
    assert_true(machine_read(&machine, true, &error));
    autoconfig at_start = draw_flags();
    autoconfig flags = {0};
    autopolicy policy = {0};
    const PolicyInput input = {.machine = &machine, .mode = POLICY_START, .flags = at_start};
    if (!policy_load(&policy, &input, &error))
        return;
    assert_true(policy_commit_start(&policy, &error));
    counts.starts++;
    config_append(&flags, &at_start);
    for (size_t i = 0; i < CHANGES_PER_HOME; i++)
        if (i > 0 && one_in(3) ? try_revoke(&policy, &flags) : try_allow(&policy, &flags))
            compare_with_start(&policy, &flags);
}

LINUX_TEST(live_changes_open_no_more_than_a_start)
{
    static char *environment[] = {"PATH=/usr/bin:/bin", "SHELL=/bin/bash", NULL};
    const char *asked = getenv("HOMES");
    const size_t homes = asked ? strtoul(asked, NULL, 10) : USUAL_HOMES;
    char root[] = "/tmp/scopeshelf-test.XXXXXX";
    assert_non_null(mkdtemp(root));
    home = path_join(root, "users/me");
    environ = environment;
    assert_int_equal(setenv("HOME", home, 1), 0);
    json_init();
    system_select(sandbox_system);
    for (size_t i = 0; i < homes; i++) {
        buffer_printf(&story, "home %zu, which is kept in %s\n", i, home);
        live_in_new_home();
        assert_true(file_remove_tree(home));
        buffer_free(&story);
    }
    assert_true(file_remove_tree(root));
    print_message("%zu starts; %zu of %zu proposals accepted; %zu revocations\n", counts.starts,
                  counts.accepted, counts.proposed, counts.revoked);
    assert_true(counts.starts >= homes * 3 / 4 && counts.accepted >= counts.proposed / 3 &&
                counts.revoked >= homes / 5);
}
