/* Real tools do their daily job outside, inside and outside again. ./dev soak puts them in $TOOLS.
 */
#include "base/text.h"
#include "tests/support/screen.h"
#include "tests/support/system.h"
#include "tests/support/world.h"

#define LOAD ". ~/variables; "
#define REGISTRY "http://127.0.0.1:8097"
#define NPMRC                                                                                       \
    "ignore-scripts=true\nfund=false\naudit=false\nupdate-notifier=false\n@corp:registry=" REGISTRY \
    "/npm/\n"                                                                                       \
    "//127.0.0.1:8097/npm/:_authToken=SECRET\n"
#define USE_PACKAGE "node -e \"require('@corp/p$N')\" && test ! -e script-ran"

static void prepare(void)
{
    assert_true(system_enter_test_network());
    const char *tools = getenv("TOOLS");
    if (tools == NULL)
        fail_msg("%s", "TOOLS is not set; ./dev soak installs the tools and sets it");
    autofree char *variables = xasprintf(
        "export TOOLS='%s' LANG=C.UTF-8; export PATH=~/.local/bin:$TOOLS/bin:$PATH\n", tools);
    autofree char *settings = xasprintf(
        "{\"grants\": {\"readOnly\": [\"%s\"]}, \"shell\": {\"passEnvironment\": [\"N\", \"TOOLS\"]}}",
        tools);
    put("variables", variables);
    put(".config/scopeshelf/settings.json", settings);
    put(".gitconfig",
        "[user]\nname = Tester\nemail = t@example.test\n[init]\ndefaultBranch = main\n");
    put("registry.py", embedded_text(support_files, "registry.py"));
    background("exec python3 ~/registry.py 8097 >~/registry.log 2>&1");
    eventually("grep -q ready ~/registry.log");
    ok("git init -q");
}

static void link_program(const char *name, const char *in_modules)
{
    autofree char *script =
        xasprintf(LOAD "mkdir -p ~/.local/bin; ln -sf $TOOLS/node_modules/%s ~/.local/bin/%s",
                  in_modules, name);
    ok(script);
}

/* $N is 1, 2 and 3 in turn, and stands as N in what the job has to print. */
static void works(const char *options, const char *job, const char *expected)
{
    put("project/job", job);
    for (int round = 1; round <= 3; round++) {
        autofree char *inside = xasprintf("scopeshelf run . %s --", options);
        autofree char *script = xasprintf(
            LOAD
            "export N=%d; %s sh -e job >~/said 2>&1; status=$?; sed 's/p%d/pN/' ~/said; exit $status",
            round, round == 2 ? inside : "", round);
        prints(script, expected);
    }
    ok(LOAD
       "scopeshelf run . -- sh -c '! grep -rs SECRET ~/.npmrc ~/.yarnrc.yml ~/.config $XDG_CACHE_HOME ~/.cargo/config.toml'");
}

static void prepare_node(const char *program, const char *in_modules)
{
    prepare();
    link_program(program, in_modules);
    put(".npmrc", NPMRC);
    put("project/package.json", "{\"name\": \"app\", \"license\": \"MIT\"}");
}

TEST(npm_works)
{
    prepare_node("vite", "vite/bin/vite.js");
    works("", "npm install --loglevel warn @corp/p$N | grep -v '^added\\|^$' || true; " USE_PACKAGE,
          "@corp/pN\n");
}

/* --quiet leaves out the warning about the hard links that pnpm has made outside. */
#define PNPM_JOB                                                                                   \
    "pnpm add --reporter silent @corp/p$N && pnpm install --reporter silent && " USE_PACKAGE

TEST(pnpm_works)
{
    prepare_node("pnpm", "pnpm/pnpm");
    put(".config/pnpm/config.yaml", "ignoreScripts: true\nupdateNotifier: false\n");
    works("--quiet", PNPM_JOB, "@corp/pN\n");
    ok("test ! -e .pnpm-store");
}

TEST(pnpm_9_works_also_with_a_store_of_ones_choice)
{
    prepare_node("pnpm", "pnpm9/bin/pnpm.cjs");
    works("--quiet", PNPM_JOB, "@corp/pN\n");
    ok("test ! -e .pnpm-store; rm -r node_modules; echo store-dir=~/store >>~/.npmrc");
    works("--quiet", PNPM_JOB, "@corp/pN\n");
}

TEST(yarn_1_works)
{
    prepare_node("yarn", "yarn/bin/yarn.js");
    put(".yarnrc", "ignore-scripts true\ndisable-self-update-check true\n");
    works("", "yarn add -s @corp/p$N && " USE_PACKAGE,
          "warning Ignored scripts due to flag.\n@corp/pN\n");
}

TEST(yarn_4_works)
{
    prepare_node("yarn", "berry/bin/yarn.js");
    put(".yarnrc.yml",
        "enableScripts: false\nenableTelemetry: false\nnodeLinker: node-modules\nunsafeHttpWhitelist: [127.0.0.1]\n"
        "npmScopes:\n  corp:\n    npmRegistryServer: " REGISTRY "/npm\n    npmAuthToken: SECRET\n");
    works("", "yarn add @corp/p$N >log && ! grep -i 'error\\|EROFS' log && " USE_PACKAGE,
          "@corp/pN\n");
}

