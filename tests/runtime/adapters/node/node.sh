# shellcheck shell=bash
# The Node adapter, on the `node` in PATH or on the one that TEST_NODE names.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/node
NODE=$(realpath "$(command -v "${TEST_NODE:-node}")")
readonly NODE FLAGS=(-O2 -g -fPIC -shared "-I${NODE%/bin/*}/include/node")
unset NODE_EXTRA_CA_CERTS # reading them takes longer than all else

build_case() {
    cc "${FLAGS[@]}" "${@:3}" "$1/ext.c" -o "$2/ext.node"
}

case_command() {
    command=("$NODE" "$1/test.js" "$2/ext.node")
}

build_probe() {
    cc "${FLAGS[@]}" "$HERE/probe.c" -o probe.node
}

test_sites_and_dump_have_the_frames_of_the_stack_trace() {
    local order=(probe_stop probe größe𝒳 table.inferred call_back outer)
    mkdir 'a földer'
    cp "$HERE/frames.mjs" 'a földer'
    build_probe
    expect_site_equals_traceback "$NODE" 'a földer/frames.mjs' "$PWD/probe.node"
    # shellcheck disable=SC2016 # the variable is jq's
    expect_equal "$(jq -r '.frames as $frames | .sites[] | select($frames[.stack[0]].function ==
        "probe") | select(.bytes == 0) | '"$AS_TRACEBACK" sites.json)" "$(<out)"
    expect_dump_equals_traceback "$NODE" 'a földer/frames.mjs' "$PWD/probe.node"
    expect_call_order dump.json "$PROBED_THREAD" "${order[@]}"
}

test_no_false_alarm_and_no_trace_of_the_flags() {
    build_probe
    expect_no_false_alarm "$NODE" "$HERE/correct.js" "$PWD/probe.node"
    expect_exit 0 stackshake gc --hits 1 -- "$NODE" --expose-gc "$HERE/correct.js" "$PWD/probe.node"
}

test_add_on_that_uses_v8_directly() {
    local run=("$NODE" "$HERE/cases/kept-bytes/test.js" "$PWD/ext.node")
    c++ "${FLAGS[@]}" -O0 -g0 -std=c++20 "$HERE/direct.cc" -o ext.node
    expect_exit 1 stackshake gc -o results.json -- "${run[@]}"
    expect_json results.json 'any(.frames[]; .function // "" | startswith("lookup"))'
    c++ "${FLAGS[@]}" -O0 -g0 -std=c++20 -DFIXED -DLOOKED_UP "$HERE/direct.cc" -o ext.node
    expect_no_false_alarm "${run[@]}"
}

# A finding takes twenty runs of Node, so the last case is left to the matrix.
if [[ -v TEST_NODE ]]; then case_tests node; else case_tests node async-buffer kept-bytes parent-finalized; fi
run_tests "$@"
