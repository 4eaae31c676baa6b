# shellcheck shell=bash
# What the dump's tests share: starting a program in the background, and dumping it.
# shellcheck source=../../check.sh
declare -F run_tests >/dev/null || source "$SOURCE/tests/check.sh"
# shellcheck source=x86_64/machine.bash
source "$SOURCE/tests/agent/dump/$HOSTTYPE/machine.bash"

export PROGRAMS=$BUILD/tests/agent/dump SCRIPTS=$SOURCE/tests/agent/dump/programs
ulimit -S -c 0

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

# Leaves gdb's core of the program in the file `core`.
take_gcore() {
    gdb -nx -q -batch --readnever -iex 'set auto-solib-add off' -p "$pid" -ex 'gcore core' >gdb.out 2>&1
    [[ -s core ]] || skip "gdb cannot attach here"
}

# Ends the program, and leaves the kernel's core in the file `core`; or gdb's, where the kernel sends
# them elsewhere or the program catches SIGTRAP.
end_with_core() {
    local caught
    caught=$(sed -n 's/^SigCgt:.*\(..\)$/0x\1/p' "/proc/$pid/status")
    if [[ $(</proc/sys/kernel/core_pattern) == core ]] && ((!(caught & 0x10))) &&
        prlimit --pid "$pid" --core=unlimited:; then
        kill -TRAP "$pid"
        wait "$job" 2>/dev/null || true
        [[ -f core ]] || mv core.* core
    else
        take_gcore
    fi
    stop
}

# frames_by_eu_stack OPTION...
# Prints "TID NUMBER ADDRESS" for each native frame, with the address as in the module's file.
frames_by_eu_stack() {
    local word tid address rest load
    eu-stack -q -b -n 0 "$@" >eu-stack.txt 2>&1 || true
    grep -q '^#0' eu-stack.txt || skip "eu-stack cannot attach here"
    while read -r word address rest; do
        case $word in
        TID) tid=${address%:} ;;
        \#*) rest=${word#\#} && printf '%s %d ' "$tid" "$rest" && pc=$address ;;
        \[*)
            load=${word#*@} load=${load%+*}
            # A program that is not position-independent lies at its own addresses.
            ((load > 0x10000000)) || load=0
            printf '%x\n' $((pc - load))
            ;;
        esac
    done <eu-stack.txt | sort -n -k 1 -k 2
}

frames_in_text() {
    awk '/^".* tid=/ { if (!grouping) count = 0; grouping = 1
                       sub(/.* tid=/, ""); tids[count++] = $1; next }
         { grouping = 0 }
         /^  native:/ && !/\[inlined\]/ { sub(/^0+/, "", $4)
                       for (i = 0; i < count; i++) print tids[i], substr($2, 2) + 0, $4 }' "$1" |
        sort -n -k 1 -k 2
}
