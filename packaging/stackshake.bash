# shellcheck shell=bash
# Completion for stackshake. Subcommands and options come from --help, so they are always current.

# _stackshake_offer WORDS
_stackshake_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
    [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace
}

_stackshake() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split help choices i
    local program=${1/#\~\//$HOME/} # the word comes as it was typed
    _init_completion -s || return
    if ((cword == 1)); then
        _stackshake_offer "$("$program" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            _command_offset $((i + 1))
            return
        fi
    done

    help=$("$program" "${words[1]}" --help 2>/dev/null) || return
    if ((cword == 2)); then # the actions of a subcommand that has some
        choices=$(sed -nE 's/^(usage:)? +stackshake [a-z]+ ([a-z]+).*/\2/p' <<<"$help")
    else # the values of an option whose help starts with "this, that or other"
        choices=$(sed -nE 's/^ +(--[a-z-]+)=[A-Z]+ +(([a-z]+, )+[a-z]+) or ([a-z]+).*/\1 \2 \4/p' \
            <<<"$help" | awk -v option="$prev" '$1 == option { $1 = ""; gsub(/,/, ""); print }')
    fi
    if [[ $cur == -* ]]; then
        _stackshake_offer "$(grep -oE -- '--[a-z][a-z-]+=?' <<<"$help")"
    elif [[ $choices ]]; then
        _stackshake_offer "$choices"
    elif [[ ${words[1]} == @(dump|snapshot) && $prev != @(-o|--output|--core|--exe) ]]; then
        _pids
    else
        _filedir
    fi
}

complete -F _stackshake stackshake