TEST(uv_works)
{
    prepare();
    put(".config/uv/uv.toml",
        "link-mode = 'copy'\n[[index]]\nurl = 'http://me:SECRET@127.0.0.1:8097/simple'\ndefault = true\n");
    put("project/pyproject.toml",
        "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.9'\n");
    works("", "uv add -q p$N && uv run -q python -c \"import p$N\"", "pN\n");
}

TEST(pip_works)
{
    prepare();
    put(".config/pip/pip.conf",
        "[global]\ndisable-pip-version-check = true\nindex-url = http://me:SECRET@127.0.0.1:8097/simple\n");
    ok(LOAD "python -m venv .venv");
    works("", ".venv/bin/pip install -q p$N && .venv/bin/python -c \"import p$N\"", "pN\n");
}

TEST(cargo_works)
{
    prepare();
    put(".cargo/config.toml",
        "[alias]\ngo = 'run --quiet'\n[build]\nrustflags = ['--cfg', 'unix_too', '-Aunexpected_cfgs']\n[registry]\ntoken = 'SECRET'\n");
    put("project/Cargo.toml", "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n");
    works(
        "",
        "mkdir -p src; echo \"fn main() { if cfg!(unix_too) { println!(\\\"p$N\\\") } }\" >src/main.rs; cargo go",
        "pN\n");
}

TEST(go_works)
{
    prepare();
    put(".config/go/env",
        "GOFLAGS=-tags=mine\nCGO_ENABLED=0\nGOPROXY=https://me:SECRET@proxy.example\n");
    put("project/go.mod", "module app\ngo 1.20\n");
    works(
        "",
        "printf '//go:build mine\\npackage main\\nfunc main() { println(\"p%s\") }\\n' $N >main.go; go vet . && go run .",
        "pN\n");
    at_end("chmod -R u+w ~");
}

TEST(mise_works)
{
    prepare();
    put(".config/mise/config.toml", "[env]\nGLOBAL = 'global'\n[settings]\noffline = true\n");
    put("project/mise.toml",
        "[env]\nLOCAL = 'local'\n[tasks.hi]\nrun = 'echo $GLOBAL $LOCAL'\nquiet = true\n");
    ok(LOAD "mise trust -q");
    works(
        "",
        "mise run hi; mkdir p$N; echo [env] >p$N/mise.toml; mise trust -q p$N; mise -C p$N env >/dev/null",
        "global local\n");
    ok("! ls ~/.local/state/mise/trusted-configs | grep p2");
}

TEST(direnv_works)
{
    prepare();
    put(".config/direnv/direnvrc", "use_mine() { export FROM=direnvrc; }\n");
    put("project/.envrc", "use_mine\n");
    ok(LOAD "direnv allow");
    works(
        "",
        "direnv exec . printenv FROM 2>/dev/null; mkdir p$N; echo export A=p$N >p$N/.envrc; direnv allow p$N; direnv exec p$N printenv A 2>/dev/null",
        "direnvrc\npN\n");
    fails(LOAD "direnv exec p2 true", 1, "is blocked");
}

TEST(ripgrep_works)
{
    prepare();
    put("dotfiles/rg", "--smart-case\n--no-filename\n");
    ok("echo export RIPGREP_CONFIG_PATH=~/dotfiles/rg >>~/variables");
    works("", "echo NEEDLE >hay; rg needle hay", "NEEDLE\n");
}

/* Each screen of an edit must be what it is outside. */
static void edits(const char *editor, const char *proof)
{
    autofree char *first = NULL;
    for (int round = 1; round <= 3; round++) {
        autofree char *script = xasprintf(LOAD "echo text >note; %s %s note; echo ended $?",
                                          round == 2 ? "scopeshelf run . --" : "", editor);
        Window *window = window_open(script);
        see(window, proof);
        type(window, "Q");
        see(window, "ended 0");
        first = first ? first : xstrdup(screen(window));
        assert_string_equal(screen(window), first);
        assert_null(strstr(transcript(window), "E1"));
        assert_lacks(transcript(window), "rror");
        prints("cat note", "text!\n");
        window_close(window);
    }
}

TEST(neovim_works)
{
    prepare();
    put("dotfiles/nvim/init.lua",
        "require('mine')\nvim.o.undofile = true\nvim.keymap.set('n', 'Q', 'A!<Esc>:wq<CR>')\n");
    put("dotfiles/nvim/lua/mine.lua",
        "vim.loader.enable()\nvim.fn.writefile({'{}'}, vim.fn.stdpath('config') .. '/lock.json')\n");
    put(".local/share/nvim/site/pack/a/start/line/plugin/line.lua",
        "vim.o.statusline = 'from-plugin'\nvim.fn.writefile({'x'}, vim.fn.stdpath('data') .. '/site/tags')\n");
    ok("ln -s ../dotfiles/nvim ~/.config/nvim");
    edits("nvim", "from-plugin");
}

