#!/usr/bin/env bash
# The man page and the bash completion know every subcommand and option.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

subcommands() { sed -n 's/^    {"\([a-z]*\)",.*/\1/p' "$SOURCE/cli/main.c"; }

options_of() { stackshake "$1" --help | grep -E '^ +-|stackshake' | grep -oE -- '--[a-z][a-z-]+'; }

# completions WORD...: what Tab offers after `stackshake WORD...`, one to a line.
completions() {
    # shellcheck disable=SC2016 # for the inner shell to expand
    bash -c 'source /usr/share/bash-completion/bash_completion
             source "$SOURCE/packaging/stackshake.bash"
             compopt() { :; } # the real one works only on a terminal
             COMP_WORDS=("$0" "$@") COMP_CWORD=$# COMP_LINE="$0 $*" COMP_POINT=${#COMP_LINE}
             _stackshake "$0"
             printf "%s\n" "${COMPREPLY[@]}"' "${TYPED:-stackshake}" "$@"
}

test_man_page_lists_every_option_under_its_subcommand() {
    local subcommand option
    LC_ALL=C MANWIDTH=200 man --warnings -l "$BUILD/packaging/stackshake.1" >page 2>warnings
    expect_no_match warnings .
    expect_match page '^   gc$'
    for subcommand in $(subcommands); do
        sed -nE "/^   $subcommand\$/,/^ {0,3}[a-zA-Z]/p" page >section
        expect_match section "stackshake $subcommand"
        for option in $(options_of "$subcommand" | grep -vx -- --help); do
            expect_match section "$option\\b"
        done
    done
}

test_completion_offers_every_subcommand_and_option() {
    local subcommand option
    completions "" >first_words
    expect_match first_words '^gc$'
    for subcommand in $(subcommands); do
        expect_match first_words "^$subcommand\$"
        completions "$subcommand" -- >offers
        for option in $(options_of "$subcommand"); do
            expect_match offers "^$option=?\$"
        done
    done
}

test_completion_offers_values_actions_files_and_commands() {
    touch "my results.json"
    expect_equal "$(completions report --format j | xargs)" "json junit"
    expect_equal "$(completions dex re)" retrace
    expect_equal "$(HOME=$BUILD TYPED=\~/bin/stackshake completions mini)" minidebug
    expect_equal "$(completions report my)" "my results.json"
    expect_equal "$(completions gc -- stacksha | sort -u)" stackshake
}

run_tests "$@"
