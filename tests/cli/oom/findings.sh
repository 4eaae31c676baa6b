#!/usr/bin/env bash
# stackshake oom: what it reports, and what it does not.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

PROGRAM=$BUILD/tests/cli/oom/oom_allocations
readonly HANG_SECONDS=$((15 * TIME_SCALE))e-1

# The checked_* and unchecked_* functions in the stacks of the sites that findings name.
blamed() {
    jq -r '.frames as $frames | [.findings[].sites[]] as $ids | .sites[] | select(IN(.id; $ids[]))
        | $frames[.stack[]].function // "" | select(test("checked_"))' "$1" | sort | xargs
}

outcomes() {
    jq -r '.sites[].outcome' "$1" | sort | uniq -c | xargs
}

test_exactly_the_unchecked_calls_are_reported() {
    expect_exit 1 stackshake oom -o results.json -- "$PROGRAM" checked unchecked
    expect_equal "$(blamed results.json)" \
        'unchecked_calloc unchecked_malloc unchecked_realloc unchecked_strdup'
    expect_json results.json '.findings | length == 4 and all(.kind == "crash" and .stack != [])'
    expect_equal "$(outcomes results.json)" '1 aborted 2 error-exit 4 failed 3 passed'
    expect_equal "$(cat out)" '<checked><unchecked>'
    expect_match err 'crash \(SIGSEGV\) in unchecked_malloc after a failed allocation'
    expect_match err '\| kept\[0\] = 1;'
}

test_a_careful_program_passes() {
    expect_exit 0 stackshake oom -o results.json -j3 -- "$PROGRAM" checked -j2
    expect_equal "$(cat out)" '<checked><-j2>'
    expect_match err '3 passed, 2 exited with an error, 1 aborted'
}

test_a_stripped_program_gives_the_same_findings() {
    strip -o stripped "$PROGRAM"
    expect_exit 1 stackshake oom -o stripped.json -- ./stripped checked unchecked
    expect_exit 1 stackshake oom -o named.json -- "$PROGRAM" checked unchecked
    expect_equal "$(jq '[.findings[].sites]' stripped.json)" "$(jq '[.findings[].sites]' named.json)"
}

test_new_throws_returns_null_or_calls_its_handler() {
    expect_exit 0 stackshake oom -- "$BUILD/tests/cli/oom/oom_operator_new"
    expect_equal "$(echo caught* got-nul* handler-*)" 'caught got-null handler-ran'
    [[ -e caught ]] || fail "std::bad_alloc was not thrown"
    expect_match err '1 aborted'
}

test_crashes_in_one_place_share_a_finding() {
    expect_exit 1 stackshake oom -o results.json -- "$PROGRAM" pair
    expect_json results.json '[.findings[].sites | length] == [2]'
    expect_match err 'also follows the failure of 1 other allocation'
    local replay
    while read -r replay; do
        expect_exit 1 sh -c "$replay" </dev/null
        expect_match err 'in fill after'
    done < <(jq -r '.findings[].injections[].replay' results.json)
}

test_later_hits_fail_on_request() {
    expect_exit 0 stackshake oom -- "$PROGRAM" later
    expect_exit 1 stackshake oom --hits 2 -o results.json -- "$PROGRAM" later
    expect_json results.json '[.findings[].injections[].hit] == [2]'
}

test_a_hang_is_a_finding_with_a_dump() {
    expect_exit 1 stackshake oom --timeout "$HANG_SECONDS" -o results.json -- "$PROGRAM" hang
    expect_json results.json '.findings | length == 1 and .[0].kind == "hang" and
        (.[0].dump | contains("unchecked_hang"))'
}

test_a_deadlock_is_a_hang() {
    expect_exit 1 stackshake oom -o results.json -- "$PROGRAM" deadlock
    expect_json results.json '[.findings[].kind] == ["hang"]'
    expect_match err 'pthread_mutex_lock'
}

test_a_slow_recovery_is_no_hang() {
    expect_exit 0 stackshake oom -o results.json -- "$PROGRAM" slow
    expect_equal "$(outcomes results.json)" '2 passed'
}

test_an_abort_for_a_double_free_is_no_deliberate_one() {
    expect_exit 1 stackshake oom -o results.json -- "$PROGRAM" double-free
    expect_equal "$(blamed results.json)" unchecked_double_free
}

test_a_crash_that_does_not_repeat_is_no_finding_and_no_pass() {
    expect_exit 0 stackshake oom --seen seen -- "$PROGRAM" once
    expect_match err '1 passed, 1 inconclusive'
    expect_equal "$(grep -c '^oom' seen)" 1
}

test_a_crash_is_seen_behind_a_wrapper_that_hides_it() {
    expect_exit 1 stackshake oom --module oom_allocations -o results.json -- \
        sh -c "'$PROGRAM' pair; true"
    expect_equal "$(blamed results.json)" 'unchecked_pair unchecked_pair'
}

test_a_crash_is_seen_behind_a_childs_abort() {
    expect_exit 1 stackshake oom -- "$PROGRAM" child
    expect_match err 'crash \(SIGSEGV\) in insist after a failed allocation in unchecked_child_status'
}

test_a_hang_in_another_process_group_is_dumped_and_ended() {
    local pid
    # shellcheck disable=SC2016 # for the inner shell
    expect_exit 1 stackshake oom --module oom_allocations --timeout "$HANG_SECONDS" -o results.json -- \
        sh -c 'timeout 100 "$0" hang & echo $! >>pids; wait' "$PROGRAM"
    expect_json results.json '.findings[0].dump | contains("unchecked_hang")'
    while read -r pid; do
        eventually has_ended "$pid"
    done <pids
}

test_a_command_that_cannot_be_repeated_does_not_pass() {
    expect_exit 2 stackshake oom -- mkdir folder
    expect_match err 'cannot be run twice'
    expect_exit 2 stackshake oom --seen seen -o results.json -- "$PROGRAM" lock
    expect_match err 'left files behind'
    expect_json results.json 'all(.sites[]; .outcome != "error-exit")'
}

test_awkward_names_and_arguments_stay_text() {
    local awkward=$'</script>"\';$(touch run)\n\xff\e[2J\n' format
    mkdir -p "${awkward%$'\n'}" && cp "$PROGRAM" "${awkward%$'\n'}/program"
    expect_exit 1 stackshake oom -o results.json -- "./${awkward%$'\n'}/program" pair "$awkward"
    expect_no_match err $'\e'
    local replay
    replay=$(jq -r '.findings[0].replay' results.json)
    expect_exit 1 sh -c "$replay"
    expect_exit 1 bash -c "$replay"
    [[ ! -e run ]] || fail "the argument ran as a command"
    printf '<pair><%s>' "$awkward" | cmp - <(sh -c "${replay#* -- }")
    for format in text json folded junit html; do
        stackshake report --format $format -o $format results.json
        iconv -f UTF-8 -t UTF-8 $format >/dev/null
        expect_no_match $format $'\e'
    done
    xmllint --noout junit
    expect_equal "$(grep -o '</script>' html | wc -l)" 2
}

run_tests "$@"
