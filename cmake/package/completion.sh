# shellcheck shell=bash
# Bash completion for tilerig. Where it offers nothing, bash completes file names.
_tilerig() {
    local offers
    offers=$("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$2")
}
complete -o default -F _tilerig tilerig
