#!/usr/bin/env bash
# What loading many modules costs under `run` and `sites`, beside the plain run. The loader itself
# takes more than linear time, so the added time per module is what should stay level.
set -euo pipefail
# shellcheck source=timing.bash
source "$SOURCE/tests/bench/timing.bash"

readonly counts=(300 1000 3000) rounds=3
readonly loader=$BUILD/tests/bench/load_modules

"$loader" copy "$BUILD/tests/bench/libloaded_module.so" "$PWD" "${counts[-1]}"

# compare LABEL FOLDER [jit]
compare() {
    local count round plain way seconds
    for count in "${counts[@]}"; do
        local command=("$loader" load "$2" "$count" "${@:3}")
        for ((round = 0; round < rounds; round++)); do
            sample plain "${command[@]}"
            sample run stackshake run -- "${command[@]}"
            sample sites stackshake sites -- "${command[@]}"
        done
        plain=$(median plain)
        printf '%-16s %7d %7.3f s' "$1" "$count" "$plain"
        for way in run sites; do
            seconds=$(median $way)
            printf ' %7.3f s %5.1fx %4.0f us' "$seconds" "$(calculate %f "$seconds / $plain")" \
                "$(calculate %f "($seconds - $plain) * 1e6 / $count")"
        done
        echo
    done
}

echo "CPU time, its ratio to the plain run, and the time added per module"
printf '%-16s %7s %9s %24s %24s\n' "" modules plain run sites
compare "absolute paths" "$PWD"
compare "relative paths" .
compare "beside a JIT" "$PWD" jit
