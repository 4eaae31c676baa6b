# `stackshake dex maps`.
# shellcheck shell=bash source=../../check.sh
source "$SOURCE/tests/check.sh"
SAMPLES=$BUILD/tests/runtime/dex

# Prints "CLASS BYTES" for each class that a pool has maps for, with its padding.
class_blocks() {
    perl -0777 -ne '@offsets = unpack "V/V"; $end = length;
        for $class (reverse grep $offsets[$_], 0 .. $#offsets) {
            printf "%d %s\n", $class, unpack "H*", substr $_, $offsets[$class], $end - $offsets[$class];
            $end = $offsets[$class];
        }' "$1" | sort
}

test_generated_maps_follow_each_rule_of_the_type_flow() {
    expect_exit 0 stackshake dex maps "$SAMPLES/sample.dex"
    diff <(grep -v Lines out | cut -f3) \
        <(sed -En 's/^    .*# => ?//p' "$SOURCE"/tests/runtime/dex/smali/{Flow,Modern}.smali)
    expect_match out $'^Lsample/Flow;-><init>\\(Z\\)V\t4\tv1$'
}

test_the_largest_methods_get_compact16_and_larger_ones_no_map() {
    {
        printf '%s\n' '.class LBig;' '.super Ljava/lang/Object;'
        for registers in 2040 2041; do
            printf '%s\n' ".method static r$registers(LBig;)V" ".registers $registers"
            printf 'nop\n%.0s' {1..300}
            printf '%s\n' return-void '.end method'
        done
    } >Big.smali
    smali assemble -o big.dex Big.smali
    expect_exit 0 stackshake dex maps big.dex
    expect_equal "$(<out)" $'LBig;->r2040(LBig;)V\t300\tv2039'
    expect_match err 'r2041.* too large'
    expect_exit 0 stackshake dex maps --stats big.dex
    expect_match out 'Compact16 +1$'
}

test_an_odex_file_gives_its_stored_maps() {
    expect_exit 0 stackshake dex maps "$SAMPLES/sample.odex" -o pool
    cmp pool "$SAMPLES/sample.pool"
    cmp <(stackshake dex maps "$SAMPLES/sample.odex") <(stackshake dex maps "$SAMPLES/sample.dex")
}

test_generated_maps_equal_dalviks() {
    [[ -d $CORPUS/register-maps ]] || skip "STACKSHAKE_CORPUS names no corpus"
    for file in "$CORPUS"/register-maps/*.odex; do
        perl -0777 -ne 'print unpack "V/a", substr $_, 4 + rindex $_, "PAMR"' "$file" >chunk
        stackshake dex maps "$file" -o stored
        cmp stored chunk
        stackshake dex maps "${file%.odex}.dex" -o generated
        class_blocks stored >stored.txt
        [[ -s stored.txt ]]
        expect_equal "$(class_blocks generated | comm -13 - stored.txt | cut -d ' ' -f1 | xargs)" ""
    done
}

test_statistics_agree_with_the_listing() {
    stackshake dex maps "$SAMPLES/sample.dex" >rows
    expect_exit 0 stackshake dex maps --stats "$SAMPLES/sample.dex"
    expect_match out "^GC points +$(wc -l <rows)$"
    expect_match out '^  no map +1$'
    local near unchanged
    read -r near unchanged < <(awk -F '\t' '$1 == method { near += $2 - pc == 2; same += $3 == set }
        { method = $1; pc = $2; set = $3 } END { print near, same }' rows)
    sed -n '/^gaps/,/^$/p' out >gaps
    expect_match gaps "^ +2 +$near "
    expect_match out "^ +0 +$unchanged "
}

test_a_pool_is_for_one_dex_file_and_a_failure_keeps_the_old_one() {
    echo old >pool
    expect_exit 2 stackshake dex maps -o pool "$SAMPLES/container.dex"
    expect_match err 'holds 2 DEX files'
    expect_equal "$(cat pool)" old
}

test_a_pool_never_replaces_its_dex_file() {
    cp "$SAMPLES/sample.dex" .
    expect_exit 2 stackshake dex maps -o ./sample.dex sample.dex
    expect_match err 'would replace'
    cmp sample.dex "$SAMPLES/sample.dex"
}

run_tests "$@"
