# shellcheck shell=bash
# shellcheck disable=SC2016 # the commands under test are shell scripts in single quotes
# `stackshake gc`: where it collects, what it blames, and what it refuses to blame.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

programs=$BUILD/tests/agent/programs
export PROGRAM=$programs/collections

# The functions whose allocations each finding in r.json blames.
blamed() {
    jq -r '. as $all | [.findings[] | [.sites[] as $id | $all.sites[] | select(.id == $id)
        | [$all.frames[.stack[]] | select(.inlined | not)][0].function] | join("+")] | join(" ")' r.json
}

replay_line() {
    jq -r '.findings[0].replay' r.json
}

# counted STATUS SCRIPT: runs the script under gc, with the number of the run in $run.
counted() {
    : >runs
    expect_exit "$1" stackshake gc -o r.json -- \
        sh -c '"$PROGRAM" hits; echo >>runs; run=$(wc -l <runs); '"$2"
}

test_collects_at_doubling_hits_and_shows_that_run_once() {
    expect_exit 0 stackshake gc --hits 5 -o r.json -- "$PROGRAM" hits
    expect_equal "$(<out)" "1 2 4 8 16 "
    expect_json r.json '.mode == "gc" and .allocations == 40 and .injections == 5'
    expect_match err '5 forced collections; 40 allocations at 1 site; 1 stressed, 0 left out'
    expect_exit 0 stackshake gc --hits 1 -- "$PROGRAM" hits
    expect_equal "$(<out)" "1 "
}

test_only_takes_a_site_or_one_of_its_hits() {
    expect_exit 0 stackshake gc -o r.json -- "$PROGRAM" hits
    local id usual
    id=$(jq -r '.sites[0].id' r.json) usual=$(<out)
    expect_exit 0 stackshake gc --only "$id" -- "$PROGRAM" hits
    expect_equal "$(<out)" "$usual"
    expect_exit 0 stackshake gc --only "$id:32,$id:2:major" -- "$PROGRAM" hits
    expect_equal "$(<out)" "2 32 "
    expect_exit 2 stackshake gc --only 0123456789abcdef -- "$PROGRAM" hits
    expect_match err 'did not reach'
}

test_blames_a_crash_and_replays_it() {
    expect_exit 1 stackshake gc -o r.json -- "$PROGRAM" crash "it's; odd"
    expect_equal "$(blamed)" first_culprit
    expect_json r.json '.findings[0].kind == "crash" and .frames[.findings[0].stack[0]].function == "victim"'
    expect_match err 'lost object may have been made earlier'
    expect_exit 1 sh -c "$(replay_line)"
    expect_match err 'SIGSEGV'
}

test_blames_a_crash_behind_a_wrapper() {
    expect_exit 1 stackshake gc -o r.json -- sh -c '"$PROGRAM" crash || exit 1'
    expect_equal "$(blamed)" first_culprit
    expect_json r.json '.findings[0].kind == "crash"'
}

test_blames_a_hang() {
    expect_exit 1 stackshake gc --timeout 1 -o r.json -- "$PROGRAM" hang
    expect_equal "$(blamed)" first_culprit
    expect_json r.json '.findings[0].kind == "hang"'
    expect_match err '\| .*pause'
}

test_blames_two_collections_that_are_needed_together() {
    expect_exit 1 stackshake gc -o r.json -- "$PROGRAM" needs-two
    expect_equal "$(blamed)" first_culprit+second_culprit
    expect_json r.json '.findings[0].kind == "exit"'
}

test_keep_going_finds_the_next_bug() {
    expect_exit 1 stackshake gc -o r.json -- "$PROGRAM" two-bugs
    expect_equal "$(blamed)" first_culprit
    expect_exit 1 stackshake gc --keep-going -o r.json -- "$PROGRAM" two-bugs
    expect_equal "$(blamed)" "first_culprit second_culprit"
}

test_changed_output_fails_only_on_request() {
    expect_exit 0 stackshake gc -- "$PROGRAM" output
    expect_exit 1 stackshake gc --compare-output -o r.json -- "$PROGRAM" output
    expect_equal "$(blamed)" first_culprit
    expect_match err 'line 2 under stress: +wrong'
    expect_exit 1 sh -c "$(replay_line)"
}

test_output_that_always_changes_is_no_finding() {
    expect_exit 2 stackshake gc --compare-output -- sh -c '"$PROGRAM" recursion; echo $$'
    expect_match err 'printed something else without any stress'
}

test_command_that_passes_runs_once() {
    counted 0 true
    expect_equal "$(wc -l <runs)" 1
}

test_failure_that_does_not_repeat_is_no_finding() {
    counted 0 '[ $run != 1 ]'
    expect_match err 'did not repeat'
    expect_json r.json '.findings == []'
}

