#!/usr/bin/env bash
# Dumps of processes that are hard to dump, and where a dump goes.
# shellcheck source=subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "signals in system calls, and /proc's view of threads"

play() {
    start "${@:2}" -- "$PROGRAMS/predicaments" "$1"
}

# expect_dumped SCENE FUNCTION: both ways of asking show the function.
expect_dumped() {
    play "$1"
    quit
    expect_match subject.err "\($2\+[0-9]+\)"
    dump_json
    expect_json dump.json "any(.frames[].function // empty; test(\"^$2\$\"))"
    expect_alive
}

test_thread_holds_the_malloc_lock() {
    expect_dumped malloc_lock hold_malloc_lock
}

test_thread_holds_the_loaders_lock() {
    expect_dumped loader_lock hold_loader_lock
}

test_running_thread_blocks_all_signals() {
    expect_dumped signals_blocked spin_without_signals
    expect_json dump.json '.threads[1] | .state == "R" and .end == "complete"'
}

test_thread_waits_for_its_vfork_child() {
    if $VFORK_SHOWS_ITS_CALLER; then
        expect_dumped in_vfork wait_for_vfork_child
    else
        expect_dumped in_vfork '_*vfork'
        expect_json dump.json '.threads[1] | (.stack | length) == 1 and (.problem | test("uninterruptible"))'
    fi
}

test_thread_waits_under_generated_code() {
    expect_dumped in_generated_code in_generated_code
    expect_match subject.err ' pc [0-9a-f]{16}  \[generated\]'
    expect_json dump.json 'any(.frames[]; .kind == "jit")'
}

test_main_thread_has_ended() {
    expect_dumped main_thread_ended outlive
    expect_json dump.json '.threads[0] | .state == "Z" and .problem == "it has ended"'
}

test_unreadable_thread_is_listed_with_the_reason() {
    expect_dumped signals_blocked_behind_libc stay
    expect_match subject.err "^  \(could not be read: it has blocked even libc's own signals\)$"
    expect_json dump.json '.threads[1] | .name == "subject" and .stack == [] and .problem'
}

# alter_libc SYMBOL BYTES: makes ./libc.so.6, in which the symbol starts with these bytes.
alter_libc() {
    local address type offset start size
    cp "$(ldd "$PROGRAMS/busy" | awk '/libc\.so/ { print $3 }')" .
    address=0x$(nm -D libc.so.6 | awk -v name="$1@" 'index($3, name) == 1 { print $1 }')
    while read -r type offset start _ size _; do
        [[ $type == LOAD ]] && ((start <= address && address < start + size)) && break
    done < <(readelf -lW libc.so.6)
    printf %b "$2" | dd of=libc.so.6 bs=1 seek=$((address - start + offset)) conv=notrunc status=none
}

test_libc_with_a_larger_thread_descriptor_gets_no_dump_and_is_told_why() {
    alter_libc _thread_db_sizeof_pthread '\x00\x00\x01\x00'
    start -- env "LD_LIBRARY_PATH=$PWD" "$PROGRAMS/predicaments" malloc_lock
    kill -QUIT "$pid"
    eventually grep -q "no dump, because this libc's threads have an unknown layout" subject.err
    expect_alive
}

test_libc_that_offers_signal_33_to_programs_is_not_sent_it() {
    alter_libc __libc_current_sigrtmin "$CODE_THAT_RETURNS_33"
    start -- env "LD_LIBRARY_PATH=$PWD" "$PROGRAMS/predicaments" signals_blocked
    quit
    expect_match subject.err 'could not be read: this libc keeps no signal for itself'
    expect_match subject.err '\(main\+[0-9]+\)'
    expect_alive
}

test_thread_without_room_on_its_stack_gets_no_signal() {
    play full_stack
    eventually is_asleep
    quit
    expect_match subject.err '\(wait_near_stack_end\+'
    expect_match subject.err 'no room for a signal'
    expect_alive
}

