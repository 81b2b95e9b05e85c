/* Real shell frameworks, from the packages that ./dev soak has unpacked into $TOOLS. */
#include "tests/support/same_shell.h"

/* People clone these into home, so the test copies them there. */
static void compare(const char *shell, const char *setup, const char *settings, const char *prompt,
                    const char *proof)
{
    assert_true(system_enter_test_network());
    if (getenv("TOOLS") == NULL)
        fail_msg("%s", "TOOLS is not set; ./dev soak fetches the frameworks and sets it");
    autofree char *script =
        xasprintf("F='%s'; S=$F/usr/share; cd; mkdir -p .local/bin; %s", getenv("TOOLS"), setup);
    ok(script);
    autofree char *file = xasprintf(".%src", shell);
    autofree char *text = xasprintf("export LANG=C.UTF-8 PATH=~/.local/bin:$PATH\n%s\n", settings);
    put(file, text);
    assert_same_shell(shell, prompt, proof);
}

#define PLUGIN                                                                                     \
    "mkdir -p src/mine; echo 'alias mine=true' >src/mine/mine.plugin.zsh; git init -q src/mine\n"  \
    "git -C src/mine add .; git -C src/mine -c user.name=a -c user.email=a@a commit -qm a\n"

TEST(zplug_works)
{
    compare("zsh", PLUGIN "cp -RL $S/zplug .zplug; mkdir -p .zplug/repos; mv src .zplug/repos/me",
            "source ~/.zplug/init.zsh\nzplug me/mine\nzplug load\nPS1='z> '", "z> ", "mine=");
}

TEST(antigen_works)
{
    compare("zsh", PLUGIN "cp $S/zsh-antigen/antigen.zsh .",
            "source ~/antigen.zsh\nantigen bundle ~/src/mine\nantigen apply\nPS1='a> '", "a> ",
            "mine=");
}

TEST(zgen_works)
{
    compare(
        "zsh", PLUGIN "cp -RL $S/zgen .zgen",
        "source \"${HOME}/.zgen/zgen.zsh\"\nif ! zgen saved; then\n  zgen load ~/src/mine\n  zgen save\nfi\nPS1='g> '",
        "g> ", "mine=");
}

TEST(suggestions_and_highlighting_work)
{
    compare(
        "zsh", "mkdir .zsh; cp -RL $S/zsh-autosuggestions $S/zsh-syntax-highlighting .zsh",
        "for p in autosuggestions syntax-highlighting; do source ~/.zsh/zsh-$p/zsh-$p.zsh; done\nPS1='s> '",
        "s> ", "_zsh_highlight_highlighter_main_paint");
}

TEST(powerlevel9k_works)
{
    compare("zsh", "cp -RL $S/powerlevel9k .",
            "POWERLEVEL9K_PROMPT_ON_NEWLINE=true POWERLEVEL9K_RIGHT_PROMPT_ELEMENTS=()\n"
            "source ~/powerlevel9k/powerlevel9k.zsh-theme",
            "╰─ ", "prompt_dir");
}

TEST(pure_works)
{
    compare("zsh", "mkdir .zsh; cp -RL $F/node_modules/pure-prompt .zsh/pure",
            "fpath+=($HOME/.zsh/pure)\nautoload -U promptinit; promptinit\nprompt pure", "❯ ",
            "prompt_pure_precmd");
}

TEST(spaceship_works)
{
    compare(
        "zsh",
        "mkdir .zsh; cp -RL $F/node_modules/spaceship-prompt .zsh/spaceship\n"
        "echo \"SPACESHIP_CHAR_SYMBOL='go ' SPACESHIP_PROMPT_ORDER=(dir git line_sep char)\" >.spaceshiprc.zsh",
        "source \"$HOME/.zsh/spaceship/spaceship.zsh\"", "go ", "spaceship_dir");
}

TEST(liquidprompt_works)
{
    const char *setup =
        "cp -RL $S/liquidprompt .; for f in LOAD TEMP BATT RUNTIME; do\n"
        "echo LP_ENABLE_$f=0; done >.liquidpromptrc; echo LP_MARK_DEFAULT=lp >>.liquidpromptrc";
    const char *settings = "[[ $- = *i* ]] && source ~/liquidprompt/liquidprompt";
    compare("bash", setup, settings, "lp ", "prompt_on");
    compare("zsh", setup, settings, "lp ", "prompt_on");
}

TEST(starship_works)
{
    const char *setup = "cp $F/bin/starship .local/bin; mkdir -p .config\n"
                        "echo 'format = \"$directory$line_break star> \"' >.config/starship.toml";
    compare("bash", setup, "eval \"$(starship init bash)\"", "star> ", "starship_precmd");
    compare("zsh", setup, "eval \"$(starship init zsh)\"", "star> ", "starship_precmd");
}

TEST(completion_fzf_direnv_and_zoxide_work)
{
    const char *setup =
        "cp $F/usr/bin/fzf $F/usr/bin/zoxide $F/bin/direnv .local/bin; mkdir -p .fzf .local/share\n"
        "cp -RL $S/doc/fzf/examples/*.*sh .fzf; cp -RL $S/bash-completion .local/share";
    compare("bash", setup,
            ". ~/.local/share/bash-completion/bash_completion; . ~/.fzf/key-bindings.bash\n"
            "eval \"$(direnv hook bash)\"; eval \"$(zoxide init bash)\"; PS1='t> '",
            "t> ", "zoxide add");
    compare("zsh", setup,
            "autoload -U compinit; compinit -u; for f (~/.fzf/*.zsh) . $f\n"
            "eval \"$(direnv hook zsh)\"; source <(zoxide init zsh); PS1='t> '",
            "t> ", "fzf-file-widget");
}
