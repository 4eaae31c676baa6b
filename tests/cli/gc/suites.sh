# shellcheck shell=bash
# shellcheck disable=SC2016 # jq and RbConfig have variables too
# `stackshake gc` on test suites: their frameworks, sensitive and failing tests, and the verdict.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

readonly SUITES=$SOURCE/tests/cli/gc/suites PYTHON=/usr/bin/python3
readonly MINITEST=(/usr/bin/ruby -I. "$SUITES/minitest.rb" --seed 1)
export PYTHONPATH=.:$SUITES PYTHONDONTWRITEBYTECODE=1 LUA_CPATH='./?.so;;'

# build RUNTIME CASE [CFLAG...]: makes ./ext.so of an adapter's case.
build() {
    local package=$1 headers
    case $1 in
    python) package=python3 ;;
    lua) package=lua5.4 ;;
    r) package=libR ;;
    esac
    read -ra headers < <(pkg-config --cflags "$package")
    cc -O2 -g -fPIC -shared "${headers[@]}" "${@:3}" \
        "$SOURCE/tests/runtime/adapters/$1/cases/$2/ext.c" -o ext.so
}

# expect_framework FUNCTION TEST LINE BROKEN_TEST COMMAND...: a replay at FUNCTION names TEST, and
# with BROKEN set, the run without stress names BROKEN_TEST.
expect_framework() {
    expect_exit 1 stackshake gc --only "$1" -o r.json -- "${@:5}"
    expect_json r.json ".findings[0].test | .name == \"$2\" and .line == $3"
    BROKEN=1 expect_exit 2 stackshake gc -o r.json -- "${@:5}"
    expect_match err "failed without stress: .*$4.*; --ignore-failing"
    expect_json r.json '.verdict | .exit == 2 and (.reason | contains("without any stress"))'
}

test_minitest() {
    build ruby gc-guard
    expect_framework fields FieldTest#test_fields 7 FieldTest#test_broken "${MINITEST[@]}"
}

test_test_unit() {
    build ruby gc-guard
    expect_framework fields FieldTest#test_fields 7 'test_broken\(FieldTest\)' \
        /usr/bin/ruby -I. "$SUITES/test_unit.rb"
}

test_rspec() {
    build ruby gc-guard
    expect_framework fields 'splits rows' 5 'fields is broken' rspec -I. "$SUITES/fields_spec.rb"
}

needs_collections_in_allocations() {
    "$PYTHON" -c 'import sys; sys.exit(sys.version_info >= (3, 12))' || skip "no bug from CPython 3.12"
}

test_unittest() {
    needs_collections_in_allocations
    build python early-track
    expect_framework new_pair PairTest.test_pairs 10 test_broken "$PYTHON" -m unittest test_pairs
}

test_pytest() {
    needs_collections_in_allocations
    build python early-track
    expect_framework new_pair test_pairs 7 test_broken \
        "$PYTHON" -m pytest -p no:cacheprovider "$SUITES/test_functions.py"
}

test_busted() {
    build lua popped-string
    expect_framework describe_spec.lua:5 'has its text' 4 'a label is broken' \
        lua5.4 /usr/bin/busted "$SUITES/describe_spec.lua"
}

test_testthat() {
    build r missing-protect
    cp "$SUITES/test-bounds.R" .
    EXTENSION=$PWD/ext.so expect_framework bounds 'bounds surround' 3 'is broken' Rscript --vanilla \
        -e 'testthat::test_file("test-bounds.R", reporter = "check", stop_on_failure = TRUE)'
}

test_junit() {
    local jdk=/usr/lib/jvm/default-java case=$SOURCE/tests/runtime/adapters/jvm/cases/weak-reference
    local classes=.:/usr/share/java/junit4.jar
    cc -O2 -g -fPIC -shared "-I$jdk/include" "-I$jdk/include/linux" "$case/ext.c" -o libext.so
    "$jdk/bin/javac" -cp "$classes" -d . "$case/WeakReference.java" "$SUITES/LabelTest.java"
    expect_framework "$(<"$case/blamed")" LabelTest.labels 7 'broken\(LabelTest\)' \
        "$jdk/bin/java" -Djava.library.path=. -cp "$classes" org.junit.runner.JUnitCore LabelTest
}

