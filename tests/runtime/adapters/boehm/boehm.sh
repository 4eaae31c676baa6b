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

test_static_libgc_is_declined_by_name() {
    cc -O2 -rdynamic -DFIXED "$SOURCE/examples/word_count.c" -o program -l:libgc.a -lpthread
    expect_exit 2 stackshake gc -- ./program
    expect_match err 'found Boehm GC, but left it alone: it is linked into the program'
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
