#!/usr/bin/env bash
# A program behaves under `stackshake run` as it does alone, also during dumps and when it crashes.
# shellcheck source=subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "signals in system calls, and /proc's view of threads"

HOSTS=$BUILD/tests/agent/hosts
RUN=(env --default-signal=QUIT stackshake run)

test_host_programs_pass() {
    for file in "$SOURCE"/tests/agent/hosts/*.c; do
        name=$(basename "$file" .c)
        expect_exit 0 "${RUN[@]}" -- "$HOSTS/$name"
        expect_match out "^$name ok$"
    done
}

test_waits_without_retry_survive_sigquit() {
    for program in "$HOSTS/no_eintr_retry" "$PROGRAMS/no_eintr_retry-O0"; do
        VICTIM_SEND_QUIT=1 expect_exit 0 "${RUN[@]}" -- "$program"
        expect_equal "$(count_dumps err)" 1

        "${RUN[@]}" -- "$program" >subject.out 2>subject.err &
        pid=$!
        eventually has_threads 4
        quit
        wait "$pid"
        expect_equal "$(cat subject.out)" "${program##*/} ok"
    done
}

has_threads() {
    grep -q "^Threads:.$1$" "/proc/$pid/status"
}

test_waits_keep_their_results_and_deadlines() {
    for scene in $("$PROGRAMS/waits"); do
        expect_exit 0 "${RUN[@]}" -- "$PROGRAMS/waits" "$scene"
        has_dumps err 1 || fail "$scene was not dumped"
    done
}

test_programs_with_sanitizers_are_dumped() {
    for sanitizer in address thread; do
        gcc -O1 -D_GNU_SOURCE -fsanitize=$sanitizer -I "$SCRIPTS/$HOSTTYPE" -o waits "$SCRIPTS/waits.c" -lm
        setarch -R ./waits >scenes || skip "the $sanitizer sanitizer does not run here"
        expect_exit 0 setarch -R "${RUN[@]}" -- ./waits in_poll
        has_dumps err 1 || fail "no dump with the $sanitizer sanitizer"
    done
}

test_run_becomes_the_command() {
    # shellcheck disable=SC2016 # for the inner shells
    expect_exit 7 sh -c 'echo $$; exec stackshake run -- sh -c "echo \$\$; exit 7"'
    expect_equal "$(uniq out | wc -l) $(wc -c <err)" '1 0'
}

test_run_warns_of_a_static_program_and_starts_it() {
    echo 'int main(int count, char **words) { return count; }' | cc -static -xc - -o static
    expect_exit 3 stackshake run -- ./static one two
    expect_match err 'warning: ./static is statically linked, so it runs without the agent'
}

test_a_path_is_never_searched_for() {
    mkdir -p bin/tools folder
    cp /bin/true bin/tools/hidden
    for name in ./true tools/hidden; do
        PATH=$PWD/bin:$PATH expect_exit 2 stackshake run -- $name
        expect_match err "cannot run $name: No such file"
    done
    expect_exit 2 stackshake run -- ./folder
    expect_match err 'Is a directory'
    ln -s bin/tools link
    expect_exit 0 stackshake run -- link/../tools/hidden
}

test_program_sees_the_same_dispositions() {
    for inherited in --default-signal --ignore-signal=QUIT,URG,SEGV; do
        env $inherited "$PROGRAMS/onlooker" prints_dispositions >alone
        expect_exit 0 env $inherited stackshake run --dump-on-crash -- \
            "$PROGRAMS/onlooker" prints_dispositions
        diff alone out
    done
}

# expect_dumps SCENE COUNT
expect_dumps() {
    expect_exit 0 "${RUN[@]}" -- "$PROGRAMS/onlooker" "$1"
    expect_equal "$(cat out) $(count_dumps err)" "ok $2"
}

test_dump_is_armed_again_with_the_old_action() {
    expect_dumps restores_the_old_action 1
}

test_handler_can_still_raise_the_signal_to_die() {
    expect_exit 131 "${RUN[@]}" -- "$PROGRAMS/onlooker" dies_after_its_handler 2>/dev/null
}

test_inherited_ignore_is_dumped_on_and_passed_on() {
    RUN=(env --ignore-signal=QUIT stackshake run)
    expect_dumps passes_on_an_ignored_signal 1
}

test_exit_exec_and_unshare_wait_for_the_dump() {
    expect_dumps exits_during_a_dump 1
    expect_dumps execs_during_a_dump 1
    expect_dumps unshares_during_a_dump 1
}

test_descriptors_forks_setuid_and_cancellation_work_during_dumps() {
    for scene in {opens_files,forks,sets_its_user,cancels_threads}_during_dumps; do
        expect_exit 0 "${RUN[@]}" -- "$PROGRAMS/onlooker" "$scene"
        has_dumps err 1 || fail "$scene was not dumped"
    done
}

test_scripts_keep_their_traps() {
    expect_exit 0 "${RUN[@]}" -- ruby -e 'Process.kill("QUIT", $$)
        trap("QUIT") { puts "trapped" }; Process.kill("QUIT", $$); sleep 0.01'
    expect_equal "$(cat out) $(count_dumps err)" 'trapped 1'
    expect_exit 0 "${RUN[@]}" -- /usr/bin/python3 -c 'import signal
assert signal.getsignal(signal.SIGQUIT) == signal.SIG_DFL
signal.raise_signal(signal.SIGQUIT)
signal.signal(signal.SIGQUIT, lambda *_: print("trapped"))
signal.raise_signal(signal.SIGQUIT)'
    expect_equal "$(cat out) $(count_dumps err)" 'trapped 1'
    # shellcheck disable=SC2016 # for the inner shell
    expect_exit 0 "${RUN[@]}" -- bash -c 'trap "echo trapped" QUIT; kill -QUIT $$; :'
    expect_equal "$(cat out) $(count_dumps err)" 'trapped 0'
}

# expect_death SCENE SIGNAL FUNCTION
expect_death() {
    local number
    number=$(kill -l "$2")
    expect_exit $((128 + number)) "${RUN[@]}" --dump-on-crash -- "$PROGRAMS/crashes" "$1" 2>/dev/null
    expect_match err "^Fatal signal $number \(SIG$2\) in thread"
    expect_match err "\($3[.a-z]*(\+[0-9]+)?\)"
}

test_crash_is_dumped_on_request_and_still_fatal() {
    expect_death faults SEGV faults
    expect_match err 'fault address 0x0\.$'
    expect_match err '#00 .*\(faults'
    expect_death aborts ABRT aborts
    expect_death traps TRAP traps
    expect_death overflows SEGV overflows
    expect_death overflows_on_a_thread SEGV overflows
    expect_exit 139 "${RUN[@]}" -- "$PROGRAMS/crashes" faults 2>/dev/null
    expect_equal "$(count_dumps err)" 0
}

test_handled_faults_are_undisturbed() {
    expect_exit 0 "${RUN[@]}" --dump-on-crash -- "$PROGRAMS/crashes" handles_its_fault
    expect_equal "$(cat out err)" ok
    expect_exit 0 "${RUN[@]}" --dump-on-crash -- ruby -e '
        def deep = [1].each { deep }
        begin; deep; rescue SystemStackError; puts "ok"; end'
    expect_equal "$(cat out err)" ok
}

run_tests "$@"
