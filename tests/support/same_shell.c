#include "tests/support/same_shell.h"

#include "base/text.h"

/* The shims' own functions, those that fish loads for them, and those with random names are left
 * out. */
#define LIST_POSIX(functions) "{ alias; " functions "; } | grep -v -e _scopeshelf -e _orig-s | sort"
#define LIST_FISH                                                                                  \
    "begin; alias; functions -n; end | grep -vx -e bash -e zsh -e '.*scopeshelf.*' | sort"

typedef struct {
    char *first_screen;
    char *names;
} Look;

static void look_free(Look *look)
{
    free(look->first_screen);
    free(look->names);
}

static Look look_at(const char *script, const char *shell, const char *prompt)
{
    Window *window = window_open(script);
    see_prompt(window, prompt);
    Look look = {.first_screen = xstrdup(screen(window))};
    autofree char *line =
        xasprintf("%s >names; echo listed-$(expr 6 \\* 7)\r",
                  text_equal(shell, "fish")  ? LIST_FISH
                  : text_equal(shell, "zsh") ? LIST_POSIX("print -l ${(k)functions}")
                                             : LIST_POSIX("declare -F"));
    type(window, line);
    see(window, "listed-42");
    look.names = xstrdup(ok("cat names; rm names"));
    window_close(window);
    return look;
}

/* A prompt on the right keeps its place, so runs of blanks count as one. */
static void squeeze(char *text)
{
    char *mark = strstr(text, MARK);
    if (mark != NULL)
        memmove(mark, mark + strlen(MARK), strlen(mark + strlen(MARK)) + 1);
    char *end = text;
    for (const char *next = text; *next != '\0'; next++)
        if (*next != ' ' || (next[1] != ' ' && next[1] != '\n'))
            *end++ = *next;
    *end = '\0';
}

static void accept_checklist(const char *shell, const char *start)
{
    autofree char *dry = xasprintf("scopeshelf dry . --shell %s", shell);
    if (strstr(ok(dry), "Not granted, but loaded") == NULL)
        return;
    Window *window = window_open(start);
    see(window, "Enter starts");
    type(window, "\r");
    see(window, MARK);
    window_close(window);
}

void assert_same_shell(const char *shell, const char *prompt, const char *proof)
{
    autofree char *plain =
        xasprintf("SHELL=$(command -v %s) exec %s" BY_SYSTEM("", " -l"), shell, shell);
    autofree char *sandboxed = xasprintf("exec scopeshelf shell . --quiet --shell %s", shell);
    /* A framework's very first start may build its caches and say so. */
    AUTO(look_free) Look first = look_at(plain, shell, prompt);
    AUTO(look_free) Look outside = look_at(plain, shell, prompt);
    accept_checklist(shell, sandboxed);
    AUTO(look_free) Look inside = look_at(sandboxed, shell, prompt);

    const char *mark = strstr(inside.first_screen, MARK);
    autofree char *last_line = mark ? xasprintf("%.*s ", (int)strcspn(mark, "\n"), mark) : NULL;
    if (last_line == NULL || strstr(last_line, prompt) == NULL)
        fail_msg("the last line has no mark:\n%s", inside.first_screen);
    squeeze(outside.first_screen);
    squeeze(inside.first_screen);
    assert_string_equal(inside.first_screen, outside.first_screen);
    assert_contains(outside.names, proof);
    put("outside", outside.names);
    put("inside", inside.names);
    ok("diff ~/outside ~/inside");
}
