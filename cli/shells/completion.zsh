#compdef ascrig
# Completion of ascrig for zsh. The command itself says what may follow, so this script suits every release.
_ascrig() {
    local -a lines choices
    lines=("${(@f)$("${${(Q)words[1]}/#\~/$HOME}" completion --next -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
    compset -P '*='
    case $lines[1] in
        files) _files ;;
        folders) _files -/ ;;
        words)
            choices=(${lines[2,-1]/$'\t'/:})
            _describe ascrig choices
            ;;
    esac
}
if [[ $funcstack[1] == _ascrig ]]; then
    _ascrig
else
    compdef _ascrig ascrig
fi
