#!/usr/bin/env bash
# Counts the instructions of a capture on AArch64, beside those of libunwind's unw_backtrace, inside
# malloc in real programs. It holds the contests of unwind.sh in an emulated system whose clock goes on by
# one nanosecond for each instruction. So a count is a mean over all allocations after the first 10,000,
# and includes the learning of new rules and the kernel's work meanwhile.
set -euo pipefail
# shellcheck source=../workloads/programs.bash
source "$SOURCE/tests/workloads/programs.bash"

if [[ ${EMULATOR:-} != qemu-system ]]; then
    "$SOURCE/dev" build --arch arm64 timed_malloc >&2
    # libunwind 1.6 cannot read signed return addresses, so the processor is one without them.
    # With SUITE=trixie, the peer is 1.8.
    QEMU_CPU=neoverse-n1 QEMU_COUNTS=1 exec "$SOURCE/tests/emulation/system.sh" "$0" "$@"
fi

export BENCH_LOG=/tmp/counts BENCH_PEER=libunwind.so.8 BENCH_CONTESTS=id,backtrace
(($#)) || set -- "${PROGRAMS[@]}"
for program; do
    program_command "$program"
    : >"$BENCH_LOG"
    LD_PRELOAD=$BUILD/tests/bench/unwind/libtimed_malloc.so "${command[@]}" >/dev/null
    sed "s/^/$program /" "$BENCH_LOG"
done | awk '
    BEGIN {
        print "Instructions a call, and their share of those of unw_backtrace"
        printf "%-8s %6s %13s %16s %16s %s\n", "program", "frames", "unw_backtrace", "shake_stack_id",
            "shake_backtrace", "stacks that differ"
    }
    $2 == "id" { id = $5; id_share = $5 / $6 }
    $2 == "backtrace" {
        printf "%-8s %6.0f %13.0f %10.0f %5.2f %10.0f %5.2f %d of %d\n", $1, $4, $6, id, id_share, $5, $5 / $6, $7, $3
    }'
