#!/usr/bin/env bash
# stackshake oom: leaks, changed output, aborts and sanitizers' reports.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly PROGRAM=$BUILD/tests/cli/oom/oom_error_paths

# Each finding's kind, and the innermost bad_* function in its stack or else in its site's.
findings() {
    jq -r '.frames as $frames | .sites as $sites | .findings[] | .sites[0] as $id
        | (.stack + ($sites[] | select(.id == $id)).stack) as $stack
        | .kind + ":" + first($frames[$stack[]].function // "" | select(test("^bad_")))' r.json |
        sort | xargs
}

expect_replays_fail() {
    local replay
    while read -r replay; do
        expect_exit 1 sh -c "$replay" </dev/null
    done < <(jq -r '.findings[].replay' r.json)
}

# sanitize COMPILER SANITIZER SOURCE: builds ./sanitized, which takes no time to name frames.
sanitize() {
    "$1" -g -fno-builtin -w "-fsanitize=$2" -o sanitized "$SOURCE/tests/cli/oom/$3"
    LSAN_OPTIONS=leak_check_at_exit=0 ./sanitized >/dev/null 2>&1 || skip "the $2 sanitizer of $1 does not run here"
    export {A,L,T,UB}SAN_OPTIONS=symbolize=0
}

test_leaks_are_found_once_per_cause() {
    local scenes=(bad_twice_over bad_member bad_realloc)
    expect_exit 0 stackshake oom -- "$PROGRAM" "${scenes[@]}"
    expect_exit 1 stackshake oom --leaks -j2 -o r.json -- "$PROGRAM" "${scenes[@]}"
    expect_equal "$(findings)" 'leak:bad_early_return leak:bad_member leak:bad_realloc'
    expect_json r.json '[.findings[] | [.leaked_bytes, (.sites | length), .leaks[].bytes]] | sort
        == [[7, 1, 7], [24, 2, 24], [48, 1, 24]]'
    expect_match err 'lost 7 bytes in 1 block, allocated here'
    expect_match err '\| struct node \*first = new_node'
    stackshake report --format json r.json r.json | jq .findings | cmp - <(jq .findings r.json)
    stackshake report -o page.html r.json
    expect_match page.html 'lost 7 bytes'
    expect_replays_fail
}

test_a_leak_in_a_thread_that_has_ended_is_found() {
    expect_exit 1 stackshake oom --leaks -o r.json -- "$PROGRAM" bad_in_thread
    expect_equal "$(findings)" leak:bad_early_return
    expect_exit 1 stackshake oom --leaks -o r.json -- "$PROGRAM" bad_in_thread_local
    expect_equal "$(findings)" leak:bad_thread_local
}

test_what_is_reachable_or_always_left_is_no_leak() {
    local scene
    for scene in {,thread_}still_reaches cleans_up_at_exit always_leaks always_leaks_and_exits; do
        expect_exit 0 stackshake oom --leaks -- "$PROGRAM" "$scene"
        expect_no_match err 'not searched|inconclusive|missed'
    done
}

# Where the processor has no memory tagging, glibc ignores this setting.
test_leaks_are_found_in_a_tagged_heap() {
    GLIBC_TUNABLES=glibc.mem.tagging=3 expect_exit 1 stackshake oom --leaks -o r.json -- \
        "$PROGRAM" still_reaches bad_member
    expect_equal "$(findings)" leak:bad_member
}

test_a_run_that_calls_exit_is_not_judged_and_that_is_said() {
    expect_exit 0 stackshake oom --leaks -o r.json -- "$PROGRAM" exits_on_the_spot
    expect_json r.json '.unseen[0] | startswith("not searched for leaks: 2 runs of 2")'
}

test_another_allocator_gives_no_false_leak_and_a_warning() {
    LD_PRELOAD=libjemalloc.so.2 expect_exit 0 stackshake oom --leaks -- "$PROGRAM" still_reaches
    expect_match err 'some leaks may be missed'
}

test_a_leak_can_be_suppressed() {
    echo function:strdup >suppressions
    echo 'function:*_strdup' >>suppressions
    expect_exit 0 stackshake oom --leaks --suppressions suppressions -- "$PROGRAM" bad_member
    expect_match err '1 suppressed'
}

test_changed_output_is_counted_and_on_request_a_finding() {
    expect_exit 0 stackshake oom -o r.json -- "$PROGRAM" bad_output
    expect_match err '2 passed \(1 with changed output\)'
    expect_json r.json '[.sites[] | select(.output_changed).outcome] == ["passed"]'
    expect_exit 1 stackshake oom --compare-output -o r.json -- "$PROGRAM" bad_output bad_member
    expect_equal "$(findings)" exit:bad_output
    expect_match err 'line 1 without stress: the answer'
    expect_replays_fail
}

test_output_that_always_varies_is_not_blamed() {
    expect_exit 0 stackshake oom -- "$PROGRAM" varies
    expect_match err 'output was not compared'
    expect_no_match err 'changed output'
    expect_exit 2 stackshake oom --compare-output -- "$PROGRAM" varies
    expect_match err 'printed something else without any stress'
}

test_a_replay_shows_the_output_of_each_failure() {
    expect_exit 0 stackshake oom -o r.json -- "$PROGRAM" bad_output
    expect_exit 0 stackshake oom --leaks --only "$(jq -r '[.sites[].id] | join(",")' r.json)" -- \
        "$PROGRAM" bad_output
    expect_equal "$(sort out)" $'\nthe answer'
}

test_places_that_abort_are_listed() {
    expect_exit 0 stackshake oom -o r.json -- "$PROGRAM" aborts
    stackshake report --top 0 r.json >listing
    local file
    for file in err listing; do
        expect_match $file 'each of 2 allocations'
        expect_match $file '#0 +insist at .*error_paths.c'
        expect_match $file '--only [0-9a-f]{16} fails the one in aborts'
    done
}

# check_reports COMPILER. Nobody sees the program's own standard error.
check_reports() {
    sanitize "$1" address error_paths.c
    expect_exit 1 stackshake oom --module sanitized -o r.json -- \
        sh -c './sanitized bad_null bad_double_free bad_member 2>/dev/null'
    expect_equal "$(findings)" 'sanitizer:bad_double_free sanitizer:bad_null'
    # shellcheck disable=SC2016 # for jq
    expect_json r.json '.frames as $frames | all(.findings[];
        ($frames[.stack[0]].function | test("^bad_")) and (.report | test("SUMMARY: Address")))'
    expect_match err 'AddressSanitizer: double-free in bad_double_free after'
    expect_replays_fail
}

