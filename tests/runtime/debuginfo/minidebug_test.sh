#!/usr/bin/env bash
# stackshake minidebug, judged by gdb, elfutils and binutils.
# shellcheck source=gdb.bash
source "$SOURCE/tests/runtime/debuginfo/gdb.bash"

readonly HERE=$BUILD/tests/runtime/debuginfo
readonly CHAIN=$SOURCE/tests/runtime/debuginfo/call_chain.c
readonly ZSTD=-Wl,--compress-debug-sections=zstd
readonly FUNCTIONS='library_helper library_entry second first main'

# build COMPILER FLAG...: makes `program` and `libchain.so`.
build() {
    "$@" -O1 -DLIBRARY -shared -fPIC "$CHAIN" -o libchain.so
    # shellcheck disable=SC2016 # $ORIGIN is the loader's
    "$@" -O1 "$CHAIN" -L. -lchain -Wl,-rpath,'$ORIGIN' -o program
}

complaints() {
    { eu-elflint --gnu-ld --quiet "$1" || true; } | sed -E 's/\[ *[0-9]+\]//g' | sort -u
}

# shrink FILE [FLAG...]: strips the file in place, and checks what must hold for every file.
shrink() {
    complaints "$1" >complaints.before
    readelf -n "$1" >notes.before
    expect_exit 0 stackshake minidebug "$@" -o "$1"
    expect_equal "$(complaints "$1" | comm -13 complaints.before -)" ""
    expect_equal "$(readelf -n "$1")" "$(cat notes.before)"
    readelf -SW "$1" >sections
    expect_match sections '\.gnu_debugdata'
    expect_no_match sections '\.symtab|\.z?debug_'
}

unpack() {
    llvm-objcopy --dump-section .gnu_debugdata=inner.xz "$1" /dev/null
    unxz -f inner.xz
}

gdb_backtrace() {
    run_gdb -ex run -ex backtrace --args ./program trap
    ! grep -Ei 'warning: .*(section|debugdata|dwarf)' out err || fail "gdb complains"
    gdb_functions >functions
    expect_match functions " $FUNCTIONS\$"
}

expect_backtraces() {
    expect_equal "$(./program)" 4
    expect_exit 0 env "LD_PRELOAD=$HERE/libprint_on_trap.so" ./program trap
    expect_match out " $FUNCTIONS "
    gdb_backtrace
}

test_backtraces_keep_their_names() {
    build gcc -g
    shrink program
    shrink libchain.so
    expect_backtraces
}

test_backtraces_work_when_the_only_cfi_is_embedded() {
    local flags
    for flags in 'gcc -gz' 'gcc -gz=zlib-gnu' "gcc $ZSTD" 'clang -fuse-ld=lld'; do
        # shellcheck disable=SC2086 # the compiler and its flags
        build $flags -g -fno-asynchronous-unwind-tables -fno-unwind-tables
        shrink program
        shrink libchain.so
        expect_match err 'bytes of \.debug_frame'
        expect_backtraces
    done
}

test_lines_are_kept_on_request() {
    local flags trap_line call_line
    trap_line=$(grep -n 'trap line' "$CHAIN" | cut -d : -f 1)
    call_line=$(grep -n 'call line' "$CHAIN" | cut -d : -f 1)
    for flags in 'gcc -gdwarf-5 -gz' "gcc -g $ZSTD" 'gcc -gdwarf-4 -ffunction-sections' 'clang -g'; do
        # shellcheck disable=SC2086 # the compiler and its flags
        build $flags
        shrink program --lines
        shrink libchain.so --lines
        gdb_backtrace
        expect_match out "library_helper \(\) at .*call_chain.c:$trap_line\$"
        expect_match out "second \(\) at .*call_chain.c:$call_line\$"
    done
}

test_the_lines_of_a_large_program_are_the_originals() {
    local original=$BUILD/lib/libstackshake.so
    readelf -SW "$original" >sections
    grep -q debug_line sections || skip "built without -g"
    expect_exit 0 stackshake minidebug --lines "$original" -o small
    unpack small
    nm "$original" | awk '$2 ~ /^[tT]$/ { print "0x" $1 }' >addresses
    llvm-addr2line -e "$original" <addresses | grep -v ':0$' >expected
    llvm-addr2line -e inner <addresses | grep -v ':0$' >found
    (($(wc -l <expected) > 100))
    cmp expected found
}

