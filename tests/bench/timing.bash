# shellcheck shell=bash
# Times commands for the benchmarks of the agent. Each script gets a scratch folder to run in.

export PATH=$BUILD/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# measure COMMAND...: sets `wall` and `cpu` to its seconds. Its output goes to the files out and err.
# shellcheck disable=SC2034 # for the scripts that source this one
measure() {
    local TIMEFORMAT='%3R %3U %3S' user system
    { time "$@" </dev/null >out 2>err; } 2>seconds || {
        echo "failed: $*" >&2
        tail err >&2
        exit 1
    }
    read -r wall user system <seconds
    cpu=$(calculate %.3f "$user + $system")
}

# least_of COUNT COMMAND...: as measure, but `wall` is the least of several runs.
least_of() {
    local run least_wall=1e9
    for ((run = 0; run < $1; run++)); do
        measure "${@:2}"
        least_wall=$(calculate %.3f "$wall < $least_wall ? $wall : $least_wall")
    done
    wall=$least_wall
}

# sample NAME COMMAND...: adds the command's CPU seconds to a series. Taking the series in turns
# spreads a busy spell of the machine over all of them.
sample() {
    measure "${@:2}"
    echo "$cpu" >>"$1.series"
}

# median NAME: of a series, which then starts anew.
median() {
    sort -n "$1.series" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
    rm "$1.series"
}

# calculate FORMAT EXPRESSION
calculate() {
    awk -v format="$1" "BEGIN { printf format, ($2) }"
}
