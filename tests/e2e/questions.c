/* The screen of questions before a shell starts, and what becomes of its answers. */
#include <signal.h>

#include "tests/support/screen.h"

#define READY "Enter starts"
#define DOWN "\033[B"
#define END "\033[F"
#define SETTINGS "~/.config/scopeshelf/settings.json"
#define WITH_AGENT "PATH=~/.local/bin:$PATH "
#define COMMIT "git -c user.name=a -c user.email=a@example.test commit -q"

static Window *ask(const char *script)
{
    Window *window = window_open(script);
    see(window, READY);
    return window;
}

static void answer(Window *window, const char *keys)
{
    type(window, keys);
    see(window, MARK);
    assert_false(has_odd_modes(window));
}

/* A start that asked would never reach its prompt. */
static Window *start_unasked(const char *script)
{
    Window *window = window_open(script);
    see(window, MARK);
    return window;
}

static void live_in_home(void)
{
    put(BASH_STARTUP_FILE, ". ~/.aliases\n. ~/.secrets.sh\n. ~/.exports\n");
    put(".aliases", ". ~/.more\n");
    put(".more", "echo more is loaded\n");
    put(".secrets.sh", "A=1\n");
    put(".exports", "export GITHUB_TOKEN=0123456789abcdef\n");
    put(".local/bin/claude", "#!/bin/sh\n");
    put(".claude/.credentials.json", "signed in\n");
    put("project/.env", "hush\n");
    put("project/.env.example", "A=\n");
    put("project/apps/web/.env.local", "hush\n");
    put("project/node_modules/a/.env", "");
}

TEST(the_first_start_asks_once_and_its_answers_hold_for_run)
{
    live_in_home();
    Window *window = ask(WITH_AGENT "exec scopeshelf shell .");
    see(window, "> [x] .env\n  [x] apps/web/.env.local\n\n");
    see(window, "  [x] Claude Code\n");
    see(window, "  [ ] ~/.secrets.sh  (looks secret)\n  [ ] ~/.exports  (looks secret)\n"
                "  [x] ~/.aliases\n  [x] ~/.more\n");
    answer(window, "\r");
    see(window, "more is loaded");
    window = start_unasked(WITH_AGENT "exec scopeshelf shell .");
    assert_lacks(screen(window), "Not granted");
    if (!ON_MACOS)
        assert_lacks(screen(window), ".exports");
    assert_string_equal(allowed(".", "cat ~/.claude/.credentials.json .env apps/web/.env.local "
                                     ".env.example 2>/dev/null; true"),
                        "signed in\nA=\n");
    assert_string_equal(allowed("--cd apps", "cat web/.env.local 2>/dev/null; true"), "");
    refused(".", "grep TOKEN ~/.exports");
    fails("scopeshelf why ~/.exports .", 1, "A startup file loads it, but you left it out");
    prints("ls -A", ".env\n.env.example\napps\nfile\nnode_modules\n");

    window = ask(WITH_AGENT "exec scopeshelf shell . --ask-again");
    answer(window, " " DOWN DOWN " " DOWN " \r");
    assert_string_equal(allowed(".", "cat .env ~/.secrets.sh"), "hush\nA=1\n");
    refused(".", "cat ~/.claude/.credentials.json");
    start_unasked(WITH_AGENT "exec scopeshelf shell .");
}

TEST(escape_the_end_of_input_and_signals_save_nothing)
{
    live_in_home();
    const char *const keys[] = {"\033", "\004"};
    for (size_t i = 0; i < COUNT(keys); i++) {
        Window *window = window_open("exec scopeshelf shell .");
        see(window, "[x] .env");
        answer(window, keys[i]);
        see(window, "Not granted, but loaded by a startup file");
    }
    Window *window = window_open("exec scopeshelf shell .");
    see(window, "[x] .env");
    kill(window_leader(window), SIGTERM);
    window_wait(window);
    assert_false(has_odd_modes(window));
    ok("test ! -e ~/.config/scopeshelf -a ! -e ~/.local/state/scopeshelf/answers");
}

TEST(nothing_is_asked_by_run_or_when_asking_is_off)
{
    live_in_home();
    see(window_open("exec scopeshelf run . -- cat .env"), "hush");
    start_unasked("exec scopeshelf shell . --no-ask");
    assert_int_equal(window_wait(window_open("exec scopeshelf shell --no-ask")), 125);
    ok("mkdir ~/other");
    put("other/.scopeshelf", "{\"ask\": true}");
    fails("cd ~/other; scopeshelf dry .", 125, "may only switch it off");
    put("other/.scopeshelf", "{\"ask\": false}");
    start_unasked("cd ~/other; exec scopeshelf shell .");
}

