#!/usr/bin/env bash
# Usage: gc.sh [WORKLOAD...]
# Times `stackshake gc` on correct programs, by the clock, as a multiple of their plain time.
# Every run must end without a finding.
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

# Lua has no stress mode, so a hook times a full collection every million instructions.
estimate_lua() {
    measure lua5.4 -e 'local seconds, count = 0, 0
        debug.sethook(function()
            local start = os.clock()
            collectgarbage()
            seconds, count = seconds + os.clock() - start, count + 1
        end, "", 1000000)
        sampler = setmetatable({}, { __gc = function() io.stderr:write(seconds / count) end })' \
        "${@:2}"
    calculate %f "$allocations * $(<err)"
}

# Python's own stress collects only the youngest objects, and is quick enough to run whole.
estimate_python() {
    measure "$1" -c 'import gc, runpy, sys; gc.set_threshold(1); runpy.run_path(sys.argv[1])' "$2"
    echo "$wall"
}

# HotSpot has no stress mode. Its "allocations" are crossings of the JNI boundary.
estimate_jvm() {
    measure stackshake gc --hits 1 -- "$1" -Xlog:gc "${@:2}"
    awk -v crossings="$allocations" '/Pause Full/ { ms += $NF; count++ }
        END { print crossings * ms / count / 1000 }' out
}

workload lua estimate_lua lua5.4 "$inputs/trees.lua"
workload python estimate_python /usr/bin/python3 "$inputs/stdlib.py"
workload java estimate_jvm /usr/lib/jvm/default-java/bin/java \
    -cp "$BUILD/tests/runtime/adapters/jvm/classes" Documents

# These two turn on the runtime's own stress when the workload has ended, and time a few allocations.
estimate_ruby() {
    measure "$1" -e 'load ARGV[0]
        start = Time.now
        GC.stress = true
        30.times { [] }
        GC.stress = false
        warn (Time.now - start) / 30' "$2"
    calculate %f "$allocations * $(tail -n 1 err)"
}

estimate_r() {
    measure "$1" -e 'source(commandArgs(TRUE))
        allocate <- compiler::cmpfun(function() {
            gctorture(TRUE); for (i in 1:120) x <- c(i, i); gctorture(FALSE) })
        invisible(gcinfo(TRUE)); seconds <- system.time(allocate(), FALSE)[["elapsed"]]
        invisible(gcinfo(FALSE)); cat(seconds)' "$2"
    calculate %f "$allocations * $(tail -n 1 out) / $(grep -c '^Garbage collection' err)"
}

workload ruby estimate_ruby ruby "$inputs/stdlib.rb"
workload R estimate_r Rscript "$inputs/models.R"
