# shellcheck shell=bash
# Users store site ids, so these never change within an id scheme. They are those of scheme 1, as
# its first release gave them. fixed_stacks.c tells its stacks apart by the bytes they ask for.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly PROGRAM=$BUILD/tests/agent/ids/fixed_stacks
readonly MALLOC=100001 NATIVE=100002 JIT=100003 RECURSIVE=100004 MANAGED=100005 MANAGED_RECURSIVE=100006

# expect_id BYTES ID
expect_id() {
    expect_equal "$(jq -r ".sites[] | select(.bytes == $1).id" results.json)" "$2"
}

expect_ids_that_sites_and_gc_share() {
    expect_id $NATIVE 59d21c381f4a1a6b
    expect_id $JIT 15e6d3bb79d0aaaf
    expect_id $MANAGED 6acbf05204384cea
}

test_sites() {
    expect_exit 0 stackshake sites -o results.json -- "$PROGRAM"
    expect_ids_that_sites_and_gc_share
    expect_id $MALLOC 0ffaa283e420894c
    expect_id $RECURSIVE 65f5bd4b4762832e
    expect_id $MANAGED_RECURSIVE f748a931f83f316a
}

test_sites_cut_at_a_depth() {
    expect_exit 0 stackshake sites --depth 2 -o results.json -- "$PROGRAM"
    expect_id $RECURSIVE 6778c3798ca57e70
    expect_id $MANAGED 8143ec59802d97b0
    expect_id $MANAGED_RECURSIVE 3f5bd9b19cc2d856
}

test_gc_folds_recursion_whatever_is_stressed() {
    local flag
    for flag in --hits=1 --all --module=fixed_stacks; do
        expect_exit 0 stackshake gc $flag -o results.json -- "$PROGRAM"
        expect_ids_that_sites_and_gc_share
        expect_id $RECURSIVE 5c5cc8762800dc77
        expect_id $MANAGED_RECURSIVE 240498edaf78d296
    done
}

test_oom() {
    expect_exit 0 stackshake oom -o results.json -- "$PROGRAM"
    expect_id $MALLOC 0ffaa283e420894c
}

run_tests "$@"
