# shellcheck shell=bash
# The HotSpot adapter, on Debian's default JDK or on the one in TEST_JDK.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/jvm JDK=${TEST_JDK:-/usr/lib/jvm/default-java}
readonly CLASSES=$BUILD/tests/runtime/adapters/jvm/classes
readonly COMPILE=(cc -O2 -g "-I$JDK/include" "-I$JDK/include/linux")
readonly JAVA=("$JDK/bin/java" --enable-native-access=ALL-UNNAMED -Djava.library.path=. -cp "$CLASSES")

build_case() {
    "${COMPILE[@]}" -fPIC -shared "${@:3}" "$1/ext.c" -o "$2/libext.so"
}

# The build compiles the cases' classes together, so each is named after its folder.
case_command() {
    command=("$JDK/bin/java" "-Djava.library.path=$2" -cp "$CLASSES" "$(basename "$1"/*.java .java)")
}

build_probe() {
    "${COMPILE[@]}" -fPIC -shared "$HERE/probe.c" -o libprobe.so
}

test_no_false_alarm_on_documents() {
    expect_no_false_alarm "${JAVA[@]}" Documents
}

test_no_false_alarm_with_threads() {
    expect_no_false_alarm "${JAVA[@]}" Threads
}

test_arguments_and_exceptions_cross_the_stubs_unharmed() {
    build_probe
    expect_no_false_alarm "${JAVA[@]}" -Xcheck:jni Arguments
    expect_no_match err 'WARNING|Picked up'
}

test_site_ids_do_not_depend_on_the_jit() {
    local flag
    build_probe
    for flag in -Xint -Xbatch; do
        expect_exit 0 stackshake gc --hits 1 -o results.json -- "${JAVA[@]}" $flag Arguments
        # shellcheck disable=SC2016 # the variable is jq's
        jq -r '.frames as $frames | .sites[]
            | select(any($frames[.stack[]]; .function == "Arguments.relay")).id' results.json |
            sort >"ids$flag"
    done
    expect_match ids-Xint .
    expect_equal "$(<ids-Xbatch)" "$(<ids-Xint)"
}

test_finds_bug_in_a_program_that_embeds_the_vm() {
    local link=("-L$JDK/lib/server" "-Wl,-rpath,$JDK/lib/server" -ljvm)
    "${COMPILE[@]}" "$HERE/host.c" "${link[@]}" -o buggy
    "${COMPILE[@]}" -DFIXED "$HERE/host.c" "${link[@]}" -o fixed
    expect_exit 1 stackshake gc -- ./buggy
    expect_no_false_alarm ./fixed
}

test_site_has_the_frames_of_the_stack_trace() {
    build_probe
    expect_site_equals_traceback "${JAVA[@]}" Frames
    expect_call_order sites.json "$PROBED_SITE" probe_stop Frames.halt Frames.inner Frames.run
}

test_dump_has_the_frames_of_the_stack_trace_in_call_order() {
    build_probe
    expect_dump_equals_traceback "${JAVA[@]}" Frames
    expect_call_order dump.json "$PROBED_THREAD" probe_stop Frames.halt Frames.inner \
        Java_Frames_callBack Frames.callBack Frames.run
}

case_tests jvm
run_tests "$@"
