# The agent names the frames of a VM that publishes DEX files by itself.
# shellcheck shell=bash source=../../check.sh
source "$SOURCE/tests/check.sh"
HERE=$BUILD/tests/runtime/dex

# Prints the id and the managed frames of each site that has some.
managed_sites() {
    stackshake sites -o results.json -- "$HERE/own_descriptor" <"$HERE/sample.dex" 2>err
    jq -r '.frames as $frames | .sites[] | .id as $id | $frames[.stack[]] |
        select(.kind == "managed") | "\(.function) \(.file):\(.line) \($id)"' results.json | sort
}

test_each_position_is_a_site_with_a_stable_id() {
    managed_sites >first
    expect_equal "$(cut -d ' ' -f1,2 first | xargs)" \
        "sample.Lines.twoLinesAtOnePc Lines.java:11 sample.Lines.twoLinesAtOnePc Lines.java:400"
    expect_equal "$(cut -d ' ' -f3 first | sort -u | wc -l)" 2
    managed_sites | cmp - first
}

run_tests "$@"
