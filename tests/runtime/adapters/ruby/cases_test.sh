#!/usr/bin/env bash
# Rooting bugs in Ruby extensions are found with no options, and their fixed twins pass.
# shellcheck source=ruby.bash
source "$SOURCE/tests/runtime/adapters/ruby/ruby.bash"

case_tests ruby
run_tests "$@"
