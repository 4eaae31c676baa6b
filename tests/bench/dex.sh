#!/usr/bin/env bash
# `stackshake dex` beside dexdump and baksmali, on the corpus's core.dex (Android's class library,
# 2.8 MB). Each figure is the least wall-clock time of several runs, with the output thrown away.
# baksmali runs once, on all processors, and writes its files to a temporary folder.
set -euo pipefail

file=${STACKSHAKE_CORPUS:-$SOURCE/../shared/corpus}/register-maps/core.dex
if [[ ! -f $file ]]; then
    echo "skipped: STACKSHAKE_CORPUS names no folder with register-maps/core.dex"
    exit
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# fastest RUNS COMMAND...: prints microseconds.
fastest() {
    local run start took best=
    for ((run = 0; run < $1; run++)); do
        start=${EPOCHREALTIME//[!0-9]/}
        "${@:2}" >/dev/null || exit
        took=$((${EPOCHREALTIME//[!0-9]/} - start))
        [[ $best && $best -le $took ]] || best=$took
    done
    echo "$best"
}

row() {
    awk -v job="$1" -v ours="$2" -v peer="$3" -v theirs="$4" 'BEGIN {
        printf "%-10s %8.1f  %-30s %8.1f  %6.3f\n", job, ours / 1e3, peer, theirs / 1e3, ours / theirs }'
}

lines=$(fastest 5 "$BUILD/bin/stackshake" dex lines "$file")
dexdump=$(fastest 5 dexdump -d "$file")
maps=$(fastest 5 "$BUILD/bin/stackshake" dex maps "$file")
baksmali=$(fastest 1 baksmali d -b "" --register-info ALL -o "$scratch" "$file")

printf '%-10s %8s  %-30s %8s  %6s\n' command ms peer ms ratio
row "dex lines" "$lines" "dexdump -d" "$dexdump"
row "dex maps" "$maps" "baksmali d --register-info ALL" "$baksmali"
