/* Startup files, history and the prompt's mark. */
#include "tests/support/screen.h"

typedef struct {
    const char *name;
    const char *startup_file;
    const char *settings; /* an alias, a prompt that a hook rewrites, and a history of its own */
    const char *real_history;
    const char *list_history;
} Shell;

static const Shell shells[] = {
    {"zsh", ".zshrc",
     "alias hello='echo from-rc'\nHISTFILE=~/project/real-history SAVEHIST=100\n"
     "theme() { PS1=$'top line\\n%?> ' }\nprecmd_functions=(theme)\n",
     "project/real-history", "fc -l 1"},
    {"bash", BASH_STARTUP_FILE,
     "alias hello='echo from-rc'\nHISTFILE=~/project/real-history\nPROMPT_COMMAND='PS1=\"top line\\n$?> \"'\n",
     "project/real-history", "history"},
    {"fish", ".config/fish/config.fish",
     "alias hello='echo from-rc'\nfunction fish_prompt; set s $status; echo top line; echo -n \"$s> \"; end\n",
     ".local/share/fish/fish_history", "history | cat"},
};

#define EACH_SHELL(shell)                                                                          \
    for (const Shell *(shell) = shells; (shell) < shells + COUNT(shells); (shell)++)

static Window *start(const Shell *shell, const char *arguments)
{
    put(shell->startup_file, shell->settings);
    autofree char *script =
        xasprintf("exec scopeshelf shell %s --shell %s", arguments, shell->name);
    Window *window = window_open(script);
    see_prompt(window, MARK "0> ");
    return window;
}

static void leave(Window *window)
{
    type(window, "exit 0\r");
    assert_int_equal(window_wait(window), 0);
}

static const char *history_of(const Shell *shell, const char *arguments)
{
    /* fish leaves out what was entered in the second that it starts in. */
    if (shell == &shells[2])
        ok("now=$(date +%s); while test $(date +%s) = $now; do sleep 0.05; done");
    Window *window = start(shell, arguments);
    enter(window, shell->list_history);
    return screen(window);
}

TEST(startup_files_load_and_the_theme_keeps_working)
{
    EACH_SHELL(shell) {
        Window *window = start(shell, ". --quiet");
        type(window, "hello; sh -c 'exit 3'\r");
        see(window, "from-rc\ntop line\n" MARK "3>");
        assert_lacks(screen(window), "rror");
        assert_lacks(screen(window), "ead-only");
        assert_lacks(screen(window), "not permitted");
        enter(window, "command -v scopeshelf");
        see(window, BY_SYSTEM("/run/scopeshelf", "") "/bin/scopeshelf\n");
        leave(window);
        autofree char *act =
            xasprintf("scopeshelf run . -- sh -c 'echo planted >>~/%s'; ! grep planted ~/%s",
                      shell->startup_file, shell->startup_file);
        ok(act);
    }
}

TEST(a_prompt_whose_lines_come_from_expansions_is_marked_on_the_last)
{
    const struct {
        const Shell *shell;
        const char *settings;
    } cases[] = {
        {&shells[0], "setopt prompt_subst; PS1='$(printf \"top line\\n%s> \" \"$?\")'"},
        {&shells[0], "setopt prompt_subst; n=($'\\n'); PS1='${${i::=1}+}top line${n[$i]}%?> '"},
        {&shells[0], "setopt prompt_subst; n=$'\\n%{\\r%}'; PS1='top line${n}%(?.0.3)> '"},
        {&shells[0], "PS1=$'top line%{\\n%}%?> '"},
        {&shells[1], "n=$'\\n'; PS1='top line${n}$?> '"},
        {&shells[1], "PS1='\\[\\e[1m\\]$(printf \"top line\\12%s\" $?)\\[\\e[m\\]> '"},
    };
    for (size_t i = 0; i < COUNT(cases) - BY_SYSTEM(0, 2); i++) {
        Shell shell = *cases[i].shell;
        shell.settings = cases[i].settings;
        Window *window = start(&shell, ". --quiet");
        type(window, "(exit 3)\r");
        see(window, "(exit 3)\ntop line\n" MARK "3>");
        window_close(window);
    }
}

TEST(shells_start_cleanly_in_an_empty_home)
{
    EACH_SHELL(shell) {
        autofree char *script =
            xasprintf("exec scopeshelf shell . --quiet --shell %s", shell->name);
        Window *window = window_open(script);
        see(window, MARK);
        enter(window, "true");
        leave(window);
        assert_lacks(transcript(window), "rror");
        assert_lacks(transcript(window), "ead-only");
        assert_lacks(transcript(window), "not permitted");
        assert_lacks(transcript(window), "annot");
    }
}

