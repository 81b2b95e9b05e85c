/* The shelf, through a real PTY. */
#include <string.h>

#include "base/text.h"
#include "tests/support/screen.h"

#define DOWN "\033OB"
#define UP "\033OA"
#define LAUNCHERS "~/.config/scopeshelf/launchers/"
#define COMPACT(file)                                                                              \
    "python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin), sort_keys=True, ensure_ascii=False))' <" file

static Window *open_shelf(const char *before)
{
    autofree char *script = xasprintf("%s exec scopeshelf", before);
    Window *window = window_open(script);
    resize(window, 24, 80, 0, 0);
    return window;
}

static void press(Window *window, const char *keys, const char *expected)
{
    type(window, keys);
    see(window, expected);
}

/* The selected row, once there is one that differs from `last`. */
static char *see_selection(Window *window, const char *last)
{
    for (;;) {
        autofree char *shown = xstrdup(screen(window));
        const char *mark = strstr(shown, "\n> ");
        autofree char *row = mark ? xstrndup(mark + 3, strcspn(mark + 3, "\n") + 1) : NULL;
        if (row != NULL && !text_equal(row, last))
            return steal(&row);
        see_change(window, shown);
    }
}

static void go_to(Window *window, const char *row)
{
    autofree char *selected = see_selection(window, NULL);
    while (!text_starts(selected, row)) {
        autofree char *last = steal(&selected);
        type(window, DOWN);
        selected = see_selection(window, last);
    }
}

static void tick(Window *window, const char *row, const char *ticked)
{
    go_to(window, row);
    press(window, " ", ticked);
}

TEST(it_leads_from_an_empty_home_to_a_running_shell)
{
    put("documents/note", "content\n");
    put(BASH_STARTUP_FILE, "f=$(echo ~/.shell/one); [ -f \"$f\" ] && . \"$f\"\ntouch ~/traced\n");
    put(".shell/one", ". ~/.shell/two\n");
    put(".shell/two", "alias greet='echo hello from two'\n");
    Window *window = open_shelf("");
    see(window, "step 1 of 4: Terminal");
    press(window, "\t", "Name: project");
    press(window, "日本 Büro\r", "scopeshelf shell 日本-büro");
    press(window, "\t", "Working folder: ~/project");
    go_to(window, " +  A path to read\n");
    press(window, "~/doc\t", "~/documents/");
    press(window, "\r", "[x] ~/documents, read-only");
    press(window, "\t", "Startup files");
    tick(window, "[ ] ~/.shell/one", "[x] ~/.shell/one");
    go_to(window, "[ ] ~/.shell/two");
    press(window, " \t\r", "╭─ 日本 Büro (日本-büro) ─");
    ok("test ! -e ~/traced");
    prints(
        COMPACT(LAUNCHERS "日本-büro.json"),
        "{\"grants\": {\"readOnly\": [\"~/documents\"]}, \"name\": \"日本 Büro\", \"shell\": {\"loadedFiles\": [\"~/.shell/one\", "
        "\"~/.shell/two\"], \"workingDirectory\": \"~/project\"}, \"version\": 1}\n");
    press(window, "\r", MARK);
    press(window, "greet; cat ~/documents/note\r", "hello from two\ncontent\n");
    window_close(window);
}

#define TERMINAL BY_SYSTEM("xterm", "terminal")

