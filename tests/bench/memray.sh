#!/usr/bin/env bash
# Times `stackshake sites` and `memray run --native --trace-python-allocators` on one Python
# workload, by the clock, with the same interpreter: the one that memray is installed for.
#
# stackshake's time includes naming every frame and writing its results. memray's is for recording
# only. Debian has no memray: put conda-forge's on PATH, or name it in MEMRAY.
set -euo pipefail
# shellcheck source=timing.bash
source "$SOURCE/tests/bench/timing.bash"

if ! memray=$(command -v "${MEMRAY:-memray}"); then
    echo "skipped: memray is neither on PATH nor named in MEMRAY"
    exit 0
fi
python=$(dirname "$memray")/python3
workload=$SOURCE/tests/workloads/stdlib.py

row() {
    printf '%-12s %6s s %7sx\n' "$1" "$(calculate %.2f "$wall")" "$(calculate %.1f "$wall / $plain")"
}

least_of 2 "$python" "$workload"
plain=$wall
row plain
least_of 2 stackshake sites -o sites.json -- "$python" "$workload"
row stackshake
ours=$wall
least_of 2 "$memray" run --native --trace-python-allocators --force -o memray.bin "$workload"
row memray
echo "stackshake is $(calculate %.2f "$wall / $ours") times as fast as memray"
