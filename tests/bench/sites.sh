#!/usr/bin/env bash
# What `stackshake sites` costs, in CPU time of all processes, as the median of ROUNDS runs. What is
# compared is run in turns.
#
# First what it adds to five real programs, beside what heaptrack adds. Both figures include naming:
# heaptrack names every frame while it records, and `sites` is timed as it prints the busiest
# sites, as it names and saves them all, and both ways with --live. heaptrack's own report is not timed.
#
# Then how it scales, on a program that does nothing but allocate. Memory is the growth of that
# program's resident set, which includes the shared table, over a run of it without the agent.
set -euo pipefail
# shellcheck source=../workloads/programs.bash
source "$SOURCE/tests/workloads/programs.bash"
# shellcheck source=timing.bash
source "$SOURCE/tests/bench/timing.bash"

scaling=$BUILD/tests/bench/site_scaling
sites=(stackshake sites --)
rounds=${ROUNDS:-7}

compare_with_heaptrack() {
    local layout='%-8s %8s %7s %10s %14s %14s %14s %14s\n' program round plain peer way added cells
    local ways=(printed saved live live_saved)
    echo "CPU seconds added, and as a part of what heaptrack adds"
    # shellcheck disable=SC2059 # the layout is a constant
    printf "$layout" program sites plain heaptrack sites 'sites -o' --live '--live -o'
    for program in "${PROGRAMS[@]}"; do
        program_command "$program"
        for ((round = 0; round < rounds; round++)); do
            rm -f recording.* ./*.json # or the programs would pay for deleting them
            sample plain "${command[@]}"
            sample peer heaptrack -o recording "${command[@]}"
            sample printed "${sites[@]}" "${command[@]}"
            sample saved stackshake sites -o results.json -- "${command[@]}"
            sample live stackshake sites --live -- "${command[@]}"
            sample live_saved stackshake sites --live -o live.json -- "${command[@]}"
        done
        plain=$(median plain) cells=()
        peer=$(calculate %.2f "$(median peer) - $plain")
        for way in "${ways[@]}"; do
            added="$(median "$way") - $plain"
            cells+=("$(share "$added" "$peer")")
            calculate '%f\n' "($added) / $peer" >>"$way.shares"
        done
        # shellcheck disable=SC2059 # the layout is a constant
        printf "$layout" "$program" "$(grep -Po 'allocations at \K[0-9,]+' err)" "$plain" "+$peer" \
            "${cells[@]}"
    done
    mapfile -t cells < <(for way in "${ways[@]}"; do geometric_mean "$way.shares"; done)
    # shellcheck disable=SC2059 # the layout is a constant
    printf "$layout" mean '' '' '' "${cells[@]}"
}

# A share that is lost in the noise counts as a hundredth.
geometric_mean() {
    awk '{ sum += log($1 > 0.01 ? $1 : 0.01) } END { printf "(%.2f)\n", exp(sum / NR) }' "$1"
}

share() {
    echo "$(calculate %+.2f "$1") ($(calculate %.2f "($1) / $2"))"
}

compare_threads() {
    local each=10000000 round one
    for ((round = 0; round < rounds; round++)); do
        sample one "${sites[@]}" "$scaling" threads 1 $each
        sample two "${sites[@]}" "$scaling" threads 2 $each
        # Processors that share a core slow each other down whatever runs on them.
        sample apart bash -c '"$@" & "$@"; wait' - "${sites[@]}" "$scaling" threads 1 $each
    done
    one=$(median one)
    echo "An allocation takes $(calculate %.1f "$one * 1e9 / $each") ns with one thread, and" \
        "$(calculate %.2f "$(median two) / 2 / $one") times that with two."
    echo "In two processes that share nothing, it takes" \
        "$(calculate %.2f "$(median apart) / 2 / $one") times that."
}

# added_memory ARGUMENT...: the bytes that the agent adds. The program prints its resident KiB.
added_memory() {
    echo $((($("${sites[@]}" "$scaling" "$@" 2>/dev/null) - $("$scaling" "$@")) * 1024))
}

compare_site_counts() {
    local round many
    for ((round = 0; round < rounds; round++)); do
        sample few "${sites[@]}" "$scaling" sites 100000
        sample many "${sites[@]}" "$scaling" sites 1000000
    done
    grep -q 'at 1,000,00. sites' err
    many=$(median many)
    echo "A million sites take $many s, $(calculate %.1f "$many / $(median few)") times as long as" \
        "100,000, and $(($(added_memory sites 1000000) / 1000000)) bytes each."
}

show_thread_memory() {
    local few many
    few=$(added_memory threads 10 20000) many=$(added_memory threads 210 20000)
    echo "A busy thread takes $(((many - few) / 200 / 1024)) KiB."
}

compare_with_heaptrack
echo
compare_threads
compare_site_counts
show_thread_memory