test_thread_holds_the_gil() {
    start -- /usr/bin/python3 -c 'import ctypes, os
def hold():
    print("ready", os.getpid(), flush=True), ctypes.PyDLL(None).pause()
hold()'
    eventually is_asleep
    quit
    expect_match subject.err '^  at hold \(<string>:3\)$'
}

test_forked_child() {
    for scene in forked forked_without_handlers; do
        expect_dumped $scene stay
        expect_match subject.err "^----- end $job -----"
        expect_match subject.err "^----- end $pid -----"
        stop
    done
}

test_daemon_appends_to_its_own_file() {
    launch env LD_PRELOAD="$AGENT" STACKSHAKE_DUMP_FILE='dump %p.100%%' \
        "$PROGRAMS/predicaments" daemonised
    quit_into "dump $pid.100%"
    quit_into "dump $pid.100%"
    expect_match "dump $pid.100%" '\(stay\+'
    dump_json
}

test_relative_dump_file_is_where_the_shell_would_put_it() {
    mkdir -p real/inner
    ln -s real/inner '100%pure'
    cd '100%pure' || exit
    play stay --dump-file ../by-flag
    quit_into ../by-flag
    stop
    mkdir 100%pure
    cd -P 100%pure || exit
    launch env LD_PRELOAD="$AGENT" STACKSHAKE_DUMP_FILE=by-variable "$PROGRAMS/predicaments" stay
    quit_into by-variable
}

test_dump_goes_to_stderr_if_the_file_cannot_be_written() {
    play stay --dump-file missing/dump
    quit
    expect_match subject.err "cannot write the dump to $PWD/missing/dump: No such file"
}

test_data_file_on_descriptor_2_is_left_alone() {
    play stderr_reused
    kill -QUIT "$pid"
    dump_json
    dump_json
    expect_equal "$(cat file subject.err)" ''
}

test_redirected_stderr_is_followed() {
    play stderr_redirected
    quit_into file
}

test_broken_pipe_does_not_kill() {
    play stderr_broken
    kill -QUIT "$pid"
    dump_json
    dump_json
}

test_jail_without_proc() {
    play jailed
    ! grep -q 'no jail' subject.out || skip "chroot is not permitted"
    quit
    expect_match subject.err '^Threads may be missing'
    dump_json
    expect_json dump.json 'any(.frames[]; .function == "stay")'
}

test_seccomp_filter_ends_the_agents_dumps_and_not_the_program() {
    play sandboxed
    eventually is_asleep
    kill -QUIT "$pid"
    eventually grep -q 'no dump, because the program has a seccomp filter' subject.err
    dump_json
    expect_json dump.json 'any(.frames[]; .function == "sandboxed") and .problem == null'
    expect_alive
}

test_dump_works_while_allocations_are_counted() {
    launch stackshake sites -- "$PROGRAMS/busy"
    for _ in {1..10}; do
        quit
    done
    expect_match subject.err '\(main\+'
    expect_no_match subject.err stackshake-agent
    touch stop
    wait "$job"
}

test_requests_never_kill_a_process_that_keeps_calling_exec() {
    # shellcheck disable=SC2016 # for the script
    echo '[ $# = 1 ] || echo ready $$; exec sh "$0" again' >again.sh
    start -- sh again.sh
    for _ in {1..10}; do
        stackshake dump "$pid" >>dumps 2>>refusals || true
    done
    eventually stackshake dump "$pid" >>dumps 2>>refusals
    expect_alive
    has_dumps dumps 1 || fail "no dump: $(cat refusals)"
}

test_signal_can_be_changed() {
    for name in USR1 sigusr2 RTMIN+3 34; do
        play stay --dump-signal $name
        kill -s $name "$pid"
        eventually has_dumps subject.err 1
        kill -QUIT "$pid"
        wait "$job" 2>/dev/null && fail "it survived SIGQUIT"
        stop
    done
    for name in KILL SEGV 32 65 RTMIN-1 nonsense; do
        expect_exit 2 stackshake run --dump-signal $name -- true
        expect_match err "dump-signal.*'$name'"
    done
}

