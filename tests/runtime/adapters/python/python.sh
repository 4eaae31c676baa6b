# shellcheck shell=bash
# The CPython adapter, on Debian's python3 or on the interpreter that TEST_PYTHON names.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"
# shellcheck source=../stuck.bash
source "$SOURCE/tests/runtime/adapters/stuck.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/python WORKLOADS=$SOURCE/tests/workloads
readonly PYTHON=${TEST_PYTHON:-/usr/bin/python3}
read -r minor headers < <("$PYTHON" -c \
    'import sys, sysconfig; print(sys.version_info.minor, sysconfig.get_path("include"))')
readonly COMPILE=(cc -O2 -g "-I$headers")
multiarch=$(cc -print-multiarch)
readonly ARCHIVES=/usr/lib/python3.$minor/config-3.$minor-$multiarch/libpython3.$minor
scope=()
export PYTHONPATH=. PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1

build_case() {
    # These two need a collection inside an allocation, which 3.12 did away with.
    [[ $minor -le 11 || -n ${3:-} || $1 != */@(early-track|borrowed-target) ]] ||
        skip "no bug on 3.$minor"
    "${COMPILE[@]}" -fPIC -shared "${@:3}" "$1/ext.c" -o "$2/ext.so"
}

case_command() {
    command=(env "PYTHONPATH=$2" "$PYTHON" "$1/test.py")
}

build_probe() {
    "${COMPILE[@]}" -fPIC -shared "$HERE/probe.c" -o probe.so
}

needs_debians_libpython() {
    [[ ! -v TEST_PYTHON ]] || skip "this uses Debian's libpython"
}

test_layout_agrees_with_the_headers() {
    "${COMPILE[@]}" "-I$SOURCE" "$HERE/layout.c" -o layout
    ./layout
}

test_no_false_alarm_on_the_standard_library() {
    expect_no_false_alarm "$PYTHON" "$WORKLOADS/stdlib.py"
}

test_no_false_alarm_with_threads_and_fork() {
    expect_no_false_alarm "$PYTHON" "$WORKLOADS/threads.py"
}

test_no_false_alarm_on_lxml() {
    "$PYTHON" -c 'import lxml' 2>/dev/null || skip "$PYTHON has no lxml"
    expect_no_false_alarm "$PYTHON" "$WORKLOADS/lxml_trees.py"
}

test_collector_that_is_off_stays_off() {
    local off
    for off in 'gc.disable()' 'gc.set_threshold(0)'; do
        expect_no_false_alarm "$PYTHON" -c "import gc, json, sqlite3
$off
gc.callbacks.append(lambda *_: print('collected'))
print(json.loads('[[{}], [{}]]'), sqlite3.connect(':memory:').execute('select 1').fetchall())
gc.callbacks.clear()"
    done
}

test_counts_only_collections_that_ran() {
    build_case "$HERE/cases/early-track" . -DFIXED
    expect_exit 0 stackshake gc -o results.json -- "$PYTHON" -c "import gc, os, ext
pairs = [ext.pair([i]) for i in range(10)]
gc.disable()
print(sum(generation['collections'] for generation in gc.get_stats()), flush=True)
os._exit(0)"
    expect_json results.json ".injections > 0 and .injections <= $(<out)"
}

test_finds_bug_with_the_debug_allocator_and_tracemalloc() {
    prepare_case "$HERE/cases/visits-borrowed"
    PYTHONDEVMODE=1 PYTHONTRACEMALLOC=1 expect_exit 1 stackshake gc -- "${command[@]}"
    build_case "$HERE/cases/visits-borrowed" built -DFIXED
    PYTHONDEVMODE=1 PYTHONTRACEMALLOC=1 expect_no_false_alarm "${command[@]}"
}

test_finds_bug_in_a_libpython_that_is_loaded_later() {
    needs_debians_libpython
    build_case "$HERE/cases/early-track" .
    cc "$HERE/host.c" -o host
    expect_exit 1 stackshake gc -o results.json -- \
        ./host "libpython3.$minor.so.1.0" "$HERE/cases/early-track/test.py"
    expect_blamed results.json new_pair
    expect_match err 'crash \(SIGSEGV\) in traverse after a collection in new_pair'
}

# expect_bug_in_embedder LINK_FLAG...
expect_bug_in_embedder() {
    local bug=early-track blamed=new_pair script='import ext; ext.pair([1])'
    if ((minor >= 12)); then
        # The last box is still young when it dies, so any kind of collection shows the bug.
        bug=tracked-in-dealloc blamed=destroy script='import ext, gc
class Resource:
    def __del__(self):
        if last: print({"closed"})
gc.collect()
for last in [False] * 4 + [True]: ext.box(Resource())'
    fi
    "${COMPILE[@]}" "$HERE/embedder.c" "$HERE/cases/$bug/ext.c" "$@" -o embedder
    expect_exit 1 stackshake gc "${scope[@]}" -o results.json -- ./embedder "$script"
    expect_blamed results.json $blamed
}

test_finds_bug_in_a_program_that_embeds_python() {
    needs_debians_libpython
    expect_bug_in_embedder "-lpython3.$minor"
    expect_bug_in_embedder "-lpython3.$minor" -no-pie # GNU ld then hashes no symbol at all
}

# Debian 13's archives call SHA-2 functions that they lack. No test here uses them.
write_missing_functions() {
    nm -u --quiet "$ARCHIVES.a" | awk '/ python_hashlib_Hacl_Hash_SHA2_/ && !seen[$2]++ {
        print "__attribute__((weak)) void " $2 "(void) { __builtin_trap(); }" }' >missing.c
}

