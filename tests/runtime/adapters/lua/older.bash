# shellcheck shell=bash
# The tests that Lua 5.1, Lua 5.3 and LuaJIT share. A script sets LUA to the program and SERIES to
# the name of Debian's headers and library, ALLOCATORS to those of host.c that it tries and QUICK_CASES
# to the cases for `./dev test`, and then sources this. TEST_LUA names another program.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"

readonly COMMON=$SOURCE/tests/runtime/adapters/lua
[[ $SERIES == lua5.3 ]] || VARIANT=paced
COMPILE=(cc -O2 -g -include "$COMMON/older_api.h")
if [[ -v TEST_LUA ]]; then
    LUA=$TEST_LUA
    COMPILE+=("-I${LUA%/bin/*}/include" "-I${LUA%/bin/*}/include/luajit-2.1")
    SHARED=("${LUA%/bin/*}/lib/lib${LUA##*/}.so" "-Wl,-rpath,${LUA%/bin/*}/lib")
else
    read -ra SHARED < <(pkg-config --libs "$SERIES")
    COMPILE+=("$(pkg-config --cflags-only-I "$SERIES" | xargs)")
fi

build_case() {
    [[ ! -f $1/ext.c ]] || "${COMPILE[@]}" -fPIC -shared "${@:3}" "$1/ext.c" -o "$2/ext.so"
    [[ $# == 2 ]] || touch "$2/fixed"
}

# A case without C is told which twin it is.
case_command() {
    command=(env "LUA_CPATH=$2/?.so" "$LUA" "$1/test.lua")
    [[ ! -f $2/fixed ]] || command+=(fixed)
}

test_site_and_dump_have_the_frames_of_the_traceback_in_call_order() {
    local order=(probe_stop innermost long call_back outer 'main chunk')
    "${COMPILE[@]}" -fPIC -shared -fno-optimize-sibling-calls "$COMMON/probe.c" -o probe.so
    expect_site_equals_traceback "$LUA" "$COMMON/older_frames.lua"
    expect_call_order sites.json "$PROBED_SITE" "${order[@]:0:4}" "${order[@]:3}"
    expect_dump_equals_traceback "$LUA" "$COMMON/older_frames.lua"
    expect_call_order dump.json "$PROBED_THREAD" "${order[@]:0:4}" "${order[@]:3}"
}

test_hosts_with_each_kind_of_allocator() {
    local case=$COMMON/cases/popped-string kind
    "${COMPILE[@]}" -DEXTENSION "$COMMON/host.c" "$case/ext.c" "${SHARED[@]}" -o buggy
    "${COMPILE[@]}" -DEXTENSION -DFIXED "$COMMON/host.c" "$case/ext.c" "${SHARED[@]}" -o fixed
    for kind in "${ALLOCATORS[@]}"; do
        expect_exit 0 stackshake gc -o results.json -- ./fixed "$kind" "$case/test.lua"
        expect_json results.json '.injections > 0'
        expect_exit 1 stackshake gc -o results.json -- ./buggy "$kind" "$case/test.lua"
        expect_blamed results.json describe
    done
}

test_host_with_lua_linked_in_and_no_symbol_exported() {
    [[ ! -v TEST_LUA ]] || skip "this uses Debian's archive"
    local case=$COMMON/cases/popped-string
    "${COMPILE[@]}" -DEXTENSION "$COMMON/host.c" "$case/ext.c" -Wl,-Bstatic "${SHARED[@]}" \
        -Wl,-Bdynamic -lm -o buggy
    expect_exit 1 stackshake gc -o results.json -- ./buggy stock "$case/test.lua"
    expect_blamed results.json describe
}

test_collector_keeps_the_settings_of_the_program() {
    expect_no_false_alarm "$LUA" -e 'collectgarbage("setstepmul", 300)
        for i = 1, 4 do local _ = { i } print(collectgarbage("setstepmul", 300)) end
        collectgarbage "stop"
        local weak = setmetatable({ {} }, { __mode = "v" })
        for i = 1, 100 do local _ = { i, tostring(i) } end
        print(#weak)'
}

test_function_does_not_take_the_name_of_a_freed_one() {
    expect_exit 0 stackshake sites -o sites.json -- "$LUA" -e \
        'for i = 1, 50 do (loadstring or load)("return {}", "=chunk" .. i)() collectgarbage() end'
    expect_json sites.json '[.frames[].file // "" | select(startswith("chunk"))] | length == 50'
}

# The matrix has time for every case.
# shellcheck disable=SC2086
if [[ -v TEST_LUA ]]; then case_tests lua; else case_tests lua $QUICK_CASES; fi
