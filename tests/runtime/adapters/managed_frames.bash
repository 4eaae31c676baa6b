# shellcheck shell=bash
# Checks of managed frames and of correct programs, for any runtime.
#
# A "frames" program prints its own traceback, one "FUNCTION FILE LINE" a frame, and then calls
# probe_stop (probe_stop.h) from a native function on the same line.

# shellcheck source=../../check.sh
[[ -v AGENT ]] || source "$SOURCE/tests/check.sh"

# shellcheck disable=SC2016 # the variables are jq's
readonly PROBED_SITE='.frames as $frames | [.sites[] | select(.bytes == 424242)][0]' \
    PROBED_THREAD='.frames as $frames
        | [.threads[] | select(any($frames[.stack[]]; .function == "probe_stop"))][0]' \
    AS_TRACEBACK='$frames[.stack[]] | select(.kind == "managed")
        | "\(.function) \(.file) \(.line // 0)"'

# expect_call_order FILE SELECTOR FUNCTION...: the stack has these frames, innermost first.
expect_call_order() {
    # shellcheck disable=SC2016
    expect_equal "$(jq -r "$2"' | [$frames[.stack[]].function | values | sub("\\(.*"; "")
        | select(IN($ARGS.positional[]))] | join(" ")' "$1" --args "${@:3}")" "${*:3}"
}

# expect_site_equals_traceback COMMAND...: leaves the results in sites.json.
expect_site_equals_traceback() {
    expect_exit 0 stackshake sites -o sites.json -- "$@"
    expect_match out .
    expect_equal "$(jq -r "$PROBED_SITE | $AS_TRACEBACK" sites.json)" "$(<out)"
}

# expect_dump_equals_traceback COMMAND...: leaves the dump in dump.json.
expect_dump_equals_traceback() {
    compare_dump_with_traceback stackshake run -- "$@"
}

expect_unarmed_dump_equals_traceback() {
    needs_real_kernel ptrace
    compare_dump_with_traceback "$@"
}

compare_dump_with_traceback() {
    local pid
    mkfifo stopped
    PROBE_FIFO=$PWD/stopped "$@" >traceback &
    exec 3<>stopped
    read -r -t $((60 * TIME_SCALE)) -u 3 pid || fail "the program did not reach the probe"
    stackshake dump --json "$pid" >dump.json || true
    kill "$pid"
    wait
    rm stopped
    expect_match traceback .
    expect_equal "$(jq -r "$PROBED_THREAD | $AS_TRACEBACK" dump.json)" "$(<traceback)"
}

# expect_long_path_keeps_its_end CODE COMMAND...: the command runs CODE from a file that is appended
# to its arguments, and whose path is longer than a frame can hold.
expect_long_path_keeps_its_end() {
    local folder
    folder=$PWD/$(printf 'répertoire/%.0s' {1..40})
    mkdir -p "$folder"
    echo "$1" >"${folder}script"
    expect_exit 0 stackshake sites -o sites.json -- "${@:2}" "${folder}script"
    expect_json sites.json 'any(.frames[]; .file // "" | endswith("/répertoire/script"))'
}

# expect_no_false_alarm COMMAND...: collections run, and the output is the usual one.
expect_no_false_alarm() {
    "$@" >usual
    expect_exit 0 stackshake gc -o results.json -- "$@"
    expect_equal "$(<out)" "$(<usual)"
    expect_json results.json '.injections > 0 and .findings == []'
}
