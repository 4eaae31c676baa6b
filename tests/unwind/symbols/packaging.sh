#!/usr/bin/env bash
# One program, packaged in every way, gives the same named stack through the library and through
# the agent. Each form is linked by each linker while the compilations take turns; with
# EVERY_PACKAGING=1 all combinations run.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly program=$SOURCE/tests/unwind/symbols/packaged.c
readonly compilations=("gcc -O0" "gcc -O2" "clang -O0" "clang -O2")
readonly linkers=(bfd gold lld mold)
readonly no_eh_frame=(-fno-asynchronous-unwind-tables -fno-unwind-tables)

line_of() { grep -nF "$1" "$program" | cut -d : -f 1; }

with_lines="innermost:$(line_of 'malloc(') inlined:$(line_of 'innermost();')"
with_lines+=" variable_frame:$(line_of 'inlined();') large_frame:$(line_of 'return variable_frame')"
with_lines+=" main:$(line_of '= large_frame') _start:0 complete"
readonly with_lines
readonly without_lines="innermost:0 variable_frame:0 large_frame:0 main:0 _start:0 complete"

agent_stack() {
    jq -r '.frames as $frames | .sites[] | select(.bytes == 4242)
           | [($frames[.stack[]] | select(.module | contains("/libc.so") | not)
               | "\(.function // "?"):\(.line // 0)"), .end] | join(" ")' results.json
}

# check_form TURN EXPECTED FINISH [FLAG...]: FINISH is a command that repackages ./program.
check_form() {
    local turn=$1 expected=$2 finish=$3 c l compiler
    for c in "${!compilations[@]}"; do
        read -ra compiler <<<"${compilations[c]}"
        for l in "${!linkers[@]}"; do
            [[ ${EVERY_PACKAGING:-} ]] || (((l + turn) % ${#compilations[@]} == c)) || continue
            "${compiler[@]}" -fuse-ld="${linkers[l]}" -fomit-frame-pointer "${@:4}" -o program \
                "$program" -I"$SOURCE/unwind/include" -L"$BUILD/lib" -lstackshake \
                -Wl,-rpath,"$BUILD/lib"
            $finish
            local variant="${compiler[*]} ${linkers[l]}"
            expect_equal "$variant, library: $(./program)" "$variant, library: $expected"
            expect_exit 0 stackshake sites -o results.json -- ./program
            expect_equal "$variant, agent: $(agent_stack)" "$variant, agent: $expected"
        done
    done
}

split_debug_file() {
    objcopy --only-keep-debug program program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug program
}

# The debug file has the program's own name, in a folder of its own.
split_under_the_same_name() {
    mkdir -p .debug
    objcopy --only-keep-debug program .debug/program
    objcopy --strip-all --add-gnu-debuglink=.debug/program program
}

expect_debug_frame() {
    readelf --debug-dump=frames program | sed -n '/of the .debug_frame/,$p' >frames
    expect_match frames FDE
}

move_into_debugdata() {
    expect_debug_frame
    objcopy --only-keep-debug -R '.debug_*' -R '!.debug_frame' program mini
    xz -f mini
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz program
}

test_plain() { check_form 0 "$with_lines" true -g; }
test_not_position_independent() { check_form 1 "$without_lines" true -fno-pie -no-pie; }
test_stripped_with_a_split_debug_file() { check_form 2 "$with_lines" split_debug_file -g; }

test_debug_frame_only() {
    check_form 3 "$with_lines" expect_debug_frame -g "${no_eh_frame[@]}"
}

test_debug_frame_only_in_a_debug_file_of_the_same_name() {
    check_form 2 "$with_lines" split_under_the_same_name -g "${no_eh_frame[@]}"
}

test_compressed_debug_frame_only() {
    check_form 0 "$with_lines" "objcopy --compress-debug-sections program" -g "${no_eh_frame[@]}"
}

compress_with_zstd() {
    objcopy --compress-debug-sections=zstd program
    readelf --section-details program >sections
    expect_match sections ZSTD
}

test_compressed_with_zstd() {
    check_form 3 "$with_lines" compress_with_zstd -g "${no_eh_frame[@]}"
}

test_cfi_and_symbols_only_in_mini_debug_info() {
    check_form 1 "$without_lines" move_into_debugdata -g "${no_eh_frame[@]}"
}

test_nothing_is_decompressed_until_a_frame_needs_it() {
    local relay=$SOURCE/tests/agent/hosts/plugins/relay.c
    local compile=(gcc -O2 -g -D_GNU_SOURCE -shared -fPIC -o program "$relay")
    "${compile[@]}" "${no_eh_frame[@]}"
    move_into_debugdata
    mv program needs_it.so
    "${compile[@]}"
    objcopy --strip-all --add-section .gnu_debugdata=mini.xz program has_eh_frame.so
    expect_exit 0 "$BUILD/tests/unwind/count_decompressions" \
        ./has_eh_frame.so ./needs_it.so ./needs_it.so
    expect_equal "$(<out)" "./has_eh_frame.so: 0 when loaded, 0 after a complete walk through it
./needs_it.so: 0 when loaded, 1 after a complete walk through it
./needs_it.so: 1 when loaded, 1 after a complete walk through it"
}

run_tests "$@"
