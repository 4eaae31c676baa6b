#!/usr/bin/env bash
# Times the unwinder inside malloc in real programs, beside libunwind's unw_backtrace and glibc's
# backtrace, in one run of each program. A second run has tier 1 off.
#
# Every allocation calls unw_backtrace and one other function, in alternating order. Ours take turns
# of 1,024 allocations, so none finds a stack remembered that it would not find in real use. Times
# are means, with the learning of new rules, less the cost of reading the clock. A long call is
# dropped if the thread was preempted. A process's first 10,000 allocations have their own column.
# A ratio compares the two functions on the same allocations.
set -euo pipefail
# shellcheck source=../workloads/programs.bash
source "$SOURCE/tests/workloads/programs.bash"

export SCALE=${SCALE:-4} BENCH_LOG
BENCH_LOG=$(mktemp)
trap 'rm -f "$BENCH_LOG"' EXIT
tools=$BUILD/tests/bench/unwind

for program in "${PROGRAMS[@]}"; do
    program_command "$program"
    printf 'without ' >>"$BENCH_LOG"
    BENCH_NO_TIER_1=1 LD_PRELOAD=$tools/libtimed_malloc.so "${command[@]}" >/dev/null
    printf '%s ' "$program" >>"$BENCH_LOG"
    LD_PRELOAD=$tools/libtimed_malloc.so "${command[@]}" >/dev/null
done
printf 'reference ' >>"$BENCH_LOG"
BENCH_FRAME_POINTERS=1 LD_PRELOAD=$tools/libtimed_malloc_with_frame_pointers.so \
    "$tools/frame_pointer_program" >/dev/null

awk '
    function cell(column) { return sprintf("%5.0f ns %5.1fx", $column, $(column + 1) / $column) }
    BEGIN {
        print "Nanoseconds a call, and how many times as fast as unw_backtrace"
        layout = "%-8s %8s %6s %13s %15s %15s %15s %15s %10s\n"
        printf layout, "program", "stacks", "frames", "unw_backtrace", "shake_stack_id",
            "shake_backtrace", "tier 1 off", "first 10,000", "backtrace"
    }
    $1 == "without" { ours_without = $8; peer_without = $9; next }
    $1 != "reference" {
        $8 = ours_without; $9 = peer_without
        printf layout, $1, $2, sprintf("%.0f", $3), sprintf("%.0f ns", $5), cell(4), cell(6), cell(8),
            cell(12), sprintf("%.0f ns", $14)
        for (column = 4; column <= 12; column += 2)
            if (column != 10) logs[column] += log($(column + 1) / $column)
        programs++
    }
    $1 == "reference" {
        for (column in logs) means[column] = sprintf("%.1fx", exp(logs[column] / programs))
        printf layout, "geomean", "", "", "", means[4], means[6], means[8], means[12], ""
        printf "\nIn a program built with frame pointers (%.0f frames):\n", $3
        printf "  frame-pointer walk %s\n  shake_stack_id     %s\n", cell(10), cell(4)
        printf "Reading the clock took %.0f ns.\n", $16
    }' "$BENCH_LOG"
