# shellcheck shell=bash
# The harness of the script tests. A script defines functions named test_* and ends with
# `run_tests "$@"`. Each runs in an empty folder of its own, and stops at its first failed command.
set -uo pipefail

: "${BUILD:?is the build folder}" "${SOURCE:?is the project folder}"
export PATH=$BUILD/bin:$PATH
export AGENT=$BUILD/lib/stackshake/libstackshake-agent.so
export CORPUS=${STACKSHAKE_CORPUS:-$SOURCE/../shared/corpus}
readonly SKIPPED=77
# tests/emulation/ sets these. Every time limit is multiplied by the second.
: "${EMULATOR:=}" "${TIME_SCALE:=1}"

fail() {
    echo "$*" >&2
    exit 1
}

# skip CAUSE
skip() {
    echo "$*" >"$skip_cause"
    exit $SKIPPED
}

# skip_under EMULATOR CAUSE: that is qemu-user, qemu-system, or qemu for both.
skip_under() {
    [[ $EMULATOR != "$1"* ]] || skip "under $EMULATOR, $2"
}

# needs_real_kernel CAUSE: the test is left to the emulated system, in place of qemu-user. Outside a
# test, this goes for all of the script's tests.
needs_real_kernel() {
    [[ $EMULATOR == qemu-user ]] || return 0
    [[ ! -v skip_cause ]] || skip "needs a real kernel: $1"
    real_kernel_cause=$1
}

# expect_exit STATUS COMMAND...: leaves the command's output in the files `out` and `err`.
expect_exit() {
    local status=0
    timeout -k 5 $((${TIME_LIMIT:-120} * TIME_SCALE)) "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "exit $status instead of $1: ${*:2}"$'\n'"$(tail -n 40 out err)"
}

# expect_match FILE REGEX
expect_match() {
    grep -Eq -- "$2" "$1" || fail "$1 lacks /$2/:"$'\n'"$(tail -n 60 "$1")"
}

# expect_no_match FILE REGEX
expect_no_match() {
    [[ -f $1 ]] || fail "$1 is missing"
    ! grep -E -- "$2" "$1" >&2 || fail "$1 has /$2/"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got:      $1"$'\n'"expected: $2"
}

# expect_json FILE FILTER: the jq filter gives true.
expect_json() {
    jq -e "$2" "$1" >/dev/null || fail "$1 does not satisfy $2"
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
    local deadline=$((SECONDS + 60 * TIME_SCALE))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never true: $*"$'\n'"$(tail -n 40 ./*out ./*err)"
        sleep 0.01
    done
}

# has_ended PID
has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

dynamic_loader() {
    readelf --string-dump=.interp /bin/sh | grep -o '/.*'
}

# Runs the named test functions, or all of them. TEST_NAMES, if it is set, lists the only ones to run.
run_tests() {
    local name folder skip_cause status names=("$@") passed=0 failed=0
    (($#)) || mapfile -t names < <(compgen -A function test_)
    local only=${TEST_NAMES:-${names[*]}}
    unset TEST_NAMES
    for name in "${names[@]}"; do
        [[ " $only " == *" $name "* ]] || continue
        folder=$(mktemp -d) skip_cause=$(mktemp)
        (
            set -e
            cd "$folder"
            [[ ! -v real_kernel_cause ]] || needs_real_kernel "$real_kernel_cause"
            "$name"
        )
        status=$?
        if ((status == 0)); then
            echo "ok      $name" && passed=$((passed + 1))
        elif ((status == SKIPPED)) && [[ -s $skip_cause ]]; then
            echo "skipped $name: $(paste -sd ' ' "$skip_cause")"
        else
            echo "FAILED  $name" && failed=$((failed + 1))
        fi
        rm -rf "$folder" "$skip_cause"
    done
    ((failed == 0)) || exit 1
    ((passed > 0)) || exit $SKIPPED
}
