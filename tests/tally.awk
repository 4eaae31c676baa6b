# Reads ctest's log, and counts the tests inside its suites: those of check.sh and of cmocka.
# A second log is of the emulated system, which runs the tests that the first had to postpone.
# With `-v want=postponed`, prints a pattern for the suites of those tests, and then their names.
FNR == 1 { logs++ }
/^[0-9]+\/[0-9]+ Test: / { suite = $3; suite_failures = 0; last_log[suite] = logs }
/^ok      [a-z]/ || /^\[       OK \] / {
    if (logs == 1) passed_first[suite, $NF] = 1
    if (logs == 1 || !((suite, $NF) in passed_first)) passed++
}
/^FAILED  [a-z]/ || /^\[  FAILED  \] [a-z0-9_]+$/ {
    if (!seen[suite, $NF]++) failures[++failed] = suite " " $NF
    suite_failures++
}
/^Test Failed\.$/ && !suite_failures { failures[++failed] = suite " ended early" }
/^skipped [a-z0-9_]+: / && !(logs > 1 && (suite, $2) in skipped_first) {
    skips[++skip_count] = suite " " substr($0, length("skipped ") + 1)
    if (/^[^:]*: needs a real kernel: /) {
        postponed[skip_count] = suite
        if (!suite_count[suite]++) suites = suites "|" suite
        names = names " " substr($2, 1, length($2) - 1)
    } else if (logs == 1) {
        skipped_first[suite, $2] = 1
    }
}

END {
    if (want == "postponed") {
        if (suites) print "^(" substr(suites, 2) ")$\n" names
        exit
    }
    print ""
    for (i = 1; i <= skip_count; i++) {
        if (i in postponed && last_log[postponed[i]] > 1) continue
        print "skipped  " skips[i]
        skipped++
    }
    for (i = 1; i <= failed; i++) print "FAILED   " failures[i]
    printf "%d passed, %d skipped, %d failed\n", passed, skipped, failed
}
