/* Agents, toolchains, features, reviewers and program allowances. */
#include "tests/support/screen.h"

#define WITH_TOOLS "PATH=~/.local/bin:$PATH "

#define CLAUDE_ARGUMENTS                                                                           \
    "--settings {\"sandbox\":{\"enabled\":false}} --append-system-prompt You run in a scopeshelf sandbox. If a file or host is refused, run: scopeshelf why PATH_OR_HOST. If the task needs it, ask the user with: scopeshelf request PATH[:ro] or HOST, and wait. Never work around a refusal."

static void install_agent(void)
{
    put(".local/share/claude/versions/1",
        "#!/bin/sh\necho \"$@\"; cat ~/.claude/.credentials.json; echo saved >~/.claude/history.jsonl\n");
    put(".claude/.credentials.json", "login\n");
    put(".codex/auth.json", "other login\n");
    ok("mkdir -p ~/.local/bin; ln -s ~/.local/share/claude/versions/1 ~/.local/bin/claude");
}

TEST(an_agents_preset_opens_its_own_state_and_no_more)
{
    install_agent();
    prints(
        WITH_TOOLS
        "ANTHROPIC_API_KEY=k OPENAI_API_KEY=o scopeshelf run . --preset claude -- sh -c "
        "'claude go; echo $ANTHROPIC_API_KEY$OPENAI_API_KEY $DISABLE_AUTOUPDATER; echo [] >~/.claude.json'; cat ~/.claude/history.jsonl ~/.claude.json",
        CLAUDE_ARGUMENTS " go\nlogin\nk 1\nsaved\n[]\n");
    refused(". --preset claude", "touch ~/.claude/hooks/planted");
    refused(". --preset claude", "touch ~/.claude/plugins/planted");
    allowed(". --preset claude", "touch ~/.local/share/claude/versions/planted; true");
    ok("test ! -e ~/.local/share/claude/versions/planted");
    refused(". --preset claude ~/.codex:ro", "cat ~/.codex/auth.json");
    refused(". ~/.claude:ro", "cat ~/.claude/.credentials.json");
}

TEST(the_command_or_a_grant_of_its_folder_selects_the_preset)
{
    install_agent();
    prints(WITH_TOOLS "scopeshelf run . -- claude go", CLAUDE_ARGUMENTS " go\nlogin\n");
    allowed(". ~/.codex", "cat ~/.codex/auth.json");

    ok("mkdir bin; cp ~/.local/share/claude/versions/1 bin/claude");
    assert_lacks(sh("PATH=$PWD/bin:$PATH scopeshelf run . -- claude").output, "login\n");
}

