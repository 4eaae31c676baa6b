#!/usr/bin/env bash
# What gdb, binutils, elfutils, libdwarf and LLVM make of the debug info for generated code.
# shellcheck source=gdb.bash
source "$SOURCE/tests/runtime/debuginfo/gdb.bash"

readonly HERE=$BUILD/tests/runtime/debuginfo
readonly ELF=0 MINI_LINES=2

# debug COMMANDS PROGRAM...: runs gdb's commands, which are separated by semicolons.
debug() {
    tr ';' '\n' <<<"set breakpoint pending on;$1" >commands
    run_gdb -x commands --args "${@:2}"
    ! grep -Ei 'warning: .*(section|jit|in-memory)' out err || fail "gdb complains"
}

test_gdb_breaks_at_a_managed_line_above_4_gib_and_walks_to_main() {
    # shellcheck disable=SC2016 # $pc is gdb's
    debug 'break Main.java:19;run;backtrace;print (unsigned long)$pc >> 32 > 0' \
        "$BUILD/examples/jit_stack"
    expect_match out '^#0 +Main.greet \(\) at Main.java:19$'
    expect_match out '^#1 .* Main.start \(\) at Main.java:7$'
    expect_match out '^#2 .* main \(\) at .*jit_stack.c:[0-9]+$'
    expect_match out '^.1 = 1$'
}

test_the_example_prints_a_mixed_stack() {
    expect_exit 0 "$BUILD/examples/jit_stack"
    expect_equal "$(head -n 4 out | awk '{ printf "%s:%s ", $2, $3 }')" \
        "native:print_stack generated:Main.greet generated:Main.start native:main "
    expect_match out 'Main.greet at Main.java:19$'
}

# The source map of write_sample.c, as "address function position".
source_map() {
    cat <<'END'
0x7f1200000000 Main.run Main.java:18
0x7f120000000f Main.run Main.java:18
0x7f1200000010 Main.run Main.java:19
0x7f120000002f Main.run util/List.java:5
0x7f1200000030 Main.run none
0x7f1200000300 Main.run Main.java:1000
0x7f12000003ff Main.run Main.java:1000
0x7f1200000400 stub none
0x7f560000000f Main.far Main.java:40
END
}

test_addr2line_agrees_with_the_source_map() {
    "$HERE/write_sample" $ELF >sample
    local tool
    for tool in addr2line llvm-addr2line; do
        source_map | cut -d ' ' -f 1 | $tool -f -e sample | paste -d ' ' - - |
            sed 's/ [^ ]*:[?0]$/ none/' >found
        expect_equal "$(cat found)" "$(source_map | cut -d ' ' -f 2-)"
    done
}

test_readelf_and_objdump_list_the_rows_and_rules() {
    "$HERE/write_sample" $ELF >sample
    local tool
    for tool in 'readelf -W --debug-dump=decodedline,frames' 'objdump -w -WL -Wf'; do
        # shellcheck disable=SC2086 # the tool and its flags
        expect_exit 0 $tool sample
        expect_equal "$(cat err)" ""
        expect_equal "$(awk '$2 ~ /^[0-9]+$/ && $3 ~ /^0x/ { printf "%s@%s ", $2, $3 }' out)" \
            "18@0x7f1200000000 19@0x7f1200000010 5@0x7f1200000020 1000@0x7f1200000300 40@0x7f5600000000 "
        expect_match out 'FDE .*pc=00007f1200000000\.\.00007f1200000400'
        expect_match out 'DW_CFA_val_expression: r0 .*const4u: 827868484; DW_OP_drop; DW_OP_bregx: 12'
    done
    expect_exit 0 objdump -W sample
    expect_equal "$(cat err)" ""
}

test_the_verifiers_find_no_error() {
    "$HERE/write_sample" $ELF >plain
    "$HERE/write_sample" $MINI_LINES >mini
    objcopy --dump-section .gnu_debugdata=inner.xz mini /dev/null
    unxz inner.xz
    cmp plain inner
    expect_exit 0 llvm-dwarfdump --verify plain
    expect_match out '^No errors'
    expect_exit 0 dwarfdump -ka plain
    expect_no_match out 'ERROR|DWARF CHECK:'
    expect_match out ' 3 DW_TAG_subprogram|DW_TAG_subprogram +3 '
}

test_gdb_reads_a_pack_and_the_method_in_its_hole() {
    debug 'break Main.java:42;run;backtrace;delete;continue' "$HERE/program_with_jit"
    expect_match out '^#0 +Main.inner \(\) at Main.java:42$'
    expect_match out '^#[0-9] .* Main.outer \(\) at Main.java:19$'
}

test_gdb_forgets_unregistered_code() {
    debug 'break exit;run;info functions ^Main.' "$BUILD/examples/jit_stack"
    expect_match out '^Breakpoint 1[.,].*exit'
    grep -A 20 '^All functions' out >listed
    expect_no_match listed 'Main\.greet'
}

test_it_lives_beside_llvms_jit() {
    debug 'break mixed_stack_print;run;backtrace;continue' \
        lli --jit-kind=mcjit "--dlopen=$HERE/libmixed_stack.so" \
        "$SOURCE/tests/runtime/debuginfo/llvm_side.ll"
    gdb_functions >functions
    expect_match functions 'llvm_inner Main.inner .*Main.outer .*llvm_outer main '
    expect_match out '^stackshake: .*llvm_inner Main.inner .*Main.outer .*llvm_outer main '
    expect_match out 'exited normally'
}

test_it_lives_beside_a_jit_in_the_program() {
    cp "$HERE/program_with_jit" exported
    stackshake minidebug "$HERE/program_with_private_jit" -o stripped 2>err
    local program
    for program in ./exported "$HERE/program_with_private_jit" ./stripped; do
        debug 'break mixed_stack_print;run;backtrace;continue' "$program"
        gdb_functions >functions
        expect_match functions 'Main.inner .*Main.outer .*programs_own .*main$'
        expect_match out '^stackshake: .*Main.inner .*Main.outer .*programs_own main '
        expect_match out 'exited normally'
    done
}

run_tests "$@"
