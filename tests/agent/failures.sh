# shellcheck shell=bash
# An allocation that the agent fails looks to the program as a real failure does.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

programs=$BUILD/tests/agent/programs

# output_when_failing FUNCTION COMMAND...: what it prints when the allocation in FUNCTION fails.
output_when_failing() {
    local id
    expect_exit 0 stackshake sites -o r.json -- "${@:2}"
    id=$(jq -r --arg name "$1" '.frames as $frames | [.sites[]
        | select(any(.stack[]; $frames[.].function == $name))] | min_by(.stack | length).id' r.json)
    expect_exit 0 stackshake oom --only "$id" -- "${@:2}"
    grep -v ' ok$' out
}

check_malloc_family() {
    local name
    for name in malloc calloc realloc reallocarray memalign aligned_alloc posix_memalign valloc; do
        expect_equal "$(output_when_failing "calls_$name" "$programs/allocations" family)" \
            "$name: no memory"
    done
    expect_equal "$(output_when_failing grows "$programs/allocations" family)" "the old block"
}

check_new() {
    local name
    for name in array_new aligned_new; do
        expect_equal "$(output_when_failing "uses_$name" "$programs/new_forms")" "$name bad_alloc"
        expect_equal "$(output_when_failing "uses_$name" "$programs/new_forms" handled)" handler
    done
    expect_equal "$(output_when_failing uses_nothrow_new "$programs/new_forms")" "nothrow_new null"
}

test_malloc_family_fails_with_enomem() {
    check_malloc_family
}

test_new_calls_the_handler_or_throws() {
    check_new
}

test_jemalloc_fails_in_the_same_ways() {
    export LD_PRELOAD=libjemalloc.so.2
    check_malloc_family
    check_new
}

run_tests "$@"