test_it_embeds_the_functions_that_dynsym_lacks() {
    build gcc
    nm libchain.so | awk '$2 ~ /^[tT]$/ && $3 != "library_entry" { print $1, $3 }' | sort >expected
    readelf -SW libchain.so | sed -nE 's/.* \.text +PROGBITS +([0-9a-f]+) .*/\1/p' >address
    shrink libchain.so
    unpack libchain.so
    expect_equal "$(readelf -sW inner | awk '$4 == "FUNC" { print $2, $8 }' | sort)" "$(cat expected)"
    readelf -SW inner >sections
    expect_match sections "\.text +NOBITS +$(cat address) "
}

test_rearranged_frames_hold_the_same_rules() {
    local file flags=(-O2 -g -fno-{asynchronous-,}unwind-tables -ffunction-sections -fPIC -D_GNU_SOURCE)
    gcc "${flags[@]}" -shared -fvisibility=hidden -Wl,--gc-sections,-u,toy_compile,-u,main \
        -I "$SOURCE/runtime/include" -I "${CHAIN%/*}/$(gcc -dumpmachine | cut -d - -f 1)" \
        "$CHAIN" "${CHAIN%/*}/toy_jit.c" -o before
    expect_exit 0 stackshake minidebug before -o after
    unpack after
    for file in before inner; do
        # readelf fails on an .eh_frame without contents, after it has listed the rest.
        { readelf -wF $file || true; } | sed -n '/debug_frame/,$p' >$file.frames
        awk -v RS= '/ FDE / && !/pc=0+\./ { sub(/.*pc=/, ""); gsub(/\n/, " "); print }' \
            $file.frames | sort >$file.rules
    done
    (($(wc -l <before.rules) > 3))
    cmp before.rules inner.rules
    expect_match before.frames 'pc=0+\.'
    expect_no_match inner.frames 'pc=0+\.'
    expect_equal "$(grep -c CIE before.frames) $(grep -c CIE inner.frames)" "2 1"
}

test_programs_of_every_linker_still_run() {
    local flags
    for flags in -no-pie -Wl,--emit-relocs -fuse-ld={gold,lld,mold}; do
        build gcc -g "$flags"
        shrink program
        shrink libchain.so
        expect_equal "$(./program)" 4
    done
}

test_a_static_program_keeps_its_names() {
    gcc -c -DLIBRARY "$CHAIN" -o library.o
    gcc -static "$CHAIN" library.o -o program
    local address
    address=0x$(nm program | awk '$3 == "second" { print $1 }')
    shrink program
    expect_equal "$(./program)" 4
    expect_equal "$(eu-addr2line -f -e program "$address" | sed -n 1p)" second
    gdb_backtrace
}

test_segments_that_patchelf_put_after_the_debug_sections_move_down() {
    local page
    page=$(getconf PAGESIZE)
    build gcc -g -Wl,-z,max-page-size="$page"
    head -c 1M /dev/zero >bulk
    objcopy --add-section .debug_bulk=bulk libchain.so
    patchelf --page-size "$page" --set-rpath "/$(printf 'long%.0s' {1..100})" libchain.so
    shrink libchain.so
    (($(stat -c %s libchain.so) < 24 * page))
    expect_backtraces
}

test_files_of_any_processor_work() {
    echo 'static int hidden(int x) { return x + 1; } int shown(int x) { return hidden(x); }' >lib.c
    local target address
    for target in arm-linux-gnueabihf aarch64-linux-gnu x86_64-linux-gnu; do
        clang --target=$target -g -fPIC -fno-asynchronous-unwind-tables -fno-unwind-tables -shared \
            -nostdlib -fuse-ld=lld lib.c -o lib.so
        address=0x$(llvm-nm lib.so | awk '$3 == "hidden" { print $1 }')
        shrink lib.so --lines
        expect_equal "$(eu-addr2line -f -e lib.so "$address" | head -n 1)" hidden
        unpack lib.so
        expect_equal "$(llvm-addr2line -s -e inner "$address")" lib.c:1
        expect_equal "$(readelf -wf inner | grep -c FDE)" 2
        # Mapping symbols, such as $x, are left out.
        expect_equal "$(readelf -sW inner | awk '$1 ~ /^[1-9]/ { print $8 }')" hidden
    done
}

