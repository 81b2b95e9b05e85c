# Prints the completions. A non-zero status means that file names are valid here too.
function __scopeshelf_offers
    set -l before (commandline -opc)
    set -l option (commandline -ct | string replace -rf -- '^(--[^=]+)=.*' '$1')
    set -l offers (scopeshelf --complete $before[2..-1] $option)
    set -l takes_paths $status
    set -q option[1]; and set offers $option=$offers
    string join \n -- $offers
    return $takes_paths
end

complete -c scopeshelf --no-files -a '(__scopeshelf_offers)'
complete -c scopeshelf --force-files -n 'not __scopeshelf_offers >/dev/null'
