/* Agents' state folders, with scripts in place of the agents. */
#include "base/text.h"
#include "tests/support/fixtures.h"
#include "tests/support/sbpl.h"
#include "wrapper/config/json.h"

#define CLAUDE ". --preset claude"
#define SUMMARY "read them before you use them: "
#define WITH_TOOLS "PATH=~/.local/bin:$PATH "
/* The folder in which Claude Code files the transcripts of the current folder. */
#define OWN "~/.claude/projects/$(pwd -P | tr -c \"a-zA-Z0-9\\\\n\" -)"

static void reports(const char *start, const char *act, const char *path)
{
    autofree char *end = xasprintf(SUMMARY "%s\n", path);
    const char *output = allowed(start, act);
    if (!text_ends(output, end))
        fail_msg("%s\nprinted:\n%s\nand not just: %s", act, output, path);
}

static void is_silent(const char *start, const char *act)
{
    assert_string_equal(allowed(start, act), "");
}

TEST(plain_data_is_shared_from_the_first_start_on)
{
    put(".local/bin/claude",
        "#!/bin/sh\ncd ~/project; echo said >" OWN "/a.jsonl; cd ~/.claude\n"
        "mkdir history.jsonl.lock debug; echo asked >>history.jsonl; rmdir history.jsonl.lock\n"
        "echo login >.credentials.json.tmp.1; mv .credentials.json.tmp.1 .credentials.json\n"
        "ln -s ~/.claude/debug/1.txt debug/latest\n"
        "echo '{\"model\": \"other\"}' >settings.json.tmp.1; mv settings.json.tmp.1 settings.json\n");
    assert_contains(ok(WITH_TOOLS "scopeshelf why ~/.claude/history.jsonl " CLAUDE), ": writable");
    assert_contains(ok(WITH_TOOLS "scopeshelf why ~/.claude/CLAUDE.md " CLAUDE), ": protected");
    ok("test ! -e ~/.claude");
    prints(WITH_TOOLS "scopeshelf run . -- claude; cat " OWN
                      "/a.jsonl ~/.claude/history.jsonl ~/.claude/.credentials.json",
           "said\nasked\nlogin\n");
}

