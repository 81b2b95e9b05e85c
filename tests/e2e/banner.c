/* The greeting and its language. */
#include "tests/support/screen.h"

TEST(the_banner_says_what_applies)
{
    put("docs/page", "");
    ok("mkdir ~/extra");
    put_launcher("work", "{\"name\": \"Day Job\", \"grants\": {\"writable\": [\"~/extra\"]}}");
    Window *window = window_open(
        "exec scopeshelf shell work --cd . ~/docs:ro --no-network --shell " PLAIN_SHELL);
    see(window,
        "\nSandboxed shell Day Job (" PLAIN_SHELL "). Leave: exit. Details: scopeshelf scope\n"
        "  Writable:   ~/project, ~/extra, a private temp folder\n"
        "  Read-only:  ~/docs, the system, your startup files and tools\n"
        "  Working folder ~/project was added for this shell.\n"
        "  Network: blocked\n" MARK "$\n");
    assert_string_equal(title(window), "[sandbox] Day Job");
    prints("scopeshelf shell . --quiet", "");
}

TEST(german_needs_no_generated_locale)
{
    put(BASH_STARTUP_FILE, ". ~/secret\n");
    const char *output = ok("LANG=de_XX.UTF-8 scopeshelf shell --cd . --no-network");
    const char *const lines[] = {
        "Gesandboxte Shell",   "Schreibbar:",
        "Nur lesbar:",         "Arbeitsordner",
        "Netzwerk: blockiert", "Nicht freigegeben, aber von einer Startdatei geladen:"};
    for (size_t i = 0; i < COUNT(lines); i++)
        assert_contains(output, lines[i]);
    fails("LC_MESSAGES=de_AT scopeshelf run ./none -- true", 125,
          "Datei oder Ordner nicht gefunden");
    fails("scopeshelf run --nonsense --lang de", 125, "unbekannte Option");
    assert_contains(ok("LC_ALL=de_DE scopeshelf shell . --lang en"), "Sandboxed shell");
}

TEST(it_is_wrapped_to_the_window_and_coloured_unless_no_color)
{
    ok("mkdir ~/日本語のフォルダ ~/second-folder");
    Window *window = window_open(
        "stty cols 44; scopeshelf shell . ~/日本語のフォルダ ~/second-folder --shell true");
    window_wait(window);
    see(window, "\nSandboxed shell project (true). Leave: exit.\n  Details: scopeshelf scope\n"
                "  Writable:   ~/project, ~/日本語のフォルダ,\n              ~/second-folder,\n");
    assert_contains(transcript(window), "\033[32m");
    window = window_open("NO_COLOR=1 scopeshelf shell . --shell true");
    window_wait(window);
    assert_lacks(transcript(window), "\033[32m");
    assert_lacks(ok("scopeshelf shell ."), "\033");
}

TEST(names_cannot_talk_to_the_terminal)
{
    Window *window =
        window_open("d=$(printf 'a\\033]0;owned\\007\\nb'); mkdir \"$d\"; cd \"$d\";"
                    "scopeshelf shell . --shell true; scopeshelf dry . --backend " OWN_BACKEND ";"
                    "scopeshelf run \"./$d\" -- true");
    window_wait(window);
    assert_contains(transcript(window), "a\\x1b]0;owned\\x07\\x0ab");
    assert_lacks(transcript(window), "\033]0;owned");
}
