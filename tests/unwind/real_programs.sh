#!/usr/bin/env bash
# shake_backtrace against glibc's backtrace, inside malloc in real programs. glibc's is slow, so each
# program gives its first 100,000 stacks. With EVERY_STACK=1 each does more work and gives all of its
# stacks, over a million.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"
# shellcheck source=../workloads/programs.bash
source "$SOURCE/tests/workloads/programs.bash"

if [[ ${EVERY_STACK:-} ]]; then
    least=1000000
    export SCALE=8
else
    least=100000
    export COMPARE_LIMIT=$least
fi

compare_in() {
    program_command "$1"
    COMPARE_LOG=log LD_PRELOAD=$BUILD/tests/unwind/libcompare_in_malloc.so "${command[@]}" >out
    local stacks wrong_stacks wrong_ids
    read -r stacks wrong_stacks wrong_ids <log
    echo "$1: $stacks stacks, $wrong_stacks wrong, $wrong_ids wrong ids"
    ((stacks >= least && wrong_stacks == 0 && wrong_ids == 0))
}

for program in "${PROGRAMS[@]}"; do
    eval "test_$program() { compare_in $program; }"
done

run_tests "$@"
