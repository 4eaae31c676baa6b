# shellcheck shell=bash
# What the dump's tests share: starting a program in the background, and dumping it.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

export PROGRAMS=$BUILD/tests/agent/dump SCRIPTS=$SOURCE/tests/agent/dump/programs
ulimit -c 0

# launch COMMAND...: sets $job, and $pid from its "ready" line. Both are killed when the test ends.
launch() {
    : >subject.out
    env --default-signal=QUIT "$@" >subject.out 2>subject.err &
    job=$! pid=''
    trap stop EXIT
    eventually grep -q '^ready ' subject.out
    pid=$(sed -n 's/^ready //p' subject.out)
}

start() {
    launch stackshake run "$@"
}

stop() {
    { kill -KILL "$job" ${pid:+"$pid"} || true; wait "$job" || true; } 2>/dev/null
    trap - EXIT
}

is_asleep() {
    ! grep -q '^State:.[RD]' "/proc/$pid"/task/*/status 2>/dev/null
}

expect_alive() {
    grep -q '^State:.[RSD]' "/proc/$pid"/task/*/status 2>/dev/null ||
        fail "the program has ended"$'\n'"$(tail subject.out subject.err)"
}

count_dumps() {
    grep -c '^----- end [0-9]* -----$' "$1" || true
}

has_dumps() {
    [[ -f $1 ]] && (($(count_dumps "$1") >= $2))
}

# quit_into FILE: sends SIGQUIT, and waits for one more dump in FILE.
quit_into() {
    local file=$1 before=0
    [[ ! -f $file ]] || before=$(count_dumps "$file")
    kill -QUIT "$pid"
    eventually has_dumps "$file" $((before + 1))
}

quit() {
    quit_into subject.err
}

# Leaves the dump in dump.json.
dump_json() {
    expect_exit 0 stackshake dump --json "$pid"
    mv out dump.json
}

# functions_of NAME: the functions of a thread in dump.json, innermost first.
functions_of() {
    jq -r --arg name "$1" '[.frames[.threads[] | select(.name == $name) | .stack[]].function] |
        join(" ")' dump.json
}
