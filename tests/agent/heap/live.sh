#!/usr/bin/env bash
# stackshake sites --live, snapshots, and the reports that weigh or compare what is held.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly holder=$BUILD/tests/agent/heap/heap_holder python=/usr/bin/python3

# held FUNCTION [FILE]: live bytes, live blocks and peak bytes of the sites that pass through it.
held() {
    jq -r --arg name "$1" '.frames as $frames
        | [.sites[] | select(any($frames[.stack[]]; .function == $name))]
        | "\(map(.live_bytes) | add) \(map(.live_blocks) | add) \(map(.peak_bytes) | add)"' \
        "${2:-r.json}"
}

# expect_between VALUE LEAST MOST
expect_between() {
    (($1 >= $2 && $1 <= $3)) || fail "$1 is not from $2 to $3"
}

follow() {
    expect_exit 0 stackshake sites --live -o r.json -- "$@"
    expect_no_match err 'not exact'
}

test_each_function_of_the_malloc_family_is_followed() {
    follow "$holder" family
    expect_equal "$(held at_family)" '2800 8 5600'
    expect_equal "$(held at_kept), $(held at_early), $(held at_late)" '33 1 0, 0 0 0, null null null'
}

test_each_form_of_delete_is_followed_with_any_allocator() {
    local allocator
    for allocator in '' libjemalloc.so.2; do
        LD_PRELOAD=$allocator follow "$BUILD/tests/agent/heap/heap_delete_forms"
        expect_equal "$(held at_kept), $(held at_early)" '123 1 123, 0 0 0'
    done
}

test_a_block_counts_once_if_calloc_gets_it_from_malloc() {
    cat >wrapper.c <<'END'
#include <stdlib.h>
#include <string.h>
void *calloc(size_t count, size_t size)
{
    void *block = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
    return block ? memset(block, 0, size) : NULL;
}
END
    cc -shared -fPIC -fno-builtin -o wrapper.so wrapper.c
    LD_PRELOAD=$PWD/wrapper.so follow "$holder" family
    expect_equal "$(held at_family)" '2800 8 5600'
}

test_the_peak_of_one_thread_is_exact() {
    follow "$holder" summits
    expect_equal "$(held at_kept), $(held at_early), $(held at_late)" \
        '1009 2 1000, 0 0 5000000, 0 0 0'
    expect_json r.json '[.live_bytes, .live_blocks, .peak_bytes] == [1009, 2, 5001000]'
    expect_match err '^stackshake: 1,009 bytes live in 2 blocks, 5,001,000 at the peak'
    expect_no_match err at_early
    expect_exit 0 stackshake sites --sort peak --top 1 -- "$holder" summits
    expect_match err '#0 +at_early'
}

test_threads_free_one_anothers_blocks() {
    local bytes blocks peak
    follow "$holder" threads
    read -r bytes blocks peak < <(held at_early)
    expect_equal "$bytes $blocks" '400 4'
    expect_between "$peak" $((8000000 - 4 * 65536)) 8000000
}

test_a_block_is_live_in_the_process_that_made_it_and_counts_in_its_childs_peak() {
    needs_real_kernel "qemu-user ignores MADV_WIPEONFORK"
    local scene
    for scene in forks bare_forks; do
        follow "$holder" $scene
        expect_equal "$(held at_kept), $(held at_early), $(held at_late), $(held at_child)" \
            '1000000 1 0, 0 0 2000000, 0 0 3000000, 77 1 0'
    done
}

test_exec_ends_all_blocks_and_a_kill_loses_no_count() {
    expect_exit 137 stackshake sites --live -o r.json -- "$holder" execs
    expect_equal "$(held at_early), $(held at_kept)" '0 0 500000, 123 1 0'
}

test_ended_processes_make_room_for_later_ones() {
    (ulimit -f 12288 && follow "$holder" crowd)
    expect_equal "$(held at_child), $(held at_late)" '491520 491520 0, 0 0 900000'
}

test_plain_sites_knows_nothing_of_frees() {
    expect_exit 0 stackshake sites -o r.json -- "$holder" summits
    expect_no_match r.json 'live_|peak_'
    expect_exit 2 stackshake report --sort live r.json
    expect_match err "needs results of 'stackshake sites --live', which r.json"
    expect_exit 2 stackshake sites --sort size -- true
    expect_match err 'count, bytes, live or peak'
}

test_live_bytes_are_those_that_memcheck_finds_in_use() {
    command -v valgrind >/dev/null || skip "valgrind is not installed"
    local command=(sort "$SOURCE/LICENSE") peer
    export LC_ALL=C.UTF-8
    valgrind --run-libc-freeres=no --log-file=log "${command[@]}" >/dev/null
    peer=$(tr -d , <log | sed -nE 's/.*in use at exit: ([0-9]+) bytes in ([0-9]+) blocks/\1 \2/p')
    follow "${command[@]}"
    expect_equal "$(jq -r '"\(.live_bytes) \(.live_blocks)"' r.json)" "$peer"
}

write_service() {
    cat >service.py <<'END'
import copy, posix, sys
rows = []
def keep(n):
    rows.append(copy.deepcopy([[[[[bytearray(n)]]]]]))
def drop(n):
    return len(bytes(n))
for _ in range(int(sys.argv[1])):
    keep(20000)
for _ in range(5000):
    drop(9000)
posix._exit(0)
END
}

# live_bytes FUNCTION: as `held`, but quick enough for an interpreter's sites.
live_bytes() {
    stackshake report --format folded r.json | awk -v name=";$1;" 'index($0, name) { sum += $NF }
        END { print sum + 0 }'
}

