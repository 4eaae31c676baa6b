#!/usr/bin/env bash
# stackshake oom on Debian's own stripped programs. OOM_REPLAYS sets how often each finding is replayed.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

expect_findings_replay() {
    local replay round
    expect_exit 1 stackshake oom -o results.json -- "$@"
    expect_json results.json 'any(.findings[]; .kind == "crash" and .stack != [])'
    while read -r replay; do
        for ((round = 0; round < ${OOM_REPLAYS:-1}; round++)); do
            expect_exit 1 sh -c "$replay" </dev/null
        done
    done < <(jq -r '.findings[].replay' results.json)
}

test_sqlite3_crashes_in_debian_12_and_copes_in_13() {
    local command=(sqlite3 :memory: 'create table t(a); insert into t values(1); select * from t')
    case $(sqlite3 --version) in
    3.40.*) expect_findings_replay "${command[@]}" ;;
    3.46.*) expect_exit 0 stackshake oom -- "${command[@]}" ;;
    *) skip "it is not known whether this sqlite3 copes" ;;
    esac
}

test_perl_crashes() {
    expect_findings_replay perl -e 'print 1'
}

test_lua_copes() {
    expect_exit 0 stackshake oom -- lua5.4 -e 'print(1)'
    expect_equal "$(cat out)" 1
}

test_xz_copes_and_gets_its_input_in_every_run() {
    seq 1000 | expect_exit 0 stackshake oom -- xz -c
    expect_equal "$(xz -d <out)" "$(seq 1000)"
}

run_tests "$@"
