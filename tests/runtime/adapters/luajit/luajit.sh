# shellcheck shell=bash
# The LuaJIT adapter, on Debian's luajit or on the one that TEST_LUA names.
LUA=luajit SERIES=luajit ALLOCATORS=(stock arena)
QUICK_CASES=unanchored-thread
# shellcheck source=../lua/older.bash
source "$SOURCE/tests/runtime/adapters/lua/older.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/luajit

# LuaJIT's own allocator has no traps, which would show the use of an object that is not checked.
unset -f test_finds_worker_buffer
readonly UNKNOWN_OF_LOST='.used'

test_no_false_alarm_on_traces_finalizers_and_callbacks() {
    expect_no_false_alarm "$LUA" "$HERE/hot.lua"
    expect_match out 'true$'
    expect_exit 0 stackshake sites -o sites.json -- "$LUA" "$HERE/hot.lua"
    expect_json sites.json '[.sites[].hits] | add > 12 * 2000 * 3'
}

test_closed_state_leaves_no_block_and_no_mapping() {
    "${COMPILE[@]}" -x c - -x none "${SHARED[@]}" -o host <<<'#include <lualib.h>
        #include <sys/mman.h>
        #include <unistd.h>
        int main(void) {
            lua_State *L = luaL_newstate();
            luaL_openlibs(L);
            lua_close(L);
            return msync((void *)((size_t)L & -(size_t)getpagesize()), 1, MS_ASYNC) == 0; }'
    expect_exit 0 stackshake sites --live -o sites.json -- ./host
    expect_json sites.json '[.sites[].live_blocks] | add < 10'
}

# expect_busy_frames FLAG FRAMES: the functions and lines of a loop that calls nothing.
expect_busy_frames() {
    local pid
    printf '%s\n' 'local function spin() io.open("ready", "w"):close()' \
        '  local n = 0 while true do n = n + 1 end end' 'spin()' >busy.lua
    rm -f ready
    stackshake run -- "$LUA" "$1" busy.lua &
    pid=$!
    # shellcheck disable=SC2064 # `pid` is local
    trap "kill $pid 2>/dev/null || true" EXIT
    eventually test -f ready
    eventually has_frames "$pid" "$2"
    kill "$pid"
    wait "$pid" || true
}

has_frames() {
    stackshake dump --json "$1" >dump.json
    # shellcheck disable=SC2016 # the variable is jq's
    jq -r '.frames as $frames | .threads[0] | '"$AS_TRACEBACK" dump.json | paste -sd , >frames.out
    [[ $(<frames.out) == "$2" ]]
}

test_dump_of_a_busy_interpreter_and_of_a_trace() {
    expect_busy_frames -joff 'spin busy.lua 2,main chunk busy.lua 3,? [C] 0'
    expect_busy_frames -jon 'spin busy.lua 0,main chunk busy.lua 3,? [C] 0'
}

test_library_that_arrives_through_dlopen() {
    "${COMPILE[@]}" -Dmain=run -fPIC -shared "$COMMON/interpreter.c" "${SHARED[@]}" -o plugin.so
    cc -x c - -o host <<<'#include <dlfcn.h>
        int main(int argc, char **argv) {
            return ((int (*)(int, char **))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))(argc, argv); }'
    sed 's/arg\[1\]/nil/' "$HERE/cases/struct-field/test.lua" >test.lua
    expect_exit 1 stackshake gc -o results.json -- ./host test.lua
    expect_lost results.json '{"stack": "new_vector"}'
}

case_tests luajit
run_tests "$@"
