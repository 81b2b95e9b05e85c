# Runs in place of the user's config.fish; see bin/fish.

test -r $__fish_config_dir/config.fish; and source $__fish_config_dir/config.fish

# An agent that a startup file has started here can load no key, so a granted one stays in use.
test -S "$__scopeshelf_agent"; and set -gx SSH_AUTH_SOCK $__scopeshelf_agent
set -eg __scopeshelf_agent

if set -q __scopeshelf_private
    set -g __fish_config_dir $__scopeshelf_private
    set -eg __scopeshelf_private
end

# Nested shells and tmux panes start through bin/fish too.
set -gx SHELL $SCOPESHELF_SESSION/fish/bin/fish
set -gx PATH $SCOPESHELF_SESSION/bin $SCOPESHELF_SESSION/fish/bin $PATH

for name in bash zsh
    functions -q $name; and continue
    function $name --inherit-variable name
        $SCOPESHELF_SESSION/$name/bin/$name $argv
    end
end
set -e name

# Wraps fish_prompt to add the mark, and wraps it again if a theme replaces it.
function __scopeshelf_mark --on-event fish_prompt
    set -l code $status
    # Marks the prompt, so that scopeshelf can print its pending messages before it.
    isatty stderr; and printf '\e]7741;%d\a' $code >&2
    functions fish_prompt | string match -q '*__scopeshelf_theme*'; and return
    functions -e __scopeshelf_theme
    functions -c fish_prompt __scopeshelf_theme
    function fish_prompt
        # The theme runs first, while $status is still the last command's.
        set -l lines (__scopeshelf_theme $argv)
        set -q lines[1]; or set lines ''
        set lines[-1] "$SCOPESHELF_MARK$lines[-1]"
        string join \n -- $lines
    end
end
