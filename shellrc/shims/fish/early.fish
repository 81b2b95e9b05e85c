# Runs in place of the user's conf.d; see bin/fish.

for name in XDG_CONFIG_HOME XDG_DATA_HOME
    set -l saved SCOPESHELF_$name
    if test -n "$$saved"
        set -gx $name $$saved
    else
        set -eg $name
    end
    set -eg $saved
end

set -g __scopeshelf_agent $SSH_AUTH_SOCK
set -l private $__fish_config_dir
set -g __fish_config_dir $HOME/.config/fish
set -q XDG_CONFIG_HOME; and set -g __fish_config_dir $XDG_CONFIG_HOME/fish
set -p fish_function_path $__fish_config_dir/functions
set -p fish_complete_path $__fish_config_dir/completions

for snippet in $__fish_config_dir/conf.d/*.fish
    test -f $snippet -a -r $snippet; and source $snippet
end

# On its very first start fish creates its configuration, which must be the private one.
set -q __fish_initialized; or set -g __scopeshelf_private $private