test_the_output_has_the_inputs_mode_and_the_input_is_untouched() {
    build gcc -g
    chmod 750 program
    cp program original
    mkdir 'a földer'
    touch 'a földer/real'
    ln -s 'a földer/real' link
    expect_exit 0 stackshake minidebug program -o link
    cmp program original
    [[ -L link ]]
    expect_equal "$(stat -L -c %a link)" 750
    expect_match err "input +$(stat -c %s program) bytes"
    expect_match err "output +$(stat -L -c %s link) bytes"
    stackshake minidebug program -o - 2>err | cmp - link
}

test_an_open_file_is_written_through_and_a_link_is_never_replaced() {
    build gcc -g
    expect_exit 0 stackshake minidebug program -o expected
    echo header >bundle
    stackshake minidebug program -o - >>bundle 2>err
    cat - expected <<<header | cmp - bundle

    exec 3<>deleted
    rm deleted
    expect_exit 0 stackshake minidebug program -o /dev/fd/3
    cmp expected - <&3

    ln -s nowhere dangling
    expect_exit 2 stackshake minidebug program -o dangling
    expect_match err 'cannot write dangling: No such file'
    [[ -L dangling ]]
}

test_the_library_call_gives_the_same_file() {
    build gcc -g
    expect_exit 0 stackshake minidebug --lines program -o by_command
    expect_exit 0 "$HERE/minidebug_call" program by_call
    cmp by_command by_call
    expect_equal "$(cat out)" "$(stat -c %s program by_call | paste -sd ' ')"
    expect_exit 1 "$HERE/minidebug_call" "$CHAIN" by_call
    expect_match out '^8 .*call_chain.c is not an ELF file$'
}

# refused FILE REGEX: the file is its own output, and must survive.
refused() {
    cp "$1" backup
    expect_exit 2 stackshake minidebug "$1" -o "$1"
    expect_match err "^stackshake: $1 $2"
    cmp "$1" backup
}

test_unfit_input_gets_a_message_and_is_not_harmed() {
    build gcc -g
    : >empty
    refused empty 'is not an ELF file'
    echo '#!/bin/sh' >script
    refused script 'is not an ELF file'
    head -c 30 program >stub
    refused stub 'is damaged'
    head -c -100 program >short
    refused short 'is damaged: it is cut short'
    gcc -c "$CHAIN" -o object
    refused object 'is not an executable or a shared library'
    strip program -o bare
    refused bare 'has nothing to embed: it is stripped already'
    objcopy --only-keep-debug program debug
    refused debug 'is a separate debug file'
    cat program script >bundle
    refused bundle 'has 10 bytes of other data appended'
    shrink program
    refused program 'has nothing to embed: it has mini-debug-info already'
}

test_bad_paths_and_usage_get_a_message() {
    build gcc
    expect_exit 2 stackshake minidebug missing -o x
    expect_match err 'cannot read missing: No such file'
    expect_exit 2 stackshake minidebug . -o x
    expect_match err 'cannot read \.: Is a directory'
    expect_exit 2 stackshake minidebug program -o missing/x
    expect_match err 'cannot write missing/x: No such file'
    expect_exit 2 stackshake minidebug program
    expect_match err 'name one INPUT and -o OUTPUT'
    expect_exit 0 stackshake minidebug --lines program -o x
    expect_match err 'has no line tables'
}

test_a_failed_write_leaves_the_input_and_no_litter() {
    needs_real_kernel "qemu-user forgets across exec that a signal is ignored"
    build gcc -g
    mkdir folder
    cp program folder/
    (
        trap '' XFSZ
        ulimit -f 4
        expect_exit 2 stackshake minidebug folder/program -o folder/program
    )
    expect_match err 'cannot write folder/program: File too large'
    cmp program folder/program
    expect_equal "$(ls -A folder)" program
}

run_tests "$@"