test_flaky_command_is_no_finding() {
    local rule
    for rule in '$run = 2' '$((run % 2)) = 0' '$((run % 3)) = 2' '$run = 2 -o $run = 3 -o $run -gt 9'; do
        counted 2 "[ $rule ]"
        expect_match err 'flaky'
        expect_json r.json '.findings == []'
    done
}

test_failure_that_takes_many_collections_is_no_finding() {
    expect_exit 2 stackshake gc -- "$PROGRAM" too-slow
    expect_match err 'fails only after more than 8 collections'
}

test_command_that_fails_by_itself_is_shown() {
    expect_exit 2 stackshake gc -- sh -c 'echo said; echo why >&2; exit 5'
    expect_equal "$(<out)" said
    expect_match err '^why$'
    expect_match err 'exited with status 5 without any stress'
    expect_exit 2 stackshake gc --timeout 0.2 -- sleep 100
    expect_match err 'timed out after 0.2 s without any stress'
}

test_says_why_nothing_was_tested() {
    expect_exit 2 stackshake gc -- true
    expect_match err 'no supported garbage collector'
    expect_exit 2 stackshake gc -- "$PROGRAM" disabled
    expect_match err 'no collection took place'
    expect_exit 2 stackshake gc --module 'other*' -- "$PROGRAM" hits
    expect_match err 'matches --module'
}

test_bad_usage_names_the_flag() {
    local flag
    for flag in --hits=0 --depth=x --timeout=-1 --budget=soon --only=12 --stop --frobnicate; do
        expect_exit 2 stackshake gc "$flag" -- "$PROGRAM" hits
        expect_match err "${flag%=*}"
    done
    expect_exit 2 stackshake gc --
    expect_match err 'no command'
    expect_exit 0 stackshake gc --help
    expect_match out '--keep-going'
}

test_every_run_gets_the_same_input() {
    local script='sum=$(cksum); echo "$sum" >>sums; "$PROGRAM" two-bugs'
    seq 100000 >input
    expect_exit 1 stackshake gc -- sh -c "$script" <input
    seq 100000 | expect_exit 1 stackshake gc -- sh -c "$script"
    (($(wc -l <sums) > 10))
    expect_equal "$(sort -u sums)" "$(cksum <input)"
}

test_input_that_never_ends_is_not_waited_for() {
    mkfifo silent
    expect_exit 0 stackshake gc -- "$PROGRAM" hits <>silent
    expect_exit 0 stackshake gc -- "$PROGRAM" hits < <(yes)
}

test_recursion_is_folded() {
    expect_exit 0 stackshake gc -o r.json -- "$PROGRAM" recursion
    expect_json r.json '.allocations == 201 and (.sites | length) == 2'
}

test_depth_and_module_are_part_of_the_replay() {
    expect_exit 1 stackshake gc --depth 1 --module 'none' --module 'programs/coll*' -o r.json -- \
        "$PROGRAM" needs-two
    expect_json r.json '.sites | length == 3'
    expect_exit 1 sh -c "$(replay_line)"
}

test_mapping_is_part_of_the_replay() {
    local example=$BUILD/examples/dexvm
    printf '%s\n' 'shop.Cart -> demo.List:' '  11:11:void fill():8:8 -> upTo' >mapping
    expect_exit 1 stackshake gc --mapping mapping -o r.json -- \
        "$example/dexvm" --lose-root "$example/list.dex"
    expect_exit 1 sh -c "$(replay_line)"
    expect_match err 'shop.Cart.fill'
}

test_module_leaves_other_stacks_out() {
    expect_exit 0 stackshake gc --module 'libgc_plugin.s?' -- \
        sh -c '"$PROGRAM" hits; "$0/plugin_host" "$0/libgc_plugin.so"' "$programs"
    expect_equal "$(<out)" $'weak: 0, dlsym: 0, new: 0\ncollections: 1'
    expect_match err 'left out: 1 site outside --module'
}

test_budget_ends_the_injections() {
    expect_exit 1 stackshake gc --budget 1000 -- "$PROGRAM" crash
    expect_exit 2 stackshake gc --budget 0.05 -- sh -c 'sleep 0.1; "$PROGRAM" crash'
    expect_match err 'left out: [0-9]+ sites past the budget'
}

test_run_that_outlasts_its_budget_passes_with_what_was_tested() {
    expect_exit 0 stackshake gc --budget 1000 -- \
        sh -c '"$PROGRAM" hits; "$0" expire; "$PROGRAM" crash' "$programs/scribbler"
    expect_match err 'left out: [0-9]+ sites past the budget'
}

test_threads_and_a_forked_child_are_stressed() {
    expect_exit 1 stackshake gc -o r.json -- "$PROGRAM" threads-and-child
    expect_equal "$(blamed)" first_culprit
    expect_json r.json 'all(.sites[]; .injections > 0)'
}

