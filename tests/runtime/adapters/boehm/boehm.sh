# shellcheck shell=bash
# The Boehm GC adapter: its cases, the ways libgc gets into a program, and real clients.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"

programs=$BUILD/tests/agent/programs

build_case() {
    cc -O2 -g "${@:3}" "$1/main.c" -o "$2/main" -lgc
}

case_command() {
    command=("$2/main")
}

case_tests boehm

test_replay_fails_every_time() {
    prepare_case "$SOURCE/tests/runtime/adapters/boehm/cases/malloc-holder"
    expect_exit 1 stackshake gc -o results.json -- "${command[@]}"
    for _ in {1..10}; do
        expect_exit 1 sh -c "$(jq -r '.findings[0].replay' results.json)"
    done
}

test_demo_finds_its_bug() {
    mkdir build
    ln -s "$BUILD/bin" build/bin
    expect_exit 0 "$SOURCE/examples/demo.sh" build
    expect_match out '#0 +count_word at .*word_count.c'
}

test_debug_allocators_count_once() {
    prepare_case "$SOURCE/tests/runtime/adapters/boehm/cases/malloc-holder" -DFIXED -DGC_DEBUG
    expect_exit 0 stackshake gc -o results.json -- "${command[@]}"
    expect_json results.json '[.sites[].hits] | sort == [1, 64, 500]'
}

test_free_lists_hide_no_allocation() {
    expect_exit 0 stackshake gc -o results.json -- "$programs/collections" lists
    expect_json results.json '.allocations == 100'
}

test_library_that_comes_and_goes_is_stressed_each_time() {
    local plugin=$programs/libgc_plugin.so
    GC_MARKERS=1 expect_exit 0 stackshake gc -- "$programs/plugin_host" "$plugin" "$plugin"
    expect_equal "$(grep -c 'collections: 1' out)" 2
}

test_finds_bug_with_libgc_linked_into_the_program() {
    local file=$SOURCE/tests/runtime/adapters/boehm/cases/malloc-holder/main.c flags
    for flags in -pie -no-pie "-rdynamic -s" -DGC_DEBUG; do
        # shellcheck disable=SC2086 # there may be two
        cc -O2 $flags -DFIXED "$file" -o fixed -l:libgc.a -lpthread
        expect_exit 0 stackshake gc -o results.json -- ./fixed
        expect_json results.json '[.sites[].hits] | sort == [1, 64, 500]'
        expect_match err 'Boehm GC: it calls its own functions directly'
    done
    cc -O2 "$file" -o program -l:libgc.a -lpthread
    expect_exit 1 stackshake gc -- ./program
}

test_function_that_cannot_be_hooked_is_said() {
    cc -O2 -fcf-protection=none "$SOURCE/tests/runtime/adapters/boehm/unhookable.c" -o program \
        -l:libgc.a -lpthread
    expect_exit 0 stackshake gc -o results.json -- ./program
    expect_match err 'Boehm GC: some of its functions could not be hooked'
    expect_json results.json '.injections == 1 and any(.unseen[]; test("could not be hooked"))'
}

test_manual_collection_is_left_to_the_program() {
    "$programs/collections" manual >/dev/null || (($? != SKIPPED)) || skip "this libgc has no such switch"
    expect_exit 0 stackshake gc -o results.json -- "$programs/collections" manual
    expect_equal "$(<out)" '0 1'
}

# The others only have such a word in their names.
test_every_allocator_that_libgc_exports_is_hooked() {
    nm -D --defined-only --format=just-symbols "$(cc -print-file-name=libgc.so)" |
        grep -E '^GC_.*((m|c|re)alloc|memalign|(str|strn|wcs)dup)' | grep -v '^GC_init_' >exported
    expect_match exported '^GC_posix_memalign$'
    nm -D --defined-only --format=just-symbols "$AGENT" >hooked
    expect_equal "$(grep -vxFf hooked exported)" ''
}

test_aligned_allocation_counts_once() {
    expect_exit 0 stackshake gc -o results.json -- "$programs/collections" aligned
    expect_json results.json '[.sites[].bytes] == [4242]'
}

# expect_unchanged COMMAND...
expect_unchanged() {
    "$@" >alone
    expect_exit 0 stackshake gc --hits 1 -o results.json -- "$@"
    cmp out alone
    expect_json results.json '.injections > 100'
}

test_w3m_passes() {
    "$SOURCE/tests/workloads/page.sh" 20 >page.html
    expect_unchanged w3m -dump -T text/html page.html
}

test_guile_passes() {
    expect_unchanged guile-3.0 -c '(display (sort (map number->string (iota 50)) string<?))'
}

run_tests "$@"
