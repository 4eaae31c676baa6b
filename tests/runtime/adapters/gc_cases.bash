# shellcheck shell=bash
# Makes two tests of each folder in RUNTIME/cases/: `stackshake gc` with no options must report the
# bug, and must pass the twin that is built with -DFIXED. The function that the folder's file `blamed`
# names must be in a blamed stack. Where a collection in either of two functions loses the object,
# it names both, as ONE|OTHER. A file `blamed.$VARIANT` comes first. CASE_RUNS repeats each run.
#
# A file `lost` has keys that the finding's `lost` must agree with; for a stack, a function in it.
# UNKNOWN_OF_LOST names those that a runtime cannot tell, as jq paths.
# A case that only a rule finds has `rule` in place of both: the rule's name and the guilty function.
#
# A script defines these two functions, then calls `case_tests RUNTIME` and `run_tests "$@"`:
#   build_case FOLDER OUT [CFLAG...]   builds the case into the existing folder OUT
#   case_command FOLDER OUT            sets the array `command`, which prints "ok" and exits 0

# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly CASE_SECONDS=60
command=()

# prepare_case FOLDER [CFLAG...]
prepare_case() {
    mkdir built
    build_case "$1" "$PWD/built" "${@:2}"
    case_command "$1" "$PWD/built"
}

# expect_blamed RESULTS FUNCTION
expect_blamed() {
    expect_json "$1" ".frames as \$frames | .findings[0].sites as \$blamed
        | any(.sites[] | select(.id | IN(\$blamed[])) | .stack[];
            \$frames[.].function | IN(\"$2\" / \"|\" | .[]))"
}

# expect_lost RESULTS KEYS
expect_lost() {
    expect_json "$1" ".frames as \$frames | .findings[0].lost as \$lost | \$lost.advice != null and
        ($2 | del(${UNKNOWN_OF_LOST:-empty}) | to_entries | all(.value as \$wanted | \$lost[.key] |
            if type == \"array\" then any(\$frames[.[]].function == \$wanted; .) else . == \$wanted end))"
}

# expect_breach RESULTS RULE FUNCTION
expect_breach() {
    expect_json "$1" ".frames as \$frames | .findings | length == 1 and (.[0] | .kind == \"rule\" and
        .rule == \"$2\" and .function == \"$3\" and any(\$frames[.stack[]].function == \"$3\"; .))"
}

# The bug must be one that an ordinary run hides, or `gc` would exit 2.
check_bug_is_found() {
    local run rule function blamed
    prepare_case "$1"
    for ((run = 0; run < ${CASE_RUNS:-1}; run++)); do
        TIME_LIMIT=$CASE_SECONDS expect_exit 1 stackshake gc -o results.json -- "${command[@]}"
        if [[ -f $1/rule ]]; then
            read -r rule function <"$1/rule"
            expect_breach results.json "$rule" "$function"
            continue
        fi
        [[ ! -f $1/lost ]] || expect_lost results.json "$(<"$1/lost")"
        expect_json results.json '.findings[0].sites | length > 0'
        blamed=$1/blamed.${VARIANT:-}
        [[ -f $blamed ]] || blamed=$1/blamed
        expect_blamed results.json "$(<"$blamed")"
    done
}

check_twin_passes() {
    local run
    prepare_case "$1" -DFIXED
    for ((run = 0; run < ${CASE_RUNS:-1}; run++)); do
        TIME_LIMIT=$CASE_SECONDS expect_exit 0 stackshake gc -o results.json -- "${command[@]}"
        expect_match out '^ok$'
        expect_json results.json '.injections > 0 and .findings == []'
    done
}

# case_tests RUNTIME [CASE...]: defines test_finds_CASE and test_passes_fixed_CASE, by default of all.
case_tests() {
    local folder name
    for folder in "$SOURCE/tests/runtime/adapters/$1"/cases/*; do
        name=${folder##*/}
        [[ $# == 1 || " ${*:2} " == *" $name "* ]] || continue
        eval "test_finds_${name//-/_}() { check_bug_is_found ${folder@Q}; }"
        eval "test_passes_fixed_${name//-/_}() { check_twin_passes ${folder@Q}; }"
    done
}
