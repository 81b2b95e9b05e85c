/* What a newcomer meets besides the shelf: hints, completions, the manual and the package. */
#include <string.h>

#include "tests/support/screen.h"

extern const Embedded completion_files[];
extern const Embedded manual_files[];
extern const Embedded readme_files[];

TEST(a_slip_of_the_hand_gets_a_suggestion)
{
    put_launcher("work", "{}");
    fails("scopeshelf shel", 125, "Did you mean shell?");
    fails("scopeshelf shell wrok", 125, "Did you mean work?");
    ok("! scopeshelf frobnicate 2>&1 | grep 'Did you'");
}

TEST(each_shell_completes_commands_launchers_presets_and_paths)
{
    const char *const shells[] = {
        "exec bash --rcfile ~/for-bash -i", "ZDOTDIR=~/z exec zsh -d",
        "exec fish -N -C 'source ~/completions/scopeshelf.fish; function fish_prompt; echo -n \"ready> \"; end; set fish_autosuggestion_enabled 0'"};
    const char *const cases[][2] = {{"scopeshelf doc\t", "scopeshelf doctor"},
                                    {"scopeshelf shell my-\t", "shell my-work"},
                                    {"scopeshelf run --pres\t", "run --preset"},
                                    {"scopeshelf run --preset cla\t", "--preset claude"},
                                    {"scopeshelf run --cd fil\t", "--cd file"}};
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
