#!/usr/bin/env bash
# stackshake dump --core: both writers' cores, the files behind them, and what it must refuse.
# shellcheck source=../../agent/dump/subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "cores and ptrace"

# launch_copy PROGRAM
launch_copy() {
    cp "$1" 'my prógram'
    launch './my prógram' deadlock
    eventually is_asleep
}

build_id() {
    readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

expect_deadlock_in_core() {
    expect_exit 0 stackshake dump --json --core core "$@"
    expect_json out ".pid == $pid and (.threads | length == 8 and all(.end == \"complete\") and
        (map(select(.deadlock)) | length == 2)) and any(.frames[]; .function == \"reach_for\" and .line)"
}

test_gcores_core_has_the_frames_of_eu_stack_and_the_deadlock() {
    for program in "$PROGRAMS/locks-O0" "$BUILD/tests/cli/dump/dump_locks-static"; do
        launch_copy "$program"
        take_gcore
        stop
        expect_deadlock_in_core
        expect_json out '.problem == null'
        expect_exit 0 stackshake dump --core core
        frames_by_eu_stack --core core -e "$program" | diff - <(frames_in_text out)
    done
}

test_crash_is_named_with_its_address() {
    [[ $(</proc/sys/kernel/core_pattern) == core ]] || skip "the kernel sends cores elsewhere"
    echo 'int main(void) { return *(volatile int *)0x1234; }' | cc -g -xc - -o crash
    { prlimit --core=unlimited: ./crash; } 2>/dev/null || true
    expect_exit 0 stackshake dump --core core*
    expect_match out '^Fatal signal 11 \(SIGSEGV\) in thread [0-9]+, fault address 0x1234\.$'
    expect_match out '#00 .*/crash \(main\+[0-9]+\) .*:1$'
}

test_missing_or_different_program_is_named_and_never_used() {
    local wanted other
    wanted=$(build_id "$PROGRAMS/locks") other=$(build_id "$PROGRAMS/locks-O0")
    launch_copy "$PROGRAMS/locks"
    end_with_core
    expect_deadlock_in_core

    mv 'my prógram' moved
    expect_exit 0 stackshake dump --core core
    expect_match out "my prógram is missing.*$wanted.*--exe"
    expect_deadlock_in_core --exe moved

    cp "$PROGRAMS/locks-O0" 'my prógram'
    expect_exit 0 stackshake dump --core core
    expect_match out "my prógram is a different file: it has build id $other.*had build id $wanted"
    expect_no_match out 'native: .*prógram \('
    expect_exit 2 stackshake dump --core core --exe 'my prógram'
    expect_match err 'is a different file'
    objcopy --only-keep-debug moved moved.debug
    expect_exit 2 stackshake dump --core core --exe moved.debug
    expect_match err 'separate debug file'
}

test_program_without_a_build_id_is_told_by_its_headers() {
    objcopy --remove-section .note.gnu.build-id "$PROGRAMS/locks" plain 2>/dev/null
    launch_copy plain
    end_with_core
    expect_deadlock_in_core
    objcopy --remove-section .note.gnu.build-id "$PROGRAMS/locks-O0" 'my prógram' 2>/dev/null
    expect_exit 0 stackshake dump --core core
    expect_match out 'my prógram is a different file'
}

# expect_refusal FILE REGEX
expect_refusal() {
    expect_exit 2 stackshake dump --core "$1"
    expect_match err "$2"
}

# patch_core OFFSET BYTES
patch_core() {
    head -c 100000 core >patched
    printf '%b' "$2" | dd of=patched bs=1 seek="$1" conv=notrunc status=none
}

test_truncated_or_foreign_core_gets_a_clear_message() {
    launch_copy "$PROGRAMS/locks"
    end_with_core
    for size in 30 1000 5000 $(($(stat -c %s core) / 2)); do
        head -c "$size" core >short
        expect_refusal short 'short is truncated'
    done
    patch_core 18 "$OTHER_MACHINE"
    expect_refusal patched "another kind of processor, $OTHER_MACHINE_NAME"
    patch_core 4 '\x01'
    expect_refusal patched '32-bit'
    patch_core 7 '\x09'
    expect_refusal patched 'another system'
    head -c 100000 core | gzip >packed
    expect_refusal packed 'compressed'
    : >empty
    expect_refusal empty 'is empty'
    expect_refusal 'my prógram' 'is a program or library, not a core'
    expect_refusal subject.out 'is not a core file'
    expect_refusal absent 'No such file'
    expect_refusal . 'directory'
    expect_refusal <(:) 'not a regular file'
    expect_exit 2 stackshake dump core
    expect_match err 'needs --core'
}

run_tests "$@"