test_longjmp_out_of_a_collection_leaves_the_hook_working() {
    expect_exit 0 stackshake gc -- "$PROGRAM" jumps
    expect_equal "$(<out)" $'jumped\ncollected'
}

test_interrupt_ends_the_children_and_saves_the_results() {
    stackshake gc --timeout 100 -o r.json -- sh -c \
        '"$PROGRAM" hits; sleep 100 & echo $! >child; wait' \
        >out 2>err &
    local tool=$! status=0
    eventually test -s child
    kill -TERM $tool
    wait $tool || status=$?
    expect_equal $status 143
    expect_json r.json '.injections > 0 and all(.sites[]; .outcome != "passed")'
    eventually has_ended "$(<child)"
}

# check_kill SUBCOMMAND TARGET: after SIGKILL to stackshake ("") or to its process group ("-"),
# every process of the hung run ends, however it has moved away, and no other does.
check_kill() {
    local name pid bystander
    sleep 100 &
    bystander=$!
    cat >hang <<'END'
(setsid sh -c 'echo $$ >daemon; exec sleep 100' &)
env -i setsid sh -c 'echo $$ >bare; exec sleep 100' &
timeout 100 sh -c 'echo $$ >group; exec sleep 100' &
echo $$ >command
wait
END
    setsid stackshake "$1" -- sh hang >out 2>err &
    for name in daemon bare group command; do
        eventually test -s $name
    done
    kill -KILL -- "$2$!"
    for name in daemon bare group command; do
        pid=$(<$name)
        eventually has_ended "$pid"
    done
    expect_match "/proc/$bystander/status" '^State:.S'
    kill $bystander
}

test_killing_gc_ends_its_run() { check_kill gc ""; }
test_killing_the_group_of_oom_ends_its_run() { check_kill oom -; }
test_killing_sites_ends_its_run() { check_kill sites ""; }

test_daemon_outlives_a_run_that_ends_by_itself() {
    expect_exit 0 stackshake sites -- sh -c 'sleep 100 >/dev/null 2>&1 & echo $! >daemon'
    expect_match "/proc/$(<daemon)/status" '^State:.[RSD]'
    kill "$(<daemon)"
}

test_quit_shows_a_dump_of_a_run_whose_output_is_hidden() {
    needs_real_kernel "qemu-user shows its own command line in /proc"
    mkfifo go
    env --default-signal=QUIT stackshake gc -- sh -c \
        '"$PROGRAM" hits; [ -e again ] || { : >again; read -r _ <go; }' >out 2>err &
    eventually test -e again
    kill -QUIT $!
    eventually grep -q '^----- end' err
    echo >go
    wait $!
    expect_match err '^Cmd line: sh -c'
}

test_results_that_cannot_be_saved_stop_the_run_before_it_starts() {
    local path
    touch file
    for path in file/r.json missing/r.json . '' - "$(printf %0300d 1)"; do
        expect_exit 2 stackshake gc -o "$path" -- touch ran
        expect_match err 'cannot write|needs a file'
    done
    expect_equal "$(find . -mindepth 1 | sort | xargs)" './err ./file ./out'
}

test_long_work_shows_progress_on_a_terminal_only() {
    local command=(stackshake gc --seen seen --
        sh -c '"$PROGRAM" hits; [ -e again ] || sleep 1.4; touch again')
    TERM=xterm SHELL=$BASH expect_exit 0 script -qec "${command[*]@Q}" /dev/null
    expect_match out 'running the command without stress'
    rm again
    expect_exit 0 "${command[@]}"
    expect_no_match err 'running the command'
}

test_replay_stops_at_the_injection() {
    expect_exit 1 stackshake gc -o r.json -- "$PROGRAM" two-bugs
    local line pid status=0
    line=$(replay_line)
    sh -c "${line/ --only/ --stop --only}" 2>stopped &
    eventually grep -Eqs 'gdb -p [0-9]+' stopped
    pid=$(grep -Eo 'gdb -p [0-9]+' stopped | tr -dc 0-9)
    eventually grep -q 'State:.*stopped' "/proc/$pid/status"
    kill -CONT "$pid"
    wait $! || status=$?
    expect_equal $status 1
}

test_replay_runs_under_gdb() {
    needs_real_kernel "gdb uses ptrace"
    gdb -batch -ex run true 2>&1 | grep -q 'exited normally' || skip "gdb cannot trace here"
    expect_exit 1 stackshake gc -o r.json -- "$PROGRAM" crash
    local line
    line=$(replay_line)
    printf 'backtrace\ncontinue\n' | timeout 100 sh -c "${line/ --only/ --gdb --stop --only}" >out 2>&1
    expect_match out 'SIGTRAP'
    expect_match out '#[0-9]+ .*first_culprit'
    expect_match out 'SIGSEGV'
}

run_tests "$@"
