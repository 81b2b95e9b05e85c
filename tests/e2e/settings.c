/* Package managers' settings, other tools' configuration, and what those link to. */
#include "base/list.h"
#include "tests/support/fixtures.h"

#define RUN "scopeshelf run . "
#define NPMRC                                                                                      \
    "ignore-scripts=true\n@corp:registry=https://npm.example.com/\n//npm.example.com/:_authToken=SECRET\n"
#define NPM_GET "npm config get ignore-scripts @corp:registry"

static void put_linked(const char *link, const char *target, const char *text)
{
    put(target, text);
    autofree char *script =
        xasprintf("mkdir -p \"$(dirname ~/'%s')\" && ln -s ~/'%s' ~/'%s'", link, target, link);
    ok(script);
}

LINUX_TEST(npm_keeps_its_settings_and_loses_its_token)
{
    put(".npmrc", NPMRC);
    prints(RUN "-- " NPM_GET, "ignore-scripts=true\n@corp:registry=https://npm.example.com/\n");
    refused(".", "grep SECRET ~/.npmrc");
    refused(". --enable wide-read", "grep SECRET ~/.npmrc");
    prints(RUN "--enable registry-login -- cat ~/.npmrc", NPMRC);
    refused(".", "echo >>~/.npmrc");
    fails("scopeshelf why ~/.npmrc --cd .", 1, "cleaned copy");
    fails(RUN "-- scopeshelf why ~/.npmrc", 1, "cleaned copy");
}

/* The comment is a secret in every syntax, and shows whether a file is the original. */
LINUX_TEST(each_file_is_cleaned_and_registry_login_gives_it_whole)
{
    const char *const cases[][2] = {
        {".config/pnpm/rc", "#SECRET\nregistry=https://u:SECRET@kept.example/\n"},
        {".config/pnpm/config.yaml", "#SECRET\nregistry: https://u:SECRET@kept.example/\n"},
        {".yarnrc", "#SECRET\nregistry \"https://u:SECRET@kept.example/\"\n"},
        {".yarnrc.yml", "npmAuthToken: SECRET\nnpmRegistryServer: https://kept.example\n"},
        {".bunfig.toml",
         "[install]\nregistry = {url = 'https://kept.example', token = 'SECRET'}\n"},
        {".config/pip/pip.conf", "[global]\nindex-url = https://u:SECRET@kept.example/simple\n"},
        {".pip/pip.conf", "[global]\nindex-url = https://u:SECRET@kept.example/simple\n"},
        {".config/uv/uv.toml", "[[index]]\nurl = 'https://SECRET@kept.example/simple'\n"},
        {".config/pypoetry/config.toml", "[repositories.a]\nurl = 'https://SECRET@kept.example'\n"},
        {".condarc", "channels: [https://kept.example/t/SECRET/corp]\n"},
        {".config/go/env", "GOPROXY=https://u:SECRET@kept.example,direct\n"},
        {".gradle/gradle.properties", "repoPassword=SECRET\nrepoUrl=https://kept.example\n"},
        {".bundle/config", "BUNDLE_GEMS__EXAMPLE__HOST: SECRET\nBUNDLE_PATH: kept.example\n"},
        {".m2/settings.xml", "<settings><!--SECRET--><url>https://kept.example</url></settings>"},
        {".nuget/NuGet/NuGet.Config", "<a><!--SECRET--><url>https://kept.example</url></a>"},
        {".config/composer/config.json",
         "{\"bearer\": \"SECRET\", \"url\": \"https://kept.example\"}"},
        {".config/mise/conf.d/a.toml", "[env]\nGITHUB_TOKEN = 'SECRET'\nA = 'kept.example'\n"},
    };
    autolist names = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        put(cases[i][0], cases[i][1]);
        list_add(&names, cases[i][0]);
    }
    autofree char *files = list_join(&names, " ");
    autofree char *script =
        xasprintf("cd; grep -L kept.example %s; grep -l SECRET %s | wc -l", files, files);
    put("project/look", script);
    prints(RUN "-- sh look", "0\n");
    prints(RUN "--enable wide-read -- sh look", "0\n");
    prints(RUN "--enable registry-login -- sh look", "17\n");
}

