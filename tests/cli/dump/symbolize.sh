#!/usr/bin/env bash
# stackshake symbolize, on the crashes of a stripped build.
# shellcheck source=../../agent/dump/subject.sh
source "$SOURCE/tests/agent/dump/subject.sh"

readonly EXAMPLE=$SOURCE/examples/crash_handler.c

# release PROGRAM: leaves a stripped copy in `my (old) app/run`, and its debug file in run.debug.
release() {
    mkdir 'my (old) app'
    objcopy --only-keep-debug "$1" run.debug
    objcopy --strip-all --add-gnu-debuglink=run.debug "$1" 'my (old) app/run'
}

line_of() {
    grep -n "$1" "$2" | cut -d : -f 1
}

expect_example_is_named() {
    expect_match out "#00 pc [0-9a-f]+  .*/run \(count_visit\+[0-9]+\) .*:$(line_of 'the crash \*' "$EXAMPLE") \(BuildId"
    expect_match out "#01 pc [0-9a-f]+  .*/run \(main\+[0-9]+\) .*:$(line_of 'its caller' "$EXAMPLE") \(BuildId"
}

test_output_of_the_example_handler_is_named() {
    release "$BUILD/examples/crash_handler"
    expect_exit 139 'my (old) app/run' 2>/dev/null
    mv err crash.txt
    expect_match crash.txt "BuildId: $(readelf -n run.debug 2>/dev/null | sed -n 's/.*Build ID: //p')"
    expect_exit 0 stackshake symbolize crash.txt
    expect_match err 'no lines: found no debug file for .*/run \(build id'
    expect_exit 0 stackshake symbolize --debug-file run.debug <crash.txt
    expect_example_is_named
    mv run.debug 'my (old) app'
    expect_exit 0 stackshake symbolize crash.txt
    expect_example_is_named
}

test_saved_dump_becomes_what_the_command_prints_with_debug_files() {
    needs_real_kernel "/proc's view of threads"
    release "$PROGRAMS/locks"
    start -- 'my (old) app/run' deadlock
    eventually is_asleep
    quit
    expect_no_match subject.err 'locks\.c'
    mv run.debug 'my (old) app'
    eventually is_asleep
    stackshake dump "$pid" | sed 1,2d >direct
    expect_match direct 'reach_for.*locks\.c.*inlined'
    stackshake symbolize subject.err | tee named | sed 1,2d | diff direct -
    stackshake symbolize named | diff named -

    # As a log on another system keeps it, without its last line break.
    as_logged() { printf '\xef\xbb\xbf%s' "$(LC_ALL=C sed 's/^/Dec 30 app[7]: /; s/$/\r/' "$1")"; }
    as_logged subject.err | stackshake symbolize | cmp - <(as_logged named | tail -c +4)
}

test_file_of_another_build_is_not_used() {
    release "$PROGRAMS/locks"
    start -- 'my (old) app/run' deadlock
    quit
    stop
    cp "$PROGRAMS/locks-O0" 'my (old) app/run'
    expect_exit 0 stackshake symbolize --debug-file "$PROGRAMS/locks-O0" subject.err
    expect_no_match out 'locks\.c'
    expect_match err 'the file there is a different one'
}

test_input_without_frames_is_refused() {
    expect_exit 2 stackshake symbolize <<<'{"pid": 1}'
    expect_match err 'no native frames.*JSON'
    expect_exit 2 stackshake symbolize absent
    expect_exit 2 stackshake symbolize --debug-file "$EXAMPLE" </dev/null
    expect_match err 'not an ELF file'
}

run_tests "$@"
