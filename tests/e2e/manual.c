/* What a newcomer meets besides the shelf: hints, completions, the manual and the package. */
#include <string.h>

#include "base/list.h"
#include "tests/support/screen.h"

extern const Embedded completion_files[];
extern const Embedded manual_files[];
extern const Embedded readme_files[];

TEST(a_slip_of_the_hand_gets_a_suggestion)
{
    put_launcher("work", "{}");
    put_launcher("blog", "{}");
    const char *const cases[][2] = {{"scopeshelf shel", "Did you mean shell?"},
                                    {"scopeshelf ls", "Did you mean list?"},
                                    {"scopeshelf rm work", "Did you mean remove?"},
                                    {"scopeshelf work", "Did you mean scopeshelf shell work?"},
                                    {"scopeshelf Blog", "Did you mean scopeshelf shell blog?"},
                                    {"scopeshelf shell wrok", "Did you mean work?"},
                                    {"scopeshelf frobnicate", "\"frobnicate\"\n  See scopeshelf"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        fails(cases[i][0], 125, cases[i][1]);
}

TEST(each_command_has_its_own_help_with_an_example)
{
    autolist names =
        list_split(ok("scopeshelf help | sed -n 's/^  scopeshelf \\([a-z]*\\).*/\\1/p'"), "\n");
    assert_true(list_has(&names, "shell") && list_has(&names, "doctor"));
    EACH(name, &names) {
        autofree char *script =
            xasprintf("c=%s; scopeshelf help $c >help && scopeshelf $c --help | cmp - help &&"
                      "grep -A1 -x Example: help | grep -w \"scopeshelf $c\"",
                      *name);
        ok(script);
    }
    assert_contains(ok("scopeshelf help --lang de run"), "Beispiel:\n  scopeshelf run");
    assert_contains(ok("scopeshelf help frobnicate"), "\n  scopeshelf doctor\n");
}

TEST(each_shell_completes_commands_launchers_presets_and_paths)
{
    const char *const shells[] = {
        "exec bash --rcfile ~/for-bash -i", "ZDOTDIR=~/z exec zsh -d",
        "exec fish -N -C 'source ~/completions/scopeshelf.fish; function fish_prompt; echo -n \"ready> \"; end; set fish_autosuggestion_enabled 0'"};
    const char *const cases[][2] = {
        {"scopeshelf doc\t", "scopeshelf doctor"},
        {"scopeshelf help rem\t", "help remove"},
        {"scopeshelf shell my-\t", "shell my-work"},
        {"scopeshelf run --pres\t", "run --preset"},
        {"scopeshelf run --preset cla\t", "--preset claude"},
        {"scopeshelf run --cd fil\t", "--cd file"},
        {"scopeshelf run --preset=cla\t", "--preset=claude"},
        {"scopeshelf run --preset=claude my-\t", "--preset=claude my-work"},
        {"scopeshelf run --cd=fil\t", "--cd=file"},
        {"scopeshelf shell ~/rep\t", "shell ~/repos/"},
        {"scopeshelf run --cd ~/rep\t", "--cd ~/repos/"},
        {"scopeshelf run . -- cat fil\t", "cat file"},
        {"scopeshelf open --app " BY_SYSTEM("xte", "termi") "\t",
         "--app " BY_SYSTEM("xterm", "terminal")}};
    put("repos/note", "");
    put("project/clash", "");
    put_launcher("my-work", "{}");
    put_launcher("my-$(touch x)", "{}");
    put("completions/scopeshelf.bash", embedded_text(completion_files, "scopeshelf.bash"));
    put("completions/scopeshelf.fish", embedded_text(completion_files, "scopeshelf.fish"));
    put("completions/_scopeshelf", embedded_text(completion_files, "_scopeshelf"));
    put("for-bash", "PS1='ready> '; . ~/completions/scopeshelf.bash\n");
    put("z/.zshrc",
        "PS1='ready> '; bindkey -e; fpath=(~/completions $fpath); autoload compinit; compinit -uD\n");
    for (size_t i = 0; i < COUNT(shells); i++) {
        Window *window = window_open(shells[i]);
        see(window, "ready>");
        for (size_t j = 0; j < COUNT(cases); j++) {
            type(window, cases[j][0]);
            see(window, cases[j][1]);
            type(window, "\025");
        }
        window_close(window);
    }
}

/* Each page starts without launchers. There is no desktop, so `open` uses this window. */
static bool run_examples(const Embedded *page)
{
    if (strstr(page->text, "```sh\n") == NULL)
        return false;
    put("page", page->text);
    ok("rm -rf ~/.config/scopeshelf; mkdir -p ~/repos/app;"
       "sed -n '/^```sh/,/^```$/p' ~/page | sed '/^```/d; s/^scopeshelf open /&--here /' >~/examples;"
       "export ANTHROPIC_API_KEY=an-example-key GH_TOKEN=an-example-token;"
       "grep -q scopeshelf ~/examples && sh -ex ~/examples");
    return true;
}

TEST(the_examples_of_every_page_run)
{
    size_t pages = 0;
    for (const Embedded *page = manual_files; page->name != NULL; page++)
        pages += run_examples(page);
    assert_true(pages >= 2 && run_examples(readme_files));
}
