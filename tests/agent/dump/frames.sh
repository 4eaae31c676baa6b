#!/usr/bin/env bash
# What a dump shows, against eu-stack and each runtime's own traceback.
# shellcheck source=subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"
needs_real_kernel "signals in system calls, and /proc's view of threads"

expect_frames_of_eu_stack() {
    eventually is_asleep
    quit
    expect_exit 0 stackshake dump "$pid"
    eventually is_asleep
    frames_by_eu_stack -p "$pid" >expected
    frames_in_text subject.err | diff expected - || fail "SIGQUIT differs from eu-stack"
    frames_in_text out | diff expected - || fail "stackshake dump differs from eu-stack"
}

# expect_own_traceback JQ_FILTER: the filter drops what the traceback could not show.
expect_own_traceback() {
    dump_json
    jq -r ".frames as \$frames | .threads[] | .tid as \$tid |
        [\$frames[.stack[]] | select(.kind == \"managed\")] | $1 | .[] |
        \"\(\$tid) \(.function) \(.line)\"" dump.json | sort -s -n -k 1,1 >actual
    grep -v '^ready' subject.out | sort -s -n -k 1,1 | diff - actual ||
        fail "the managed frames differ from the runtime's traceback"
}

test_native_frames_equal_eu_stack() {
    for program in locks locks-O0; do
        start -- "$PROGRAMS/$program" deadlock
        expect_frames_of_eu_stack
        stop
    done
}

test_python_frames_equal_eu_stack_and_traceback() {
    start -- /usr/bin/python3 "$SCRIPTS/blocked.py"
    expect_frames_of_eu_stack
    expect_own_traceback .
    # Each call through sorted() runs in a native frame of its own.
    expect_json dump.json '[.frames[.threads[2].stack[]] | select(.function == "descend" or
        .function == "PyList_Sort" or .kind == "native") | .kind[0:1]] | join("") | test("mn+mn+mn+m")'
}

test_ruby_frames_equal_eu_stack_and_traceback() {
    start -- ruby "$SCRIPTS/blocked.rb"
    expect_frames_of_eu_stack
    expect_own_traceback '.[1:]'
}

test_text_has_androids_form() {
    start -- "$PROGRAMS/locks" deadlock
    eventually is_asleep
    quit
    expect_match subject.err "^----- pid $pid at [-0-9]{10} [:0-9]{8} -----$"
    local shown
    shown=$(date -u -d "$(sed -n 's/^----- pid .* at \(.*\) -----/\1/p' subject.err)" +%s)
    ((EPOCHSECONDS - shown < 60 && shown <= EPOCHSECONDS)) || fail "the time is wrong"
    expect_match subject.err "^Cmd line: $PROGRAMS/locks deadlock$"
    expect_match subject.err "^\"locks\" tid=$pid state=S$"
    expect_match subject.err "^  native: #0[0-9] pc [0-9a-f]{16}  $PROGRAMS/locks \(dine\+[0-9]+\)$"
    expect_match subject.err "^----- end $pid -----$"
    expect_no_match subject.err 'stackshake-agent|"stackshake"'
}

test_control_characters_are_escaped_and_other_text_is_not() {
    start -- "$PROGRAMS/locks" deadlock $'\e[2J\xc2\x9b2J \xc2\xa9\xc3\x9b'
    quit
    expect_equal "$(sed -n 's/^Cmd line: .* deadlock //p' subject.err)" '\x1b[2J\xc2\x9b2J ©Û'
}

test_threads_with_one_stack_are_grouped() {
    start -- "$PROGRAMS/locks" deadlock
    eventually is_asleep
    quit
    expect_equal "$(grep -a -A 3 '^"idle-a"' subject.err | cut -d ' ' -f 1 | LC_ALL=C tr -d '\n\377')" \
        '"idle-a""idle-b""a\x22b)\x0a\x1b"'
    expect_equal "$(grep -ac '(idle+' subject.err)" 1
}

test_dump_command_adds_lines_and_inlined_calls() {
    local inner outer
    inner=$(grep -n 'the inlined wait' "$SCRIPTS/locks.c" | cut -d : -f 1)
    outer=$(grep -n 'its caller' "$SCRIPTS/locks.c" | cut -d : -f 1)
    cp "$PROGRAMS/locks" 'deleted prógram'
    start -- './deleted prógram' deadlock
    eventually is_asleep
    rm 'deleted prógram'
    expect_exit 0 stackshake dump "$pid"
    expect_match out "\(reach_for\) .*/locks.c:$inner \[inlined\]$"
    expect_match out "\(dine\+[0-9]+\) .*/locks.c:$outer$"
    dump_json
    expect_json dump.json ".pid == $pid and (.threads | length) == 8 and
        all(.threads[]; .state == \"S\" and .end == \"complete\")"
    expect_json dump.json "[.frames[.threads[1].stack[]] | select(.file // \"\" | endswith(\"/locks.c\"))
        | [.function, .line, .inlined]] == [[\"reach_for\", $inner, true], [\"dine\", $outer, null]]"
    expect_equal "$(count_dumps subject.err)" 0
}

test_cycle_is_called_a_deadlock() {
    for program in locks locks-O0; do
        start -- "$PROGRAMS/$program" deadlock
        eventually is_asleep
        quit
        expect_match subject.err \
            '^Found a deadlock: thread [0-9]+ "diner-0" waits for thread [0-9]+ "diner-1", which waits for thread [0-9]+ "diner-0"$'
        grep -a -A 1 '^"onlooker"' subject.err >onlooker
        expect_match onlooker 'waiting to lock .* held by thread [0-9]+ "diner-0"$'
        dump_json
        expect_json dump.json '[.threads[] | select(.deadlock).name] == ["diner-0", "diner-1"] and
            .threads[1].mutex.owner == .threads[2].tid'
        stop
    done
}

# expect_waits SCENE WAITERS DEADLOCKED
expect_waits() {
    start -- "$PROGRAMS/locks" "$1"
    eventually is_asleep
    dump_json
    expect_equal "$(jq -c '.threads | [map(select(.mutex)), map(select(.deadlock))] | map(length)' \
        dump.json)" "[$2,$3]"
    stop
}

test_mutexes_of_every_kind_and_nothing_else_have_owners() {
    expect_waits deadlock_of_other_kinds 3 3
    expect_waits locks_twice 1 1
    expect_waits locks_twice_with_a_limit 1 0
    expect_waits waits_for_other_things 0 0
}

run_tests "$@"
