#!/usr/bin/env bash
# The isolated library stands in for what this system's libunwind would do to the program.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly PRIVATE=$BUILD/lib/stackshake/libstackshake-private.so

test_libunwind_reaches_no_signal_mask_or_pipe_of_libc() {
    ldd "$PRIVATE" | awk '/libunwind/ { print $3 }' | xargs nm -D --undefined-only |
        grep -Eo '\<(\w*sig\w*mask|pipe2?)\>' | sort -u >wanted
    expect_match wanted mask
    nm -D --defined-only "$PRIVATE" | awk '{ print $3 }' | sort >offered
    expect_equal "$(comm -23 wanted offered)" ""
}

run_tests "$@"
