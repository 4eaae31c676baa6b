# shellcheck shell=bash
# Runs gdb on what a file holds by itself: no settings, and no debug files from elsewhere.

# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

# run_gdb ARGUMENT...: leaves the output in `out` and `err`.
run_gdb() {
    needs_real_kernel "gdb uses ptrace"
    expect_exit 0 gdb -nx -batch -iex 'set debuginfod enabled off' \
        -iex 'set debug-file-directory /nonexistent' -ex 'set width 0' "$@"
}

# The functions of the backtrace in `out`, innermost first, on one line.
gdb_functions() {
    sed -nE 's/^#[0-9]+ +(0x[0-9a-f]+ in )?([^ ]+) .*/\2/p' out | paste -sd ' '
}
