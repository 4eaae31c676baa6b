#!/usr/bin/env bash
# How `stackshake sites --live` scales, and whether it agrees with its peers. sites.sh times it on
# real programs. Times are CPU time of all processes, as the median of ROUNDS runs taken in turns.
#
# The scaling is that of a program which does nothing but allocate and free. Memory is the growth of
# its resident set over a run under plain `sites`.
#
# Live bytes are compared with what valgrind's DHAT finds at exit, and the peak with what it finds at
# the heap's maximum. Neither tool asks libc to free its own blocks.
set -euo pipefail
# shellcheck source=timing.bash
source "$SOURCE/tests/bench/timing.bash"

scaling=$BUILD/tests/bench/block_scaling
live=(stackshake sites --live --top 0 --)
rounds=${ROUNDS:-7}

compare_block_counts() {
    local round many
    for ((round = 0; round < rounds; round++)); do
        sample few "${live[@]}" "$scaling" 1 500000 32 1
        sample many "${live[@]}" "$scaling" 1 5000000 32 1
    done
    many=$(median many)
    echo "Five million live blocks take $many s, $(calculate %.1f "$many / $(median few)") times as" \
        "long as 500,000."
}

# compare_threads BLOCKS BYTES
compare_threads() {
    local round work=("$1" "$2" $((4000000 / $1))) one
    for ((round = 0; round < rounds; round++)); do
        sample one "${live[@]}" "$scaling" 1 "${work[@]}"
        sample two "${live[@]}" "$scaling" 2 "${work[@]}"
        # Processors that share a core slow each other down whatever runs on them.
        sample apart bash -c '"$@" & "$@"; wait' - "${live[@]}" "$scaling" 1 "${work[@]}"
    done
    one=$(median one)
    echo "In batches of $1, a block takes $(calculate %.0f "$one * 1e9 / 4000000") ns with one thread," \
        "$(calculate %.2f "$(median two) / 2 / $one") times that with two, and" \
        "$(calculate %.2f "$(median apart) / 2 / $one") times in two processes."
}

# show_memory BLOCKS BYTES
show_memory() {
    local with without
    with=$("${live[@]}" "$scaling" 1 "$1" "$2" 2 2>/dev/null)
    without=$(stackshake sites -- "$scaling" 1 "$1" "$2" 2 2>/dev/null)
    echo "A live block of ${2/#0/8 to 263} bytes takes" \
        "$(calculate %.1f "($with - $without) * 1024 / $1") more."
}

dhat_bytes() {
    tr -d , <log | sed -nE "s/.*At t-$1: +([0-9]+) bytes.*/\\1/p"
}

compare_totals() {
    valgrind --tool=dhat --dhat-out-file=/dev/null --run-libc-freeres=no --run-cxx-freeres=no \
        --log-file=log "$@" >/dev/null
    stackshake sites --live -o results.json -- "$@" >/dev/null 2>&1
    printf '%-8s live %9d, DHAT %9d; peak %9d, DHAT %9d\n' "$1" "$(jq .live_bytes results.json)" \
        "$(dhat_bytes end)" "$(jq .peak_bytes results.json)" "$(dhat_bytes gmax)"
}

compare_block_counts
compare_threads 1 16
compare_threads 10000 0
for bytes in 16 24 48 100 0 1000; do
    show_memory 1000000 $bytes
done
show_memory 100000 16000
echo
inputs=$SOURCE/tests/workloads/programs
export PERL_HASH_SEED=0
compare_totals perl "$inputs/documents.pl" 1
compare_totals sqlite3 :memory: '.parameter set :scale 1' ".read \"$inputs/orders.sql\""
compare_totals xz -c "$SOURCE/LICENSE"
