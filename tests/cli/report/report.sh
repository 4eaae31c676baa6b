#!/usr/bin/env bash
# stackshake report: each format, merging, and files that it must refuse.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

STORED=$SOURCE/tests/cli/stored/results-1.json

awkward_results() {
    jq -f "$SOURCE/tests/cli/report/awkward.jq" "$STORED" >awkward.json
}

test_a_stored_file_comes_back_unchanged() {
    expect_exit 0 stackshake report --format json "$STORED"
    expect_equal "$(jq -S . out)" "$(jq -S . "$STORED")"
}

test_text_shows_injections_then_the_crash_then_the_replay() {
    printf '\n\treturn rb_str_new(start, length);\r\n' >ext.c
    expect_exit 0 stackshake report --top 1 "$STORED"
    expect_match out '^1,247 allocations at 5 sites; 4 stressed, 1 left out; 2 findings$'
    expect_match out '1,001 allocations, 40,040 bytes'
    expect_no_match out '200 allocations'
    expect_match out '#1  field at ext.c:2 \[inlined\]'
    expect_match out ' 2 \| return rb_str_new\(start, length\);$'
    expect_match out 'ruby\+0x1130 \[guessed\]'
    expect_equal "$(grep -Eo 'major coll|minor coll|made earlier|crashed here|BUG|--only|tid=' out | xargs)" \
        'major coll minor coll made earlier crashed here BUG --only major coll made earlier tid= --only'
}

test_text_has_colour_only_on_a_terminal_that_wants_it() {
    local command="stackshake report '$STORED'"
    NO_COLOR='' TERM=xterm script -qec "$command" /dev/null >terminal </dev/null
    NO_COLOR=1 TERM=xterm script -qec "$command" /dev/null >declined </dev/null
    expect_exit 0 stackshake report "$STORED"
    expect_match terminal $'\e\\[1;31mFinding 1'
    expect_match declined '^Finding 1'
    expect_no_match declined $'\e'
    expect_no_match out $'\e'
}

test_only_an_interpreters_nameless_frames_are_folded() {
    jq '(.frames | length) as $own | .frames += [{module: "/x/ruby_ext.so", offset: 16}] |
        .sites[3].stack = [0, 4, 4, 4, $own, $own, 3, 4, 4]' "$STORED" >nameless.json
    expect_exit 0 stackshake report --top 1 nameless.json
    expect_match out '#1  \(3 frames in ruby\)$'
    expect_match out '#5  ruby_ext.so\+0x10$'
    expect_match out '#8  ruby\+0x1130'
}

test_a_finding_of_an_unknown_kind_is_kept() {
    jq '.findings[0].kind = "novel"' "$STORED" >later.json
    expect_exit 0 stackshake report later.json
    expect_match out '^Finding 1: novel'
    expect_exit 0 stackshake report --format json later.json
    expect_json out '.findings[0].kind == "novel"'
}

test_every_format_leads_with_the_verdict() {
    jq '.findings = [] | .verdict = {exit: 2, reason: "it is flaky"}' "$STORED" >flaky.json
    expect_exit 0 stackshake report flaky.json "$STORED"
    expect_equal "$(head -n 1 out)" 'Verdict: it is flaky (exit 2)'
    expect_exit 0 stackshake report --format html flaky.json
    expect_no_match out 'No findings'
    expect_exit 0 stackshake report --format junit flaky.json
    expect_match out '<error message="Verdict: it is flaky'
    expect_exit 0 stackshake report --format github flaky.json
    expect_equal "$(<out)" '::error title=stackshake::Verdict: it is flaky (exit 2)'
    expect_exit 0 stackshake report -o flaky.sarif flaky.json
    expect_json flaky.sarif '.runs[0].invocations[0] | .executionSuccessful == false and .exitCode == 2'
    expect_exit 0 stackshake report "$STORED"
    expect_match out '^Verdict not recorded$'
}

test_annotations_stand_at_the_users_line_and_stay_text() {
    jq '(.frames[] | select(.file == "ext.c") | .file) = "a b,%:é.c"' "$STORED" >odd.json
    expect_exit 0 stackshake report --format github odd.json
    expect_match out '^::error file=a b%2C%25%3Aé.c,line=[0-9]+,title=crash'
    expect_equal "$(wc -l <out)" 3
    expect_exit 0 stackshake report --format sarif odd.json
    expect_json out '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri ==
        "a%20b%2C%25%3A%C3%A9.c"'
}

test_quoted_output_loses_its_colours() {
    jq '.findings[0].output = "\u001b[1;31m1 failure\u001b[0m\r\nbye\n"' "$STORED" >colours.json
    expect_exit 0 stackshake report colours.json
    expect_match out '^    \| 1 failure$'
}

test_folded_stacks_start_at_the_outermost_frame_and_add_up() {
    expect_exit 0 stackshake report --format folded "$STORED"
    expect_equal "$(cat out)" 'ruby+0x1130;<main>;fields;field;rb_str_new 40
ruby+0x1130;<main>;fields;rb_str_new 205
ruby+0x1130;<main>;rb_str_new 1
yjit_block;rb_str_new 1001'
}

