# shellcheck shell=bash
# Users store site ids, so these never change within an id scheme. They are those of scheme 1, as
# its first release for each processor gave them.
# fixed_stacks.c tells its stacks apart by the bytes they ask for.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly PROGRAM=$BUILD/tests/agent/ids/fixed_stacks
readonly MALLOC=100001 NATIVE=100002 JIT=100003 RECURSIVE=100004 MANAGED=100005 MANAGED_RECURSIVE=100006

# expect_id BYTES NAME: the id has that name in the processor's list.
expect_id() {
    expect_equal "$(jq -r ".sites[] | select(.bytes == $1).id" results.json) $2" \
        "$(grep " $2\$" "$SOURCE/tests/agent/ids/$(uname -m)/ids.txt")"
}

expect_ids_that_sites_and_gc_share() {
    expect_id $NATIVE native
    expect_id $JIT jit
    expect_id $MANAGED managed
}

test_sites() {
    expect_exit 0 stackshake sites -o results.json -- "$PROGRAM"
    expect_ids_that_sites_and_gc_share
    expect_id $MALLOC malloc
    expect_id $RECURSIVE recursive
    expect_id $MANAGED_RECURSIVE managed_recursive
}

test_sites_cut_at_a_depth() {
    expect_exit 0 stackshake sites --depth 2 -o results.json -- "$PROGRAM"
    expect_id $RECURSIVE recursive_cut
    expect_id $MANAGED managed_cut
    expect_id $MANAGED_RECURSIVE managed_recursive_cut
}

test_gc_folds_recursion_whatever_is_stressed() {
    local flag
    for flag in --hits=1 --all --module=fixed_stacks; do
        expect_exit 0 stackshake gc $flag -o results.json -- "$PROGRAM"
        expect_ids_that_sites_and_gc_share
        expect_id $RECURSIVE recursive_folded
        expect_id $MANAGED_RECURSIVE managed_recursive_folded
    done
}

test_oom() {
    expect_exit 0 stackshake oom -o results.json -- "$PROGRAM"
    expect_id $MALLOC malloc
}

run_tests "$@"