# link_libpython FLAG...: makes ./libpython.so of Debian's objects.
link_libpython() {
    write_missing_functions
    cc -shared "$@" missing.c -Wl,--whole-archive "$ARCHIVES-pic.a" -Wl,--no-whole-archive \
        -lexpat -lz -lm -o libpython.so
}

# check_embedder LINK_FLAG...: an extension's bug is found, and a dump has Python's frames.
check_embedder() {
    expect_bug_in_embedder "$@"
    build_probe
    expect_dump_equals_traceback ./embedder 'import probe
def stop(): print("stop <string> 2\n<module> <string> 3", flush=True); probe.stop(True)
stop()'
}

test_libpython_whose_calls_can_be_interposed() {
    needs_debians_libpython
    link_libpython
    check_embedder "$PWD/libpython.so"
}

test_libpython_that_binds_its_own_calls() {
    needs_debians_libpython
    link_libpython -Wl,-Bsymbolic-functions,-z,now
    check_embedder "$PWD/libpython.so" -Wl,-z,now
}

test_program_with_python_linked_in() {
    needs_debians_libpython
    local scope=(--all --hits 1)
    write_missing_functions
    check_embedder -no-pie -rdynamic missing.c "$ARCHIVES.a" -lexpat -lz -lm
    expect_exit 2 stackshake gc -- ./embedder pass
    expect_match err 'CPython: it is linked into the program, whose own C code'
    expect_exit 0 stackshake gc -- "$PYTHON" -c 'import probe; probe.call_back(set)'
    expect_no_match err 'linked into'
}

test_site_has_the_frames_of_the_traceback_in_call_order() {
    local where
    build_probe
    for where in main thread; do
        expect_site_equals_traceback "$PYTHON" "$HERE/frames.py" $where
        expect_call_order sites.json "$PROBED_SITE" probe_stop größe 生成 long call_back outer
        expect_unarmed_dump_equals_traceback "$PYTHON" "$HERE/frames.py" $where
        expect_call_order dump.json "$PROBED_THREAD" probe_stop größe 生成 long call_back outer
    done
}

test_dump_names_threads_and_finds_deadlocks_only_over_rlocks_without_a_limit() {
    expect_locks_from_everywhere 'idle renamed
stuck plain0, Python Lock
stuck plain1, Python Lock
stuck timed0, Python RLock, stuck timed1
stuck timed1, Python RLock, stuck timed0
stuck é0, Python RLock, stuck é1, deadlock
stuck é1, Python RLock, stuck é2, deadlock
stuck é2, Python RLock, stuck é0, deadlock' "$PYTHON" "$HERE/stuck.py" locks
}

test_dump_finds_a_deadlock_between_the_gil_and_a_mutex() {
    local expected='stuck main, GIL, pthread mutex, stuck owner, deadlock
stuck owner, GIL, stuck main, deadlock'
    expect_locks_from_agent "$expected" "$PYTHON" "$HERE/stuck.py" gil
    expect_locks_from_outside "$expected" "$PYTHON" "$HERE/stuck.py" gil
}

test_dump_has_the_frames_of_the_traceback_in_call_order() {
    local where
    build_probe
    for where in main thread fork; do
        expect_dump_equals_traceback "$PYTHON" "$HERE/frames.py" $where
        expect_call_order dump.json "$PROBED_THREAD" probe_stop größe 生成 long call_back outer
    done
}

# A generator that passes a `throw` on is in the traceback, but the interpreter does not run it.
test_frames_keep_their_places_behind_a_delegating_generator() {
    build_probe
    expect_site_equals_traceback "$PYTHON" "$HERE/frames.py" throw
    expect_call_order sites.json "$PROBED_SITE" call_back outer catcher delegator thrower call_back
}

test_lines_of_random_functions_are_pythons_own() {
    local seed
    build_probe
    for seed in 1 2 3; do
        expect_exit 0 stackshake sites -o sites.json -- "$PYTHON" "$HERE/lines.py" $seed
        expect_match out .
        # shellcheck disable=SC2016 # the variable is jq's
        expect_equal "$(jq '.frames as $frames | .sites[] | select(.bytes == 424242)
            | $frames[.stack[]] | select(.function == "f").line' sites.json | sort -n)" "$(sort -n out)"
    done
}

test_sites_counts_each_object_once() {
    expect_exit 0 stackshake sites -o sites.json -- "$PYTHON" -c "
def small(): return bytes(100)
def large(): return bytes(10000)
for _ in range(1000): small(), large()"
    local function
    for function in small large; do
        expect_json sites.json ".frames as \$frames | [.sites[]
            | select(any(\$frames[.stack[]]; .function == \"$function\")).hits] | add / 10 | floor == 100"
    done
}

test_function_does_not_take_the_name_of_a_freed_one() {
    expect_exit 0 stackshake sites -o sites.json -- "$PYTHON" -c \
        'for i in range(50): eval(compile("bytes(100)", f"chunk{i}", "eval"))'
    expect_json sites.json '[.frames[].file // "" | select(startswith("chunk"))] | unique | length == 50'
}

test_long_path_keeps_its_end() {
    expect_long_path_keeps_its_end 'bytes(100)' "$PYTHON"
}

test_other_version_is_declined_by_name() {
    cc -rdynamic -x c - -o old <<<'void PyEval_EvalCode(void) {}
        const char *Py_GetVersion(void) { return "3.9.18 (main)"; }
        int main(void) {}'
    expect_exit 2 stackshake gc -- ./old
    expect_match err 'CPython 3.9.18 is not supported'
}

case_tests python
run_tests "$@"
