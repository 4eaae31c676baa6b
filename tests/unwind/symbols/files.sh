#!/usr/bin/env bash
# The symbolizer finds each kind of debug file, believes only the right one, and picks good names.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

PATH=$BUILD/tests/unwind/symbols:$PATH
unset DEBUGINFOD_URLS

# build OUTPUT FUNCTION [FLAG...]: a program whose FUNCTION is static, and on line 2 of OUTPUT.c.
build() {
    cat >"$1.c" <<END
struct record { long first_field, second_field, third_field, fourth_field; } record;
static int $2(void) { return (int)record.first_field; }
int main(void) { return $2(); }
END
    "${CC:-gcc}" -g -o "$1" "$1.c" "${@:3}"
}

address_of() { nm "$1" | awk -v name="$2" '$3 == name { print $1 }'; }
build_id_of() { eu-readelf -n "$1" | awk '/Build ID/ { print $3 }'; }

# name_at ADDRESS FILE [IDENTITY]: prints "FUNCTION FILE:LINE".
name_at() { name_addresses "${@:2}" <<<"$1" | cut -f 2,3 --output-delimiter ' '; }

# Moves a program's symbols and DWARF to NAME.debug.
split() {
    objcopy --only-keep-debug "$1" "$1.debug"
    objcopy --strip-all --add-gnu-debuglink="$1.debug" "$1"
}

check_debug_link() {
    local address
    build "my prög" wanted "$@"
    build other unrelated "$@"
    address=$(address_of "my prög" wanted)
    split "my prög"
    split other
    expect_equal "$(name_at "$address" "my prög")" "wanted $PWD/my prög.c:2"
    mkdir .debug
    mv "my prög.debug" .debug
    expect_equal "$(name_at "$address" "my prög")" "wanted $PWD/my prög.c:2"
    mv other.debug ".debug/my prög.debug"
    expect_equal "$(name_at "$address" "my prög")" "? ?:0"
}

test_debug_link_is_checked_by_build_id() { check_debug_link; }
test_debug_link_is_checked_by_checksum() { check_debug_link -Wl,--build-id=none; }

test_source_outside_the_build_folder_gets_a_direct_path() {
    mkdir out
    (cd out && build ../program wanted)
    expect_equal "$(name_at "$(address_of program wanted)" program)" "wanted $(pwd -P)/program.c:2"
}

test_replaced_file_gives_no_name() {
    local address id
    build program wanted
    address=$(address_of program wanted) id=$(build_id_of program)
    expect_equal "$(name_at "$address" program "$id")" "wanted $PWD/program.c:2"
    build program unrelated
    expect_equal "$(name_at "$address" program "$id")" "? ?:0"
}

test_inode_decides_without_a_build_id() {
    local address inode
    build program wanted -Wl,--build-id=none
    address=$(address_of program wanted) inode=$(stat -c %i program)
    cp program copy
    expect_equal "$(name_at "$address" program "inode=$inode")" "wanted $PWD/program.c:2"
    expect_equal "$(name_at "$address" copy "inode=$inode")" "? ?:0"
}

test_debug_file_serves_when_the_module_is_gone() {
    local libc address
    libc=$(gcc -print-file-name=libc.so.6)
    address=$(nm -D "$libc" | awk '$3 ~ /^malloc@/ { print $1 }')
    name_at "$address" gone "$(build_id_of "$libc")" >name
    expect_match name '^malloc .*/malloc.c:[1-9]'
}

test_dwz_file_is_used_only_if_its_build_id_matches() {
    local address
    echo 'struct { long a, b, c, d; } record; static void INLINED(void) { __asm__("nop"); }
          int main(void) { INLINED(); }' >a.c
    gcc -g -O1 -DINLINED=wanted_inline -o a a.c
    gcc -g -O1 -DINLINED=unrelated_one -o c a.c
    cp a b
    cp c d
    dwz -m common a b
    dwz -m other c d
    address=$(address_of a main)
    expect_equal "$(name_at "$address" a)" "wanted_inline $PWD/a.c:1"$'\n'"main $PWD/a.c:2"
    mv other common
    expect_equal "$(name_at "$address" a)" "main ?:0"
}

test_debuginfod_is_asked_only_where_the_user_has_set_it_up() {
    local address folder
    build program wanted
    build other unrelated
    address=$(address_of program wanted) folder=server/buildid/$(build_id_of program)
    mkdir -p "$folder"
    cp program "$folder/debuginfo"
    strip program
    export DEBUGINFOD_CACHE_PATH=$PWD/cache
    expect_equal "$(name_at "$address" program)" "? ?:0"
    export DEBUGINFOD_URLS=file://$PWD/server
    expect_equal "$(name_at "$address" program)" "wanted $PWD/program.c:2"
    rm -r cache
    cp other "$folder/debuginfo"
    expect_equal "$(name_at "$address" program)" "? ?:0"
}

