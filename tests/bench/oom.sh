#!/usr/bin/env bash
# What `stackshake oom -j1` costs for each site, beside the command's plain time.
# The plain time is the mean of 100 runs. The cost is oom's whole wall time, with its start, the
# replays that confirm findings and the timeouts of hangs, divided by the sites that it stressed.
set -euo pipefail
export LC_ALL=C.UTF-8
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
seq 1000 >input

microseconds() {
    echo "${EPOCHREALTIME/./}"
}

measure() {
    local start plain total runs=100
    start=$(microseconds)
    for ((run = 0; run < runs; run++)); do "$@" <input >/dev/null; done
    plain=$((($(microseconds) - start) / runs))
    start=$(microseconds)
    "$BUILD/bin/stackshake" oom -j1 -o results.json -- "$@" <input &>log || (($? == 1))
    total=$(($(microseconds) - start))
    jq -r '"\(.injections) \(.findings | length)"' results.json |
        awk -v name="$1" -v plain="$plain" -v total="$total" '{
            site = total / $1
            printf "%-8s %6d %9d %9.2f %12.2f %9.2f %6.1fx\n", name, $1, $2, plain / 1000,
                site / 1000, (site - plain) / 1000, site / plain }'
}

printf '%-8s %6s %9s %9s %12s %9s %7s\n' program sites findings 'plain ms' 'ms per site' 'extra ms' ratio
measure sqlite3 :memory: 'create table t(a); insert into t values(1); select * from t'
measure perl -e 'print 1'
measure lua5.4 -e 'print(1)'
measure xz -c
echo 'Target: at most 10 extra ms per site.'
