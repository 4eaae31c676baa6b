#!/usr/bin/env bash
# The dump beside `eu-stack -p`, and the cost of an agent that is armed and idle.
#
# The subject (dump_crowd.c) has blocked threads of 30 frames, no two stacks alike, so that nothing
# is grouped. At -O0 every thread has to be signalled for its frame pointer. Times are medians after
# a first dump: SIGQUIT is timed inside the process up to the end of the write to a file, and the
# commands by hyperfine. `stackshake dump` also finds files, lines and inlined calls, so its peer
# is `eu-stack -s -i`. A thread's hold is the longest pause that a spinning thread sees in its clock
# during one dump. Instructions are counted by callgrind, and memory is the peak resident size.
set -euo pipefail

stackshake=$BUILD/bin/stackshake
agent=$BUILD/lib/stackshake/libstackshake-agent.so
crowd=$BUILD/tests/bench/dump_crowd
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export DEBUGINFOD_URLS=''

# open_crowd PROGRAM THREADS: sets $pid. The program ends with its input.
open_crowd() {
    rm -f orders answers dumps
    mkfifo orders answers
    local arm=("$stackshake" run --dump-file dumps --)
    [[ ! -v UNARMED ]] || arm=()
    "${arm[@]}" "$1" "$2" <orders >answers &
    exec 3>orders 4<answers
    read -r -u 4 pid
}

close_crowd() {
    exec 3>&- 4<&-
    wait "$pid"
}

ask() {
    local answer
    echo "$1" >&3
    read -r -u 4 answer
    echo "$answer"
}

# milliseconds RUNS COMMAND
milliseconds() {
    hyperfine --shell=none --warmup 1 --runs "$1" --export-json times.json "$2" >/dev/null 2>&1
    jq '.results[0].median * 1000' times.json
}

# row LABEL OURS THEIRS UNIT
row() {
    awk -v label="$1" -v ours="$2" -v theirs="$3" -v unit="$4" 'BEGIN {
        printf "%-46s %8.2f %-2s %9.2f %-2s %8.1fx\n", label, ours, unit, theirs, unit, theirs / ours }'
}

# hold COMMAND...: the median of the longest pause during it.
hold() {
    for _ in {1..11}; do
        ask gap >/dev/null
        "$@" >/dev/null
        ask gap
    done | sort -n | sed -n 6p
}

# quit TID: a signal to a thread's id goes to that thread if it can.
quit() {
    kill -QUIT "$1"
    read -r -t 0.05 -u 4 _ || true
}

printf '%-46s %11s %12s %9s\n' '' stackshake eu-stack ratio
for level in -O2 -O0; do
    open_crowd "$crowd$level" 200
    few=$(ask time)
    row "SIGQUIT, 200 threads, $level" "$few" "$(milliseconds 5 "eu-stack -p $pid")" ms
    if [[ $level == -O2 ]]; then
        row "stackshake dump, 200 threads, $level" "$(milliseconds 5 "$stackshake dump $pid")" \
            "$(milliseconds 3 "eu-stack -s -i -p $pid")" ms
        spinner=$(ask spin)
        peer=$(hold eu-stack -p "$pid")
        row "hold of a running thread" "$(hold quit "$pid")" "$peer" ms
        row "hold of the thread that takes the signal" "$(hold quit "$spinner")" "$peer" ms
    fi
    close_crowd
    open_crowd "$crowd$level" 2000
    awk -v level=$level -v few="$few" -v many="$(ask time)" 'BEGIN {
        printf "%-46s %8.2f ms  (%.1f times as long as 200)\n", "SIGQUIT, 2,000 threads, " level,
            many, many / few }'
    close_crowd
done

# Without the agent, the command reads the process from outside.
for level in -O2 -O0; do
    UNARMED=1 open_crowd "$crowd$level" 200
    ours=$(milliseconds 15 "$stackshake dump $pid")
    row "from outside, 200 threads, $level" "$ours" "$(milliseconds 5 "eu-stack -s -i -p $pid")" ms
    row "  beside eu-stack without lines" "$ours" "$(milliseconds 5 "eu-stack -p $pid")" ms
    ask spin >/dev/null
    row "  hold of a running thread" "$(hold "$stackshake" dump "$pid")" "$(hold eu-stack -p "$pid")" ms
    gcore -o core "$pid" >/dev/null 2>&1
    row "  from a core" "$(milliseconds 15 "$stackshake dump --core core.$pid")" \
        "$(milliseconds 5 "eu-stack -s -i --core core.$pid")" ms
    close_crowd
done

# instructions PRELOAD COUNT
instructions() {
    LD_PRELOAD=$1 valgrind --tool=callgrind --callgrind-out-file=counts -q "$crowd-O2" allocate "$2"
    sed -n 's/^summary: //p' counts
}

per_allocation() {
    echo $((($(instructions "$1" 110000) - $(instructions "$1" 10000) + 50000) / 100000))
}

resident_megabytes() {
    for _ in {1..9}; do
        /usr/bin/time -f %M env LD_PRELOAD="$1" /bin/true 2>&1
    done | sort -n | awk 'NR == 5 { print $1 / 1024 }'
}

# added LABEL ARMED ALONE
added() {
    awk -v label="$1" -v armed="$2" -v alone="$3" 'BEGIN {
        printf "%-46s %11.2f %12.2f %+9.2f\n", label, armed, alone, armed - alone }'
}

alone=$(milliseconds 200 'env LD_PRELOAD= /bin/true')
printf '\n%-46s %11s %12s %9s\n' '' armed alone added
added 'instructions for malloc and free' "$(per_allocation "$agent")" "$(per_allocation '')"
added 'milliseconds to start, with LD_PRELOAD' \
    "$(milliseconds 200 "env LD_PRELOAD='$agent' /bin/true")" "$alone"
added 'milliseconds to start, with stackshake run' \
    "$(milliseconds 200 "'$stackshake' run -- /bin/true")" "$(milliseconds 200 /bin/true)"
added 'megabytes resident' "$(resident_megabytes "$agent")" "$(resident_megabytes '')"
