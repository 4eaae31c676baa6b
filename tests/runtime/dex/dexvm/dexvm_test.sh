# examples/dexvm, and every part of the kit on it.
# shellcheck shell=bash source=../../../check.sh
source "$SOURCE/tests/check.sh"
EXAMPLE=$BUILD/examples/dexvm
DEXVM=$EXAMPLE/dexvm
HERE=$BUILD/tests/runtime/dex/dexvm

# Prints the managed frames of the stack that the jq filter selects in results.json.
managed_frames() {
    jq -r ".frames as \$frames | [\$frames[$1[]] | select(.kind == \"managed\") |
        \"\(.function)(\(.file):\(.line))\"] | join(\" \")" results.json
}

# dump_waiting VM [OPTION...]: leaves the SIGQUIT dump in `dump`, and the command's in dump.json.
dump_waiting() {
    rm -f out
    mkfifo input
    timeout 60 stackshake run "${@:2}" -- bash -c 'echo $$ >pid; exec "$@"' - "$1" \
        "$EXAMPLE/wait.dex" <input >out 2>dump &
    exec 3>input
    eventually test -s out
    eventually grep -q ') S ' "/proc/$(<pid)/stat"
    kill -QUIT "$(<pid)"
    eventually grep -q -- '----- end' dump
    stackshake dump --json "$(<pid)" >dump.json
    exec 3>&-
    wait $!
}

expect_three_kinds_in_order() {
    diff - <(sed -En 's/^ +(at .*)/\1/p; s/.*\((interpret.*|method_run|entry of .*|main)\+[0-9]+\).*/\1/p' dump) <<'END'
interpret
interpret_marked
at demo.Wait.forInput (Wait.java:5)
method_run
entry of demo.Wait.forInput
interpret
interpret_marked
at demo.Wait.main (Wait.java:10)
method_run
entry of demo.Wait.main
main
END
    # shellcheck disable=SC2016 # jq's variable
    expect_json dump.json '.frames as $frames | [$frames[.threads[0].stack[]] |
        select(.kind != "native") | "\(.kind) \(.line)"] == ["managed 5", "jit 4", "managed 10", "jit 9"]'
}

test_programs_give_their_results_in_any_heap() {
    for heap in 1 4096; do
        expect_equal "$("$DEXVM" --heap $heap "$EXAMPLE/list.dex")" 171700
        expect_equal "$("$DEXVM" --heap $heap "$EXAMPLE/tree.dex")" 364
    done
}

test_ints_behave_as_in_java_and_a_failed_check_has_a_stack() {
    expect_exit 1 "$DEXVM" "$HERE/arithmetic.dex"
    expect_equal "$(xargs <out)" "-2147483648 -3 1007 15 -4 2147483647"
    expect_match err 'check failed: -1 is not -7'
    expect_match err 'at test.Arithmetic.main\(Arithmetic.java:7\)'
}

test_other_opcodes_are_refused_by_name() {
    expect_exit 2 "$DEXVM" "$HERE/../sample.dex"
    expect_match err 'sample.Flow.floats uses neg-float at pc 5'
}

test_gc_passes_the_sound_collector() {
    for program in list tree; do
        expect_exit 0 stackshake gc -o results.json -- "$DEXVM" "$EXAMPLE/$program.dex"
        expect_json results.json '.injections > 5 and .findings == []'
    done
}

test_gc_finds_a_lost_root_with_its_method_and_line() {
    expect_exit 0 "$DEXVM" --lose-root "$EXAMPLE/list.dex"
    expect_exit 1 stackshake gc -o results.json -- "$DEXVM" --lose-root "$EXAMPLE/list.dex"
    expect_match err 'demo.List.upTo.*List.java:11'
    # shellcheck disable=SC2016 # jq's variable
    expect_equal "$(managed_frames '(.findings[0].sites[0] as $id | .sites[] | select(.id == $id).stack)')" \
        "demo.List.upTo(List.java:11) demo.List.main(List.java:31)"
    managed_frames '.findings[0].stack' >crash
    expect_match crash '^demo.List.[a-zA-Z]+\(List.java:[0-9]+\) demo.List.main\(List.java:3[1-4]\)$'
}

test_sites_counts_each_allocating_line() {
    expect_exit 0 stackshake sites -o results.json -- "$DEXVM" "$EXAMPLE/list.dex"
    expect_json results.json '[.sites[] | select(.hits == 100).bytes] == [3200, 3200]'
    stackshake report --format folded results.json >stacks
    expect_match stacks 'demo.List.main.*demo.List.upTo.* 100$'
    expect_match stacks 'demo.List.main.*demo.List.reversed.* 100$'
}

test_a_mapping_restores_the_frames_of_sites_and_dumps() {
    printf '%s\r\n' 'shop.Cart -> demo.List:' '  11:11:void shop.Item.make():70:70 -> upTo' \
        '  11:11:void fill():8 -> upTo' '  31:31:void start():3:3 -> main' \
        'shop.Till -> demo.Wait:' '  5:5:void idle():21:21 -> forInput' >mapping
    expect_exit 0 stackshake sites --mapping mapping -o results.json -- "$DEXVM" "$EXAMPLE/list.dex"
    managed_frames '.sites[].stack' >frames
    expect_match frames 'shop.Item.make\(Item.java:70\) shop.Cart.fill\(Cart.java:8\) shop.Cart.start\(Cart.java:3\)'

    dump_waiting "$DEXVM" --mapping mapping
    expect_match dump 'at shop.Till.idle \(Till.java:21\)'
    echo 'not a mapping' >mapping
    expect_exit 2 stackshake run --mapping mapping -- true
    expect_match err 'mapping:1: '
}

test_a_dump_has_native_generated_and_interpreted_frames() {
    dump_waiting "$DEXVM"
    expect_three_kinds_in_order
    printf '%s\n' 'shop.Till -> demo.Wait:' '  5:5:void idle():21:21 -> forInput' >mapping
    expect_exit 0 stackshake dex retrace mapping dump
    expect_match out '^  at shop.Till.idle \(Till.java:21\)$'
}

test_a_dump_has_them_all_after_stripping() {
    stackshake minidebug "$DEXVM" -o dexvm 2>/dev/null
    readelf -SW dexvm >sections
    expect_no_match sections '\.symtab|\.debug_info'
    dump_waiting ./dexvm
    expect_three_kinds_in_order
}

# Android looks for generated code only in a library named libart.so.
androids_unwinder_sees_the_same_frames() {
    needs_real_kernel "Android's unwinder reads memory with process_vm_readv"
    [[ -f $HERE/libandroid_unwinder.so ]] || skip "Android's libbacktrace is not installed"
    cp -a "$BUILD/lib" .
    mv lib/stackshake/lib{stackshake-jit,art}.so
    ln -s libart.so lib/stackshake/libstackshake-jit.so
    expect_exit 0 env LD_LIBRARY_PATH="$PWD/lib" LD_PRELOAD="$HERE/libandroid_unwinder.so" \
        "$DEXVM" "$EXAMPLE/tree.dex"
    diff <(sed -n 's/^ours//p' out) <(sed -n 's/^android//p' out)
    expect_match out '^android.*( dex:.*){6}'
}

run_tests "$@"
