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

run_tests "$@"
