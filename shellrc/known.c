#include "shellrc/known.h"

#include "base/alloc.h"
#include "base/text.h"

#define CONFIG "${XDG_CONFIG_HOME:-~/.config}"
#define DATA "${XDG_DATA_HOME:-~/.local/share}"
#define ZDOT "${ZDOTDIR:-~}"
#define ZSH_ENV ". /etc/zshenv; . /etc/zsh/zshenv; . " ZDOT "/.zshenv;"
#define FISH_FILES                                                                                 \
    "set __fish_config_dir " CONFIG "/fish; . $__fish_config_dir/{conf.d/*,config}.fish"

/* Without and with login. */
static const char *const startup_scripts[][2] = {
    [SHELL_OTHER] = {". $ENV", ". ~/.profile; . $ENV"},
    [SHELL_ZSH] = {ZSH_ENV ". " ZDOT "/.zshrc", ZSH_ENV ". " ZDOT "/.{zprofile,zshrc,zlogin}"},
    [SHELL_BASH] = {". ~/.bashrc", ". ~/.{bash_profile,bash_login,profile}"},
    [SHELL_FISH] = {FISH_FILES, FISH_FILES},
};

/* These are installed outside home, are programs, or keep their plugins apart from themselves. */
static const char *const add_ons[][2] = {
    {"antidote", ZDOT "/.zsh_plugins.{txt,zsh} $ANTIDOTE_HOME"},
    {"antigen", "${ADOTDIR:-~/.antigen}"},
    {"ble.sh", "~/.blerc " CONFIG "/blesh"},
    {"liquidprompt", "~/.liquidpromptrc " CONFIG "/liquidpromptrc"},
    {"oh-my-bash.sh", "$OSH $OSH_CUSTOM"},
    {"oh-my-zsh.sh", "$ZSH $ZSH_CUSTOM"},
    {"powerline.sh", CONFIG "/powerline"},
    {"powerline.zsh", CONFIG "/powerline"},
    {"sheldon", "${SHELDON_CONFIG_DIR:-" CONFIG "/sheldon} ${SHELDON_DATA_DIR:-" DATA "/sheldon}"},
    {"spaceship.zsh", "$SPACESHIP_CONFIG ~/.spaceshiprc.zsh " CONFIG "/spaceship{,.zsh}"},
    {"starship", "${STARSHIP_CONFIG:-" CONFIG "/starship.toml}"},
    {"zap.zsh", DATA "/zap"},
    {"zgen", "${ZGEN_DIR:-~/.zgen}"},
    {"zgenom", "${ZGEN_DIR:-~/.zgenom}"},
    {"zimfw.zsh", "$ZIM_HOME ${ZIM_CONFIG_FILE:-" ZDOT "/.zimrc}"},
    {"zinit.zsh", "${ZINIT[HOME_DIR]} " DATA "/zinit " ZDOT "/.zinit"},
    {"zplug", "${ZPLUG_HOME:-~/.zplug}"},
};

const char known_shared_folders[] =
    "~/{.cache,.config,.local,.local/{bin,lib,opt,share,state},Desktop,Documents,Downloads,Library,"
    "Library/Application\\ Support} $XDG_CONFIG_HOME $XDG_DATA_HOME $XDG_STATE_HOME";

const char *known_startup_script(ShellFamily family, bool login)
{
    return startup_scripts[family][login];
}

const char *known_paths_of(const char *name)
{
    for (size_t i = 0; i < COUNT(add_ons); i++)
        if (text_equal(name, add_ons[i][0]))
            return add_ons[i][1];
    return NULL;
}
