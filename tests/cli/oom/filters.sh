#!/usr/bin/env bash
# --shard, --seen and --suppressions, under oom and gc.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

COMMAND=("$BUILD/tests/cli/oom/oom_allocations" checked unchecked pair)
COLLECTED=$BUILD/tests/cli/oom/oom_collections

# All of a results file that does not depend on the runs and the order in which it was learned.
essence() {
    jq -S '.frames as $frames | ((.sites[], .findings[]).stack[], .sites[].aborted_at[]?) |= $frames[.]
        | del(.frames, .flags, .runs) | .sites |= sort_by(.id) | .findings |= sort_by(.sites)' "$1"
}

test_four_shards_under_gnu_parallel_merge_into_the_whole_run() {
    expect_exit 1 stackshake oom -o whole.json -- "${COMMAND[@]}"
    HOME=$PWD parallel --quote stackshake oom --shard '{}/4' --seen seen -o 'shard-{}.json' -- \
        "${COMMAND[@]}" ::: 1 2 3 4 >out 2>err || true
    stackshake report -o merged.json shard-{1,2,3,4}.json
    essence whole.json >expected
    essence merged.json | diff expected -
    expect_equal "$(grep -c '^oom' seen)" 6
}

test_a_bad_shard_is_refused() {
    local shard
    for shard in 0/4 5/4 1/0 2 1/4/4 -1/4 a/b; do
        expect_exit 2 stackshake oom --shard "$shard" -- true
        expect_match err 'K from 1 to N'
    done
}

test_seen_sites_are_skipped_but_failed_ones_are_tried_again() {
    expect_exit 1 stackshake oom --seen seen -- "${COMMAND[@]}"
    expect_exit 1 stackshake oom --seen seen -o again.json -- "${COMMAND[@]}"
    expect_match err '6 passed in earlier runs'
    expect_json again.json '.injections == 6 and ([.findings[].sites[]] | length) == 6'
}

test_budgeted_runs_resume_until_nothing_is_left() {
    local left
    for left in 5 4 3 2 1; do
        expect_exit 0 stackshake oom --seen seen --budget 0.000001 -- "${COMMAND[@]:0:2}"
        expect_match err "$left sites? past the budget"
    done
    expect_exit 0 stackshake oom --seen seen -- "${COMMAND[@]:0:2}"
    expect_exit 0 stackshake oom --seen seen -- "${COMMAND[@]:0:2}"
    expect_match err ' 0 stressed'
}

test_an_interrupted_run_keeps_what_passed() {
    stackshake oom --seen seen --timeout 100 -o results.json -- "${COMMAND[@]:0:2}" hang >out 2>err &
    local tool=$! status=0
    # The hang holds the tool until it is stopped.
    eventually pgrep --parent $tool --older 2 >/dev/null
    kill -TERM $tool
    wait $tool || status=$?
    expect_equal $status 143
    expect_equal "$(sed -n 's/^oom //p' seen)" \
        "$(jq -r '.sites[] | select(.outcome) | .id' results.json | sort)"
    expect_json results.json '.findings == [] and any(.sites[]; .outcome == null)'
}

test_suppressions_leave_out_sites_and_crashes() {
    printf '\xef\xbb\xbf# known\r\nfunction:unchecked_?alloc\r\n\r\nfunction: fill\r\n' >known
    expect_exit 1 stackshake oom --suppressions known -o results.json -- "${COMMAND[@]}"
    expect_match err 'left out: 2 suppressed'
    expect_json results.json '(.findings | length) == 2 and
        ([.sites[] | select(.outcome == "suppressed")] | length) == 2'
    echo 'module:oom_alloc*' >all
    expect_exit 2 stackshake oom --suppressions all -- "${COMMAND[@]}"
    expect_match err 'nothing was tested'
}

test_gc_shards_stress_each_site_once() {
    local shard
    expect_exit 0 stackshake gc -o whole.json -- "$COLLECTED"
    for shard in 1 2 3; do
        expect_exit 0 stackshake gc --shard $shard/3 -o shard-$shard.json -- "$COLLECTED"
    done
    stackshake report -o merged.json shard-*.json
    essence whole.json >expected
    essence merged.json | diff expected -
}

test_gc_never_lists_a_failed_site_as_seen() {
    expect_exit 1 stackshake gc --keep-going --seen seen -- "$COLLECTED" fragile
    expect_exit 1 stackshake gc --seen seen -o again.json -- "$COLLECTED" fragile
    expect_match err '6 passed in earlier runs'
    expect_json again.json '[.sites[] | select(.injections) | .outcome] == ["failed"]'
}

test_gc_leaves_out_suppressed_sites_and_crashes() {
    local function
    for function in fragile check; do
        echo "function:$function" >known
        expect_exit 0 stackshake gc --suppressions known -o results.json -- "$COLLECTED" fragile
        expect_json results.json '[.sites[] | select(.outcome == "passed")] | length == 6'
    done
}

test_a_bad_file_stops_the_run_before_it_starts() {
    echo 'unchecked_malloc' >bad
    expect_exit 2 stackshake oom --suppressions bad -- touch ran
    expect_match err 'bad:1: expected function:GLOB'
    expect_exit 2 stackshake gc --seen bad -- touch ran
    expect_match err 'bad:1: this is not a seen list'
    expect_exit 2 stackshake oom --seen missing/seen -- touch ran
    expect_match err 'cannot write missing/seen'
    [[ ! -e ran ]] || fail "the command ran"
}

run_tests "$@"
