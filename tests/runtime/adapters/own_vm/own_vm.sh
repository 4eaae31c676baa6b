#!/usr/bin/env bash
# <stackshake/stress.h> under gc, sites, blame and the dump.
# shellcheck disable=SC2016 # jq has variables too

# shellcheck source=../../../check.sh
source "$SOURCE/tests/check.sh"

readonly VM=$BUILD/tests/runtime/adapters/own_vm/script_vm
readonly MARK_SWEEP=$BUILD/examples/mark_sweep

readonly STACK='def names($frames): [$frames[.stack[]] |
    if .kind == "managed" then "\(.function)@\(.file):\(.line)" else .function end] | join(" ");'

test_the_missing_root_of_a_small_collector_is_found() {
    expect_exit 0 "$MARK_SWEEP"
    expect_exit 1 stackshake gc -o results.json -- "$MARK_SWEEP"
    expect_json results.json "$STACK"' .frames as $frames | .findings[0].sites as $blamed |
        [.sites[] | select(.id == $blamed[0]) | names($frames)][0] | startswith("cons copy copy")'
    expect_json results.json "$STACK"' .frames as $frames | .findings[0].lost |
        .type == "cell" and (names($frames) | startswith("cons copy"))'
    expect_exit 0 stackshake gc -- "$MARK_SWEEP" --fixed
}

test_no_callback_runs_unless_collections_are_forced() {
    local launcher
    for launcher in env 'stackshake run --' 'stackshake sites --'; do
        # shellcheck disable=SC2086 # the command and its arguments
        expect_exit 0 $launcher "$VM" run
        expect_equal "$(cat out)" "0 collections"
    done
}

test_linking_the_library_does_not_make_a_program_a_vm() {
    expect_exit 2 stackshake gc -- "$BUILD/examples/print_stack"
    expect_match err 'uses no supported garbage collector'
}

test_each_managed_line_is_a_site_but_points_inside_a_collection_are_not() {
    expect_exit 0 stackshake gc -o results.json -- "$VM" run
    expect_equal "$(cat out)" "3 collections"
    expect_json results.json '[.sites[].bytes] | sort == [7, 8, 9]'
}

test_managed_frames_stand_beside_the_native_ones_that_run_them() {
    expect_exit 0 stackshake sites -o results.json -- "$VM" run
    jq -r "$STACK"' .frames as $frames | .sites[] | select(.bytes == 8) | names($frames)' \
        results.json >stack
    expect_match stack '^execute build@lib/list.toy:8 interpret_build toy_main@lib/list.toy:3 main '
}

test_blame_names_the_managed_lines_of_the_collection_and_the_crash() {
    expect_exit 1 stackshake gc -o results.json -- "$VM" lose
    jq -r "$STACK"' .frames as $frames | .findings[0] as $finding |
        (.sites[] | select([.id] == $finding.sites) | "site " + names($frames)),
        ($finding | "crash " + names($frames))' results.json >stacks
    expect_match stacks '^site execute build@lib/list.toy:8 '
    expect_match stacks '^crash .* build@lib/list.toy:9 '
    expect_json results.json '.findings[0] | has("lost") | not'
}

test_a_dump_shows_the_managed_frames() {
    coproc stackshake run -- "$VM" wait
    local pid=$COPROC_PID
    read -r -t $((60 * TIME_SCALE)) _ <&"${COPROC[0]}"
    expect_exit 0 stackshake dump --json "$pid"
    echo >&"${COPROC[1]}"
    wait "$pid"
    jq -r "$STACK"' .frames as $frames | .threads[] | names($frames)' out >stack
    expect_match stack 'execute build@lib/list.toy:9 interpret_build toy_main@lib/list.toy:3 main '
}

test_a_vm_that_loads_the_library_itself_is_stressed_too() {
    cat >vm.py <<'END'
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
collect = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: print("collected"))
library.shake_stress_attach(collect, None)
library.shake_stress_point(16)
END
    expect_exit 0 stackshake gc -- /usr/bin/python3 -S vm.py "$BUILD/lib/libstackshake.so"
    expect_match out '^collected$'
}

run_tests "$@"
