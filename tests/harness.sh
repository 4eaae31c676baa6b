# shellcheck shell=bash
# The harness itself: a skip never counts as a pass, and a failure never as a skip.
# shellcheck source=check.sh
source "$SOURCE/tests/check.sh"

test_tally_counts_each_outcome_and_gives_the_cause_of_a_skip() {
    cat >suite.sh <<'END'
source "$SOURCE/tests/check.sh"
test_passes() { true; }
test_is_skipped() { skip "no moon"; }
test_fails() { false; true; }
test_exits_like_a_skip() { sh -c 'exit 77'; }
run_tests
END
    expect_exit 1 bash suite.sh
    printf '%s\n' '1/2 Test: sky' "$(<out)" 'Test Failed.' '2/2 Test: crashed' 'Test Failed.' >log
    expect_equal "$(awk -f "$SOURCE/tests/tally.awk" log)" "
skipped  sky test_is_skipped: no moon
FAILED   sky test_exits_like_a_skip
FAILED   sky test_fails
FAILED   crashed ended early
1 passed, 1 skipped, 3 failed"
}

test_a_test_that_needs_a_real_kernel_counts_as_the_emulated_system_finds() {
    cat >suite.sh <<'END'
source "$SOURCE/tests/check.sh"
test_anywhere() { echo "$EMULATOR" >>"$OLDPWD/ran"; }
test_fails_there() { needs_real_kernel cores; false; }
test_nowhere() { skip_under qemu "no tags"; }
test_passes_there() { needs_real_kernel ptrace; }
run_tests
END
    local tally=(awk -f "$SOURCE/tests/tally.awk")
    EMULATOR=qemu-user expect_exit 0 bash suite.sh
    printf '%s\n' '1/1 Test: sky' "$(<out)" >first
    expect_equal "$("${tally[@]}" first | tail -n 1)" "1 passed, 3 skipped, 0 failed"
    "${tally[@]}" -v want=postponed first >postponed
    expect_match postponed '^\^\(sky\)\$$'

    EMULATOR=qemu-system TEST_NAMES=$(tail -n 1 postponed) expect_exit 1 bash suite.sh
    printf '%s\n' '1/1 Test: sky' "$(<out)" 'Test Failed.' >second
    expect_equal "$(<ran)" qemu-user
    expect_equal "$("${tally[@]}" first second)" "
skipped  sky test_nowhere: under qemu-user, no tags
FAILED   sky test_fails_there
2 passed, 1 skipped, 1 failed"
}

run_tests "$@"
