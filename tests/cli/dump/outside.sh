#!/usr/bin/env bash
# Dumps of processes without the agent. DUMP_SOAK sets how many a busy one gets.
# shellcheck source=../../agent/dump/subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "ptrace"

readonly HERE=$BUILD/tests/cli/dump DUMPS=${DUMP_SOAK:-20}

needs_ptrace() {
    ((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope || skip "Yama forbids tracing"
}

# launch_reader COMMAND...: for a program that waits for its input, which never comes.
launch_reader() {
    [[ -p silence ]] || { mkfifo silence && exec 5<>silence; }
    # shellcheck disable=SC2016 # for the inner shell
    launch sh -c 'echo ready $$; exec "$@" <silence' - "$@"
}

# Whether both tools give the same frames. They may not, while the program is still starting.
agrees_with_eu_stack() {
    is_asleep || return
    frames_by_eu_stack -p "$pid" >expected
    stackshake dump "$pid" >dump.out
    frames_in_text dump.out | diff expected - >diff.out && grep -q ' 3 ' expected
}

expect_frames_of_eu_stack_live_and_in_a_core() {
    launch_reader "$@"
    eventually agrees_with_eu_stack
    end_with_core
    frames_by_eu_stack --core core >expected
    expect_exit 0 stackshake dump --core core
    frames_in_text out | diff expected - || fail "the core of $1 differs from eu-stack"
    rm core
}

test_real_programs_have_the_frames_of_eu_stack() {
    needs_ptrace
    local command commands=(bash cat perl ruby lua5.4 sqlite3 'git stripspace' 'xz -T2 -c' 'jq .' sort)
    [[ ! -v DUMP_SOAK ]] ||
        commands+=(/usr/bin/python3 node 'gdb -q' 'clang -x c -fsyntax-only -')
    for command in "${commands[@]}"; do
        # shellcheck disable=SC2086 # a command is several words
        expect_frames_of_eu_stack_live_and_in_a_core $command
    done
}

expect_deadlocked_diners() {
    dump_json
    expect_json dump.json '[.threads[] | select(.deadlock).name] == ["diner-0", "diner-1"] and
        (.threads | length == 8 and all(.end == "complete" and .problem == null))'
    expect_equal "$(functions_of diner-0 | grep -o 'reach_for dine')" 'reach_for dine'
}

test_static_and_unoptimised_programs_are_read() {
    needs_ptrace
    for program in "$HERE/dump_locks-static" "$PROGRAMS/locks-O0"; do
        launch "$program" deadlock
        eventually is_asleep
        expect_deadlocked_diners
        stop
    done
}

count_switches() {
    cat "/proc/$pid"/task/*/status | grep ctxt_switches
}

test_blocked_threads_are_not_woken() {
    needs_ptrace
    launch "$PROGRAMS/locks" deadlock
    eventually is_asleep
    count_switches >before
    expect_deadlocked_diners
    count_switches | diff before -
}

is_stopped() {
    ! grep -q '^State:.[^T]' "/proc/$pid"/task/*/status
}

test_stopped_process_stays_stopped_and_can_go_on() {
    needs_ptrace
    for program in locks locks-O0; do
        launch "$PROGRAMS/$program" deadlock
        eventually is_asleep
        kill -STOP "$pid"
        eventually is_stopped
        expect_deadlocked_diners
        expect_json dump.json 'all(.threads[]; .state == "T")'
        eventually is_stopped
        kill -CONT "$pid"
        eventually grep -q '^State:.S' "/proc/$pid/status"
        stop
    done
}

test_deleted_program_and_thread_id_serve() {
    needs_ptrace
    cp "$PROGRAMS/locks" 'old prógram'
    launch './old prógram' deadlock
    eventually is_asleep
    rm 'old prógram'
    local threads=("/proc/$pid"/task/*)
    expect_exit 0 stackshake dump "${threads[1]##*/}"
    expect_match out "^----- pid $pid "
    expect_match out 'old prógram \(deleted\) \(dine\+[0-9]+\) .*locks.c:'
}

test_owners_are_found_in_another_pid_namespace() {
    unshare --pid --fork --mount-proc true 2>/dev/null || skip "needs namespaces"
    unshare --pid --kill-child --mount-proc "$PROGRAMS/locks-O0" deadlock >subject.out &
    job=$! pid=''
    trap stop EXIT
    eventually grep -q '^ready 1$' subject.out
    pid=$(pgrep -P "$job")
    eventually is_asleep
    expect_deadlocked_diners
    expect_json dump.json '.pid == 1'
}

expect_undisturbed_end() {
    touch stop
    wait "$job" || true
    trap - EXIT
    expect_equal "$(cat subject.out subject.err)" "ready $pid"$'\n'ok
}

test_busy_process_sees_no_eintr_and_loses_no_signal() {
    needs_ptrace
    launch "$HERE/dump_undisturbed"
    for ((i = 0; i < DUMPS; i++)); do
        stackshake dump "$pid"
    done >all
    expect_undisturbed_end
    expect_equal "$(grep -c '(in_epoll+' all) $(grep -c '(send_signals+' all)" "$DUMPS $DUMPS"
}

test_threads_and_libraries_may_come_and_go() {
    needs_ptrace
    launch "$PROGRAMS/busy"
    for ((i = 0; i < DUMPS; i++)); do
        stackshake dump "$pid"
    done >all
    expect_undisturbed_end
    expect_equal "$(grep -c '(main+' all)" "$DUMPS"
}

test_killing_the_command_harms_nothing() {
    needs_ptrace
    launch "$HERE/dump_undisturbed"
    for ((i = 0; i < DUMPS; i++)); do
        timeout -s KILL "0.00$((i % 9 + 1))" stackshake dump "$pid" >/dev/null || true
    done 2>/dev/null
    expect_undisturbed_end
}

tree_has_all() {
    stackshake dump --tree --json "$pid" >tree.out &&
        jq -se "map(.command[0:9]) == [\"bash -c s\", \"sleep 601\", \"bash -c s\", \"sleep 602\"] and
            .[0].pid == $pid and all(.threads[0].end == \"complete\")" tree.out >/dev/null
}

test_tree_has_each_descendant_armed_or_not() {
    needs_ptrace
    launch bash -c "stackshake run -- sleep 601 & (sleep 602; :) & echo ready \$\$; wait"
    trap 'pkill -P "$(pgrep -d , -P "$pid")" sleep; pkill -P "$pid"; stop' EXIT
    eventually tree_has_all
    # shellcheck disable=SC2016 # for the inner shell
    expect_exit 0 bash -c 'stackshake dump --tree $$; :'
    expect_equal "$(count_dumps out)" 1
}

test_managed_leaves_out_the_runtimes_own_frames() {
    needs_ptrace
    launch /usr/bin/python3 "$SCRIPTS/blocked.py"
    eventually is_asleep
    expect_exit 0 stackshake dump --managed "$pid"
    expect_no_match out 'native: .*/python3'
    expect_match out '^  at descend '
    expect_match out 'native: #00 .*libc'
}

test_runtime_that_cannot_be_read_is_named() {
    needs_ptrace
    launch_reader lua5.4
    eventually grep -q lua "/proc/$pid/comm"
    expect_exit 0 stackshake dump "$pid"
    expect_match out '^Lua.*: its frames are not shown: it cannot be read from outside'
}

test_program_under_an_emulator_is_refused() {
    needs_ptrace
    cp "$PROGRAMS/predicaments" qemu-aarch64-static
    launch ./qemu-aarch64-static stay
    expect_exit 2 stackshake dump "$pid"
    expect_match err 'has no agent, and is an AArch64 program under an emulator'
}

test_refusal_names_the_missing_capability() {
    ((EUID == 0)) || skip "needs root, to act as another user"
    chmod 755 .
    cp -r "$BUILD/bin" "$BUILD/lib" .
    launch "$PROGRAMS/predicaments" stay
    expect_exit 2 setpriv --reuid 60001 --regid 60001 --clear-groups bin/stackshake dump "$pid"
    expect_match err 'another user.*CAP_SYS_PTRACE'
    expect_exit 2 setpriv --bounding-set -sys_ptrace bin/stackshake dump "$pid"
    # Only some kernels still show the process's mappings, and so that it has no agent.
    expect_match err '(has no agent|is not yours to inspect).*capabilities.*CAP_SYS_PTRACE'
}

run_tests "$@"
