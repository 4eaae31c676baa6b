# shellcheck shell=bash
# `stackshake sites`: what the agent counts, and that the program cannot tell it is there.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

programs=$BUILD/tests/agent/programs

# totals FUNCTION: the sites, hits and bytes of the stacks in r.json that pass through it.
totals() {
    jq -r --arg name "$1" '.frames as $frames
        | [.sites[] | select(any(.stack[]; $frames[.].function == $name))]
        | "\(length) \(map(.hits) | add) \(map(.bytes) | add)"' r.json
}

site_ids() {
    jq -r '[.sites[].id] | sort | join(" ")' "$1"
}

check_family() {
    expect_exit 0 stackshake sites -o r.json -- "$programs/allocations" family
    local pair
    for pair in malloc:101 calloc:102 realloc:103 reallocarray:104 memalign:105 aligned_alloc:128 \
        posix_memalign:107 valloc:108; do
        expect_equal "$pair $(totals "calls_${pair%:*}")" "$pair 1 1 ${pair#*:}"
    done
    expect_json r.json '.allocations == ([.sites[].hits] | add)
        and all(.sites[]; .end == "complete") and all(.frames[]; .module | test("agent.so") | not)'
}

check_new() {
    expect_exit 0 stackshake sites -o r.json -- "$programs/new_forms"
    expect_equal "$(grep -c ' ok$' out)" 4
    expect_equal "$(totals uses_array_new), $(totals uses_aligned_new)" "1 1 602, 1 1 320"
    expect_equal "$(totals uses_nothrow_new)" "1 1 301"
}

test_counts_each_function_of_the_malloc_family_once() {
    check_family
}

test_counts_each_form_of_new_once() {
    check_new
}

test_forwards_to_jemalloc() {
    export LD_PRELOAD=libjemalloc.so.2
    check_family
    check_new
    MALLOC_CONF=stats_print:true expect_exit 0 stackshake sites -- "$programs/allocations" threads
    awk '$1 == "16" && $2 ~ /^[0-9]+$/ && $8 >= 200000 { found = 1 } END { exit !found }' err ||
        fail "jemalloc did not serve the allocations"
}

test_forwards_to_address_sanitizer() {
    cc -g -fsanitize=address "$SOURCE/tests/agent/programs/allocations.c" -o sanitized
    expect_exit 0 stackshake sites -o r.json -- ./sanitized threads
    expect_equal "$(totals busy)" "1 200000 2000000"
}

test_a_sanitizer_that_is_linked_in_is_seen() {
    needs_real_kernel "under qemu-user, the sanitizer leaves no free page near the program"
    clang -fsanitize=thread "$SOURCE/tests/agent/programs/allocations.c" -o sanitized
    ./sanitized family 2>/dev/null || skip "ThreadSanitizer does not run here"
    expect_exit 0 stackshake sites -o r.json -- ./sanitized threads
    expect_equal "$(totals busy)" "1 200000 2000000"
}

test_threads_lose_no_count() {
    expect_exit 0 stackshake sites -o r.json -- "$programs/allocations" threads
    expect_equal "$(totals busy)" "1 200000 2000000"
}

test_table_follows_fork_and_exec() {
    # shellcheck disable=SC2016 # the inner shell expands it
    expect_exit 0 stackshake sites -o r.json -- sh -c '"$0" forks; "$0" forks' "$programs/allocations"
    expect_equal "$(totals busy)" "1 300000 3000000"
}

test_killed_program_loses_no_count() {
    expect_exit 137 stackshake sites -o r.json -- "$programs/allocations" killed
    expect_equal "$(totals busy)" "1 50000 500000"
}

test_longjmp_out_of_the_hook_leaves_it_working() {
    expect_exit 0 stackshake sites -o r.json -- "$programs/allocations" jumps
    expect_equal "$(totals busy)" "1 50000 500000"
}

test_each_path_through_a_recursion_is_a_site_with_its_own_stack() {
    expect_exit 0 stackshake sites -o r.json -- "$programs/allocations" tree
    expect_equal "$(totals branch)" "4096 4096 28672"
    expect_json r.json '[.sites[].stack] | unique | length == 4096'
    # shellcheck disable=SC2016 # jq expands it
    expect_json r.json '.frames as $frames | [.sites[].stack | map($frames[.].function)] | unique
        | length == 1 and (.[0] | map(select(. == "branch")) | length == 13)'
}

# The second runs beside the first, and the third finds a table that has outgrown a first mapping.
test_processes_share_a_table_as_it_grows() {
    # shellcheck disable=SC2016 # the inner shell expands it
    expect_exit 0 stackshake sites -o r.json -- \
        sh -c '"$0" huge-tree & "$0" huge-tree; wait; "$0" huge-tree' "$programs/allocations"
    expect_json r.json '[.sites[] | select(.hits == 3 and .bytes == 21)] | length == 131072'
}

test_depth_merges_sites() {
    expect_exit 0 stackshake sites --depth 3 -o r.json -- "$programs/allocations" tree
    expect_equal "$(totals branch)" "4 4096 28672"
    expect_json r.json 'all(.sites[]; .end == "truncated")'
}