TEST(keys_typed_for_the_shell_answer_nothing)
{
    put("project/.env", "hush\n");
    ok("mkfifo gate");
    Window *window = window_open("read go <gate; exec scopeshelf shell .");
    type(window, "\r\rearly");
    see(window, "early");
    ok("echo >gate");
    see(window, READY);
    type(window, "ls -l\r\033[200~ \r\033[201~");
    see(window, "One moment");
    see(window, READY);
    see(window, "> [x] .env");
    answer(window, "\recho la''te\r");
    see(window, "late\n");
    enter(window, "true");
}

TEST(what_a_sandbox_could_have_written_is_not_ticked)
{
    put(BASH_STARTUP_FILE, ". ~/.aliases\n. ~/project/env.sh\n");
    put(".aliases", "");
    put("notes", "");
    allowed(".", "echo . ~/notes >env.sh; mkdir bin; echo >bin/codex; chmod +x bin/codex");
    Window *window = window_open("PATH=$PWD/bin:$PATH exec scopeshelf shell .");
    see(window, "  [ ] ~/notes  (a sandbox could have chosen it)\n  [x] ~/.aliases\n");
    see(window, "> [ ] OpenAI Codex");
}

TEST(linked_and_read_only_settings_survive)
{
    put(BASH_STARTUP_FILE, ". ~/.one\n. ~/.two\n");
    put(".one", "");
    put("dotfiles/settings.json", "{\"terminal\": \"kitty\"}");
    ok("mkdir -p ~/.config/scopeshelf; ln -s ~/dotfiles/settings.json " SETTINGS);
    answer(ask("exec scopeshelf shell ."), "\r");
    ok("test -L " SETTINGS " && grep kitty " SETTINGS " && grep one " SETTINGS);
    ok("touch ~/.two; chmod a-w " SETTINGS "; cp " SETTINGS " ~/before");
    answer(ask("exec scopeshelf shell ."), "\r");
    ok("cmp " SETTINGS " ~/before");
    allowed(".", "cat ~/.one ~/.two");
    start_unasked("exec scopeshelf shell .");
}

TEST(hundreds_of_hostile_names_fit_a_small_window)
{
    ok("for i in $(seq 100 399); do : >.env.$i; done; "
       "touch \".env.z$(printf '\\033]0;owned\\a\\n')$(printf 'x%.0s' $(seq 99))end\"");
    Window *window = window_open("stty rows 12 cols 40; exec scopeshelf shell . --lang de");
    see(window, "Esc: später");
    type(window, "-" END " ");
    see(window, "> [x] .env.z\\x1b]0;owned");
    see(window, "xend\n");
    see(window, "0 weitere unten");
    assert_lacks(transcript(window), "\033]0;owned");
    type(window, "\r");
    see(window, "[sandbox]");
    start_unasked("exec scopeshelf shell .");
}

TEST(a_folders_launcher_is_offered_and_keeps_the_answers)
{
    put("project/.env", "hush\n");
    ok("scopeshelf new work . -e FROM=launcher");
    Window *window = ask("exec scopeshelf shell");
    see(window, "> (*) ~/project, with the launcher work\n  ( ) ~/project, without a launcher\n");
    answer(window, "\r");
    enter(window, "echo $FROM-$SCOPESHELF");
    see(window, "launcher-work\n");
    ok("grep '\"\\.env\"' ~/.config/scopeshelf/launchers/work.json");

    window = ask("exec scopeshelf shell");
    assert_lacks(screen(window), ".env");
    type(window, DOWN "\r");
    see(window, "[x] .env");
    answer(window, "\r");
    enter(window, "echo $FROM-$SCOPESHELF");
    see(window, "\n-project\n");
}

TEST(a_launcher_offers_the_worktree_that_the_user_stands_in)
{
    put("project/web/page", "");
    ok("git init -q && git add . && " COMMIT "m a && git worktree add -q ~/topic && "
       "scopeshelf new web ./web");
    assert_contains(
        ok("cd ~/topic; scopeshelf run web -- pwd"),
        "web works in ~/project/web, not in this worktree. To work here, add --cd ~/topic/web\n");
    Window *window = ask("cd ~/topic; exec scopeshelf shell web");
    see(window, "(*) ~/topic/web, in this worktree\n");
    see(window, "repository:\n  [x] ~/topic\n");
    answer(window, "\r");
    enter(window, "touch new; git add -A; " COMMIT "m b");
    prints("git diff --name-status HEAD topic", "A\tweb/new\n");

    ok("mkdir -p ~/forged/web; cp ~/topic/.git ~/forged");
    prints("cd ~/forged; scopeshelf run web -- true", "");
}

TEST(a_declined_repository_is_not_mentioned_again)
{
    ok("git init -q && mkdir sub");
    Window *window = ask("cd sub; exec scopeshelf shell");
    see(window, "(*) ~/project/sub, without a launcher\n");
    answer(window, DOWN " \r");
    assert_lacks(screen(start_unasked("exec scopeshelf shell ./sub")), "git");
    refused("./sub", "cat ~/project/file");
    ok("rm -rf .git; git init -q ~");
    start_unasked("exec scopeshelf shell .");
}
