#!/usr/bin/env bash
# Dumps in a row of busy programs. DUMP_SOAK sets how many of each.
# shellcheck source=subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "signals in system calls, and /proc's view of threads"

readonly DUMPS=${DUMP_SOAK:-50}

# Reading the dumps from a pipe needs no polling.
dump_by_signal() {
    local line
    kill -QUIT "$pid"
    while IFS= read -r -t 60 -u "$dumps" line || fail "no dump"$'\n'"$(cat subject.out subject.err)"; do
        echo "$line"
        [[ $line != '----- end '* ]] || return 0
    done
}

dump_by_command() {
    timeout 60 stackshake dump "$pid"
}

# soak ASK COUNT REGEX COMMAND...: some dump must show REGEX.
soak() {
    mkfifo pipe
    exec {dumps}<>pipe
    start --dump-file pipe -- "${@:4}"
    for ((i = 0; i < $2; i++)); do
        "$1"
    done >all
    touch stop
    wait "$job"
    trap - EXIT
    expect_equal "$(cat subject.out subject.err)" "ready $pid"$'\n'ok
    expect_equal "$(count_dumps all)" "$2"
    expect_match all "$3"
}

test_c() {
    soak dump_by_signal "$DUMPS" '\(main\+' "$PROGRAMS/busy"
}

test_python() {
    soak dump_by_signal "$DUMPS" '^  at work ' /usr/bin/python3 "$SCRIPTS/busy.py"
}

test_ruby() {
    soak dump_by_signal "$DUMPS" '^  at .*work ' ruby "$SCRIPTS/busy.rb"
}

test_r() {
    soak dump_by_signal "$DUMPS" '^  at work' Rscript "$SCRIPTS/busy.R"
}

test_lua() {
    soak dump_by_signal "$DUMPS" '^  at allocate ' lua5.4 "$SCRIPTS/busy.lua"
}

# The JVM keeps SIGQUIT, and the command takes longer.
test_java() {
    soak dump_by_command "${DUMP_SOAK:-5}" '^  at Busy.main ' java "$SCRIPTS/Busy.java"
}

run_tests "$@"
