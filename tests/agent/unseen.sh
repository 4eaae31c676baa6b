#!/usr/bin/env bash
# shellcheck disable=SC2016 # the commands under test are shell scripts in single quotes
# What the agent cannot see is named in the summary and in the results, and nothing else is.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"
needs_real_kernel "limits, namespaces, seccomp and vfork"

readonly hosts=$BUILD/tests/agent/hosts programs=$BUILD/tests/agent/programs

# expect_unseen REGEX COMMAND...: the one thing that `sites` does not see.
expect_unseen() {
    expect_exit 0 stackshake sites -o r.json -- "${@:2}"
    expect_match err "^stackshake: $1"
    expect_json r.json '.unseen | length == 1'
    jq -r '.unseen[]' r.json >saved
    expect_match saved "^$1"
}

expect_all_seen() {
    expect_exit 0 stackshake sites -o r.json -- "$@"
    expect_no_match err 'not seen'
    expect_json r.json 'has("unseen") | not'
}

readonly without_agent='not seen: programs that ran without the agent'

test_child_without_the_environment() {
    expect_unseen "$without_agent \(cat, env\)" sh -c 'env -i env; env -i cat /dev/null; cat /dev/null'
}

test_child_of_another_user() {
    local as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${as_nobody[@]}" true || skip "cannot become another user"
    expect_unseen "$without_agent \(true\)" "${as_nobody[@]}" true
}

test_child_in_a_new_pid_namespace() {
    local in_namespace=(unshare --map-root-user --pid --fork --mount-proc)
    "${in_namespace[@]}" true || skip "cannot make a pid namespace"
    expect_unseen "$without_agent \(true\)" "${in_namespace[@]}" true
}

test_program_that_starts_itself_again() {
    expect_unseen "$without_agent \(env\)" env -i env
}

test_each_way_to_start_a_program_is_counted() {
    local way
    for way in execl execvp posix_spawn posix_spawnp fexecve system popen; do
        expect_all_seen "$programs/starter" "$way" /bin/true
        expect_unseen "$without_agent \((true|sh|[0-9]+)\)" "$programs/starter" "$way" /bin/true bare
    done
}

test_failed_starts_scripts_and_the_loader_are_not_reported() {
    echo true >plain
    printf '#!/bin/sh\ntrue\n' >script
    chmod +x plain script
    expect_all_seen sh -c 'env ./plain; ./plain; ./script; env missing; "$0" posix_spawn ./missing
        "$1" /bin/true' "$programs/starter" "$(dynamic_loader)"
}

test_deep_bound_plugin_is_seen_with_libcs_allocator() {
    expect_all_seen "$hosts/deep_bound_plugin"
}

test_deep_bound_plugin_is_reported_with_another_allocator() {
    local jemalloc
    jemalloc=$(gcc -print-file-name=libjemalloc.so.2)
    [[ -f $jemalloc ]] || skip "jemalloc is not installed"
    LD_PRELOAD=$jemalloc expect_unseen \
        'not seen: allocations .* RTLD_DEEPBIND \(deep_bound_plugin.so\)' "$hosts/deep_bound_plugin"
}

test_gc_reports_a_deep_bound_plugin() {
    expect_exit 0 stackshake gc -o r.json -- sh -c '"$0" hits; "$1"' "$programs/collections" \
        "$hosts/deep_bound_plugin"
    expect_match err 'not seen: direct calls into a runtime .*deep_bound_plugin.so'
    expect_json r.json '.unseen | length == 1'
}

test_library_in_a_namespace_of_its_own() {
    expect_unseen 'not seen: allocations .* dlmopen \(libm.so.6\)' "$programs/starter" dlmopen libm.so.6
}

test_thread_in_strict_mode() {
    "$hosts/seccomp_strict" >out || skip "seccomp's strict mode is refused"
    expect_unseen 'not seen: threads .*\(seccomp_strict\)' "$hosts/seccomp_strict"
}

test_process_with_too_little_address_space() {
    expect_unseen 'a process had too little address space' \
        sh -c 'ulimit -v 32768; exec "$0" huge-tree' "$programs/allocations"
}

test_reports_keep_what_was_not_seen() {
    local format
    expect_unseen "$without_agent" env -i true
    mv r.json first.json
    expect_unseen "$without_agent" env -i cat /dev/null
    expect_exit 0 stackshake report -o merged.json first.json r.json first.json
    expect_json merged.json '.unseen | length == 2'
    for format in text html junit; do
        expect_exit 0 stackshake report --format $format merged.json
        expect_match out "$without_agent \(cat\)"
    done
}

run_tests "$@"
