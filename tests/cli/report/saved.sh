#!/usr/bin/env bash
# What a run saves so that a later report tells the truth: its source lines, flags and verdict.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly PROGRAM=$BUILD/tests/cli/report/report_deep_calls
readonly STORED=$SOURCE/tests/cli/stored/results-1.json

test_quoted_lines_outlive_an_edit_in_every_format() {
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$SOURCE/tests/cli/report/deep_calls.c"; } >'é d.c'
    cc -g 'é d.c' -o program
    expect_exit 1 stackshake oom -o results.json -- ./program
    expect_json results.json '[.frames[] | select(.line == 13 and .function == "compare").source] ==
        ["kept[0] = malloc(1);"]'
    sed -i 's/^/edited /' 'é d.c'
    stackshake report -o again.json results.json
    local format
    for format in text html junit; do
        expect_exit 0 stackshake report --format $format again.json
        expect_match out 'kept\[0\] = malloc\(1\);'
        expect_no_match out edited
    done
}

test_the_page_quotes_nothing_for_results_without_saved_lines() {
    printf '\n%s\n' edited >ext.c
    expect_exit 0 stackshake report --format html "$STORED"
    expect_no_match out edited
}

test_the_heading_has_the_flags_that_can_change_a_result() {
    expect_exit 1 stackshake oom --seen 'my list' -j 1 --output=r.json --shard=1/1 "$PROGRAM" -o x
    expect_json r.json '.flags == ["--seen", "my list", "--shard=1/1"] and .command[1:] == ["-o", "x"]'
    expect_exit 0 stackshake report r.json
    expect_match out "^stackshake oom --seen 'my list' --shard=1/1 -- .*deep_calls -o x$"
}

test_merged_results_keep_each_runs_subcommand_flags_and_verdict() {
    expect_exit 1 stackshake oom -o oom.json -- "$PROGRAM"
    expect_exit 0 stackshake sites --live -o sites.json -- "$PROGRAM"
    stackshake report -o merged.json oom.json sites.json "$STORED" oom.json
    expect_json merged.json '.runs | map([.mode, .flags, .verdict.exit]) ==
        [["oom", [], 1], ["sites", ["--live"], null], ["gc", null, null]]'
    expect_exit 0 stackshake report merged.json
    expect_match out '^stackshake oom -- .*, and 2 other runs$'
    jq 'del(.runs)' merged.json >earlier.json
    expect_exit 0 stackshake report earlier.json
    expect_no_match out 'stackshake mixed'
}

test_results_and_seen_lists_from_aarch64_serve_on_any_processor() {
    local foreign=${STORED%.json}-aarch64.json format
    expect_exit 0 stackshake report --format json "$foreign"
    expect_equal "$(jq -S . out)" "$(jq -S . "$foreign")"
    for format in text html junit; do
        expect_exit 0 stackshake report --format $format "$foreign"
        expect_match out 'sysdeps/aarch64/strcpy\.S'
        expect_match out 'stackshake oom --only bc562ada01234930:1 -- \./copy'
    done

    cp "${STORED%/*}/seen-1-aarch64.txt" seen
    expect_exit 1 stackshake oom --seen seen -o own.json -- "$PROGRAM"
    expect_json own.json 'all(.sites[]; .left_out | not)'
    expect_match seen '^oom 030ec6133cbaebb5$'
    stackshake report -o merged.json own.json "$foreign"
    expect_equal "$(jq -r '.findings[].replay' merged.json | sort)" \
        "$(jq -r '.findings[].replay' own.json "$foreign" | sort)"
}

test_a_spent_budget_shows_in_a_merge_until_a_later_run_makes_up_for_it() {
    local command=(-- "$BUILD/tests/cli/report/report_containers" 1 1)
    expect_exit 0 stackshake oom -j 1 --budget 0.000001 -o short.json "${command[@]}"
    expect_json short.json '[.sites[] | select(.injections | not).left_out] | unique == ["past-budget"]'
    expect_exit 0 stackshake gc -o other.json -- "$BUILD/tests/agent/programs/collections" hits
    expect_exit 0 stackshake oom -o whole.json "${command[@]}"
    expect_exit 0 stackshake report --format html other.json short.json
    expect_match out '<h1 .*>Cut short<'
    expect_exit 0 stackshake report --format html short.json whole.json
    expect_match out '<h1 .*>No findings<'
}

test_a_failure_that_did_not_repeat_is_in_the_verdict() {
    # shellcheck disable=SC2016 # for the inner shell to expand
    expect_exit 0 stackshake gc -o r.json -- sh -c '"$0" hits && { [ -e ran ] || ! : >ran; }' \
        "$BUILD/tests/agent/programs/collections"
    expect_json r.json '.verdict.reason | endswith("did not repeat")'
    expect_exit 0 stackshake report --format html r.json
    expect_match out '<h1 .*>Inconclusive<'
}

run_tests "$@"