# check_leak_reports COMPILER
check_leak_reports() {
    needs_real_kernel "LeakSanitizer uses ptrace"
    sanitize "$1" address error_paths.c
    expect_exit 1 stackshake oom --leaks -o r.json -- ./sanitized bad_member exits_on_the_spot
    expect_equal "$(findings)" leak:bad_member
    expect_json r.json '.findings[0].report | test("Direct leak of 7 byte")'
    expect_exit 0 stackshake oom --leaks -- ./sanitized always_leaks
}

test_reports_of_address_sanitizer_are_findings() {
    check_reports gcc
}

test_so_are_those_of_a_sanitizer_that_is_linked_in() {
    check_reports clang
}

test_reports_of_leak_sanitizer_are_findings() {
    skip_under qemu "gcc's LeakSanitizer takes longer over its search than a run may last"
    check_leak_reports gcc
}

test_so_are_those_of_a_leak_sanitizer_that_is_linked_in() {
    check_leak_reports clang
}

# check_crash_under COMPILER SANITIZER
check_crash_under() {
    sanitize "$1" "$2" error_paths.c
    expect_exit 1 stackshake oom -o r.json -- ./sanitized bad_null bad_member
    expect_equal "$(findings)" sanitizer:bad_null
}

test_a_crash_under_leak_sanitizer_is_a_finding() {
    check_crash_under gcc leak
}

test_a_crash_under_thread_sanitizer_is_a_finding() {
    check_crash_under gcc thread
}

test_a_crash_under_a_sanitizer_without_an_allocator_is_a_finding() {
    check_crash_under clang undefined
}

test_new_throws_under_a_sanitizer() {
    local compiler
    for compiler in g++ clang++; do
        rm -f caught
        sanitize $compiler address operator_new.cc
        expect_exit 0 stackshake oom -- ./sanitized
        [[ -e caught ]] || fail "std::bad_alloc was not thrown"
    done
}

test_under_gc_a_finding_keeps_its_kind_and_gains_the_report() {
    needs_real_kernel "LeakSanitizer uses ptrace"
    sed 's/raise(SIGSEGV)/*(volatile int *)collections = 0/' \
        "$SOURCE/tests/cli/oom/collections.c" >collections.c
    gcc -g -fsanitize=address -o sanitized collections.c -lgc
    ./sanitized || skip "AddressSanitizer does not run here"
    ASAN_OPTIONS=symbolize=0 expect_exit 1 stackshake gc -o r.json -- ./sanitized fragile
    # shellcheck disable=SC2016 # for jq
    expect_json r.json '.frames as $frames | .findings | length == 1 and (.[0] | .kind == "exit"
        and $frames[.stack[0]].function == "check" and (.report | test("AddressSanitizer: SEGV")))'
}

run_tests "$@"