test_program_keeps_sigquit_and_can_still_be_asked() {
    for scene in handles_sigquit awaits_sigquit; do
        play $scene
        dump_json
        kill -QUIT "$pid"
        eventually grep -q '^signal' subject.out
        dump_json
        expect_equal "$(grep -c '^signal' subject.out) $(count_dumps subject.err)" '1 0'
        stop
    done
}

expect_dump_without_a_signal() {
    eventually is_asleep
    dump_json
    expect_json dump.json 'any(.frames[]; .function == "main")'
    expect_no_match subject.out '^signal'
    expect_no_match "/proc/$pid/status" '^(SigPnd|ShdPnd):.*[1-9a-f]0*$'
    stop
}

test_process_that_blocks_or_takes_the_request_signal_is_read_from_outside() {
    for scene in handles_all_signals awaits_all_signals blocks_all_signals; do
        play $scene
        expect_dump_without_a_signal
    done
}

test_process_without_the_agent_is_never_signalled() {
    launch "$PROGRAMS/predicaments" handles_all_signals
    expect_dump_without_a_signal
    expect_exit 2 stackshake dump "$pid"
    expect_match err 'does not exist'
}

test_stopped_process_is_read_from_outside() {
    play stay
    kill -STOP "$pid"
    eventually grep -q '^State:.T' "/proc/$pid/status"
    expect_dump_without_a_signal
}

test_only_the_own_user_or_root_can_ask() {
    ((EUID == 0)) || skip "needs root, to act as other users"
    chmod 755 .
    cp -r "$BUILD/bin" "$BUILD/lib" "$PROGRAMS/predicaments" .
    local owner=(setpriv --reuid 60001 --regid 60001 --clear-groups)
    launch "${owner[@]}" bin/stackshake run -- ./predicaments stay
    expect_exit 0 "${owner[@]}" bin/stackshake dump "$pid"
    expect_exit 0 bin/stackshake dump "$pid"
    expect_exit 2 setpriv --reuid 60002 --regid 60002 --clear-groups bin/stackshake dump "$pid"
    expect_match err 'belongs to another user.*CAP_SYS_PTRACE'
}

test_process_at_its_thread_limit_says_so() {
    ((EUID == 0)) || skip "needs root, to act as another user"
    chmod 755 .
    cp -r "$BUILD/bin" "$BUILD/lib" "$PROGRAMS/predicaments" .
    launch setpriv --reuid 60003 prlimit --nproc=1 bin/stackshake run -- ./predicaments stay
    kill -QUIT "$pid"
    eventually grep -q 'cannot start another thread' subject.err
    expect_alive
}

test_root_reaches_into_other_namespaces() {
    unshare --net --pid --fork --mount-proc true 2>/dev/null || skip "needs namespaces"
    unshare --net --pid --kill-child --mount-proc stackshake run -- "$PROGRAMS/predicaments" stay \
        >subject.out 2>subject.err &
    job=$! pid=''
    trap stop EXIT
    eventually grep -q '^ready 1$' subject.out
    pid=$(pgrep -P "$job")
    dump_json
    expect_json dump.json 'any(.frames[]; .function == "stay" and .line)'
}

test_requests_at_one_time_are_all_served() {
    play signals_blocked
    local askers=()
    for i in 1 2 3 4; do
        stackshake dump --json "$pid" >"$i.json" &
        askers+=($!)
    done
    quit
    for i in 1 2 3 4; do
        wait "${askers[i - 1]}"
        expect_json "$i.json" '.threads | length == 2'
    done
}

test_bad_usage_is_explained() {
    for pid in 0 -- 12x 99999999999; do
        expect_exit 2 stackshake dump "$pid"
        expect_match err 'not a process id|usage'
    done
    expect_exit 2 stackshake run
    expect_exit 2 stackshake run -- ./missing
    expect_match err 'missing'
}

run_tests "$@"
