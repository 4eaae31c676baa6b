# shellcheck shell=bash
# The HotSpot adapter, on Debian's default JDK or on the one in TEST_JDK.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"
# shellcheck source=../stuck.bash
source "$SOURCE/tests/runtime/adapters/stuck.bash"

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

test_arguments_and_exceptions_cross_the_thunks_unharmed() {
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

# build_host OUT CFLAG...
build_host() {
    "${COMPILE[@]}" "$HERE/host.c" "${@:2}" "-L$JDK/lib/server" "-Wl,-rpath,$JDK/lib/server" -ljvm -o "$1"
}

test_finds_bug_in_a_program_that_embeds_the_vm() {
    local binding
    for binding in lazy now; do
        build_host buggy -Wl,-z,$binding
        build_host fixed -Wl,-z,$binding -DFIXED
        expect_exit 1 stackshake gc -- ./buggy
        expect_no_false_alarm ./fixed
        expect_no_match err untested
    done
}

# -Bsymbolic-functions only removes a library's relocations to itself, so it changes nothing here.
test_interposed_functions_are_called_from_outside_libjvm() {
    readelf --relocs --wide "$JDK/lib/server/libjvm.so" >libjvm
    readelf --relocs --wide "$JDK/lib/libjava.so" >libjava
    expect_match libjvm ' malloc'
    expect_no_match libjvm ' (JVM_FindLoadedClass|JNI_CreateJavaVM)'
    expect_match libjava ' JVM_FindLoadedClass'
}

test_vm_that_is_linked_into_the_program_is_declined() {
    cc -rdynamic -x c - -o fake <<<'void *gHotSpotVMStructs;
        void JVM_FindLoadedClass(void) {}
        int main(void) {}'
    expect_exit 2 stackshake gc -- ./fake
    expect_match err 'this Java VM is linked into the program'
}

test_jdk_16_is_declined_by_name_and_a_newer_one_is_untested() {
    build_host host -DFIXED -fPIC "$HERE/other_release.c"
    RELEASE=16 expect_exit 2 stackshake gc -- ./host
    expect_match err 'JDK 16 is not supported'
    RELEASE=99 expect_no_false_alarm ./host
    expect_match err 'HotSpot: this JDK is untested'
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

test_dump_names_threads_and_finds_a_deadlock_over_monitors() {
    local seat='stuck at the table'
    needs_real_kernel ptrace
    start -- "${JAVA[@]}" Stuck
    eventually shows_locks "idle waiter
$seat 0, Java monitor, $seat 1, deadlock
$seat 1, Java monitor, $seat 2, deadlock
$seat 2, Java monitor, $seat 0, deadlock
stuck behind, Java monitor, $seat 0" --managed "$pid"
    kill -STOP "$pid"
    eventually grep -q '^State:.T' "/proc/$pid/status"
    expect_exit 0 stackshake dump --managed "$pid"
    expect_match out '^HotSpot: its frames are not shown: it cannot be read from outside'
}

case_tests jvm
run_tests "$@"