test_mini_debug_info_names_a_32_bit_file() {
    local address
    CC=clang build program wanted --target=i686-linux-gnu -fuse-ld=lld -nostdlib -static -Wl,-e,main
    address=$(address_of program wanted)
    llvm-objcopy --only-keep-debug program mini
    xz --block-size=500 mini
    llvm-objcopy --strip-all --add-section .gnu_debugdata=mini.xz program
    expect_equal "$(name_at "$address" program)" "wanted $PWD/program.c:2"
}

test_object_files_of_either_processor_are_relocated() {
    local processor
    echo '__asm__(".zero 64");' >padding.h # lines at address 0 count as dropped
    for processor in x86_64 aarch64; do
        CC=clang build object wanted --target=$processor-linux-gnu -c -include padding.h
        expect_equal "$(name_at "$(address_of object main)" object)" "main $PWD/object.c:3"
    done
}

# AArch64's assemblers put $x where code starts, and $d where data does.
test_mapping_symbols_neither_name_nor_end_a_function() {
    printf '%s\n' nop '.globl bare' 'bare: b 1f' '.word 0' '1: ret' >code.s
    clang --target=aarch64-linux-gnu -c code.s
    expect_equal "$(readelf -s code.o | grep -c ' \$[xd]')" 3
    expect_equal "$(printf '%x\n' 0 4 8 12 | name_addresses code.o | cut -f 4 | xargs)" \
        "?+0 bare+0 bare+4 bare+8"
}

test_libc_functions_get_their_everyday_names() {
    local libc name address
    libc=$(gcc -print-file-name=libc.so.6)
    # To remove the note would renumber the sections, but in binutils 2.44 not those in .dynsym.
    head -c 36 /dev/zero >empty_notes
    objcopy --update-section .note.gnu.build-id=empty_notes --remove-section .gnu_debuglink \
        "$libc" bare.so
    for name in malloc free write fopen strdup nanosleep pthread_create; do
        address=$(nm -D "$libc" | awk -v name="$name@@" 'index($3, name) == 1 { print $1 }')
        expect_equal "$(name_at "$address" bare.so)" "$name ?:0"
        expect_equal "$(name_at "$address" "$libc" | tail -n 1 | cut -d ' ' -f 1)" "$name"
    done
}

test_stripped_function_does_not_borrow_its_neighbours_name() {
    local address
    echo 'static int hidden(void); int shown(void) { return hidden(); }
          static int hidden(void) { return 1; }' >library.c
    gcc -shared -fPIC -o library.so library.c
    address=$(address_of library.so hidden)
    strip library.so
    expect_equal "$(name_at "$address" library.so)" "? ?:0"
}

test_assembly_without_sizes_ends_at_the_next_symbol() {
    printf '%s\n' '.globl bare, inner' 'bare: .byte 0, 0' '.type sized, @function' \
        'sized: .byte 0' 'inner: .byte 0, 0' '.size sized, . - sized' '.byte 0' >code.s
    gcc -c code.s
    expect_equal "$(seq 0 5 | name_addresses code.o | cut -f 4 | xargs)" \
        "bare+0 bare+1 sized+0 sized+1 sized+2 ?+0"
}

test_functions_that_the_linker_dropped_lend_no_lines() {
    local address
    {
        echo 'volatile int sink; int main(void) { return sink; }'
        echo 'void dropped(void) {'
        seq -f 'sink = %g;' 2000
        echo '}'
    } >program.c
    gcc -g -ffunction-sections -Wl,--gc-sections -o program program.c
    address=$(address_of program main)
    expect_equal "$(name_at "$address" program)" "main $PWD/program.c:1"
    expect_equal "$(name_at "$(address_of program _start)" program)" "_start ?:0"
}

test_function_that_the_linker_folded_into_another_lends_no_lines() {
    cat >program.c <<END
int kept(int x) { return 3 * x; }
int folded(int x) { return 3 * x; }
int main(int count, char **words) { return kept(count) + folded(count); }
END
    gcc -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all -o program program.c
    expect_equal "$(address_of program folded)" "$(address_of program kept)"
    expect_equal "$(name_at "$(address_of program kept)" program)" "kept $PWD/program.c:1"
}

test_vdso_is_named_without_a_file() {
    needs_real_kernel "qemu-user has no vDSO"
    grep -q '\[vdso\]' /proc/self/maps || skip "no vDSO"
    printf '%x\n' $(seq 0 4 8192) | name_addresses '[vdso]' >frames
    expect_match frames $'\t(__kernel_)?clock_gettime\t'
}

test_what_is_not_elf_gives_no_name() {
    local file
    mkfifo fifo
    touch empty
    head -c 100 "$BUILD/bin/stackshake" >truncated
    for file in fifo empty truncated missing .; do
        expect_equal "$(name_at 1000 $file)" "? ?:0"
    done
}

run_tests "$@"
