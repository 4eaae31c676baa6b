#!/usr/bin/env bash
# The programs in hosts/ behave under `sites`, `sites --live` and `run` as they do alone, and the stacks of their
# hazardous allocations are named. HOST_RUNS (1) says how many times each one runs.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

needs_real_kernel "the hosts try its limits, filters, signals and namespaces"

readonly hosts=$BUILD/tests/agent/hosts

# A stack is written as its functions, innermost first, and then why the walk stopped.
readonly any='( [^ ]+)*'
readonly from_main="$any main$any _start: complete"
readonly from_thread="$any start_thread ([_a-z0-9]*clone3?|thread_start): complete"
readonly from_either="($from_main|$from_thread)"

# What follows victim_alloc in every one of a host's stacks, where that is not just from_either.
declare -rA every_stack=(
    [asm_stack_switch]=" call_on_stack( main$any _start: complete|: bad.stack)"
    [before_and_after_main]="( _dl_init$any: complete|$any exit$any _start: complete|$from_thread)"
    [coroutines]="( task_body$any: complete|$from_main)"
    [cxx_plugin_unwind]="\(\) Guard::~Guard\(\) (thrower\(\) plugin_run$from_main|leaver\(void\*\)$from_thread)"
    [debug_frame_only]=" plugin_inner plugin_run$from_main"
    [dlclose_reuse]=" (first|second)_plugin_frame$any run_plugin$from_main"
    [jit_throw]="\(\) callback\(\) \? plugin_run$from_main"
    [lld_layout]=" plugin_inner plugin_run$from_main"
    [many_tls_plugins]=" plugin_run$any user$from_thread"
    [no_descriptors_left]=" plugin_inner(: no-unwind-info| plugin_run$from_main)"
    # Only the plugin's exported name is sure to outlive its file.
    [replaced_plugin]=" (plugin_inner|\?) plugin_run$from_main"
    [truncated_plugin]=" \?: bad-unwind-info"
)

# Stacks that must be among them, one to a line.
declare -rA some_stacks=(
    [altstack_handler]=" handler$any raise$from_main"
    [asm_stack_switch]=" call_on_stack$from_main"
    [before_and_after_main]=" latest$any exit$any _start: complete"$'\n'" background$from_thread"
    [coroutines]=" task_body$any: complete"
    [cxx_plugin_unwind]="\(\)$from_main"$'\n'"\(\)$from_thread"
    [deep_bound_plugin]=" on_load$any dlopen[^ ]*$from_main"$'\n'" plugin_run$from_main"
    [dlclose_reuse]=" first_plugin_frame$from_main"$'\n'" second_plugin_frame$from_main"
    [dlopen_churn]=" on_load_and_unload$any dlopen$from_thread"$'\n'" on_load_and_unload$any dlclose$from_thread"
    [fork_storm]="$any fork$from_main"$'\n'" many_sites$from_thread"
    [jit_many_maps]=" \?$from_main"$'\n'" worker$from_thread"
    [no_descriptors_left]=" plugin_inner plugin_run$from_main"
    [tls_destructors]=" destructor$from_thread"
)

victim_stacks() {
    jq -r '.frames as $frames | .sites[] | select(.bytes == .hits * 4242)
           | ([$frames[.stack[]] | .function // "?"] | join(" ")) + ": " + .end' "$1"
}

check_host() {
    local name=$1 run stack status=0
    # Only a refusal to the program alone is the system's doing.
    if grep -q report_refusal "$SOURCE/tests/agent/hosts/$name.c"; then
        TMPDIR=$PWD "$hosts/$name" >out 2>err || status=$?
        ((status != SKIPPED)) || skip "$(<err)"
    fi
    for ((run = 0; run < ${HOST_RUNS:-1}; run++)); do
        TMPDIR=$PWD expect_exit 0 stackshake run -- "$hosts/$name"
        expect_equal "$(<out)" "$name ok"
        TMPDIR=$PWD expect_exit 0 stackshake sites --live --top 0 -- "$hosts/$name"
        expect_equal "$(<out)" "$name ok"
        TMPDIR=$PWD expect_exit 0 stackshake sites -o results.json -- "$hosts/$name"
        expect_equal "$(<out)" "$name ok"
        victim_stacks results.json >stacks
        expect_match stacks '^victim_alloc'
        grep -Ev "^victim_alloc${every_stack[$name]:-$from_either}\$" stacks >wrong || true
        expect_no_match wrong .
        while IFS= read -r stack; do
            expect_match stacks "^victim_alloc$stack"
        done <<<"${some_stacks[$name]:-}"
    done
}

for file in "$SOURCE"/tests/agent/hosts/*.c; do
    name=$(basename "$file" .c)
    eval "test_$name() { check_host $name; }"
done

test_library_calls_none_of_the_programs_wrappers() {
    expect_exit 0 "$hosts/wraps_libc_linked"
}

test_loading_the_library_draws_no_report_from_memcheck() {
    command -v valgrind >/dev/null || skip "valgrind is not installed"
    expect_exit 0 env LD_PRELOAD="$BUILD/lib/libstackshake.so" \
        valgrind -q --error-exitcode=1 "$hosts/lowest_fd"
}

run_tests "$@"