# expect_short_search COMMAND...: its slow test runs without stress, under it, and once to confirm.
expect_short_search() {
    rm -f slow
    SLOW=1 expect_exit 1 stackshake gc --module ext.so -o r.json -- "$@"
    expect_json r.json '.findings[0].lost != null'
    (($(wc -l <slow) <= 3)) || fail "the slow test ran $(wc -l <slow) times"
}

test_the_search_runs_only_the_failed_ruby_test() {
    build ruby gc-guard
    printf '%s\n' "require 'rake/testtask'" \
        "Rake::TestTask.new { |task| task.libs << '.'; task.test_files = ['$SUITES/minitest.rb'] }" >Rakefile
    expect_short_search rake test
}

test_the_search_runs_only_the_failed_test_of_other_ruby_frameworks() {
    [[ ${GEMS:-} ]] || skip "GEMS is not set"
    build ruby gc-guard
    expect_short_search /usr/bin/ruby -I. "$SUITES/test_unit.rb"
    expect_short_search rspec -I. "$SUITES/fields_spec.rb"
}

test_the_search_runs_only_the_failed_python_test() {
    needs_collections_in_allocations
    build python early-track
    expect_short_search "$PYTHON" -m unittest test_pairs
    expect_short_search "$PYTHON" -m pytest -p no:cacheprovider "$SUITES/test_functions.py"
}

test_the_search_runs_only_the_failed_lua_test() {
    build lua popped-string
    expect_short_search lua5.4 /usr/bin/busted "$SUITES/describe_spec.lua"
}

test_a_bug_is_found_beside_sensitive_failing_and_flaky_tests() {
    build ruby gc-guard
    WATCH=1 BROKEN=1 expect_exit 1 stackshake gc --ignore-failing -o r.json -- "${MINITEST[@]}"
    expect_match err '^Finding 1: a String was freed .*, in FieldTest#test_fields \(minitest.rb:7\)$'
    expect_json r.json '.verdict == {exit: 1, reason: "1 finding"} and
        (.findings[0].output | contains("FieldTest#test_"))'
}

test_a_finding_quotes_the_test_that_fails_only_under_stress() {
    build ruby gc-guard
    cat >tap.sh <<'END'
echo 'not ok 1 - always'
seq 20
"$@" >/dev/null 2>&1 || echo 'not ok 2 - fields'
exit 1
END
    expect_exit 1 stackshake gc --ignore-failing -o r.json -- sh tap.sh \
        ruby --disable-gems -I. "$SOURCE/tests/runtime/adapters/ruby/cases/gc-guard/test.rb"
    expect_json r.json '.findings[0].output | startswith("not ok 2 - fields")'
}

test_those_tests_alone_are_listed_and_no_finding() {
    build ruby gc-guard -DFIXED
    WATCH=1 BROKEN=1 expect_exit 0 stackshake gc --ignore-failing -o r.json -- "${MINITEST[@]}"
    expect_match err 'left out: the test FieldTest#test_broken,'
    expect_match err 'left out: the test FieldTest#test_flaky,'
    expect_json r.json '[.sensitive[].name] == ["FieldTest#test_no_collection"] and .verdict.exit == 0'
}

test_a_python_test_that_counts_collections_is_sensitive() {
    build python early-track -DFIXED
    WATCH=1 expect_exit 0 stackshake gc --hits 1 -o r.json -- "$PYTHON" -m unittest test_pairs
    expect_json r.json '[.sensitive[].name] == ["PairTest.test_no_collection"]'
}

