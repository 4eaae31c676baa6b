#!/usr/bin/env bash
# Times the unwinder inside malloc in real programs, beside libunwind's unw_backtrace: the system's, and
# 1.8 from conda-forge if micromamba is there. Each ratio is against the faster of the two.
#
# Every allocation calls unw_backtrace and one other function, in alternating order. Two functions take
# turns of 1,024 allocations in a run, so none finds a stack remembered that it would not find in real
# use. Times are means, with the learning of new rules, less the cost of reading the clock. A long call
# is dropped if the thread was preempted. A process's first 10,000 allocations have their own column,
# and so have captures in a timer's signal, 5,000 times a second. The floors are an empty function, and
# one load for each frame. Each shake_backtrace is compared with libunwind's frames.
set -euo pipefail
# shellcheck source=../workloads/programs.bash
source "$SOURCE/tests/workloads/programs.bash"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tools=$BUILD/tests/bench/unwind
export SCALE=${SCALE:-4} BENCH_LOG=$scratch/run BENCH_ANDROID=$tools/libandroid_peer.so

peers=(libunwind.so.8)
if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$scratch/peer" --override-channels -c conda-forge libunwind=1.8
    peers+=("$scratch/peer/lib/libunwind.so.8")
else
    echo "libunwind 1.8 is left out: micromamba is not on PATH"
fi
slow_peers=glibc,unwindstack
[[ -f $BENCH_ANDROID ]] || { slow_peers=glibc && echo "libunwindstack is left out: it is not installed"; }

# contest ROW PEER CONTESTS LIBRARY COMMAND...
contest() {
    : >"$BENCH_LOG"
    BENCH_PEER=${peers[$2]} BENCH_CONTESTS=$3 \
        timeout 60 env "LD_PRELOAD=$tools/$4" "${@:5}" >/dev/null
    sed "s/^/$1 $2 /" "$BENCH_LOG" >>"$scratch/all"
}

for program in "${PROGRAMS[@]}"; do
    program_command "$program"
    for peer in "${!peers[@]}"; do
        for contests in id,backtrace off signal; do
            contest "$program" "$peer" $contests libtimed_malloc.so "${command[@]}"
        done
    done
    for contests in nothing,load $slow_peers; do
        contest "$program" 0 "$contests" libtimed_malloc.so "${command[@]}"
    done
done
for peer in "${!peers[@]}"; do
    contest trees "$peer" id,pointers libtimed_malloc_with_frame_pointers.so "$tools/frame_pointer_program"
done

awk -v programs="${PROGRAMS[*]}" '
    { key = $1 " " $3; runs[key, $2]++; ours[key, $2] += $6; theirs[key, $2] += $7; frames[key] = $5 }
    $3 == "backtrace" || $3 == "signal" { compared[$3, $2] += $4; differing[$3, $2] += $8 }
    function faster(key) {
        return runs[key, 1] && theirs[key, 1] / ours[key, 1] < theirs[key, 0] / ours[key, 0]
    }
    function ratio(key) { return theirs[key, faster(key)] / ours[key, faster(key)] }
    function mean(times, key, peer) { return runs[key, peer] ? times[key, peer] / runs[key, peer] : 0 }
    function cell(key) { return sprintf(" %6.0f ns %5.1fx", mean(ours, key, faster(key)), ratio(key)) }
    END {
        count = split(programs, names)
        columns = split("id backtrace off first signal nothing load", contests)
        print "Nanoseconds a call, and how many times as fast as unw_backtrace"
        printf "%-8s %6s %7s %7s", "program", "frames", "system", "1.8"
        split("shake_stack_id,shake_backtrace,tier 1 off,first 10000,in a signal,empty function,a load a frame", titles, ",")
        for (column = 1; column <= columns; column++)
            printf " %16s", titles[column]
        printf " %9s %14s\n", "backtrace", "libunwindstack"
        for (row = 1; row <= count; row++) {
            id = names[row] " id"
            printf "%-8s %6.0f %4.0f ns %4.0f ns", names[row], frames[id], mean(theirs, id, 0), mean(theirs, id, 1)
            for (column = 1; column <= columns; column++) {
                printf "%s", cell(names[row] " " contests[column])
                logs[column] += log(ratio(names[row] " " contests[column]))
            }
            printf " %6.0f ns %11.0f ns\n", mean(ours, names[row] " glibc", 0), mean(ours, names[row] " unwindstack", 0)
        }
        printf "%-31s", "geometric mean"
        for (column = 1; column <= columns; column++)
            printf " %15.1fx", exp(logs[column] / count)
        printf "\n\nStacks that seldom repeat, with frame pointers (%.0f frames):\n", frames["trees id"]
        printf "  shake_stack_id    %s\n  frame-pointer walk%s\n", cell("trees id"), cell("trees pointers")
        for (peer = 0; compared["backtrace", peer]; peer++)
            printf "Stacks that differ from those of %s: %d of %d in malloc, %d of %d in a signal\n",
                peer ? "libunwind 1.8" : "the system libunwind", differing["backtrace", peer],
                compared["backtrace", peer], differing["signal", peer], compared["signal", peer]
    }' "$scratch/all"
