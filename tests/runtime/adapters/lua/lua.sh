# shellcheck shell=bash
# The Lua adapter, on Debian's lua5.4 and on programs that embed Lua.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/lua WORKLOADS=$SOURCE/tests/workloads
readonly COMPILE=(cc -O2 -g -I/usr/include/lua5.4)

build_case() {
    "${COMPILE[@]}" -fPIC -shared "${@:3}" "$1/ext.c" -o "$2/ext.so"
}

case_command() {
    command=(env "LUA_CPATH=$2/?.so" lua5.4 "$1/test.lua")
}

build_probe() {
    "${COMPILE[@]}" -fPIC -shared "$HERE/probe.c" -o probe.so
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
    check_host stock -llua5.4
}

test_host_with_lua_linked_in_and_no_symbol_exported() {
    check_host stock -l:liblua5.4.a -lm
}

test_host_that_counts_its_blocks() {
    check_host counting -llua5.4
}

test_host_whose_allocator_does_not_use_malloc() {
    check_host arena -llua5.4
}

test_host_that_wraps_the_allocator() {
    check_host limiting -llua5.4
}

test_state_that_borrows_the_allocator_of_a_closed_one() {
    check_host borrowed -llua5.4
}

test_no_false_alarm_on_trees() {
    expect_no_false_alarm lua5.4 "$WORKLOADS/trees.lua" 10
}

test_no_false_alarm_on_lpeg_and_cjson() {
    expect_no_false_alarm lua5.4 "$WORKLOADS/modules.lua"
}

test_stopped_collector_stays_stopped() {
    expect_no_false_alarm lua5.4 -e 'collectgarbage "stop"
        local weak = setmetatable({ {} }, { __mode = "v" })
        for i = 1, 100 do local _ = { i } end
        print(#weak)'
}

test_site_has_the_frames_of_the_traceback_in_call_order() {
    build_probe
    expect_site_equals_traceback lua5.4 "$HERE/frames.lua"
    expect_call_order sites.json "$PROBED_SITE" probe_stop innermost long lua_callk outer \
        lua_resume lua_resume 'main chunk'
}

test_dump_has_the_frames_of_the_traceback_in_call_order() {
    build_probe
    expect_dump_equals_traceback lua5.4 "$HERE/frames.lua"
    expect_call_order dump.json "$PROBED_THREAD" probe_stop innermost long lua_callk outer \
        lua_resume lua_resume 'main chunk'
}

test_function_does_not_take_the_name_of_a_freed_one() {
    expect_exit 0 stackshake sites -o sites.json -- lua5.4 -e \
        'for i = 1, 50 do load("return {}", "=chunk" .. i)() collectgarbage() end'
    expect_json sites.json '[.frames[].file // "" | select(startswith("chunk"))] | length == 50'
}

test_long_path_keeps_its_end() {
    expect_long_path_keeps_its_end 'return {}' lua5.4
}

test_other_version_is_declined_by_name() {
    cc -rdynamic -x c - -o old <<<'const char lua_ident[] = "Lua 5.3.6 "; int main(void) {}'
    expect_exit 2 stackshake gc -- ./old
    expect_match err 'Lua 5.3.6 is not supported'
}

case_tests lua
run_tests "$@"