LINUX_TEST(a_file_in_dotfiles_is_cleaned_too_even_after_a_sandbox_has_worked_there)
{
    put_linked(".npmrc", "dot filés/npmrc", NPMRC);
    put_linked(".config/pip/pip.conf", "dot filés/pip.conf", "[install]\nno-compile = true\n");
    for (int i = 0; i < 2; i++) {
        allowed(".", "grep -x ignore-scripts=true ~/.npmrc && grep compile ~/.config/pip/pip.conf");
        refused(". ~/'dot filés'", "grep -r SECRET ~/.npmrc ~/dot*");
    }
}

LINUX_TEST(what_the_user_blocks_gets_no_copy)
{
    put(".npmrc", NPMRC);
    put_linked(".config/pip/pip.conf", "dotfiles/pip.conf", "[install]\nno-compile = true\n");
    put(".cargo/config.toml", "[net]\noffline = true\n");
    allowed(".", "grep offline $CARGO_HOME/config.toml");
    refused(". --block ~/.npmrc", "grep ignore ~/.npmrc");
    refused(". --block ~/.config/pip", "grep compile ~/dotfiles/pip.conf");
    refused(". --block ~/dotfiles", "grep compile ~/.config/pip/pip.conf");
    refused(". --block ~/.cargo", "grep offline ${CARGO_HOME:-~/.cargo}/config.toml");
    put(".npmrc", "a='[1]'\n");
    prints(RUN "--block ~/.npmrc -- true", "");
}

LINUX_TEST(a_file_that_cannot_be_cleaned_is_withheld_and_the_start_says_so)
{
    put(".yarnrc.yml", "enableScripts: false\na: &token SECRET\n");
    const char *output = ok(RUN "-- sh -c '! cat ~/.yarnrc.yml'");
    assert_contains(output, "~/.yarnrc.yml (line 2 is not understood)");
    assert_contains(output, "--enable registry-login");
    assert_lacks(output, "SECRET");
    prints(RUN "--enable registry-login -- true", "");
    ok("head -c 300000 /dev/zero | tr '\\0' '#' >~/.yarnrc.yml");
    assert_contains(ok(RUN "-- true"), "~/.yarnrc.yml (the file is too large)");
    put(".yarnrc.yml", "npmRegistryServer: ${NOT_INSIDE}\n");
    assert_contains(ok(RUN "-- true"), "(only npmRegistryServer)");
    prints(RUN "-e NOT_INSIDE=a -- true", "");
}

LINUX_TEST(a_link_that_a_sandbox_has_made_is_not_read)
{
    put("other/.npmrc", "registry=https://private.example\n");
    ok("mkdir ~/dotfiles && scopeshelf run . ~/dotfiles -- ln -s ~/other/.npmrc ~/dotfiles/npmrc");
    ok("ln -s dotfiles/npmrc ~/.npmrc");
    refused(".", "grep private.example ~/.npmrc ~/other/.npmrc");
    assert_contains(ok(RUN "-- true"), "a sandbox could have written it");
}

LINUX_TEST(variables_move_files_and_hold_settings)
{
    put("etc/npmrc", NPMRC);
    prints("NPM_CONFIG_USERCONFIG=~/etc/npmrc " RUN "-- sh -c 'grep -c = $NPM_CONFIG_USERCONFIG'",
           "2\n");
    prints("PIP_CONFIG_FILE=/dev/null " RUN "-- sh -c 'echo >$PIP_CONFIG_FILE'", "");
#define SET                                                                                        \
    "npm_config_ignore_scripts=true npm_config__authToken=SECRET GOPRIVATE='*.corp,a.b/c' "        \
    "PIP_INDEX_URL=https://u:SECRET@a.example/simple UV_PUBLISH_TOKEN=SECRET UV_NEW=SECRET "
    const char *inside = ok(SET RUN "-- env");
    assert_contains(inside, "npm_config_ignore_scripts=true\n");
    assert_contains(inside, "GOPRIVATE=*.corp,a.b/c\n");
    assert_contains(inside, "PIP_INDEX_URL=https://a.example/simple\n");
    assert_lacks(inside, "SECRET");
    assert_contains(ok(SET RUN "--enable registry-login -- env"), "u:SECRET@a.example");
}

