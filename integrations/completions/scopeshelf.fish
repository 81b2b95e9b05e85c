function __scopeshelf_offers
    set -l words (commandline -opc)
    scopeshelf --complete $words[2..-1]
    or __fish_complete_path (commandline -ct)
end

complete -c scopeshelf -f -a '(__scopeshelf_offers)'
