#!/usr/bin/env bash
# gVisor, which runs many hosted containers, is a kernel of its own. Its vDSO is prelinked, its /proc
# shows less, and its sockets do not know their peers. Each `inside_*` function runs in a sandbox.
# shellcheck source=dump/subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"

readonly SELF=$SOURCE/tests/agent/gvisor.sh

# The sandbox sees this machine's files, writes only to memory, and has no network.
in_sandbox() {
    local runsc=(runsc --network=none --ignore-cgroups --root="$PWD/state")
    ((EUID == 0)) || runsc+=(--rootless)
    timeout -k 5 60 "${runsc[@]}" 'do' true >&2 || skip "runsc is missing, or cannot start here"
    timeout -k 5 200 "${runsc[@]}" 'do' env TMPDIR="$PWD" bash "$SELF" "$1" 2>&1 | cat >log ||
        fail "$(<log)"
    expect_match log "^ok +$1$"
}

inside_gc_and_sites() {
    cp "$OLDPWD"/word_count{,_fixed} .
    expect_exit 1 stackshake gc -- ./word_count
    cat out err >report
    expect_match report 'at .*word_count.c:[0-9]+'
    expect_exit 0 stackshake gc -- ./word_count_fixed
    expect_exit 0 stackshake sites -o sites.json -- ./word_count_fixed
    expect_json sites.json '(.sites | length > 0) and all(.sites[]; .end == "complete")'
    expect_json sites.json 'any(.frames[]; .function == "main")'
}

test_gc_and_sites() {
    cc -g "$SOURCE/examples/word_count.c" -o word_count -lgc
    cc -g -DFIXED "$SOURCE/examples/word_count.c" -o word_count_fixed -lgc
    in_sandbox inside_gc_and_sites
}

inside_dump() {
    start -- "$PROGRAMS/locks" deadlock
    eventually shows_a_deadlock
    expect_json dump.json '(.threads | length > 1) and all(.threads[]; .end == "complete")'
    expect_json dump.json 'any(.frames[]; .function == "dine")'
    quit
    expect_match subject.err '^Found a deadlock'
}

shows_a_deadlock() {
    dump_json
    jq -e 'any(.threads[]; .deadlock)' dump.json >/dev/null
}

test_dump() {
    in_sandbox inside_dump
}

inside_waits() {
    VICTIM_SEND_QUIT=1 expect_exit 0 env --default-signal=QUIT stackshake run -- \
        "$BUILD/tests/agent/hosts/no_eintr_retry"
    expect_equal "$(count_dumps err)" 1
}

test_waits_go_on_after_a_dump() {
    in_sandbox inside_waits
}

run_tests "$@"
