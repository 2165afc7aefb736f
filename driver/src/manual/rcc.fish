# Completion of rcc's tools and options, for fish.
function __rcc_words
    set -l typed (commandline -ct)
    command rcc completions fish --words (commandline -opc)[2..] "$typed"
end
complete -c rcc -a '(__rcc_words)'
