#!/usr/bin/env bash
# What the dump contributes to a finding: the stack of a crash, and the threads of a hang.
# shellcheck source=subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "signals in system calls, and /proc's view of threads"

find_bug() {
    expect_exit 1 stackshake oom -o results.json "${@:2}" -- "$PROGRAMS/crashes" "$1"
}

test_crash_behind_the_programs_handler_is_where_the_fault_was() {
    for scene in unchecked_with_a_handler unchecked_with_a_plain_handler; do
        find_bug $scene
        expect_json results.json '.findings[0].signal == 11 and
            .frames[.findings[0].stack[0]].function == "faults"'
    done
}

test_stack_overflow_on_a_thread_is_recorded() {
    find_bug unchecked_recursion
    expect_json results.json '.frames[.findings[0].stack[0]].function == "overflows"'
}

test_hang_shows_the_dump() {
    find_bug unchecked_wait --timeout 1
    expect_match err '\(wait_for_ever\+[0-9]+\) .*scene.h:[0-9]+'
    expect_json results.json '.findings[0] | .kind == "hang" and (.dump | test("wait_for_ever"))'
}

run_tests "$@"
