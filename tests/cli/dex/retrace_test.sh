# `stackshake dex retrace`.
# shellcheck shell=bash source=../../check.sh
source "$SOURCE/tests/check.sh"
LOGCAT='12-25 10:00:00.123  4242  4242 E AndroidRuntime: '

write_example() {
    printf '%s\n' 'shop.Cart -> a:' '    1:2:void add(int):30:31 -> b' >mapping
    printf '%s\n' 'a: full' $'\tat a.b(SourceFile:2)' >trace
    printf '%s\n' 'shop.Cart: full' $'\tat shop.Cart.add(Cart.java:31)' >expected
}

as_windows_saves_it() {
    printf '\xef\xbb\xbf'
    sed 's/$/\r/' "$1"
}

expect_every_form() {
    local mapping=$1 trace=$2 expected=$3
    stackshake dex retrace "$mapping" "$trace" | diff - "$expected"
    stackshake dex retrace <(as_windows_saves_it "$mapping") <(as_windows_saves_it "$trace") |
        diff - "$expected"
    sed "s/^/$LOGCAT/" "$trace" | stackshake dex retrace "$mapping" |
        diff - <(sed "s/^/$LOGCAT/" "$expected")
}

test_a_trace_is_restored_in_every_form() {
    write_example
    expect_every_form mapping trace expected
    stackshake dex retrace <(tr '\n' '\r' <mapping) <(tr '\n' '\r' <trace) | diff - expected
}

test_the_corpus_gives_r8s_results() {
    [[ -d $CORPUS/retrace ]] || skip "STACKSHAKE_CORPUS names no corpus"
    for folder in "$CORPUS"/retrace/*/; do
        expect_every_form "$folder"/{mapping,input,expected}.txt
    done
}

test_a_bad_mapping_is_reported_with_its_line_and_offset() {
    write_example
    expect_exit 2 stackshake dex retrace trace mapping
    expect_match err "trace:1: at offset 0 .*'->'"
    echo '    3:4:void remove(int -> c' >>mapping
    expect_exit 2 stackshake dex retrace mapping trace
    expect_match err 'mapping:3: at offset 49 '
    expect_exit 0 stackshake dex retrace /dev/null trace
    expect_match err 'names no class'
}

test_utf16_and_unreadable_files_are_named_as_the_cause() {
    write_example
    expect_exit 2 stackshake dex retrace <(iconv -t UTF-16 mapping) trace
    expect_match err UTF-16
    expect_exit 2 stackshake dex retrace mapping <(iconv -t UTF-16 trace)
    expect_match err UTF-16
    expect_exit 2 stackshake dex retrace mapping .
    expect_match err 'Is a directory'
}

run_tests "$@"