LINUX_TEST(a_certificate_that_the_settings_name_is_shown_but_no_key)
{
    put("certs/ca.pem", "-----BEGIN CERTIFICATE-----\n");
    put("certs/both.pem", "-----BEGIN PRIVATE KEY-----\n");
    put(".npmrc", "cafile=~/certs/ca.pem\n");
    put(".pip/pip.conf", "[global]\ncert = ~/certs/both.pem\n");
    allowed(".", "cat ~/certs/ca.pem");
    refused(".", "cat ~/certs/both.pem");
}

TEST(cargo_and_gradle_find_theirs_in_the_private_cache)
{
    put(".cargo/config.toml", "[net]\noffline = true\n[registry]\ntoken = 'SECRET'\n");
    put(".cargo/credentials.toml", "[registry]\ntoken = 'SECRET'\n");
    put(".gradle/gradle.properties", "org.gradle.daemon=false\nrepoPassword=SECRET\n");
    allowed(
        ". --enable registry-login",
        "grep SECRET $CARGO_HOME/credentials.toml && grep SECRET $GRADLE_USER_HOME/gradle.properties");
    allowed(
        ".",
        "grep offline $CARGO_HOME/config.toml && grep daemon $GRADLE_USER_HOME/gradle.properties");
    allowed(".", "! grep -R SECRET $XDG_CACHE_HOME");
    ok("rm ~/.cargo/config.toml");
    allowed(".", "test ! -e $CARGO_HOME/config.toml && echo '# mine' >$CARGO_HOME/config.toml");
    allowed(".", "grep mine $CARGO_HOME/config.toml");
}

TEST(no_link_in_the_private_cache_is_followed)
{
    put(".cargo/config.toml", "[net]\noffline = true\n");
    put("victim/config.toml", "mine\n");
    const char *const tricks[] = {"rm -r $CARGO_HOME && ln -s ~/victim $CARGO_HOME",
                                  "ln -sf ~/victim/config.toml $CARGO_HOME/config.toml",
                                  "rm $CARGO_HOME/config.toml && mkfifo $CARGO_HOME/config.toml"};
    for (size_t i = 0; i < COUNT(tricks); i++) {
        allowed(".", tricks[i]);
        allowed(".", "grep offline $CARGO_HOME/config.toml");
        prints("cat ~/victim/*", "mine\n");
    }
}

TEST(tools_find_their_configuration_but_not_their_history)
{
    put("rg/config", "--hidden\n");
    put(".config/kick/init.lua", "\n");
    put(".config/lazygit/config.yml", "\n");
    put(".config/lazygit/state.yml", "history\n");
    put(".vim/undodir/%etc%passwd", "history\n");
    ok("RIPGREP_CONFIG_PATH=~/rg/config NVIM_APPNAME=kick LESS=-R " RUN
       "-- sh -c 'cat $RIPGREP_CONFIG_PATH ~/.config/$NVIM_APPNAME/init.lua ~/.config/lazygit/config.yml && test $LESS = -R'");
    refused(".", "cat ~/.config/lazygit/state.yml");
    refused(".", "cat ~/.vim/undodir/*");
}

TEST(a_record_of_trust_does_not_grant_the_project_that_it_names)
{
    put("other/mise.toml", "\n");
    ok("mkdir -p ~/.local/state/mise/trusted-configs && ln -s ~/other ~/.local/state/mise/trusted-configs/other");
    allowed(".", "test -L ~/.local/state/mise/trusted-configs/other");
    refused(".", "cat ~/other/mise.toml");
}

