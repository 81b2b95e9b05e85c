/* Small frameworks, laid out as the well-known ones are. tests/soak/shells.c has real ones. */
#include "tests/support/same_shell.h"

#define NOT_GRANTED "Not granted, but loaded by a startup file: "

TEST(a_bash_framework_is_offered_as_one_folder_and_then_works)
{
    put(BASH_STARTUP_FILE, "export KIT=\"$HOME/.kit\" THEME=two\nsource \"${KIT?}/kit.sh\"\n");
    put(".kit/kit.sh", "use() { for part; do . \"$KIT/$part\"; done; }\n"
                       "use $(cd \"$KIT\" && ls -d enabled/* | sort) \"themes/$THEME\"\n"
                       "echo \"kit $(cat \"$KIT/version\")\"\n");
    put(".kit/version", "1.0\n");
    put(".kit/available/git", "alias gst='git status'\n");
    put(".kit/themes/two", "where() { printf 'in %s\\n>' \"${PWD##*/}\"; }\nPS1='$(where) '\n");
    ok("mkdir ~/.kit/enabled; ln -s ../available/git ~/.kit/enabled/");
    assert_contains(ok("scopeshelf dry . --shell bash"), NOT_GRANTED "~/.kit\n");
    if (!ON_MACOS)
        assert_same_shell("bash", "> ", "gst");
    allowed(".", "echo planted >>~/.kit/available/git || true");
    ok("! grep planted ~/.kit/available/git");
}

TEST(linked_zsh_dotfiles_that_find_their_own_folder_work)
{
    put("dots/zsh/rc", "DOTS=${${(%):-%x}:A:h:h}\nfiles=($DOTS/**/*.zsh)\n"
                       "for file (${files:#*/last.zsh}) source $file\nPS1='dots> '\n");
    put("dots/git/aliases.zsh",
        "alias gst='git status'\nfpath=(${0:h}/functions $fpath)\nautoload hi; hi\n");
    put("dots/git/functions/hi", "echo hello\n");
    ok("ln -s dots/zsh/rc ~/.zshrc");
    assert_contains(ok("scopeshelf dry . --shell zsh"), NOT_GRANTED "~/dots\n");
    assert_same_shell("zsh", "dots> ", "gst");
}

TEST(a_fish_framework_works)
{
    put(".config/fish/conf.d/kit.fish",
        "set -q KIT; or set -gx KIT ~/.kit\nsource $KIT/init.fish\n");
    put(".kit/init.fish", "set -p fish_function_path (status dirname)/functions\n"
                          "set fish_greeting kit\nalias gst 'git status'\n");
    put(".kit/functions/fish_prompt.fish",
        "function fish_prompt; echo top; echo -n 'kit> '; end\n");
    ok("mkdir -p ~/.local/share/fish/generated_completions");
    assert_same_shell("fish", "kit> ", "gst");
}

/* It prints what ssh-agent prints, and leaves no process behind. */
#define AGENT_PLUGIN                                                                               \
    "ssh-agent() { echo 'SSH_AUTH_SOCK=/new; export SSH_AUTH_SOCK'; }\n"                           \
    "saved=$HOME/.ssh/environment-$HOST\n"                                                         \
    "ssh-agent -s >! $saved; chmod 600 $saved; . $saved\nPS1='agent> '\n"

LINUX_TEST(a_plugin_that_starts_an_ssh_agent_prints_no_error_and_keeps_a_granted_one)
{
    put(".zshrc", AGENT_PLUGIN);
    assert_same_shell("zsh", "agent> ", "ssh-agent");
    ok("rm -f ~/.config/scopeshelf/settings.json");
    assert_lacks(ok("scopeshelf dry . --shell zsh"), NOT_GRANTED);
    refused(". --shell zsh", "cat ~/.ssh/id");

    ok("python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind(\"../agent\")'");
    Window *window = window_open(
        "SSH_AUTH_SOCK=~/agent exec scopeshelf shell . --quiet --shell zsh --enable ssh");
    see_prompt(window, MARK "agent> ");
    type(window, "echo at ${SSH_AUTH_SOCK:t}\r");
    see(window, "\nat agent\n");
    assert_lacks(screen(window), "zshrc");
}
