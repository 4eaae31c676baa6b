#!/usr/bin/env bash
# Usage: gc.sh [WORKLOAD...]
# Times `stackshake gc` on correct programs, by the clock, as a multiple of their plain time. That
# includes its run without injections. Every run must end without a finding.
#
# A collection at every allocation would take from minutes to hours, so that column is an estimate:
# the workload's allocations times the cost of one collection, sampled under the runtime's own
# stress mode or, where it has none, from the collections of a plain run.
set -euo pipefail
# shellcheck source=timing.bash
source "$SOURCE/tests/bench/timing.bash"

wanted=" $* "
inputs=$SOURCE/tests/workloads
readonly LAYOUT='%-10s %7s %12s %9s %15s %15s %24s\n'

multiple() {
    echo "$(calculate %.1f "$1") s $(calculate %5.1f "$1 / $plain")x"
}

# workload NAME ESTIMATOR COMMAND...: prints one row. `ESTIMATOR COMMAND...` prints the seconds that
# a full stress would take; it may use $allocations, which are those that stackshake saw.
workload() {
    [[ $wanted == "  " || $wanted == *" $1 "* ]] || return 0
    local plain usual first allocations sites full
    least_of 2 "${@:3}"
    plain=$wall
    measure stackshake gc --hits 1 -- "${@:3}"
    first=$wall
    measure stackshake gc -- "${@:3}"
    usual=$wall
    allocations=$(grep -Po '[0-9,]+(?= allocations)' err | tail -n 1 | tr -d ,)
    sites=$(grep -Po '[0-9,]+(?= stressed)' err | tail -n 1)
    full=$("$2" "${@:3}")
    # shellcheck disable=SC2059 # the layout is a constant
    printf "$LAYOUT" "$1" "$(calculate %.2f "$plain") s" "$allocations" "$sites" \
        "$(multiple "$usual")" "$(multiple "$first")" \
        "$(calculate %.0f "$full") s $(calculate %7.0f "$full / $plain")x"
}

estimate_boehm() {
    LD_PRELOAD=$BUILD/tests/bench/libboehm_timer.so measure "$@"
    calculate %f "$allocations * $(grep -Po 'seconds a collection: \K.*' err)"
}

# shellcheck disable=SC2059 # the layout is a constant
printf "$LAYOUT" workload plain allocations stressed default '--hits 1' 'full stress (sampled)'

"$inputs/page.sh" >page.html
workload w3m estimate_boehm w3m -dump -T text/html page.html
workload guile estimate_boehm guile-3.0 --no-auto-compile "$inputs/compile.scm"
