#!/usr/bin/env bash
# Registering generated code: does the time grow in step with the number of methods, and what does
# a packed method cost? jit_methods.c is the workload; each method has a name of about 50 bytes,
# five lines and CFI. Times are CPU seconds, from the fastest of three runs. Bytes are all that the
# registry takes from malloc: the entries, and what it keeps in order to take them apart again.
set -euo pipefail

for count in 10000 100000; do
    for _ in 1 2 3; do
        "$BUILD/tests/bench/jit_methods" $count
    done | awk -v count=$count '{ print $1 + $2 + $3, count, $0 }' | sort -n | sed -n 1p
done | awk '
    BEGIN {
        printf "%8s %9s %7s %11s %6s %14s %9s\n",
            "methods", "register", "unwind", "unregister", "all", "bytes, packed", "unpacked"
    }
    { printf "%8d %9.2f %7.2f %11.2f %6.2f %14.1f %9d\n", $2, $3, $4, $5, $1, $6, $7; all[NR] = $1 }
    END {
        printf "10 times the methods take %.1f times as long (target: 12; under 100 bytes packed)\n",
            all[2] / all[1]
    }'