test_python_objects_are_charged_to_their_line_with_either_allocator() {
    local allocator
    write_service
    for allocator in pymalloc malloc; do
        PYTHONMALLOC=$allocator follow $python -S service.py 100
        expect_between "$(live_bytes keep)" 2000000 2100000
        expect_between "$(live_bytes drop)" 0 100
    done
    expect_no_match err untracked
}

test_a_top_stack_reaches_the_script_past_a_library() {
    write_service
    expect_exit 0 stackshake sites --live --top 1 -- $python -S service.py 100
    expect_match err 'more frames'
    expect_match err 'keep at service.py:4'
}

test_a_diff_puts_what_grew_first_though_its_lines_have_moved() {
    write_service
    stackshake sites --live -o old.json -- $python -S service.py 100 2>err
    sed -i '1i # a new line' service.py
    stackshake sites --live -o new.json -- $python -S service.py 150 2>err
    expect_exit 0 stackshake report --diff --top 1 old.json new.json
    expect_match out '^  \+1,000,050 bytes live in \+50 blocks'
    expect_match out 'keep at service.py:5'
}

test_a_diff_survives_a_rebuild() {
    cp "$SOURCE/tests/agent/heap/holder.c" .
    cc -D_GNU_SOURCE -w -g -fno-builtin -o first holder.c
    sed -i 's/at_kept(9)/at_kept(9), at_child(5)/; s/at_kept(1000)/at_kept(1300)/' holder.c
    cc -D_GNU_SOURCE -w -g -fno-builtin -fstack-protector-all -o second holder.c
    stackshake sites --live -o old.json -- ./first summits 2>err
    stackshake sites --live -o new.json -- ./second summits 2>err
    expect_exit 0 stackshake report --diff old.json new.json
    expect_match out '^Live bytes went from 1,009 to 1,314: 305 more at 2 stacks, 0 fewer'
    stackshake report --diff -o r.json old.json new.json
    expect_json r.json '.growth and [.sites[].live_bytes] == [300, 5]'
    expect_exit 0 stackshake report --diff new.json old.json
    expect_match out ': 0 more at 0 stacks, 305 fewer at 2 stacks'
    expect_exit 2 stackshake report --diff old.json
    expect_exit 2 stackshake report --diff -o new.json old.json new.json
    expect_match err 'would replace'
}

test_lua_holds_what_it_says_that_it_holds() {
    cat >script.lua <<'END'
local function keep(rows) for i = 1, 5000 do rows[i] = string.rep("x", 100) .. i end end
local rows = {}
keep(rows)
collectgarbage()
io.stdout:setvbuf("no")
print(math.floor(collectgarbage("count") * 1024))
os.exit(0)
END
    follow lua5.4 script.lua
    expect_between "$(jq .live_bytes r.json)" "$(<out)" $(($(<out) + 200)) # print makes a string
    expect_match err 'keep at script.lua:1'
}

test_another_runtimes_heap_is_named_as_untracked() {
    follow ruby --disable-gems -e 'Array.new(100) { Object.new }'
    expect_match err 'Ruby: its own heap is untracked'
    expect_json r.json 'any(.sites[]; has("live_bytes") | not) and .live_bytes > 0'
}

test_a_snapshot_tells_what_running_processes_hold() {
    needs_real_kernel "qemu-user shows its own command line in /proc"
    local pid
    coproc stackshake sites --live -o r.json -- "$holder" serves 2>run.err
    local input=${COPROC[1]} output=${COPROC[0]} runner=$COPROC_PID
    echo >&"$input" && read -r pid <&"$output"
    expect_exit 0 stackshake snapshot -o old.json "$pid"
    expect_match out '#0 +at_kept'
    echo >&"$input" && read -r pid <&"$output"
    expect_exit 0 stackshake snapshot -o new.json "$runner"
    exec {input}>&-
    wait "$runner"
    expect_equal "$(held at_kept old.json), $(held at_kept new.json)" '1000 1 1000, 2000 2 2000'
    expect_match <(held at_child new.json) '^0 0 '
    expect_match <(held at_child) '^10 2 '
    expect_json new.json '.command[1] == "serves"'
    expect_exit 2 stackshake snapshot $$
    expect_match err "does not run under 'stackshake sites'"
    expect_exit 2 stackshake snapshot "$pid"
    expect_match err 'there is no process'
}

test_reports_weigh_by_what_is_held() {
    follow "$holder" summits
    expect_equal "$(stackshake report --format folded r.json | sed 's/.*;//')" 'at_kept 1009'
    expect_equal "$(stackshake report --format folded --sort peak r.json | sed 's/.*;//' | xargs)" \
        'at_early 5000000 at_kept 1000'
    expect_exit 0 stackshake report --sort bytes --top 1 r.json
    expect_match out '^  1 allocation, 5,000,000 bytes; 0 bytes live'
    stackshake report --format json r.json | cmp - r.json
    command -v go >/dev/null || skip "go is not installed"
    stackshake report -o profile.pb.gz r.json
    expect_exit 0 go tool pprof -top -unit=B profile.pb.gz
    expect_match out 'Type: inuse_space'
    expect_match out 'of 1009B total'
}

test_merging_adds_live_bytes_and_keeps_the_larger_peak() {
    stackshake sites --live -o small.json -- "$holder" family 2>err
    follow "$holder" summits
    stackshake report -o one.json small.json r.json
    stackshake report -o other.json r.json small.json
    expect_json one.json '[.live_bytes, .peak_bytes] == [3842, 5001000]'
    expect_equal "$(held at_family one.json), $(held at_family other.json)" '2800 8 0, 2800 8 0'
}

run_tests "$@"
