# Reads ctest's log, and counts the tests inside its suites: those of check.sh and of cmocka.
/^[0-9]+\/[0-9]+ Test: / { suite = $3; suite_failures = 0 }
/^ok      [a-z]/ || /^\[       OK \] / { passed++ }
/^FAILED  [a-z]/ || /^\[  FAILED  \] [a-z0-9_]+$/ {
    if (!seen[suite, $NF]++) failures[++failed] = suite " " $NF
    suite_failures++
}
/^Test Failed\.$/ && !suite_failures { failures[++failed] = suite " ended early" }
/^skipped [a-z0-9_]+: / { skips[++skipped] = suite " " substr($0, length("skipped ") + 1) }

END {
    print ""
    for (i = 1; i <= skipped; i++) print "skipped  " skips[i]
    for (i = 1; i <= failed; i++) print "FAILED   " failures[i]
    printf "%d passed, %d skipped, %d failed\n", passed, skipped, failed
}