test_a_lua_script_that_counts_bytes_is_sensitive_but_its_bug_is_found() {
    build lua popped-string -DFIXED
    expect_exit 0 stackshake gc -- lua5.4 "$SUITES/counts_bytes.lua"
    expect_match err 'sensitive: main chunk \(counts_bytes.lua:5\)'
    build lua popped-string
    expect_exit 1 stackshake gc -- lua5.4 "$SUITES/counts_bytes.lua"
    expect_match err '^Finding 1: a string was freed'
}

# 3,000 lines call one C function, and only then comes the bug's.
test_a_path_is_thinned_alike_in_equal_runs_and_a_later_bug_is_found() {
    local ruby=(/usr/bin/ruby --disable-gems -I. -rext many.rb)
    build ruby missing-mark -DFIXED
    printf 'Tag.make("a")\n%.0s' {1..3000} >many.rb
    expect_exit 0 stackshake gc -o r.json --seen seen -- "${ruby[@]}"
    expect_match err 'thinned, .*: [0-9,]{5,} sites got no collection'
    jq -r '.sites[] | select(.left_out == "thinned") | .id' r.json >thinned
    expect_exit 1 grep -qFf thinned seen
    expect_exit 0 stackshake gc -o again.json -- "${ruby[@]}"
    local stressed='[.sites[] | select(.injections) | [.id, .injections]] | sort'
    expect_equal "$(jq -c "$stressed" again.json)" "$(jq -c "$stressed" r.json)"
    build ruby missing-mark
    echo 'exit Tag.make("b").label == "<b>"' >>many.rb
    expect_exit 1 stackshake gc -- "${ruby[@]}"
}

test_a_failure_before_the_counters_are_read_is_a_finding() {
    build lua finalized-owner
    printf '%s\n' 'local ext = require "ext"' 'local statement = ext.prepare(ext.open("orders"))' \
        'local names = {}' 'assert(ext.name(statement) == "orders")' 'collectgarbage "count"' >test.lua
    expect_exit 1 stackshake gc -- lua5.4 test.lua
    expect_no_match err sensitive
}

# The first time, it waits for ever as a slow command would seem to.
test_a_first_run_that_is_ended_too_early_is_made_again_with_its_whole_budget() {
    skip_under qemu "Python takes longer to start than a budget that ends within a deadlock's 3 s"
    build python early-track -DFIXED
    expect_exit 0 stackshake gc --budget 2.9 -o r.json -- "$PYTHON" -c 'import ext, os, threading, time
time.sleep(0.2)
ext.pair([1, 2])
if not os.path.exists("again"):
    open("again", "w").close()
    threading.Event().wait()'
    expect_match err 'may need more time'
    expect_json r.json '.injections > 0 and .findings == []'
}

test_a_source_replay_outlives_a_rebuild() {
    build lua popped-string
    cp "$SOURCE/tests/runtime/adapters/lua/cases/popped-string/test.lua" .
    expect_exit 1 stackshake gc -o r.json -- lua5.4 test.lua
    build lua popped-string -O0
    expect_exit 2 bash -c "$(jq -r '.findings[0].replay' r.json)"
    expect_exit 1 bash -c "$(jq -r '.findings[0].source_replay' r.json)"
    expect_exit 1 stackshake gc --only ext.c:10 -- lua5.4 test.lua
    expect_exit 2 stackshake gc --only no_such_function -- lua5.4 test.lua
    expect_match err 'no site in scope has a frame'
}

test_the_summary_names_extensions_and_unreached_entry_points() {
    build ruby missing-mark -DFIXED
    expect_exit 0 stackshake gc -o r.json -- /usr/bin/ruby --disable-gems -I. -rext -e 'Tag.make("a")'
    expect_match err 'Ruby: stressed ext.so; '
    expect_match err 'no test reached label$'
    expect_json r.json '.extensions[0] | .unreached == ["label"] and any(.stressed[]; . == "make")'
    expect_exit 0 stackshake gc -- /usr/bin/ruby --disable-gems -rstringio -e 'StringIO.new.puts 1'
    expect_match err 'Ruby: none of your extensions was stressed; '
}

run_tests "$@"