TEST(links_at_any_depth_in_a_configuration_folder_are_followed)
{
    put_linked(".config/nvim/lua/me/plugins/lsp/go.lua", "dotfiles/go.lua", "deep\n");
    put_linked(".config/nvim/after", "dotfiles/after/x", "");
    ok("rm ~/.config/nvim/after && ln -s ../../dotfiles/after ~/.config/nvim/after && "
       "ln -s ~/.config/nvim ~/dotfiles/after/loop && ln -s ~/.ssh/id ~/dotfiles/after/key");
    put_linked("dotfiles/after/ftplugin/c.lua", "more/c.lua", "deeper\n");
    put("dotfiles/diary", "private\n");
    prints(RUN
           "-- cat ~/.config/nvim/lua/me/plugins/lsp/go.lua ~/.config/nvim/after/ftplugin/c.lua",
           "deep\ndeeper\n");
    refused(".", "cat ~/dotfiles/diary");
    refused(".", "cat ~/.config/nvim/after/key");
    refused(". --block ~/.config/nvim", "cat ~/dotfiles/go.lua");
    refused(". ~/dotfiles", "echo >>~/dotfiles/go.lua");
    /* That sandbox could have made a link in ~/dotfiles, but not in the protected folder. */
    allowed(".", "cat ~/.config/nvim/after/ftplugin/c.lua");
}

TEST(what_vim_and_tmux_source_is_shown_unless_it_looks_secret)
{
    put_linked(
        ".vimrc", "dotfiles/vimrc",
        "\" source ~/secret\nsource ~/dotfiles/my\\ keys.vim\nsilent! so $HOME/.secrets.vim\n");
    put("dotfiles/my keys.vim", "source ~/dotfiles/more.vim\n");
    put("dotfiles/more.vim", "let g:mark = 'loaded'\n");
    put(".secrets.vim", "let g:key = 1\n");
    put(".tmux.conf", "source-file -q \"~/dotfiles/tmux/*.conf\"\n");
    put("dotfiles/tmux/a.conf", "\n");
    allowed(".", "cat ~/dotfiles/more.vim ~/dotfiles/tmux/a.conf");
    refused(".", "cat ~/secret");
    refused(".", "cat ~/.secrets.vim");
    assert_contains(ok("scopeshelf dry ."), "~/.secrets.vim");

    allowed(". ~/dotfiles/more.vim", "echo source ~/secret >>~/dotfiles/more.vim");
    refused(".", "cat ~/secret");
}

TEST(an_agent_keeps_instructions_and_skills_that_are_links_into_dotfiles)
{
    put_linked(".claude/CLAUDE.md", "dotfiles/CLAUDE.md",
               "See @style.md and @~/notes/git.md, not `@~/secret`\n");
    put_linked(".claude/skills/review", "dotfiles/review/SKILL.md", "");
    ok("ln -sfn ~/dotfiles/review ~/.claude/skills/review");
    put_linked(".claude/settings.json", "dotfiles/settings.json", "{}\n");
    put("dotfiles/style.md", "\n");
    put("notes/git.md", "\n");
    for (int i = 0; i < 2; i++)
        allowed(". --preset claude", "cd ~/.claude && cat CLAUDE.md skills/review/SKILL.md "
                                     "settings.json ~/dotfiles/style.md ~/notes/git.md");
    refused(". --preset claude", "cat ~/secret");
    refused(".", "cat ~/dotfiles/CLAUDE.md");
    refused(". --preset claude", "echo >>~/.claude/CLAUDE.md");

    allowed(". --preset claude", "ln -s ~/secret ~/.claude/new.md");
    refused(". --preset claude", "cat ~/secret");
    allowed(". ~/.claude/skills --preset claude", "ln -s ~/secret ~/.claude/skills/planted");
    refused(". --preset claude", "cat ~/secret");
}

LINUX_TEST(settings_within_a_toolchain_are_cleaned_and_it_stays_copy_on_write)
{
    put(".nvm/versions/node/v1/etc/npmrc", NPMRC);
    put(".config/mise/config.toml",
        "# TOKEN = SECRET\n[tools]\na = {uvx_args = '--index-url https://u:SECRET@h.example', install_env = {NPM_TOKEN = 'SECRET'}}\n");
    for (int i = 0; i < 2; i++)
        allowed(
            ".",
            "! grep -r SECRET ~/.nvm ~/.config && grep ignore ~/.nvm/*/*/*/etc/npmrc && touch ~/.nvm/new");
    start_sandbox(".");
    ok("cd ~/.nvm/versions/node/v1/etc && cp npmrc ~/new && mv ~/new npmrc");
    within("! grep -r SECRET ~/.nvm");
}
