#!/usr/bin/env bash
# Rooting bugs in R extensions are found with no options, and their fixed twins pass.
# shellcheck source=r.bash
source "$SOURCE/tests/runtime/adapters/r/r.bash"

case_tests r
run_tests "$@"
