/*
 * What the first release, commit c5cd8d9, has stored keeps its effect. That release wrote the files
 * in support/files/first-release.txt; only the settings, the preset and the project file are
 * written by hand, and it accepted those. Never regenerate them.
 */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/list.h"
#include "base/text.h"
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

/* FNV-1a, apart from the product's, so that a change there shows. */
static char *key_of(const char *path)
{
    uint64_t value = 14695981039346656037U;
    for (; *path != '\0'; path++)
        value = (value ^ (unsigned char)*path) * 1099511628211U;
    return xasprintf("%016" PRIx64, value);
}

/* @ROOT@ is the world; @KEY NAME@ and @BIRTH NAME@ depend on the path and the inode of ~/NAME. */
static char *value_of(const char *placeholder, const char *root)
{
    const char *name = strchr(placeholder, ' ');
    if (name == NULL)
        return xstrdup(root);
    autofree char *path = xasprintf("%s/users/me/%s", root, name + 1);
    if (text_starts(placeholder, "KEY"))
        return key_of(path);
    autofree char *script = xasprintf(
        BY_SYSTEM("stat -c %%i:%%.9W",
                  "stat -f %%i:%%.9FB") " %s | sed -E 's/\\.0*([0-9])/.\\1/' | tr -d '\\n'",
        path);
    return xstrdup(ok(script));
}

/* The fixture has the layout of `tail -n +1 FILE...`, with paths relative to home. */
static void unpack(void)
{
    ok("cd; mkdir -p tool/hooks team/sub docs notes && git init -q team && "
       "for f in docs/a notes/a notes/key project/.env team/.env; do echo text >$f; done");
    autofree char *root = xstrdup(ok("printf %s $ROOT"));
    autolist pieces = list_split(embedded_text(support_files, "first-release.txt"), "@");
    autobuffer all = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        autofree char *value = i % 2 == 1 ? value_of(pieces.items[i], root) : NULL;
        buffer_add(&all, value ? value : pieces.items[i]);
    }
    for (char *header = all.data, *next; header != NULL; header = next) {
        next = strstr(header, "\n==> ");
        if (next != NULL)
            *next++ = '\0';
        autofree char *name = xstrdup(header + strlen("==> "));
        *strstr(name, " <==\n") = '\0';
        put(name, strchr(header, '\n') + 1);
    }
}

TEST(launchers_settings_and_presets_apply)
{
    unpack();
    prints(
        "cd; PASSED=passed scopeshelf run work -- sh -c 'echo ${PWD##*/} $SHELL $PASSED $FROM_LAUNCHER $FROM_SETTINGS $FROM_PRESET'",
        "project /bin/bash passed launcher settings preset\n");
    allowed("work", "cat ~/docs/a ~/notes/a && touch new ~/tool/new");
    const char *const acts[] = {"touch ~/docs/new", "touch ~/notes/new", "grep text .env",
                                "grep text ~/notes/key", "touch ~/tool/hooks/new"};
    for (size_t i = 0; i < COUNT(acts); i++)
        refused("work", acts[i]);
    const char *report = ok("scopeshelf dry work");
    assert_contains(report, "Network only to: api.example.test");
    assert_contains(report, "18080");
    assert_contains(report, "15432");

    refused("review", "touch file");
    assert_contains(ok("scopeshelf dry review"), "Network: blocked");
    if (!ON_MACOS)
        fails("scopeshelf run review -- cat ~/secret", 1, "cat may not read ~/secret");
}

TEST(an_approved_project_file_applies_until_it_changes)
{
    unpack();
    prints(
        "cd ~/team/sub; scopeshelf run -- sh -c 'echo ${PWD##*/} $FROM_PROJECT; ! grep -s text .env'",
        "team project\n");
    fails("cd ~/team; echo {} >.scopeshelf; scopeshelf run . -- true", 125, "has changed");
    fails("cd ~/team; rm .scopeshelf; scopeshelf run . -- true", 125, "has vanished");
}

TEST(each_shell_finds_its_history)
{
    /* The first release gave this folder this key. */
    assert_made(key_of("/tmp/scopeshelf-fixture/users/me/project"), "d692de82a69ac100");
    unpack();
    const char *const starts[] = {"work", "review", "."};
    for (size_t i = 0; i < COUNT(starts); i++) {
        autofree char *script = xasprintf("exec scopeshelf shell --no-ask %s", starts[i]);
        autofree char *own = xasprintf("1  echo \"typed in %s\"\n    2  exit\n", starts[i]);
        Window *window = window_open(script);
        see(window, MARK);
        enter(window, "history");
        assert_contains(screen(window), own);
        window_close(window);
    }
}

TEST(the_log_is_read_and_continued)
{
    unpack();
    prints("TZ=UTC scopeshelf log work", "2026-12-26 09:48:58  work[15118] started in ~/project\n"
                                         "2026-12-26 09:48:58  work[15118] ended with status 0\n");
    prints("scopeshelf log | tail -n 7 | cut -d ] -f 2",
           " started in ~/project\n changed the watched ~/project/.envrc\n ended with status 3\n"
           " started in ~/team\n was allowed ~/docs\n lost ~/docs\n ended with status 0\n");
    ok("scopeshelf log --json >shown && LC_ALL=C sort ~/.local/state/scopeshelf/log/*/* | diff - shown");
    allowed(".", "true");
    prints("cat ~/.local/state/scopeshelf/log/workspaces/project-* | grep -c '\"start\"'; "
           "ls ~/.local/state/scopeshelf/log/workspaces | grep -c project-",
           "3\n1\n");
}

TEST(the_record_of_grants_keeps_folders_tainted)
{
    unpack();
    ok("mkdir ~/other; for folder in docs notes tool tool/hooks; do ln -s ~/other ~/$folder/link; done");
    ok("scopeshelf dry . ~/notes/link ~/tool/hooks/link");
    fails("scopeshelf dry . ~/docs/link", 125, "which a sandbox can write");
    fails("scopeshelf dry . ~/tool/link", 125, "which a sandbox can write");
    /* After a move, only its birth identifies the folder. After a copy, only its path does. */
    ok("mv ~/docs ~/moved && cp -RP ~/moved ~/docs");
    fails("scopeshelf dry . ~/moved/link", 125, "which a sandbox can write");
    fails("scopeshelf dry . ~/docs/link", 125, "which a sandbox can write");
}