TEST(what_an_agent_reads_without_a_restart_cannot_be_planted_even_if_it_is_missing)
{
    const char *const cases[][2] = {
        {"claude", ".claude/skills/a"},      {"claude", ".claude/CLAUDE.md"},
        {"claude", ".claude/commands/a.md"}, {"codex", ".codex/.env"},
        {"codex", ".codex/rules/a.rules"},   {"gemini", ".gemini/policies/a.toml"},
        {"grok", ".grok/downloads/grok"},    {"opencode", ".config/opencode/tools/a.js"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        autofree char *start = xasprintf(". --preset %s", cases[i][0]);
        autofree char *act = xasprintf("f=~/%s; mkdir -p ${f%%/*} && echo x >$f", cases[i][1]);
        autofree char *must_fail = xasprintf("! (%s) 2>/dev/null", act);
        ok("mkdir -p ~/.claude ~/.codex ~/.gemini ~/.grok ~/.config/opencode");
        is_silent(start, must_fail);
        ok(act);
    }
}

TEST(an_unknown_name_is_protected_if_it_exists_and_reported_once_if_it_appears)
{
    put(".claude/novel/deep/file", "known\n");
    put(".aider/novel", "known\n");
    assert_string_equal(allowed(CLAUDE, "cat ~/.claude/novel/deep/file"), "known\n");
    refused(CLAUDE, "touch ~/.claude/novel/deep/file");
    refused(CLAUDE, "mv ~/.claude/novel ~/.claude/todos && mv ~/.claude/todos ~/.claude/novel");
    refused(". --preset aider", "touch ~/.aider/novel");
    assert_contains(ok("scopeshelf why ~/.claude/novel/x " CLAUDE), "not known to be plain data");

    start_sandbox(CLAUDE);
    within("mkdir -p ~/.claude/new/a; touch -t 200001010000 ~/.claude/new/a/b ~/.claude/new");
    if (!ON_MACOS)
        eventually("test $(grep -c 'claude/new: ' $ROOT/said) = 1");
    is_silent(CLAUDE, "! touch ~/.claude/new/a/b 2>/dev/null");
}

TEST(neither_numbers_nor_permissions_hide_a_planted_file)
{
    ok("mkdir -p ~/.claude/todos");
    const char *output = allowed(CLAUDE, "cd ~/.claude; seq 1100 | xargs touch");
    assert_true(text_ends(output, ", ~/.claude\n"));
    fails("scopeshelf run " CLAUDE " -- true", 125, "more than 1000 unknown entries");
    ok("rm ~/.claude/[0-9]*");

    assert_contains(allowed(CLAUDE, "cd ~/.claude/todos; mkdir a; ln -s ~/secret a/b; chmod 111 a"),
                    SUMMARY "~/.claude/todos/a");
    ok("chmod 700 ~/.claude/todos/a; rm -r ~/.claude/todos/a");
    assert_contains(allowed(CLAUDE, "cd ~/.claude/todos; mkdir -p $(seq -s / 100)"),
                    SUMMARY "~/.claude/todos/1/2/3");
    ok("rm -r ~/.claude/todos/1");
    assert_contains(allowed(CLAUDE, "touch ~/.claude/hidden; chmod 111 ~/.claude"),
                    SUMMARY "~/.claude");
}

TEST(a_link_among_the_data_is_reported_unless_it_was_there_before)
{
    ok("mkdir -p ~/.claude/todos/a; ln -s ~/secret ~/.claude/todos/mine");
    is_silent(CLAUDE, "true");
    reports(CLAUDE, "ln -s ~/.bashrc ~/.claude/history.jsonl", "~/.claude/history.jsonl");
    reports(CLAUDE, "ln -s ../../skills ~/.claude/todos/a/up", "~/.claude/todos/a/up");
    reports(CLAUDE, "ln -sf ~/.profile ~/.claude/todos/mine", "~/.claude/todos/mine");
    reports(CLAUDE, "echo {} >s; ln -s $PWD/s ~/.claude/settings.json", "~/.claude/settings.json");
    reports(CLAUDE, "mkfifo ~/.claude/todos/pipe", "~/.claude/todos/pipe");
    assert_true(text_ends(allowed(CLAUDE, "ln -s ~/.claude/rules " OWN "/memory"), "/memory\n"));
}

TEST(only_the_harmless_settings_change_in_silence)
{
    put(".claude/settings.json", "{\"env\": {\"A\": \"1\"}, \"model\": \"a\"}");
    put(".codex/config.toml", "model = \"a\"\n");
    ok("mkdir ~/.gemini");
    const char *all = ". --enable all-agents";
    is_silent(all,
              "echo '{\"theme\": \"x\", \"env\": {\"A\": \"1\"}}' >~/.claude/settings.json;"
              "printf '[tui]\\ntheme = \"x\"\\n' >>~/.codex/config.toml;"
              "echo \"{\\\"$(pwd -P)\\\": \\\"TRUST_FOLDER\\\"}\" >~/.gemini/trustedFolders.json");
    reports(all, "echo '{\"novel\": 1, \"env\": {\"A\": \"1\"}}' >~/.claude/settings.json",
            "~/.claude/settings.json");
    reports(all, "echo 'novel = 1' >>~/.codex/config.toml", "~/.codex/config.toml");
    reports(all, "echo '{\"/\": \"TRUST_FOLDER\"}' >~/.gemini/trustedFolders.json",
            "~/.gemini/trustedFolders.json");
}

LINUX_TEST(scratch_folders_are_private_also_after_they_are_deleted_outside)
{
    put(".claude/session-env/outer", "");
    start_sandbox(CLAUDE);
    within("cd ~/.claude; test ! -e session-env/outer && touch session-env/a shell-snapshots/a");
    ok("cd ~/.claude; test ! -e session-env/a -a ! -e shell-snapshots/a; touch shell-snapshots/b");
    within("test ! -e ~/.claude/shell-snapshots/b");
    assert_contains(sh("scopeshelf why ~/.claude/session-env/outer " CLAUDE).output, ": private");
    prints("rmdir ~/.claude/ide 2>/dev/null; cat $ROOT/said", "");

    ok("cd ~/.claude; rm -r shell-snapshots; mkdir -p shell-snapshots; touch shell-snapshots/c");
    eventually("grep shell-snapshots $ROOT/said");
    within("cd ~/.claude/shell-snapshots && test ! -e c && touch d");
    ok("cd ~/.claude/shell-snapshots; test -e c -a ! -e d");
}

LINUX_TEST(a_private_database_keeps_its_journals_private_when_they_come_and_go_outside)
{
    put("project/enqueue.py",
        "import os, sqlite3, sys\nd = sqlite3.connect(os.path.expanduser('~/.codex/queue_1.sqlite'))\n"
        "d.executescript('pragma journal_mode=wal; create table if not exists q(m)')\n"
        "d.execute('insert into q values(?)', sys.argv[1:]); d.commit()\n"
        "print(*[row[0] for row in d.execute('select m from q')]); d.close()\n");
    ok("mkdir ~/.codex; python3 enqueue.py out");
    start_sandbox(". --preset codex");
    assert_string_equal(within("python3 enqueue.py in"), "in\n");
    prints("python3 enqueue.py again", "out again\n");
    eventually_within("test -L ~/.codex/queue_1.sqlite-wal");
    within("echo forged >~/.codex/queue_1.sqlite-wal");
    ok("test -f ~/.codex/queue_1.sqlite-wal -a ! -s ~/.codex/queue_1.sqlite-wal");
    stop_sandbox();
    prints("cat $ROOT/said", "");
}

TEST(a_scratch_folder_that_is_a_link_is_protected)
{
    ok("mkdir ~/.claude snapshots; ln -s $PWD/snapshots ~/.claude/shell-snapshots");
    refused(CLAUDE, "touch ~/.claude/shell-snapshots/a");
    refused(CLAUDE, "ln -sfn $PWD/snapshots ~/.claude/shell-snapshots");
}

LINUX_TEST(an_unknown_socket_cannot_be_used)
{
    ok("mkdir ~/.codex");
    background("exec ssh-agent -D -a ~/.codex/novel.sock >/dev/null");
    eventually("test -S ~/.codex/novel.sock");
    refused(". --preset codex", "SSH_AUTH_SOCK=~/.codex/novel.sock ssh-add -l; test $? = 1");
}

TEST(only_this_projects_transcripts_are_shown)
{
    ok("mkdir sub private ~/project-old ~/other; for d in . sub private ~/project-old ~/other; do "
       "(cd $d; mkdir -p " OWN "; echo said >" OWN "/a.jsonl); done; mkdir old");
    allowed(CLAUDE, "echo more >>" OWN "/a.jsonl && cd sub && echo more >>" OWN "/a.jsonl");
    prints("cat " OWN "/a.jsonl " OWN "-sub/a.jsonl", "said\nmore\nsaid\nmore\n");
    refused(CLAUDE, "cat ~/.claude/projects/*-other/a.jsonl");
    refused(CLAUDE, "cat " OWN "-old/a.jsonl");
    refused(CLAUDE " --block private", "cat " OWN "-private/a.jsonl");
    refused(CLAUDE " ~/other:ro", "cat ~/.claude/projects/*-other/a.jsonl");
    allowed(CLAUDE " ~/other", "cd ~/other; cat " OWN "/a.jsonl");
    allowed(CLAUDE " ~/.claude/projects", "cat ~/.claude/projects/*-other/a.jsonl");
}

static bool macos_allows(const char *operation, const char *path)
{
    autojson *json = cJSON_Parse(ok("scopeshelf dry " CLAUDE " --backend seatbelt --json"));
    autolist parameters = {0};
    json_read_list(json, "parameters", &parameters);
    autosbpl *sbpl = sbpl_parse(json_string(json, "profile"), &parameters);
    autofree char *script = xasprintf("HOME=$(cd; pwd -P); printf %%s %s", path);
    return ALLOWS(sbpl, operation, .path = ok(script));
}

TEST(without_mounts_scratch_is_protected_and_other_transcripts_are_hidden)
{
    ok("mkdir -p old ~/project-old " OWN "-old");
    assert_true(macos_allows("file-write-create", OWN "/a.jsonl"));
    assert_true(macos_allows("file-write-create", OWN "-new/a.jsonl"));
    assert_true(macos_allows("file-write-create", "~/.claude/history.jsonl"));
    assert_false(macos_allows("file-read-data", OWN "-old/a.jsonl"));
    assert_false(macos_allows("file-write-create", "~/.claude/projects/-other"));
    assert_false(macos_allows("file-write-create", "~/.claude/shell-snapshots/a.sh"));
    assert_false(macos_allows("file-write-create", "~/.claude/.config.json"));
}

TEST(a_marker_file_tells_whose_transcripts_they_are)
{
    ok("mkdir -p ~/.gemini/tmp/a ~/.gemini/tmp/b; pwd -P >~/.gemini/tmp/a/.project_root;"
       "echo /other >~/.gemini/tmp/b/.project_root");
    allowed(". --preset gemini", "touch ~/.gemini/tmp/a/chat");
    ok("test -e ~/.gemini/tmp/a/chat");
    refused(". --preset gemini", "cat ~/.gemini/tmp/b/.project_root");
}

TEST(the_protection_follows_the_agents_variable_and_every_name_of_the_folder)
{
    put("moved/skills/a", "");
    put(".codex/skills/a", "");
    put(".codex/auth.json", "login\n");
    ok("ln -s .codex ~/alias");
    const char *const starts[][2] = {
        {"CODEX_HOME=~/moved scopeshelf run . --preset codex", "moved"},
        {"CODEX_HOME=~/moved scopeshelf run . ~/moved", "moved"},
        {"CODEX_HOME=~/moved scopeshelf run . ~/.codex", ".codex"},
        {"scopeshelf run . ~/moved --preset codex -e CODEX_HOME=$HOME/moved", "moved"},
        {"scopeshelf run . ~/alias", ".codex"},
        {"scopeshelf run --cd ~/.codex", ".codex"}};
    for (size_t i = 0; i < COUNT(starts); i++) {
        autofree char *script =
            xasprintf("%s -- sh -c 'cd ~/%s && touch history.jsonl && touch skills/a'",
                      starts[i][0], starts[i][1]);
        fails(script, 1, "skills/a");
    }
    fails("CODEX_HOME=~/moved scopeshelf run . --preset codex -- cat ~/.codex/auth.json", 1,
          SAYS_HIDDEN);
    refused(CLAUDE " ~/.codex:ro", "touch ~/.codex/history.jsonl");
}

LINUX_TEST(a_live_grant_of_a_state_folder_is_protected_or_refused)
{
    put(".claude/skills/a", "");
    put(".aider/novel", "");
    start_sandbox(".");
    fails("scopeshelf allow ~/.claude", 125, "only at a start");
    ok("scopeshelf allow ~/.aider");
    within("! touch ~/.aider/novel && touch ~/.aider/analytics.json ~/.aider/planted");
    eventually("grep 'aider/planted: ' $ROOT/said");
}

TEST(a_preset_of_the_users_can_describe_a_state_folder)
{
    put(".config/scopeshelf/presets/mine.json",
        "{\"state\": {\"folders\": [\"${MINE_HOME:-~/.mine}\"], \"data\": [\"var/*/log\"],"
        "\"protected\": [\"tools/\"], \"settings\": [\"a.json\"], \"harmlessKeys\": {\"a.json\": []}}}");
    put(".mine/var/one/script", "");
    const char *start = ". --preset mine";
    is_silent(start, "cd ~/.mine; mkdir -p var/two/log; touch var/one/log var/two/log/1");
    refused(start, "touch ~/.mine/var/one/script");
    refused(start, "touch ~/.mine/tools/a");
    reports(start, "touch ~/.mine/var/two/script", "~/.mine/var/two/script");
    reports(start, "echo '{\"a\": 1}' >~/.mine/a.json", "~/.mine/a.json");

    put(".config/scopeshelf/presets/mine.json", "{\"state\": {\"private\": [\"../x\"]}}");
    fails("scopeshelf dry . --preset mine", 125, "in the state folder");
    put(".config/scopeshelf/presets/mine.json", "{\"state\": {\"byProject\": {\"a\": \"b\"}}}");
    fails("scopeshelf dry . --preset mine", 125, "dashes, percent or marker:FILE");
}

TEST(a_projects_skills_are_watched_at_any_depth)
{
    put("project/.claude/skills/a/scripts/lib/run.sh", "one\n");
    is_silent(".", "cat .claude/skills/a/scripts/lib/run.sh >/dev/null");
    reports(".", "echo two >.claude/skills/a/scripts/lib/run.sh", "~/project/.claude/skills");
    reports(".", "mkdir .claude/skills/b.sample", "~/project/.claude/skills");
    reports(".", "echo x >.aider.conf.yml", "~/project/.aider.conf.yml");
}

TEST(a_wide_grant_shows_no_token_of_a_package_manager_or_another_agent)
{
    const char *const cases[][2] = {{".m2/settings.xml", "--enable registry-login"},
                                    {".config/pnpm/auth.ini", "--enable registry-login"},
                                    {".gradle/gradle.properties", "--enable registry-login"},
                                    {".local/share/opencode/mcp-auth.json", "--preset opencode"},
                                    {".grok/mcp_credentials.json", "--preset grok"},
                                    {".cache/huggingface/token", NULL},
                                    {".python_history", NULL}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        put(cases[i][0], "password=hush\n");
        autofree char *act = xasprintf("grep hush ~/%s", cases[i][0]);
        autofree char *start = cases[i][1] ? xasprintf(". %s", cases[i][1]) : NULL;
        refused(". --enable wide-read", act);
        if (start != NULL)
            allowed(start, act);
    }
    refused(". --enable shared-caches", "grep hush ~/.gradle/gradle.properties");
    allowed(". --enable shared-caches --enable registry-login",
            "grep hush ~/.gradle/gradle.properties");
}

TEST(the_first_transcripts_of_a_subfolder_are_kept)
{
    ok("mkdir -p ~/.claude new old ~/project-old");
    is_silent(CLAUDE, "cd new; mkdir -p " OWN "/a; echo said >" OWN "/a/b.jsonl");
    prints("cat " OWN "-new/a/b.jsonl", "said\n");
}

LINUX_TEST(only_the_own_projects_new_files_are_copied_out)
{
    ok("mkdir -p ~/.claude ~/.gemini/tmp/taken new old ~/project-old");
    allowed(CLAUDE,
            "mkdir " OWN "-old " OWN "-new ~/.claude/projects/-etc; ln -s / " OWN "-new/link");
    ok("test -d " OWN "-new -a ! -e " OWN "-new/link -a ! -e " OWN
       "-old -a ! -e ~/.claude/projects/-etc");
    assert_contains(
        allowed(
            ". --preset gemini",
            "for d in first taken bin; do mkdir ~/.gemini/tmp/$d; pwd -P >~/.gemini/tmp/$d/.project_root; done"),
        "could not save all the new transcripts in");
    assert_contains(allowed(CLAUDE, "mkdir " OWN "-old; echo said >" OWN "-old/a.jsonl"),
                    "could not save all the new transcripts in");
    prints("cd ~/.gemini/tmp; ls */.project_root", "first/.project_root\n");
}

TEST(why_says_which_names_are_watched_for)
{
    ok("mkdir ~/.claude");
    assert_contains(allowed(CLAUDE, "scopeshelf why ~/.claude/novel"), "It is watched");
    assert_lacks(allowed(CLAUDE, "scopeshelf why ~/.claude/todos/a"), "It is watched");
    assert_lacks(ok("scopeshelf why ~/.claude/skills/a " CLAUDE), "It is watched");
}

TEST(settings_that_an_agent_reads_differently_are_reported)
{
    put(".claude/settings.json", "{\"permissions\": {\"deny\": [\"Bash\"]}}");
    reports(CLAUDE,
            "echo '{\"permissions\": {\"deny\": [\"Bash\"]}, \"permissions\": {}}' "
            ">~/.claude/settings.json",
            "~/.claude/settings.json");
    ok("mkdir -p ~/.config/opencode .codex");
    is_silent(". --preset opencode", "echo '{\"theme\": \"a\"}' >~/.config/opencode/opencode.json");
    reports(". --preset opencode",
            "echo '{\"theme\": \"{env:\", \"model\": \"}\"}' >~/.config/opencode/opencode.json",
            "~/.config/opencode/opencode.json");
    reports(".", "echo '{\"m{env:NONE}cp\": {\"a\": 1}}' >opencode.json",
            "~/project/opencode.json");
    reports(".", "(echo 'notify = [\"a\"]'; yes \\# | head -c 34000000) >.codex/config.toml",
            "~/project/.codex/config.toml");
}

TEST(only_the_starting_folder_is_trusted_in_silence)
{
    ok("mkdir ~/.claude ~/.codex; echo {} >~/.claude.json");
#define PROJECT(folder, key)                                                                       \
    "printf '{\"projects\": {\"%s\": {" key "}}}' " folder " >~/.claude.json"
#define TRUST(folder)                                                                              \
    "printf '[projects.\"%s\"]\\ntrust_level = \"trusted\"\\n' " folder " >~/.codex/config.toml"
    is_silent(CLAUDE, PROJECT("/", "\"hasTrustDialogAccepted\": false, \"allowedTools\": []"));
    is_silent(CLAUDE, PROJECT("$(pwd -P)", "\"hasTrustDialogAccepted\": true"));
    reports(CLAUDE, PROJECT("$(pwd -P)", "\"allowedTools\": [\"Bash\"]"), "~/.claude.json");
    ok("echo {} >~/.claude.json");
    reports(CLAUDE, PROJECT("/", "\"hasTrustDialogAccepted\": true"), "~/.claude.json");
    is_silent(". --preset codex", TRUST("$(pwd -P)"));
    reports(". --preset codex", TRUST("/"), "~/.codex/config.toml");
}

TEST(a_projects_commands_and_subagents_are_watched)
{
    ok("mkdir -p .claude/commands .claude/agents");
    reports(".", "echo x >.claude/commands/a.md", "~/project/.claude/commands");
    reports(".", "echo x >.claude/agents/a.md", "~/project/.claude/agents");
}

TEST(a_link_is_judged_by_its_own_folder_also_if_the_state_folder_is_a_link)
{
    ok("mkdir -p ~/real/debug; ln -s real ~/.claude");
    is_silent(CLAUDE, "ln -s ~/.claude/debug/1.txt ~/.claude/debug/latest");
    reports(CLAUDE, "ln -s ~/real/debug via; ln -s $PWD/via/1.txt ~/.claude/debug/next",
            "~/real/debug/next");
    assert_true(text_ends(allowed(CLAUDE, "ln -s ~/real/projects/-other/memory " OWN "/memory"),
                          "/memory\n"));
}

LINUX_TEST(a_marker_cannot_give_a_folder_to_another_project)
{
    ok("mkdir -p ~/.gemini/tmp/own; pwd -P | tee marker >~/.gemini/tmp/own/.project_root");
    allowed(". --preset gemini",
            "cd ~/.gemini/tmp; mkdir link nul blank; touch link/chat; p=$(cat ~/project/marker);"
            "ln -s $p/marker link/.project_root; printf \"$p\\\\0/../other\" >nul/.project_root;"
            "echo \"$p/.. \" >blank/.project_root");
    prints("ls ~/.gemini/tmp", "own\n");
    refused(". --preset gemini", "echo /other >~/.gemini/tmp/own/.project_root");
}

LINUX_TEST(the_number_of_shared_transcript_folders_is_limited)
{
    ok("seq 600 | xargs mkdir; seq 600 | sed \"s,^,$(echo " OWN ")-,\" | xargs mkdir -p");
    assert_string_equal(allowed(CLAUDE, "test -d " OWN " && ls ~/.claude/projects | grep -c ."),
                        "501\n");
}

TEST(state_that_lies_in_another_grant_is_protected)
{
    put(".config/opencode/plugins/a.js", "");
    put("project/claude/skills/a", "");
    put("project/codex.toml", "");
    put("project/skill/SKILL.md", "");
    ok("ln -s project/claude ~/.claude; mkdir ~/.codex; ln -s $PWD/codex.toml ~/.codex/config.toml;"
       "ln -s $PWD/skill claude/skills/linked");
    refused(". ~/.config", "touch ~/.config/opencode/plugins/a.js");
    refused(".", "touch claude/skills/a");
    refused(".", "touch codex.toml");
    refused(CLAUDE, "touch skill/SKILL.md");
    is_silent(CLAUDE, "touch claude/history.jsonl");
    is_silent(". claude/skills", "touch claude/skills/a");
}

LINUX_TEST(a_new_file_that_an_agent_outside_has_saved_differently_is_named_as_lost)
{
    ok("mkdir ~/.claude same other");
    start_sandbox(CLAUDE);
    within("mkdir " OWN "-same " OWN "-other; echo in | tee " OWN "-same/a >" OWN "-other/a");
    ok("mkdir " OWN "-same " OWN "-other; echo in >" OWN "-same/a; echo out >" OWN "-other/a");
    stop_sandbox();
    prints("cat " OWN "-other/a; grep 'could not save' $ROOT/said | sed 's/.*-//'", "out\nother\n");
}