TEST(a_terminal_a_preset_a_shell_and_a_program_folder_are_picked_in_german)
{
    put("tools/greet", "#!/bin/sh\necho hello from tools\n");
    put_launcher("work", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    Window *window = open_shelf("export LANGUAGE=de LANG=de_DE.UTF-8 PATH=$PATH:$HOME/tools;");
    see(window, "╭─ work");
    press(window, "e", "work, Schritt 1 von 4: Terminal");
    see(window, "Links: voriger Schritt.\n  Esc verlässt.\n");
    tick(window, "( ) " TERMINAL "\n", "(*) " TERMINAL "\n");
    press(window, "\t", "Von Hand startest du ihn mit: scopeshelf shell work\n");
    press(window, "\t", "Arbeitsordner: ~/project");
    tick(window, "[ ] node ", "[x] node             Download-Hosts von Node.js, npm und Yarn\n");
    press(window, "\t", "Startdateien, nur lesbar");
    tick(window, "( ) /bin/sh\n", "(*) /bin/sh\n");
    tick(window, "[ ] ~/tools\n", "[x] ~/tools\n");
    press(window, "\t", "> [ Speichern ]");
    press(window, "\r", "Terminal: " TERMINAL "   Netzwerk: offen");
    prints(
        COMPACT(LAUNCHERS "work.json"),
        "{\"presets\": [\"node\"], \"shell\": {\"path\": \"/bin/sh\", \"programFolders\": [\"~/tools\"], "
        "\"workingDirectory\": \"~/project\"}, \"terminal\": \"" TERMINAL "\"}\n");
    press(window, "\r", "work (sh)");
    press(window, "greet\r", "hello from tools\n");
    window_close(window);
}

TEST(a_row_that_is_cut_shows_in_full_while_it_is_selected)
{
    put_launcher("work",
                 "{\"shell\": {\"workingDirectory\": \"~/project/a-long-way/down/to/the-end\"}}");
    Window *window = open_shelf("");
    see(window, "╭─ work");
    resize(window, 14, 40, 0, 0);
    press(window, "e\t\t", "> Working folder: ~/project/a-long-way…\n");
    see(window, "\n  ~/project/a-long-way/down/to/the-end\n");
    window_close(window);
}

LINUX_TEST(o_opens_the_selected_launcher_in_its_terminal_or_says_why_not)
{
    put("apps/term", "#!/bin/sh\necho \"$@\" >$HOME/opened\n");
    put("apps/broken", "#!/bin/sh\necho 'no display' >&2; exit 1\n");
    put_launcher("play", "{\"terminal\": \"~/apps/broken\"}");
    put_launcher("work", "{\"terminal\": \"~/apps/term\"}");
    Window *window = open_shelf("export DISPLAY=:;");
    see(window, "> ╭─ play");
    press(window, "o", "broken opened no window\n");
    see(window, "no display");
    press(window, "q" DOWN, "> ╭─ work");
    type(window, "o");
    eventually("grep 'scopeshelf open work .*--here' ~/opened");
    type(window, "q");
    assert_int_equal(window_wait(window), 0);
}

TEST(zsh_and_fish_are_traced_too)
{
    put(".zshrc", "f=$(echo ~/'for zsh'); [[ -r $f ]] && source $f\n");
    put(".config/fish/config.fish", "set f (echo ~/'for fish'); test -f $f; and source $f\n");
    put("for zsh", "");
    put("for fish", "");
    const char *const cases[][2] = {{"export SHELL=$(command -v zsh);", "[ ] ~/for zsh"},
                                    {"export SHELL=$(command -v fish);", "[ ] ~/for fish"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Window *window = open_shelf(cases[i][0]);
        see(window, "step 1");
        resize(window, 40, 100, 0, 0);
        press(window, "\t\t\t", cases[i][1]);
        window_close(window);
    }
}

TEST(editing_keeps_the_rest_and_refuses_what_could_not_start)
{
    put_launcher(
        "work",
        "{\"shell\": {\"workingDirectory\": \"~/project\", \"environment\": {\"A\": \"b\"}}, \"watch\": true}");
    Window *window = open_shelf("");
    see(window, "Network: open");
    press(window, "e\t\t", "Working folder");
    press(window, "~\r\t", "cannot work in ~");
    press(window, "~/project\r", "Working folder: ~/project");
    go_to(window, " +  A host to allow");
    press(window, "https://x\r", "write a host as");
    press(window, "api.example.test\r", "(*) Only named hosts");
    press(window, ESCAPE, "Nothing is saved yet");
    press(window, "\r\t\t\r", "Network: filtered");
    prints(
        COMPACT(LAUNCHERS "work.json"),
        "{\"network\": {\"allow\": [\"api.example.test\"], \"mode\": \"filter\"}, \"shell\": {\"environment\": {\"A\": \"b\"}, "
        "\"workingDirectory\": \"~/project\"}, \"watch\": true}\n");
    type(window, "q");
    assert_int_equal(window_wait(window), 0);
    assert_false(has_odd_modes(window));
}

TEST(defaults_apply_to_all_and_are_not_stored_again)
{
    put(BASH_STARTUP_FILE, ". ~/.aliases\n");
    put(".aliases", "");
    put_launcher("work", "{}");
    Window *window = open_shelf("");
    see(window, "╭─ work");
    press(window, "d", "Startup files");
    go_to(window, "[ ] ~/.aliases");
    press(window, " \t\r", "╭─ work");
    prints(COMPACT("~/.config/scopeshelf/settings.json"),
           "{\"shell\": {\"loadedFiles\": [\"~/.aliases\"]}, \"version\": 1}\n");
    resize(window, 40, 100, 0, 0);
    press(window, "e\t\t\t", "[=] ~/.aliases (by default)");
    press(window, "\t\r", "╭─ work");
    prints(COMPACT(LAUNCHERS "work.json"), "{}\n");
    window_close(window);
}

TEST(a_default_that_refuses_every_start_can_be_mended)
{
    put(".config/scopeshelf/settings.json", "{\"shell\": {\"path\": \"/no/shell\"}}");
    put_launcher("work", "{}");
    Window *window = open_shelf("");
    see(window, "╭─ work");
    press(window, "d", "cannot use the shell /no/shell");
    press(window, " ", "Startup files");
    press(window, "\t\r", "╭─ work");
    prints(COMPACT("~/.config/scopeshelf/settings.json"), "{}\n");
    window_close(window);
}

LINUX_TEST(it_shows_running_shells_and_revokes_logs_and_removes)
{
    put_launcher(
        "work",
        "{\"name\": \"work\", \"shell\": {\"workingDirectory\": \"~/project\"}, \"network\": {\"mode\": \"filter\"}}");
    put_launcher("zbroken", "{\"\\u001b[2J\": 1}");
    background("exec scopeshelf run work -- sleep 600");
    eventually("scopeshelf allow api.example.test");
    Window *window = open_shelf("");
    see(window, "Running: 1");
    see(window, "╭─ zbroken");
    press(window, "r", "api.example.test");
    press(window, "\r", "revoked api.example.test");
    press(window, "l", "lost api.example.test");
    press(window, "q", "╭─ work");
    press(window, "s", "an entry for a Linux desktop");
    type(window, "\r");
    eventually("ls ~/.local/share/applications/*work*");
    window_close(window);

    window = open_shelf("");
    see(window, "╭─ zbroken");
    press(window, DOWN "x", "Remove zbroken");
    type(window, DOWN "\r");
    eventually("test ! -e " LAUNCHERS "zbroken.json");
    window_close(window);
}

TEST(it_speaks_german_without_colour_and_follows_the_size)
{
    put_launcher("work", "{}");
    Window *window = open_shelf("export LANG=de_DE.UTF-8 LANGUAGE=de NO_COLOR=1;");
    see(window, "Netzwerk: offen");
    resize(window, 14, 40, 0, 0);
    see(window,
        "\n  entziehen, u: rückgängig, n: neu, e:\n  ändern, x: entfernen, d: Vorgaben, q:\n  Ende.\n");
    resize(window, 12, 30, 0, 0);
    see(window, "\n> ╭─ work ──────────────────╮\n");
    assert_null(strstr(transcript(window), "\033[36m"));
    window_close(window);
    assert_contains(ok("scopeshelf"), "Usage:");
}

TEST(caps_are_checked_and_saved)
{
    Window *window = open_shelf("");
    see(window, "step 1 of 4: Terminal");
    press(window, "\t", "Name: project");
    press(window, "\t", "Working folder: ~/project");
    go_to(window, "Memory, such as 8G:");
    press(window, "8G\r", "Memory, such as 8G: 8G");
    go_to(window, "Processes and threads:");
    press(window, "many\r", "a whole number");
    press(window, "\025500\r", "Processes and threads: 500");
    press(window, "\t", "Startup files");
    press(window, "\t\r", "Saved.");
    assert_contains(ok(COMPACT(LAUNCHERS "project.json")),
                    "\"limits\": {\"memory\": \"8G\", \"processes\": 500}");
}

TEST(a_key_that_a_preset_would_pass_is_offered_and_saved)
{
    put(".config/scopeshelf/settings.json", "{\"presets\": [\"grok\"]}");
    Window *window = open_shelf("export XAI_API_KEY=an-example-key;");
    see(window, "step 1 of 4: Terminal");
    press(window, "\t", "Name: project");
    press(window, "\t", "Working folder: ~/project");
    go_to(window, "[ ] XAI_API_KEY");
    press(window, " ", "[x] XAI_API_KEY");
    press(window, "\t", "Startup files");
    press(window, "\t\r", "Saved.");
    assert_contains(ok(COMPACT(LAUNCHERS "project.json")),
                    "\"secrets\": [{\"name\": \"XAI_API_KEY\"}]");
}
