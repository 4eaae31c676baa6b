# shellcheck shell=bash
# Checks of what a dump says of a runtime's threads and locks, in each way of reaching the process.

# shellcheck source=../../agent/dump/subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"

# A line for each thread that has a name: the name, what it holds, what it waits for and from whom,
# and whether that is a deadlock.
# shellcheck disable=SC2016 # the variables are jq's
readonly LOCK_SUMMARY='.threads as $all | $all[] | select(.managed_name // "" | test("^(stuck|idle) "))
    | .lock.owner as $owner
    | [.managed_name, .holds, .lock.kind, ($all[] | select(.tid == $owner).managed_name),
       (.deadlock | values | "deadlock")] | map(values) | join(", ")'

# shows_locks EXPECTED DUMP_ARGUMENT...
shows_locks() {
    stackshake dump --json "${@:2}" >dump.json 2>dump.err || fail "$(<dump.err)"
    jq -r "$LOCK_SUMMARY" dump.json | LC_ALL=C sort >locks.out
    [[ $(<locks.out) == "$1" ]]
}

# Each of these takes the expected summary, and then a command that prints "ready PID".
expect_locks_from_agent() {
    needs_real_kernel "qemu-user shows its own system calls in /proc"
    start -- "${@:2}"
    eventually shows_locks "$1" --managed "$pid"
    stop
}

expect_locks_from_outside() {
    needs_real_kernel ptrace
    launch "${@:2}"
    eventually shows_locks "$1" --managed "$pid"
    stop
}

# The core must give the same frames as the process did.
expect_locks_from_everywhere() {
    expect_locks_from_agent "$@"
    jq "$MANAGED_STACKS" dump.json >from-agent
    launch "${@:2}"
    eventually shows_locks "$1" --managed "$pid"
    jq "$MANAGED_STACKS" dump.json | diff from-agent - || fail "the frames differ from the agent's"
    end_with_core
    shows_locks "$1" --managed --core core || fail "the core shows:"$'\n'"$(<locks.out)"
    jq "$MANAGED_STACKS" dump.json | diff from-agent - || fail "the core's frames differ"
}

# shellcheck disable=SC2016
readonly MANAGED_STACKS='.frames as $frames | [.threads[] | select(.managed_name // "" | test("^stuck "))
    | [.managed_name, ($frames[.stack[]] | select(.kind == "managed"))]] | sort'
