#!/usr/bin/env bash
# Usage: demo.sh BUILD_DIR
# Finds the rooting bug in word_count.c, then shows that the mended program passes.
set -euo pipefail

build=$(realpath "${1:?usage: demo.sh BUILD_DIR}")
source=$(realpath "$(dirname "$0")/word_count.c")
PATH=$build/bin:$PATH

# step STATUS COMMAND...: shows a command and runs it. It must exit with STATUS.
step() {
    local status=0
    printf '\n$ %s\n' "${*:2}"
    "${@:2}" </dev/null 2>&1 || status=$?
    ((status == $1)) || {
        echo "demo: that should have exited with $1, not $status" >&2
        exit 1
    }
}

mkdir -p "$build/demo"
cd "$build/demo"
cc -g "$source" -o word_count -lgc
cc -g -DFIXED "$source" -o word_count_fixed -lgc

echo "This program loses objects, yet it passes:"
step 0 ./word_count
printf '\nOne forced collection per allocation stack breaks it, and stackshake says where:\n'
step 1 stackshake gc -- ./word_count
printf '\nWith GC_MALLOC in place of GC_MALLOC_ATOMIC, nothing is found:\n'
step 0 stackshake gc -- ./word_count_fixed