TEST(vim_works)
{
    prepare();
    put(".vimrc",
        "set nocompatible laststatus=2 undofile undodir=~/.vim/undo directory=~/.vim/swap//\nsource ~/dotfiles/keys.vim\n");
    put("dotfiles/keys.vim", "nnoremap Q A!<Esc>:wq<CR>\n");
    put(".vim/plugin/line.vim", "set statusline=from-plugin\n");
    ok("mkdir ~/.vim/undo ~/.vim/swap");
    edits("vim", "from-plugin");
}

TEST(screen_works)
{
    prepare();
    put(".screenrc", "startup_message off\nsetenv FROM screenrc\n");
    works("", "screen -DmS work sh -c 'echo $FROM >out'; cat out", "screenrc\n");
}

TEST(vite_serves_beside_a_blocked_file)
{
    prepare_node("vite", "vite/bin/vite.js");
    put("project/.env", "VITE_KEY=hush\n");
    put("project/main.js", "console.log(import.meta.env.MODE)\n");
    works(
        "--block .env",
        "vite --host 127.0.0.1 --port 5199 >log 2>&1 & until curl -sf 127.0.0.1:5199/main.js >page; do sleep 0.05; done\n"
        "for i in $(seq 20); do echo >/dev/null; curl -sf 127.0.0.1:5199/main.js >page; done; kill $!; wait\n"
        "! grep -i 'restart\\|error' log; grep -c development page",
        "1\n");
}

TEST(husky_and_pre_commit_install_hooks_that_run_inside_only)
{
    prepare_node("husky", "husky/bin.js");
    put("project/.husky/pre-commit", "echo refused by husky; exit 1\n");
    put("project/.pre-commit-config.yaml",
        "repos:\n- repo: local\n  hooks:\n  - {id: a, name: refusing, entry: 'false', language: system, always_run: true}\n");
    ok("git add . && git commit -qm first");
    fails(LOAD "scopeshelf run . -- sh -c 'pre-commit install && git commit --allow-empty -m a'", 1,
          "refusing");
    fails(LOAD "scopeshelf run . -- sh -c 'husky && git commit --allow-empty -m a'", 1,
          "refused by husky");
    ok("git commit -q --allow-empty -m outside");
}

TEST(git_lfs_works_also_for_a_reviewer)
{
    prepare();
    ok(LOAD
       "scopeshelf run . -- sh -ec 'git lfs install --local; git lfs track \"*.bin\"; echo big >a.bin; git add .; git commit -qm a'");
    ok(LOAD
       "git show HEAD:a.bin | grep oid && test ! -e .git/hooks/pre-push && git lfs install && touch a.bin");
    prints(LOAD
           "scopeshelf run . --read-only -- sh -ec 'git status -s; git diff; git log --format=%s'",
           "a\n");
    prints(LOAD "scopeshelf run . -- sh -ec 'git lfs install; git status -s' | tail -n 1",
           "Git LFS initialized.\n");
}

TEST(headless_chromium_works)
{
    prepare();
    put("project/page.html", "<script>document.write(6 * 7)</script>");
    works(
        "--enable chromium-headless",
        "chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --disable-component-update "
        "--dump-dom page.html 2>log | grep -c 42; ! grep -i 'read-only\\|denied' log",
        "1\n");
}

TEST(a_days_work_raises_no_card_and_no_report)
{
    prepare_node("npm", "npm/bin/npm-cli.js");
    put("Documents/letter.txt", "private\n");
    put("package.json", "{}");
    put("node_modules/x/index.js", "");
    put(".cache/thing", "");
    put(".config/nvim/init.lua", "vim.o.number = true\n");
    put("project/a.c", "int main(void) { return 0; }\n");
    const char *const day[] = {
        "git add -A && git commit -qm one && git status && git log --oneline | cat",
        "npm install @corp/p1 && node -e 'require(\"@corp/p1\")'",
        "node -e 'require(\"absent\")' 2>/dev/null",
        "npm run absent 2>/dev/null",
        "python3 -m venv --without-pip env && env/bin/python -c 'import absent' 2>/dev/null",
        "nvim --headless a.c +w +cq",
        "make a && ./a && make absent",
        "git checkout absent",
        "find ~ -name letter.txt",
        "grep -r private ~; ls ~; du -s ~",
    };
    Window *window = window_open(LOAD "exec scopeshelf shell .");
    see(window, MARK);
    for (size_t i = 0; i < COUNT(day); i++) {
        autofree char *line = xasprintf("clear; %s\r", day[i]);
        type(window, line);
        enter(window, "true");
    }
    assert_lacks(transcript(window), "Esc denies");
    assert_lacks(transcript(window), "may not");
    ok("test -e a -a -e node_modules/@corp/p1 -a -e env && git log | grep one");
    window_close(window);
}
