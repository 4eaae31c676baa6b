#!/usr/bin/env bash
# Files, lines, inlined calls and symbols agree with other readers' on many addresses.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

PATH=$BUILD/tests/unwind/symbols:$PATH
readonly here=$SOURCE/tests/unwind/symbols

# function_addresses FILE COUNT: about COUNT addresses, spread evenly over the functions' bytes.
function_addresses() {
    eu-readelf --symbols=.symtab "$1" | awk '$4 == "FUNC" && $3 > 0 { print $2, $3 }' | sort -u |
        while read -r start size; do echo $((16#$start)) "$size"; done |
        awk -v count="$2" '
            { start[NR] = $1; size[NR] = $2; total += $2 }
            END {
                step = total > count ? int(total / count) : 1
                for (i = 1; i <= NR; i++) {
                    for (; at < size[i]; at += step) printf "0x%x\n", start[i] + at
                    at -= size[i]
                }
            }'
}

# Both print a line per frame: the address, the function if it is inlined, and BASENAME:LINE.
our_frames() {
    name_addresses "$1" <addresses |
        awk -F '\t' '{ sub(/.*\//, "", $3); print $1 "\t" ($4 == "?+0" ? $2 : "") "\t" $3 }'
}

# Without lines, LLVM gives the object file of a local symbol, such as crti.o.
llvm_frames() {
    llvm-symbolizer --obj="$1" --output-style=JSON "${@:2}" <addresses | jq -r '
        .Address as $address | (.Symbol | length) as $count | .Symbol | to_entries[]
        | [$address, if .key + 1 < $count then .value.FunctionName else "" end,
           "\(.value.FileName | split("/") | last // "?" | sub(".*[.]o$"; "?")):\(.value.Line)"]
        | join("\t")'
}

expect_same_frames() {
    diff expected actual >difference || fail "$(grep -c '^<' difference) differ: $(head -n 30 difference)"
}

test_libc_agrees_with_llvm_symbolizer_on_10000_addresses() {
    local libc id
    libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
    id=$(eu-readelf -n "$libc" | awk '/Build ID/ { print substr($3, 1, 2) "/" substr($3, 3) }')
    [[ -f /usr/lib/debug/.build-id/$id.debug ]] || skip "libc has no debug file"
    function_addresses "/usr/lib/debug/.build-id/$id.debug" 10000 >addresses
    (($(wc -l <addresses) >= 10000)) || fail "too few addresses"
    our_frames "$libc" >actual
    llvm_frames "$libc" --functions=short >expected
    expect_match expected $'\ttcache_put\tmalloc.c:'
    expect_same_frames
}

check_cxx() {
    "$@" -O2 -c "$here/inlined.cc"
    "$@" -o program inlined.o
    function_addresses program 2000 >addresses
    our_frames program | cut -f 1,3 >actual
    llvm_frames program | cut -f 1,3 >expected
    expect_same_frames
    name_addresses program <addresses >frames
    expect_match frames $'\tshop::Basket::dearest\\(int\\)\t'"$here/inlined.cc:[0-9]+"
    expect_match frames $'\tstd::vector<int, std::allocator<int> >::push_back\\(int const&\\)\t/.*\t\\?\\+0'
}

test_cxx_from_gcc() { check_cxx g++ -g; }
test_cxx_from_gcc_with_dwarf_4_compressed() { check_cxx g++ -gdwarf-4 -gz; }
test_cxx_from_gcc_with_dwarf_3_compressed_the_old_way() { check_cxx g++ -gdwarf-3 -gz=zlib-gnu; }
test_cxx_from_clang_with_64_bit_dwarf() { check_cxx clang++ -g -gdwarf64; }
test_cxx_from_gcc_with_dwo_files() { check_cxx g++ -g -gsplit-dwarf; }
test_cxx_from_clang_which_writes_no_aranges() { check_cxx clang++ -g; }

# Debian 12's llvm-symbolizer cannot read zstd, so it judges the plain file.
test_zstd_changes_no_frame() {
    for compiler in g++ clang++; do
        check_cxx $compiler -g
        objcopy --compress-debug-sections=zstd program
        readelf --section-details program >sections
        expect_match sections ZSTD
        name_addresses program <addresses | diff frames -
    done
}

test_arm_oat_methods_agree_with_eu_readelf() {
    local oat=$CORPUS/minidebug/boot_arm.oat
    [[ -f $oat ]] || skip "STACKSHAKE_CORPUS names no corpus"
    eu-readelf --elf-section -Ws "$oat" |
        sed -nE 's/^ *[0-9]+: ([0-9a-f]+) +[1-9][0-9]* FUNC +[A-Z]+ +[A-Z]+ +[0-9]+ (.*)/\1 \2/p' |
        while read -r address name; do
            printf '0x%x\t%s+0\n' $((16#$address & ~1)) "$name" # without the Thumb bit
        done | sort >expected
    (($(wc -l <expected) > 1000)) || fail "eu-readelf lists too few methods"
    cut -f 1 expected | name_addresses "$oat" | cut -f 1,4 >actual
    expect_same_frames
}

test_arm_oat_gives_the_same_names_in_other_block_layouts() {
    local oat=$CORPUS/minidebug/boot_arm.oat layout
    [[ -f $oat ]] || skip "STACKSHAKE_CORPUS names no corpus"
    llvm-objcopy --dump-section .gnu_debugdata=mini.xz "$oat" copy
    xz -d mini.xz
    function_addresses mini 2000 >addresses
    name_addresses mini <addresses >expected
    expect_match expected 'java\.lang\.'
    for layout in "$oat".gnu_debugdata.xz.*; do
        llvm-objcopy --update-section ".gnu_debugdata=$layout" "$oat" copy
        name_addresses copy <addresses >actual
        expect_same_frames
    done
}

test_art_jit_lines_agree_with_addr2line() {
    local file start size offset
    [[ -d $CORPUS/art-lines ]] || skip "STACKSHAKE_CORPUS names no corpus"
    for file in "$CORPUS"/art-lines/*.elf; do
        read -r start size < <(eu-readelf -s "$file" | awk '$4 == "FUNC" { print $2, $3 }')
        for ((offset = 0; offset < size; offset++)); do
            printf '0x%x\n' $((16#$start + offset))
        done >addresses
        addr2line -s -e "$file" <addresses | sed 's/:?$/:0/; s/^??/?/' >expected
        our_frames "$file" | cut -f 3 >actual
        expect_match expected '\.java:[1-9]'
        expect_same_frames
    done
}

run_tests "$@"
