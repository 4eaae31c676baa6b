# shellcheck shell=bash
# The Lua adapter, on Debian's lua5.4 or on the one that TEST_LUA names, and on programs that embed
# that Lua.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/lua WORKLOADS=$SOURCE/tests/workloads
readonly LUA=${TEST_LUA:-lua5.4}
if [[ -v TEST_LUA ]]; then
    readonly PREFIX=${LUA%/bin/*}
    readonly COMPILE=(cc -O2 -g "-I$PREFIX/include") SHARED=("$PREFIX/lib/liblua.so" "-Wl,-rpath,$PREFIX/lib")
else
    COMPILE=(cc -O2 -g -I/usr/include/lua5.4)
    readonly SHARED=(-llua5.4)
fi
ARCHIVE=$(cc -print-file-name=liblua5.4.a)
readonly ARCHIVE
readonly CALL_ORDER=(probe_stop innermost long lua_callk outer lua_resume lua_resume 'main chunk')

build_case() {
    "${COMPILE[@]}" -fPIC -shared "${@:3}" "$1/ext.c" -o "$2/ext.so"
}

case_command() {
    command=(env "LUA_CPATH=$2/?.so" "$LUA" "$1/test.lua")
}

build_probe() {
    "${COMPILE[@]}" -fPIC -shared "$HERE/probe.c" -o probe.so
}

needs_debians_lua() {
    [[ ! -v TEST_LUA ]] || skip "this uses Debian's $1"
}

# check_host ALLOCATOR LINK_FLAG...: the bug is found, and its twin passes.
check_host() {
    local case=$HERE/cases/popped-string
    "${COMPILE[@]}" -DEXTENSION "$HERE/host.c" "$case/ext.c" "${@:2}" -o buggy
    "${COMPILE[@]}" -DEXTENSION -DFIXED "$HERE/host.c" "$case/ext.c" "${@:2}" -o fixed
    expect_no_false_alarm ./fixed "$1" "$case/test.lua"
    expect_json results.json 'any(.frames[]; .kind == "managed" and .line == 2)'
    expect_exit 1 stackshake gc -o results.json -- ./buggy "$1" "$case/test.lua"
    expect_blamed results.json describe
}

test_host_linked_to_liblua() {
    check_host stock "${SHARED[@]}"
}

test_host_with_lua_linked_in_and_no_symbol_exported() {
    needs_debians_lua archive
    check_host stock "$ARCHIVE" -lm
    expect_match err 'Lua: it does not export its C API'
}

# check_frames LINK_FLAG...: sites and dumps of a host have the frames of Lua's own traceback.
check_frames() {
    build_probe
    "${COMPILE[@]}" "$HERE/interpreter.c" "$@" -o interpreter
    expect_site_equals_traceback ./interpreter "$HERE/frames.lua"
    expect_call_order sites.json "$PROBED_SITE" "${CALL_ORDER[@]}"
    expect_no_match err 'Lua: '
    expect_dump_equals_traceback ./interpreter "$HERE/frames.lua"
    expect_call_order dump.json "$PROBED_THREAD" "${CALL_ORDER[@]}"
}

test_frames_of_a_host_linked_to_liblua() {
    check_frames "${SHARED[@]}"
}

test_host_with_lua_linked_in_and_exported() {
    needs_debians_lua archive
    check_host stock -rdynamic "$ARCHIVE" -lm
    check_host arena -rdynamic "$ARCHIVE" -lm
    check_frames -rdynamic "$ARCHIVE" -lm
}

# The archive was compiled for programs, so a library of it needs standard streams of its own.
link_symbolic_liblua() {
    cc -fPIC -fvisibility=hidden -c -x c - -o streams.o <<<'
        extern char _IO_2_1_stdin_[], _IO_2_1_stdout_[], _IO_2_1_stderr_[];
        void *stdin = _IO_2_1_stdin_, *stdout = _IO_2_1_stdout_, *stderr = _IO_2_1_stderr_;'
    cc -shared -Wl,-Bsymbolic-functions,-z,now,--whole-archive "$ARCHIVE" -Wl,--no-whole-archive \
        streams.o -lm -o liblua.so
}

test_liblua_that_binds_its_own_calls() {
    needs_debians_lua archive
    link_symbolic_liblua
    check_host stock "$PWD/liblua.so" -Wl,-z,now
    check_host arena "$PWD/liblua.so" -Wl,-z,now
    check_frames "$PWD/liblua.so" -Wl,-z,now
}

# Debian 12's library has C's names, and Debian 13's has mangled ones.
test_lua_compiled_as_cxx() {
    needs_debians_lua liblua5.4-c++
    nm --defined-only --just-symbols "$(cc -print-file-name=liblua5.4-c++.a)" >symbols
    paste -d ' ' <(c++filt --no-params <symbols) symbols | awk '$2 ~ /^_Z[0-9]+lua[^.]*$/' >names
    COMPILE+=(-include names.h)
    sed 's/^/#pragma redefine_extname /' names >names.h
    check_host stock -llua5.4-c++
    check_frames -llua5.4-c++
    check_frames -rdynamic -l:liblua5.4-c++.a -lstdc++ -lm
}

test_lua_with_another_id_size() {
    needs_debians_lua archive
    local size link=("$HERE/other_id_size.c" -rdynamic renamed.a -lm)
    objcopy --redefine-sym lua_getinfo=stock_getinfo --redefine-sym lua_getstack=stock_getstack \
        "$ARCHIVE" renamed.a
    for size in 20 256 4096; do
        check_frames -DID_SIZE=$size "${link[@]}"
    done
    "${COMPILE[@]}" "$HERE/interpreter.c" -DID_SIZE=100000 "${link[@]}" -o interpreter
    expect_exit 0 stackshake sites -o sites.json -- ./interpreter "$HERE/frames.lua"
    expect_match err 'Lua: its LUA_IDSIZE is too large'
    expect_json sites.json 'any(.frames[]; .function == "function <frames.lua:23>")'
}

test_host_that_counts_its_blocks() {
    check_host counting "${SHARED[@]}"
}

test_host_whose_allocator_does_not_use_malloc() {
    check_host arena "${SHARED[@]}"
}

test_host_that_wraps_the_allocator() {
    check_host limiting "${SHARED[@]}"
}

test_state_that_borrows_the_allocator_of_a_closed_one() {
    check_host borrowed "${SHARED[@]}"
}

test_no_false_alarm_on_trees() {
    expect_no_false_alarm "$LUA" "$WORKLOADS/trees.lua" 10
}

test_no_false_alarm_on_lpeg_and_cjson() {
    needs_debians_lua modules
    expect_no_false_alarm "$LUA" "$WORKLOADS/modules.lua"
}

test_stopped_collector_stays_stopped() {
    expect_no_false_alarm "$LUA" -e 'collectgarbage "stop"
        local weak = setmetatable({ {} }, { __mode = "v" })
        for i = 1, 100 do local _ = { i } end
        print(#weak)'
}

test_site_has_the_frames_of_the_traceback_in_call_order() {
    build_probe
    expect_site_equals_traceback "$LUA" "$HERE/frames.lua"
    expect_call_order sites.json "$PROBED_SITE" "${CALL_ORDER[@]}"
}

test_dump_has_the_frames_of_the_traceback_in_call_order() {
    build_probe
    expect_dump_equals_traceback "$LUA" "$HERE/frames.lua"
    expect_call_order dump.json "$PROBED_THREAD" "${CALL_ORDER[@]}"
}

test_function_does_not_take_the_name_of_a_freed_one() {
    expect_exit 0 stackshake sites -o sites.json -- "$LUA" -e \
        'for i = 1, 50 do load("return {}", "=chunk" .. i)() collectgarbage() end'
    expect_json sites.json '[.frames[].file // "" | select(startswith("chunk"))] | length == 50'
}

test_long_path_keeps_its_end() {
    expect_long_path_keeps_its_end 'return {}' "$LUA"
}

test_other_version_is_declined_by_name() {
    cc -rdynamic -x c - -o old <<<'const char lua_ident[] = "Lua 5.2.4 "; int main(void) {}'
    expect_exit 2 stackshake gc -- ./old
    expect_match err 'Lua 5.2.4 is not supported'
}

test_newer_release_is_said_to_be_untested() {
    cc -rdynamic -x c - -o new <<<'const char lua_ident[] = "Lua 5.4.9 "; int main(void) {}'
    expect_exit 0 stackshake sites -- ./new
    expect_match err 'Lua: this release is untested'
}

case_tests lua
run_tests "$@"