test_ids_survive_aslr_and_a_move() {
    mkdir here
    cp "$programs"/{plugin_host,libown_new_plugin.so} here
    expect_exit 0 stackshake sites -o 1.json -- here/plugin_host here/libown_new_plugin.so
    expect_exit 0 stackshake sites -o 2.json -- here/plugin_host here/libown_new_plugin.so
    mv here "there é"
    expect_exit 0 stackshake sites -o 3.json -- "there é/plugin_host" "there é/libown_new_plugin.so"
    expect_json 1.json '.sites | length > 3'
    expect_equal "$(site_ids 2.json)" "$(site_ids 1.json)"
    expect_equal "$(site_ids 3.json)" "$(site_ids 1.json)"
}

test_program_binds_the_same_symbols() {
    local command=("$programs/plugin_host" "$programs/libown_new_plugin.so")
    expect_exit 0 "${command[@]}"
    expect_equal "$(<out)" $'weak: 0, dlsym: 0, new: 0\nown new: 1'
    mv out alone
    expect_exit 0 stackshake sites -- "${command[@]}"
    cmp out alone
    LD_PRELOAD=$AGENT "${command[@]}" | cmp - alone
}

test_agent_leaves_only_its_data_writable() {
    LD_PRELOAD=$AGENT cat /proc/self/maps >maps
    expect_equal "$(grep -c ' rw.p .*/libstackshake-agent.so$' maps)" 1
}

test_deleted_module_keeps_its_files_and_lines() {
    cp "$programs/allocations" gone
    expect_exit 0 stackshake sites -o r.json -- sh -c './gone family; rm gone'
    expect_json r.json 'any(.frames[]; .function == "calls_calloc" and .line > 0)'
}

test_allocations_in_constructors_of_libraries_count() {
    echo '#include <stdlib.h>
void *kept; __attribute__((constructor)) static void early(void) { kept = malloc(77); }' >early.c
    cc -shared -fPIC early.c -o libearly.so
    echo 'extern void *kept; int main(void) { return !kept; }' | cc -xc - -L. -learly -o program
    LD_LIBRARY_PATH=. expect_exit 0 stackshake sites -o r.json -- ./program
    expect_equal "$(totals early)" "1 1 77"
}

test_allocator_is_not_called_before_its_constructor() {
    echo '#include <stddef.h>
void *__libc_malloc(size_t); static void *(*next)(size_t);
__attribute__((constructor)) static void start(void) { next = __libc_malloc; }
void *malloc(size_t size) { return next(size); }' | cc -shared -fPIC -xc - -o libown.so
    cc -g "$SOURCE/tests/agent/programs/allocations.c" -L. -lown -o program
    LD_LIBRARY_PATH=. expect_exit 0 stackshake sites -o r.json -- ./program family
    expect_equal "$(totals calls_malloc)" "1 1 101"
}

test_full_table_is_reported() {
    ulimit -f 2048
    expect_exit 0 stackshake sites -- "$programs/allocations" huge-tree
    expect_match err 'site table is full'
}

test_prints_the_busiest_site_and_exits_as_the_command() {
    # shellcheck disable=SC2016 # the inner shell expands it
    expect_exit 7 stackshake sites --top 1 -- sh -c '"$0" threads; echo said; exit 7' \
        "$programs/allocations"
    expect_equal "$(<out)" said
    expect_match err '200,000 allocations, 2,000,000 bytes'
    expect_match err '#0 +busy at .*allocations.c:[0-9]+'
}

test_works_from_a_folder_with_a_space() {
    mkdir -p "my tools"/{bin,lib}
    cp "$BUILD/bin/stackshake" "my tools/bin"
    cp -r "$BUILD/lib/stackshake" "my tools/lib"
    expect_exit 0 "my tools/bin/stackshake" sites -o r.json -- "$programs/allocations" family
    expect_equal "$(totals calls_malloc)" "1 1 101"
}

test_saves_what_is_left_of_a_table_that_the_program_damaged() {
    local seed
    for seed in {1..40}; do
        expect_exit 0 stackshake sites -o sites.json -- "$programs/scribbler" "$seed"
        expect_json sites.json '(.sites | length > 10) and ([.sites[].stack[]] | max) < (.frames | length)'
    done
}

test_refuses_what_it_cannot_observe() {
    expect_exit 2 stackshake sites -- no-such-program
    expect_match err 'no-such-program: command not found'
    echo 'int main(void) { return 0; }' | cc -static -xc - -o static
    expect_exit 2 stackshake sites -- ./static
    expect_match err 'statically linked'
    echo '#!./static' >script
    expect_exit 2 stackshake sites -- ./script
    expect_match err 'Permission denied'
    chmod +x script
    expect_exit 2 stackshake sites -- ./script
    expect_match err 'agent was not loaded'
    expect_exit 2 stackshake sites -o missing/r.json -- touch ran
    expect_match err 'cannot write missing/r.json'
    [[ ! -e ran ]]
}

test_accepts_a_program_started_through_the_loader() {
    expect_exit 0 stackshake sites -- "$(dynamic_loader)" "$BUILD/tests/agent/hosts/errno_kept"
    expect_match err victim_alloc
}

test_refuses_a_setuid_program() {
    cp "$programs/allocations" setuid
    chown 12345 setuid 2>/dev/null || skip "only root can make another user's file"
    chmod u+s setuid
    expect_exit 2 stackshake sites -- ./setuid family
    expect_match err 'is setuid'
}

run_tests "$@"