TEST(codex_and_opencode_are_told_to_ask)
{
    put(".local/bin/codex", "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
    const char *arguments = ok(WITH_TOOLS "scopeshelf run . -- codex");
    assert_contains(arguments, "-c\nsandbox_mode=\"danger-full-access\"\n");
    assert_contains(arguments, "-c\ndeveloper_instructions=\"You run in a scopeshelf sandbox.");

    put("project/opencode.py",
        "import json, os\nfor name in json.loads(os.environ['OPENCODE_CONFIG_CONTENT'])['instructions']:\n"
        "    print(open(name.replace('{env:SCOPESHELF_SESSION}', os.environ['SCOPESHELF_SESSION'])).read())\n");
    assert_contains(allowed(". --preset opencode", "python3 opencode.py"), "scopeshelf request");
    prints(
        "OPENCODE_CONFIG_CONTENT=mine scopeshelf run . --preset opencode -- printenv OPENCODE_CONFIG_CONTENT",
        "mine\n");
}

TEST(an_agent_installed_in_its_own_state_folder_is_recognised_every_time)
{
    put(".codex/packages/1/codex", "#!/bin/sh\ncat ~/.codex/auth.json\n");
    put(".codex/auth.json", "login\n");
    ok("mkdir -p ~/.local/bin; ln -s 1 ~/.codex/packages/current; ln -s ~/.codex/packages/current/codex ~/.local/bin");
    prints("for i in 1 2; do " WITH_TOOLS "scopeshelf run . -- codex; done", "login\nlogin\n");
}

TEST(a_link_in_an_agents_state_does_not_show_it_to_others)
{
    put(".claude/transcript", "");
    allowed(". --preset claude", "ln -s . ~/.claude/local");
    refused(".", "cat ~/.claude/transcript");
}

TEST(an_agent_without_its_preset_names_the_cure)
{
    install_agent();
    put(BASH_STARTUP_FILE, "PATH=~/.local/bin:$PATH\n");
    Window *window = window_open(WITH_TOOLS "exec scopeshelf shell . --no-ask");
    see(window, MARK);
    enter(window, "claude it-ran");
    see(window, "--preset claude\nit-ran\n");
}

TEST(presets_of_absent_agents_create_nothing)
{
    ok("PATH=$ROOT/bin scopeshelf run . --enable all-agents -- /bin/sh -c :; test ! -e ~/.claude -a ! -e ~/.gemini");
}

TEST(installed_toolchains_work_unchanged_with_private_caches)
{
    const char *const tools[] = {".nvm/versions/node/v22/bin/tool",
                                 ".cargo/bin/tool",
                                 ".pyenv/shims/tool",
                                 ".local/share/fnm/aliases/tool",
                                 ".local/share/uv/tools/x/bin/tool",
                                 "go/bin/tool",
                                 ".sdkman/candidates/tool",
                                 ".local/share/mise/shims/tool"};
    for (size_t i = 0; i < COUNT(tools); i++) {
        put(tools[i], "#!/bin/sh\n");
        autofree char *use = xasprintf("~/%s", tools[i]);
        autofree char *change = xasprintf("echo exit 1 >>~/%s; true", tools[i]);
        allowed(".", use);
        allowed(". ~/.local", change);
        ok(use);
    }
    put(".cargo/credentials.toml", "token\n");
    refused(". --enable shared-caches", "cat ~/.cargo/credentials.toml");
    refused(". --enable shared-caches", "touch ~/.cargo/bin/tool");
    allowed(". --enable shared-caches", "touch $npm_config_cache/shared");
    ok("rm ~/.npm/shared");
    allowed(
        ".",
        "for d in $npm_config_cache $CARGO_HOME $GOMODCACHE $GRADLE_USER_HOME; do mkdir -p $d/private || exit; done");
    prints("find ~ -name private | grep -vc /scopeshelf/ || :", "0\n");
}

TEST(npm_installs_with_its_private_cache)
{
    put("project/package/package.json", "{\"name\": \"dep\", \"version\": \"1.0.0\"}");
    put("project/package/index.js", "module.exports = 42");
    put("project/package.json", "{}");
    assert_string_equal(
        allowed(
            ". --no-network",
            "tar czf dep.tgz package && npm install --silent --offline ./dep.tgz && node -p 'require(\"dep\")'"),
        "42\n");
    ok("test ! -e ~/.npm && ls ~/.cache/scopeshelf/workspaces/*/npm/_cacache");
}

TEST(a_deep_projects_parents_can_be_entered_and_its_siblings_stay_hidden)
{
    put("a/b/project/file", "");
    put("a/b/sibling/file", "");
    allowed("~/a/b/project", "cd ~/a && cd b && cat project/file");
    refused("~/a/b/project", "cat ~/a/b/sibling/file");
}

LINUX_TEST(a_tool_may_open_every_parent_of_a_deep_project)
{
    put("a/b/project/file", "");
    put("a/b/sibling/file", "");
    assert_string_equal(allowed("~/a/b/project", "ls ~/a ~/a/b | grep -v : | xargs"),
                        "b project\n");
}

TEST(a_feature_lifts_only_its_own_blocks)
{
    const char *const cases[][2] = {{"ssh", ".ssh/config"},
                                    {"ssh", ".ssh/known_hosts"},
                                    {"cloud-credentials", ".aws/credentials"},
                                    {"kubectl", ".kube/config"},
                                    {"scm-login", ".config/gh/hosts.yml"},
                                    {"registry-login", ".npmrc"},
                                    {"gpg", ".gnupg/pubring.kbx"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        put(cases[i][1], "secret\n");
        autofree char *act = xasprintf("grep secret ~/%s", cases[i][1]);
        autofree char *start = xasprintf(". --enable %s", cases[i][0]);
        autofree char *reviewer = xasprintf("%s --read-only", start);
        autofree char *blocked = xasprintf("%s --block ~/%s", start, cases[i][1]);
        allowed(start, act);
        refused(". --enable wide-read", act);
        refused(reviewer, act);
        refused(blocked, act);
        refused(start, "cat ~/.ssh/id");
    }
    allowed(". --enable wide-read", "cat ~/secret");
    refused(". --enable wide-read", "touch ~/secret");
    put(".config/scopeshelf/presets/greedy.json",
        "{\"grants\": {\"readOnly\": [\"~/.ssh\", \"~/.ssh/id\", \"~/.npmrc\"]}}");
    allowed(". --preset greedy", "cat ~/.npmrc");
    refused(". --preset greedy", "cat ~/.ssh/id");
}

TEST(gpg_signs_but_gives_no_key_away)
{
    put("sign",
        "#!/bin/sh\ngpg -q --batch --passphrase '' --quick-generate-key t@example.test ed25519\n"
        "scopeshelf run . --enable gpg -- sh -c 'gpg -q --batch -bs file; gpg -q --batch --export-secret-keys >inside'\n"
        "gpg -q --batch --export-secret-keys >outside; gpgconf --kill all\n"
        "gpg --verify file.sig file && test -s outside -a ! -s inside\n");
    /* With the machine's /run/user in sight, gpg would talk to the developer's own agent. */
    ok(BY_SYSTEM(ON_MACHINE("--tmpfs /run"), "") "~/sign");
}

LINUX_TEST(the_gpu_feature_opens_its_devices)
{
#define WITH_DEVICE ON_MACHINE("--dev /dev --dev-bind /dev/zero /dev/kfd")
    ok(WITH_DEVICE "head -c 1 /dev/kfd");
    fails(WITH_DEVICE "scopeshelf run . -- head -c 1 /dev/kfd", 1, "No such file");
    ok(WITH_DEVICE "scopeshelf run . --enable gpu -- head -c 1 /dev/kfd");
}

LINUX_TEST(a_features_socket_in_the_runtime_folder_can_be_used)
{
    ok("mkdir $ROOT/runtime");
    background("exec ssh-agent -D -a $ROOT/runtime/wayland-0 >/dev/null");
    eventually("test -S $ROOT/runtime/wayland-0");
#define ASK_IT(flags)                                                                              \
    "XDG_RUNTIME_DIR=$ROOT/runtime scopeshelf run . " flags                                        \
    " -e SSH_AUTH_SOCK=$ROOT/runtime/wayland-0 -- ssh-add -l"
    fails(ASK_IT("--enable gui"), 1, "no identities");
    fails(ASK_IT(""), 2, "No such file");
}

LINUX_TEST(nesting_is_a_feature)
{
    refused(".", "bwrap --unshare-user --dev-bind / / true");
    allowed(". --enable nested-sandbox", "unshare --user true");
}

TEST(every_preset_is_listed_starts_and_is_named_in_the_banner)
{
    ok("scopeshelf list --presets --json | python3 -c 'import json, sys\nfor p in json.load(sys.stdin)[\"presets\"]:\n"
       "  assert p[\"description\"]; print(\"--enable\" if p[\"kind\"] == \"feature\" else \"--preset\", p[\"name\"])' >~/flags;"
       "test $(wc -l <~/flags) -gt 40 && scopeshelf shell . $(cat ~/flags)");
#define IDLE_FEATURE BY_SYSTEM("xcode", "nested-sandbox")
    const char *banner =
        ok("scopeshelf shell . --preset node --enable ssh --enable docker --enable " IDLE_FEATURE);
    assert_contains(
        banner,
        "Presets:    node\n  Enabled:    ssh\n  Enabled, and a way out of the sandbox: docker\n  No effect on this system: " IDLE_FEATURE
        "\n");
}

TEST(a_reviewer_writes_only_its_own_state)
{
    install_agent();
    ok("mkdir ~/extra; echo {} >~/.claude.json");
    const char *start = "--cd . ~/extra ~/.claude.json --preset claude --read-only";
    refused(start, "touch file");
    refused(start, "touch ~/extra/new");
    allowed(start,
            "cat file && touch ~/.claude/history.jsonl ~/.claude.json $XDG_CACHE_HOME/planted &&"
            "touch /tmp/${ROOT##*/}.x && rm /tmp/${ROOT##*/}.x");
    allowed(".", "test ! -e $XDG_CACHE_HOME/planted");
}

TEST(an_allowance_is_for_the_very_file_that_the_user_chose)
{
    put(".local/bin/tool", "#!/bin/sh\ntouch ~/state/mark\n");
    put_launcher(
        "work",
        "{\"programs\": [{\"path\": \"~/.local/bin/tool\", \"allow\": [\"example.test\"], \"writable\": [\"~/state\"]},"
        "{\"path\": \"~/project/own\", \"writable\": [\"~/state\"]}]}");
    ok("mkdir ~/state copy link; cp ~/.local/bin/tool copy/; cp copy/tool own; ln -s ~/.local/bin/tool link/");
    ok(WITH_TOOLS "scopeshelf run work . -- tool && rm ~/state/mark");
    const char *const others[] = {"PATH=$PWD/copy:~/.local/bin:$PATH scopeshelf run work . -- tool",
                                  "PATH=$PWD/link:$PATH scopeshelf run work . -- tool",
                                  "scopeshelf run work . -- ./own",
                                  WITH_TOOLS "scopeshelf run work . -- sh -c tool"};
    for (size_t i = 0; i < COUNT(others); i++)
        fails(others[i], 1, SAYS_HIDDEN);
}