test_pprof_opens_the_profile() {
    command -v go >/dev/null || skip "go is not installed"
    stackshake report -o profile.pb.gz "$STORED"
    expect_exit 0 go tool pprof -top -lines profile.pb.gz
    expect_match out 'of 1247 total'
    expect_match out ' 240 .* fields ext.c:11$'
    expect_exit 0 go tool pprof -top -sample_index=alloc_space -unit=B profile.pb.gz
    expect_match out 'of 49880B total'
    awkward_results
    stackshake report -o profile.pb.gz awkward.json
    expect_exit 0 go tool pprof -top profile.pb.gz
    expect_match out 'fields</script><img'
}

test_junit_fails_one_test_for_each_finding() {
    stackshake report -o junit.xml "$STORED"
    expect_equal "$(xmllint --xpath 'concat(//testsuite/@tests, count(//testcase),
        //testsuite/@failures, count(//failure), //failure/@type)' junit.xml)" 3322crash
    xmllint --xpath 'string(//failure)' junit.xml >failure
    expect_match failure '<main> at test.rb:4'
    expect_match failure 'stackshake gc --only'
}

test_awkward_text_stays_text() {
    awkward_results
    local format
    for format in text folded junit html json; do
        stackshake report --format $format -o $format awkward.json
    done
    for format in text folded junit html; do
        expect_no_match $format $'\e|\xc2\x9b'
    done
    expect_equal "$(jq -S . json)" "$(jq -S . awkward.json)"
    expect_equal "$(awk -F';' '{ print NF }' folded | xargs)" '5 4 3 2'
    xmllint --xpath 'string(//failure)' junit >failure
    expect_match failure 'fields</script><img src=x .*\]\]>&amp;;\\x0a\\x1b'
    expect_no_match html '<img'
}

test_runs_of_one_command_merge_into_one() {
    jq '.findings |= .[:1] | .injections = 5 | .frames |= reverse
        | (.sites[], .findings[]).stack[] |= 7 - . | del(.sites[4], .sites[2].injections,
        .sites[2].outcome)' "$STORED" >first.json
    jq '.findings |= .[1:] | .injections = 4 | del(.sites[0, 1] | .injections, .outcome)' \
        "$STORED" >second.json
    expect_equal "$(stackshake report first.json second.json)" "$(stackshake report "$STORED")"
}

test_counts_of_different_commands_add_up_and_a_shared_finding_is_listed_once() {
    jq '.command = ["rake"]' "$STORED" >other.json
    stackshake report -o merged.json "$STORED" other.json
    expect_json merged.json '.allocations == 2494 and .sites[0].hits == 80 and
        (.findings | length) == 2 and .other_commands == [["rake"]]'
}

test_a_file_reads_the_same_however_it_was_saved() {
    { printf '\xef\xbb\xbf'; jq -S '.later = {"key": ["]"]}' "$STORED" | sed 's/$/\r/'; } >'é d.json'
    expect_equal "$(stackshake report 'é d.json')" "$(stackshake report <(cat "$STORED"))"
}

expect_refusal() {
    cat >bad.json
    expect_exit 2 stackshake report "$STORED" bad.json
    expect_match err "bad.json.*$1"
    [[ ! -s out ]] || fail "a report was written all the same"
}

test_a_bad_file_is_refused_with_its_cause() {
    : | expect_refusal 'empty'
    head -c 1500 "$STORED" | expect_refusal 'truncated'
    echo 'a,b' | expect_refusal 'not a stackshake results file'
    echo '{"name": "package"}' | expect_refusal 'not a stackshake results file'
    echo '{"format": 2, "sites": {}}' | expect_refusal 'format 2, from a newer stackshake'
    iconv -t UTF-16 "$STORED" | expect_refusal 'UTF-16'
    cat "$STORED" "$STORED" | expect_refusal 'line 20 .* more follows'
    jq '.sites[1].stack = [8]' "$STORED" | expect_refusal '"stack" in sites\[1\]'
    jq '.sites[2].hits = "7"' "$STORED" | expect_refusal '"hits" in sites\[2\] must be an integer'
    jq '.sites += .sites[:1]' "$STORED" | expect_refusal 'unique'
    jq '.id_scheme = 2' "$STORED" | expect_refusal 'schemes 2 and 1'
    expect_exit 2 stackshake report missing.json
    expect_match err 'missing.json: No such file'
}

test_an_existing_file_survives_a_failed_or_killed_write() {
    echo precious >page.html
    # The size limit stands in for a full disk, or with its signal for a kill in mid-write.
    expect_exit 2 bash -c "trap '' XFSZ; ulimit -f 4; stackshake report -o page.html '$STORED'"
    expect_match err 'cannot write page.html: File too large'
    expect_equal "$(echo page.*)" page.html
    expect_exit 153 bash -c "ulimit -c 0 -f 4; stackshake report -o page.html '$STORED'; exit"
    expect_equal "$(cat page.html)" precious
    expect_exit 2 stackshake report -o /dev/full "$STORED"
    expect_match err 'No space left'
}

test_a_link_is_followed_whether_or_not_its_file_exists() {
    ln -s page.html link.html
    for _ in 1 2; do
        stackshake report -o link.html "$STORED"
        [[ -L link.html && -s page.html ]] || fail "the link was replaced"
    done
}

test_standard_output_by_name_is_appended_to() {
    echo earlier >log
    stackshake report -o /dev/stdout "$STORED" >>log
    expect_equal "$(head -n 2 log | xargs)" 'earlier stackshake gc -- ruby test.rb'
}

test_a_report_never_replaces_its_own_results() {
    cp "$STORED" results.json
    expect_exit 2 stackshake report --format html -o ./results.json results.json
    cmp results.json "$STORED"
}

run_tests "$@"