TEST(history_is_per_launcher_and_the_real_one_is_untouched)
{
    put_launcher("one", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    put_launcher("two", "{\"shell\": {\"workingDirectory\": \"~/project\"}}");
    EACH_SHELL(shell) {
        put(shell->real_history, "- cmd: echo real-secret\n");
        Window *window = start(shell, "one");
        enter(window, "echo remembered");
        leave(window);

        const char *history = history_of(shell, "one");
        assert_contains(history, "echo remembered");
        assert_lacks(history, "real-secret");
        assert_lacks(history_of(shell, "two"), "echo remembered");
        autofree char *read_real = xasprintf("cat ~/%s", shell->real_history);
        prints(read_real, "- cmd: echo real-secret\n");
        autofree char *arguments = xasprintf("one --shell %s", shell->name);
        refused(arguments, read_real);
    }
}

TEST(history_survives_two_shells_and_a_closed_window)
{
    EACH_SHELL(shell) {
        Window *first = start(shell, ".");
        Window *second = start(shell, ".");
        enter(first, "echo in-first");
        enter(second, "echo in-second");
        see_prompt(first, "0> ");
        leave(second);
        window_close(first);
        const char *history = history_of(shell, ".");
        assert_contains(history, "echo in-first");
        assert_contains(history, "echo in-second");
    }
}

TEST(a_nested_bash_or_zsh_has_the_mark_and_the_history)
{
    put(".bashrc", shells[1].settings);
    EACH_SHELL(outer) {
        for (const Shell *inner = shells; inner < shells + 2; inner++) {
            Window *window = start(outer, ". --quiet");
            autofree char *line = xasprintf("echo %s-in-%s", inner->name, outer->name);
            type(window, inner->name);
            type(window, "\recho in-$0-$((6*7))\r");
            see(window, "sh-42\ntop line\n" MARK "0>");
            enter(window, line);
            assert_lacks(screen(window), "denied");
            assert_contains(ok("cat ~/.local/state/scopeshelf/history/*/*/*sh_history"), line);
            window_close(window);
        }
    }
    prints(
        "echo 'bash -c \"command -v bash\"' | scopeshelf shell . --quiet --shell bash | grep -c scopeshelf; true",
        "0\n");
}

TEST(nested_shells_of_the_same_kind_keep_the_mark)
{
    EACH_SHELL(shell) {
        Window *window = start(shell, ". --quiet");
        type(window, "clear; exec $SHELL\r");
        enter(window, "echo nested");
        see_prompt(window, MARK "0> ");
        assert_lacks(screen(window), "ead-only");
        assert_lacks(screen(window), "not permitted");
    }
}

TEST(a_zdotdir_of_ones_own_is_found_and_kept)
{
    put(".config/zsh/.zshrc", "PS1='own> '; HISTFILE=$ZDOTDIR/history; SAVEHIST=9\n");
    put(".config/zsh/history", "echo real-secret\n");
    const char *const scripts[] = {
        "ZDOTDIR=~/.config/zsh exec scopeshelf shell . --shell zsh",
        "echo 'export ZDOTDIR=\"${XDG_CONFIG_HOME:-$HOME/.config}/zsh\"' >~/.zshenv; exec scopeshelf shell . --shell zsh"};
    Window *window = NULL;
    for (size_t i = 0; i < COUNT(scripts); i++) {
        window = window_open(scripts[i]);
        see_prompt(window, MARK "own> ");
        enter(window, "echo at ${ZDOTDIR#$HOME}; fc -l 1");
        see(window, "at /.config/zsh\n");
        type(window, "PS1=left; exec $SHELL\recho again ${ZDOTDIR#$HOME}\r");
        see(window, "again /.config/zsh\n" MARK "own>");
        leave(window);
    }
    see(window, "1  echo at");
    assert_lacks(screen(window), "real-secret");
    prints("cat ~/.config/zsh/history", "echo real-secret\n");
}

TEST(zsh_has_here_documents_and_completion)
{
    put(".zshrc", "autoload -U compinit; compinit -i; PS1='> '\n");
    Window *window = window_open("exec scopeshelf shell . --shell zsh");
    see_prompt(window, MARK "> ");
    type(window, "tr a-z A-Z <<END\rhere\rEND\r");
    see(window, "\nHERE\n");
    type(window, "cat fi\t");
    see_prompt(window, "cat file ");
}

TEST(fish_has_its_functions_snippets_and_universal_variables)
{
    put(".config/fish/functions/greet.fish", "function greet; echo $snippet-$universal; end\n");
    put("dotfiles/snippet.fish", "set -g snippet (path basename (status dirname))\n");
    ok("mkdir ~/.config/fish/conf.d; fish -c 'set -U universal kept' && ln -s ~/dotfiles/snippet.fish ~/.config/fish/conf.d/");
    Window *window = start(&shells[2], ".");
    enter(window, "greet; set -U other value; env | grep -c '^XDG_.*_HOME='");
    see(window, "\nconf.d-kept\n1\n");
    assert_lacks(screen(window), "rror");
}

TEST(any_other_shell_starts)
{
    Window *window = window_open("exec scopeshelf shell . --shell /bin/" PLAIN_SHELL);
    see_prompt(window, MARK "$ ");
    leave(window);
    put("bin/odd-shell", "#!/bin/sh\necho odd $# $*\n");
    prints("scopeshelf shell . --quiet --shell ~/bin/odd-shell",
           BY_SYSTEM("odd 0\n", "odd 1 -l\n"));
    prints("echo 'echo scripted' | scopeshelf shell . --quiet", "scripted\n");
}

TEST(linked_dotfiles_are_read_and_linked_secrets_blocked)
{
    put("dotfiles/bashrc", "PS1='linked> '\n");
    put("dotfiles/private", "private\n");
    put("../../drive/aws/credentials", "token\n");
    ok("ln -s dotfiles/bashrc ~/" BASH_STARTUP_FILE "; ln -s $ROOT/drive/aws ~/.aws");
    see_prompt(window_open("exec scopeshelf shell ."), MARK "linked> ");
    refused(".", "cat ~/dotfiles/private");
    refused(". $ROOT/drive", "cat $ROOT/drive/aws/credentials");
    refused(". $ROOT/drive", "cat ~/.aws/credentials");
}

TEST(startup_files_are_protected_until_granted_exactly)
{
    put("dotfiles/bashrc", "");
    ok("ln -s dotfiles/bashrc ~/.bashrc");
    refused("~/dotfiles", "echo >>~/dotfiles/bashrc");
    put(".zshrc", "source ~/dotfiles/aliases\n");
    put("dotfiles/aliases", "");
    refused("~/dotfiles", "echo >>~/dotfiles/aliases");
    allowed("~/dotfiles ~/.bashrc", "echo >>bashrc");
    assert_contains(ok("scopeshelf shell ~/dotfiles ~/.bashrc"),
                    "Warning, writable although it runs outside: ~/dotfiles/bashrc");
}

TEST(a_linked_tool_runs_or_its_grant_is_named)
{
    put("hidden/tool/run", "#!/bin/sh\necho tool ran\n");
    put("hidden/tool/notes", "notes\n");
    ok("mkdir -p ~/.local/bin; ln -s ~/hidden/tool/run ~/.local/bin/tool");
    prints("PATH=~/.local/bin:$PATH scopeshelf run . -- tool", "tool ran\n");
    refused(".", "cat ~/hidden/tool/notes");
    refused(". ~/.local", "touch ~/.local/bin/planted");
    put("elsewhere/script", "#!/bin/sh\n");
    fails("scopeshelf run . -- ~/elsewhere/script", 127, "To grant it, add ~/elsewhere/script:ro");
}

TEST(a_program_folder_in_the_workspace_stays_writable)
{
    ok("mkdir -p .venv/bin; PATH=$PWD/.venv/bin:$PATH scopeshelf run . -- touch .venv/bin/new");
}

TEST(zshs_function_folders_are_named_and_can_be_granted)
{
    put(".zshrc",
        "fpath=(~/.one \"$HOME/two b\"\n  ~/absent $fpath /usr/share)\nfpath+=~/.three\nls ~/project >/dev/null\nautoload greet\n");
    put(".one/greet", "echo hello from one\n");
    ok("mkdir ~/'two b' ~/.three");
    assert_contains(ok("scopeshelf dry . --shell $(command -v zsh)"),
                    "loaded by a startup file: ~/.one, ~/two b, ~/.three\n");
    put_launcher("all", "{\"shell\": {\"loadedFiles\": [\"~/.one\"]}}");
    Window *window = window_open("exec scopeshelf shell all . --shell $(command -v zsh)");
    see(window, MARK);
    type(window, "greet\r");
    see(window, "hello from one");
}

TEST(files_that_startup_files_load_are_named)
{
    put(BASH_STARTUP_FILE,
        "[ -f ~/.aliases ] && . ~/.aliases\nfor f in \"$HOME\"/.rc.d/*.sh; do source \"$f\"; done\n"
        "source ~/.not-there\n. /etc/profile\n");
    put(".aliases", "echo aliases loaded\n");
    put(".rc.d/one.sh", "");
    assert_contains(ok("scopeshelf shell ."),
                    "Not granted, but loaded by a startup file: ~/.aliases, ~/.rc.d/one.sh\n");
    put_launcher("all", "{\"shell\": {\"loadedFiles\": [\"~/.aliases\", \"~/.rc.d\"]}}");
    Window *window = window_open("exec scopeshelf shell all .");
    see(window, "aliases loaded");
    assert_lacks(screen(window), "Not granted");
}
