# shellcheck shell=bash
# The Ruby adapter, on Debian's ruby or on the interpreter that TEST_RUBY names.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"
# shellcheck source=../stuck.bash
source "$SOURCE/tests/runtime/adapters/stuck.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/ruby WORKLOADS=$SOURCE/tests/workloads
readonly RUBY=${TEST_RUBY:-/usr/bin/ruby}
readonly BARE_RUBY=("$RUBY" --disable-gems -I.)
# shellcheck disable=SC2016 # RbConfig expands them
read -r shared headers arch_headers libruby < <("${BARE_RUBY[@]}" -rrbconfig -e \
    'puts RbConfig.expand(+"$(ENABLE_SHARED) $(rubyhdrdir) $(rubyarchhdrdir) $(libdir)/$(LIBRUBY_SO)")')
[[ -f $libruby ]] || libruby=${libruby##*/}
readonly COMPILE=(cc -O2 -g -fPIC -shared "-I$headers" "-I$arch_headers")

build_case() {
    "${COMPILE[@]}" "${@:3}" "$1/ext.c" -o "$2/ext.so"
}

case_command() {
    command=("$RUBY" --disable-gems "-I$2" "$1/test.rb")
}

build_probe() {
    "${COMPILE[@]}" "$HERE/probe.c" -o probe.so
}

# use_case NAME [CFLAG...]: builds ./ext.so.
use_case() {
    build_case "$HERE/cases/$1" . "${@:2}"
}

test_no_false_alarm_on_the_standard_library() {
    [[ ! -v TEST_RUBY ]] || skip "the workload needs the whole of Debian's standard library"
    expect_no_false_alarm "$RUBY" "$WORKLOADS/stdlib.rb"
}

test_no_false_alarm_with_threads_fibers_and_fork() {
    expect_no_false_alarm "$RUBY" "$WORKLOADS/threads.rb"
}

# GEMS names the gems of workloads/gems.rb to try.
test_no_false_alarm_on_gems() {
    local gems
    [[ ! -v TEST_RUBY ]] || skip "the gems are Debian's"
    read -ra gems <<<"${GEMS:-oj}"
    expect_no_false_alarm "$RUBY" "$WORKLOADS/gems.rb" "${gems[@]}"
}

test_disabled_collector_stays_disabled() {
    use_case gc-guard
    expect_exit 2 stackshake gc -- "${BARE_RUBY[@]}" -e 'GC.disable
        count = GC.count
        require "ext"
        fields("a,b")
        print GC.count - count, " ", GC.enable'
    expect_equal "$(<out)" '0 true'
    expect_match err 'nothing was tested'
}

test_runs_minor_and_major_collections_and_compaction() {
    use_case missing-mark -DFIXED
    expect_exit 0 stackshake gc -- "${BARE_RUBY[@]}" -e 'before = GC.stat
        require "ext"
        Tag.make("a").label
        p %i[minor_gc_count major_gc_count compact_count].map { |key| GC.stat(key) > before[key] }'
    expect_equal "$(<out)" '[true, true, true]'
}

test_finalizers_never_run_inside_an_allocation() {
    build_probe
    # shellcheck disable=SC2016 # the variable is Ruby's
    expect_exit 0 stackshake gc -- "${BARE_RUBY[@]}" -e 'require "probe"
        $finalized = 0
        FINALIZER = proc { $finalized += 1 }
        def litter = 50.times { ObjectSpace.define_finalizer(Object.new, FINALIZER) }
        changed = changes_while_allocating?(method(:litter))
        p [changed, $finalized > 0]'
    expect_equal "$(<out)" '[false, true]'
}

test_exception_from_another_thread_is_not_lost_in_a_compaction() {
    use_case missing-mark -DFIXED
    expect_no_false_alarm "${BARE_RUBY[@]}" -e 'require "ext"
        worker = Thread.new { loop { Tag.make("a").label } rescue puts "stopped" }
        Thread.pass until worker.backtrace&.any?(/make|label/)
        worker.raise
        worker.join'
}

test_finds_bug_after_exceptions_through_the_extension() {
    use_case gc-guard
    expect_exit 1 stackshake gc -o results.json -- "${BARE_RUBY[@]}" -e "require 'ext'
        broken = Class.new { def to_s = raise('no text') }.new
        20.times { fields(broken) rescue nil }
        Fiber.new { load '$HERE/cases/gc-guard/test.rb' }.resume"
    expect_blamed results.json fields
}

test_finding_quotes_rubys_reason_for_an_abort() {
    use_case write-barrier
    expect_exit 1 stackshake gc -- "${BARE_RUBY[@]}" "$HERE/cases/write-barrier/test.rb"
    expect_match err '^ +\| \[BUG\] try to mark T_NONE'
}

test_finds_bug_under_rake_test() {
    [[ ! -v TEST_RUBY ]] || skip "this uses Debian's rake"
    mkdir lib test
    build_case "$HERE/cases/gc-guard" lib
    echo 'require "rake/testtask"; Rake::TestTask.new' >Rakefile
    cp "$HERE/cases/gc-guard/test.rb" test/test_fields.rb
    expect_exit 1 stackshake gc -o results.json -- rake test
    expect_blamed results.json fields
}

test_finds_bug_in_a_libruby_that_is_loaded_later() {
    [[ $shared == yes ]] || skip "this Ruby has no shared library"
    use_case gc-guard
    cc "$HERE/host.c" -o host
    expect_exit 1 stackshake gc -o results.json -- ./host "$libruby" "$HERE/cases/gc-guard/test.rb"
    expect_blamed results.json fields
}

test_callbacks_are_thinned_unless_all_is_asked_for() {
    build_probe
    { echo 'require "probe"; call_back do' && printf 'Array.new(1)\n%.0s' {1..1000} && echo end; } >a.rb
    expect_exit 0 stackshake gc -- "${BARE_RUBY[@]}" a.rb
    # A line is one site or two, by Ruby's version. Some lines get a collection, and hundreds none.
    expect_match err '; [0-9]{3} forced collections'
    expect_match err 'in callbacks: (1,)?[0-9]{3} sites got no collection'
    expect_exit 0 stackshake gc --all --hits 1 -- "${BARE_RUBY[@]}" a.rb
    expect_no_match err thinned
}

test_site_has_the_frames_of_the_backtrace_in_call_order() {
    local where
    build_probe
    for where in main thread fiber; do
        expect_site_equals_traceback "${BARE_RUBY[@]}" "$HERE/frames.rb" $where
        expect_call_order sites.json "$PROBED_SITE" probe_stop größe long yield_from_c call_back outer
    done
}

test_dump_has_the_frames_of_the_backtrace_in_call_order() {
    local where
    build_probe
    for where in main thread fiber fork; do
        expect_dump_equals_traceback "${BARE_RUBY[@]}" "$HERE/frames.rb" $where
        expect_call_order dump.json "$PROBED_THREAD" probe_stop größe long yield_from_c call_back outer
        expect_unarmed_dump_equals_traceback "${BARE_RUBY[@]}" "$HERE/frames.rb" $where
        expect_call_order dump.json "$PROBED_THREAD" probe_stop größe long yield_from_c call_back outer
    done
}

test_dump_names_threads_and_finds_a_deadlock_over_mutexes() {
    local seat='stuck at a long and narrow tablé'
    expect_locks_from_everywhere "idle reader
$seat 0, Ruby Mutex, $seat 1, deadlock
$seat 1, Ruby Mutex, $seat 2, deadlock
$seat 2, Ruby Mutex, $seat 0, deadlock" "${BARE_RUBY[@]}" "$HERE/stuck.rb" locks
}

test_dump_shows_who_holds_the_gvl() {
    local expected=$'stuck holder, GVL\nstuck waiter, GVL, stuck holder'
    "$RUBY" -rfiddle -e '' 2>/dev/null || skip "this Ruby has no Fiddle"
    expect_locks_from_agent "$expected" "$RUBY" "$HERE/stuck.rb" gvl
    expect_locks_from_outside "$expected" "$RUBY" "$HERE/stuck.rb" gvl
}

test_sites_counts_each_object_once() {
    expect_exit 0 stackshake sites -o sites.json -- "${BARE_RUBY[@]}" -e '
        def array = []
        def object = Object.new
        1000.times { array; object }'
    local method
    for method in array object; do
        expect_json sites.json ".frames as \$frames | [.sites[]
            | select(any(\$frames[.stack[]]; .function == \"$method\")).hits] | add / 50 | floor == 20"
    done
}

test_code_does_not_take_the_name_of_freed_code() {
    expect_exit 0 stackshake sites -o sites.json -- "${BARE_RUBY[@]}" -e \
        '50.times { |i| eval("[i]", binding, "chunk#{i}"); GC.start }'
    expect_json sites.json '[.frames[].file // "" | select(startswith("chunk"))] | unique | length == 50'
}

test_long_path_keeps_its_end() {
    expect_long_path_keeps_its_end 'Array.new(100)' "${BARE_RUBY[@]}"
}

# build_fake_ruby MAJOR MINOR: a program that holds what the adapter looks for first.
build_fake_ruby() {
    cc -rdynamic -x c - -o fake <<<"const int ruby_api_version[] = {$1, $2, 0};
        int ruby_setup(void) { return 0; }
        int main(void) { return ruby_setup(); }"
}

test_other_version_is_declined_by_name() {
    build_fake_ruby 2 7
    expect_exit 2 stackshake gc -- ./fake
    expect_match err 'Ruby 2.7 is not supported'
}

use_two_bugs() {
    "${COMPILE[@]}" "$HERE/two_bugs.c" -o ext.so
    command=("${BARE_RUBY[@]}" "$HERE/two_bugs.rb")
}

test_going_on_gives_one_finding_for_each_bug() {
    use_two_bugs
    expect_exit 1 stackshake gc --keep-going -o results.json -- "${command[@]}"
    expect_json results.json '[.findings[].lost.holder] | sort == ["farewell", "greeting"]'
    expect_exit 0 stackshake report --format json results.json results.json
    expect_json out '.findings | length == 2'
}

test_a_function_that_ends_in_a_tail_call_is_shown() {
    use_two_bugs
    printf 'function:prepare\n' >suppressions
    expect_exit 1 stackshake gc --suppressions suppressions -- "${command[@]}"
    expect_match err '^Finding 1: a String was freed'
    sed -n '/Made here:/,/^$/p' err >made
    expect_match made '#[0-9]+ +twice at .*two_bugs.c .*\[tail call\]'
}

test_nameless_frames_of_ruby_are_folded_unless_all_are_asked_for() {
    [[ ! -v TEST_RUBY ]] || skip "only Debian's Ruby is sure to be stripped"
    use_case gc-guard
    expect_exit 1 stackshake gc -o results.json -- "${BARE_RUBY[@]}" "$HERE/cases/gc-guard/test.rb"
    expect_match err '\([0-9]+ frames in libruby[^ ]*: .*rb_funcallv\)'
    expect_exit 0 stackshake report --verbose results.json
    expect_match out '#[0-9]+ +rb_funcallv '
    expect_no_match out 'frames in|more frames'
}

test_a_use_of_freed_memory_is_a_finding_of_its_own_kind_and_replays() {
    use_case unchecked-read
    expect_exit 1 stackshake gc -o results.json -- "${BARE_RUBY[@]}" "$HERE/cases/unchecked-read/test.rb"
    expect_json results.json '.findings[0] | .kind == "use" and .stack == .lost.used'
    expect_exit 1 bash -c "$(jq -r '.findings[0].replay' results.json)"
    expect_match out '^ok$'
    expect_match err '^Finding 1: use of freed memory in initials'
}

test_a_broken_rule_replays_merges_and_can_be_suppressed() {
    use_case young-owner
    command=("${BARE_RUBY[@]}" "$HERE/cases/young-owner/test.rb")
    expect_exit 1 stackshake gc -o results.json -- "${command[@]}"
    expect_exit 1 bash -c "$(jq -r '.findings[0].replay' results.json)"
    expect_exit 0 stackshake report --format json results.json results.json
    expect_breach out write-barrier configure
    printf 'function:configure\n' >suppressions
    expect_exit 0 stackshake gc --suppressions suppressions -- "${command[@]}"
    expect_match err 'suppressed: configure stores'
}

case_tests ruby
run_tests "$@"
