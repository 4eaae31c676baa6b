#!/usr/bin/env bash
# stackshake run --timeout.
# shellcheck source=../../agent/dump/subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "ptrace"

test_whole_tree_is_dumped_and_ended_with_status_124() {
    # An armed child, a static one, and a daemon that has left its parent, its session and the agent.
    cat >job.sh <<END
trap '' TERM
"$PROGRAMS/locks" deadlock &
"$BUILD/tests/cli/dump/dump_locks-static" deadlock &
(env -i setsid sleep 600 &)
wait
END
    # On a busy machine, the tree may need longer to grow.
    for seconds in 0.3 3 20; do
        expect_exit 124 stackshake run --timeout $seconds -- bash job.sh
        [[ $(grep -c '^Found a deadlock\|^Cmd line: sleep 600$' err) != 3 ]] || break
    done
    expect_equal "$(count_dumps err) $(grep -c '^Found a deadlock' err)" '4 2'
    expect_match err 'timed out after .* killed 4 processes$'
    sed -n 's/^----- end \([0-9]*\) .*/\1/p' err | while read -r dumped; do
        has_ended "$dumped" || fail "process $dumped is still there"
    done
}

test_command_that_ends_in_time_keeps_its_status_and_streams() {
    expect_exit 7 stackshake run --timeout 600 -- sh -c 'cat; echo b >&2; exit 7' <<<a
    expect_equal "$(cat out err)" $'a\nb'
    # shellcheck disable=SC2016 # perl tells death by a signal from an exit
    expect_exit 10 perl -e 'system @ARGV; exit($? & 127)' stackshake run --timeout 600 -- sh -c 'kill -USR1 $$'
    expect_equal "$(stackshake run --timeout 600 -- grep '^Sig[BI]' /proc/self/status)" \
        "$(stackshake run -- grep '^Sig[BI]' /proc/self/status)"
}

test_signals_reach_the_command() {
    start --timeout 600 -- "$PROGRAMS/predicaments" stay
    kill -QUIT "$job"
    eventually has_dumps subject.err 1
    kill -KILL "$job"
    eventually has_ended "$pid"
}

test_dump_file_is_used_and_the_shells_other_children_are_spared() {
    expect_exit 124 bash -c 'exec stackshake run --timeout 0.05 --dump-file d%p -- sleep 600 2> >(cat >log)'
    eventually grep -q 'killed 1 process$' log
    has_dumps d[0-9]* 1
}

test_bad_time_is_refused() {
    for seconds in 0 -1 5m '' nan 1e99; do
        expect_exit 2 stackshake run --timeout "$seconds" -- true
        expect_match err 'needs a number of seconds'
    done
}

run_tests "$@"
