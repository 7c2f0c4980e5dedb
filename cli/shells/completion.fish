# Completion of ascrig for fish. The command itself says what may follow, so this script suits every release.
function __ascrig_next
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    set -l lines ($program completion --next -- $words "$word" 2>/dev/null)
    set -l start (string match -r -- '^.*=' "$word")
    set -l rest (string replace -r -- '^.*=' '' "$word")
    switch "$lines[1]"
        case files
            string join \n -- "$start"(__fish_complete_path "$rest")
        case folders
            string join \n -- "$start"(__fish_complete_directories "$rest")
        case words
            string join \n -- "$start"$lines[2..]
    end
end
complete -c ascrig -f -a '(__ascrig_next)'
