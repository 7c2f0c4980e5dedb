# shellcheck shell=bash
# Completion of ascrig for bash. The command itself says what may follow, so this script suits every release.
_ascrig() {
    local words=() lines at word
    # bash splits --chip=950 and z.npy:f16 into three words.
    for ((at = 1; at <= COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if ((at > 1)) && [[ $word == [=:] || ($word && ${COMP_WORDS[at - 1]} == [=:]) ]]; then
            words[-1]+=$word
        else
            words+=("$word")
        fi
    done
    mapfile -t lines < <("${1/#\~/$HOME}" completion --next -- "${words[@]}" 2>/dev/null)
    COMPREPLY=()
    case ${lines[0]:-} in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
        words) for word in "${lines[@]:1}"; do COMPREPLY+=("${word%%$'\t'*}"); done ;;
    esac
}
complete -F _ascrig ascrig
