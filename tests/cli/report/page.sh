#!/usr/bin/env bash
# The HTML report, in headless Chromium.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

HERE=$SOURCE/tests/cli/report
STORED=$SOURCE/tests/cli/stored/results-1.json

# Leaves what page_probe.js saw on the page of the results file $1 in seen.json.
probe() {
    command -v chromium >/dev/null || skip "chromium is not installed"
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update "--window-size=1280,900")
    ((EUID != 0)) || flags+=(--no-sandbox)
    stackshake report -o page.html "$1"
    printf '<script type="module">%s</script>' "$(cat "$HERE/page_probe.js")" >>page.html
    expect_exit 0 chromium "${flags[@]}" --user-data-dir="$PWD/profile" --dump-dom \
        "file://$PWD/page.html"
    sed -n 's/.*<pre id="seen">\([^<]*\)<.*/\1/p' out | base64 -d >seen.json
    [[ -s seen.json ]] || fail "the page's script failed"
}

test_the_flame_graph_zooms_searches_and_tells_frames_apart() {
    probe "$STORED"
    expect_json seen.json '.finding | test("crash \\(SIGSEGV\\) in fields after a collection in field$")'
    expect_json seen.json '.root | test("1,247 allocations.*5 sites.*4 stressed.*3 failed")'
    expect_json seen.json '[.beforeZoom, .afterZoom, .afterReset] ==
        ["yjit_block", "ruby+0x1130", "yjit_block"]'
    expect_json seen.json '(.rows[0] | test("1,001.*not stressed")) and (.zoomedRows | length) == 4'
    expect_json seen.json '[.matches, .matchesBySites] == ["3 sites, 19.6%", "3 sites, 60.0%"]'
    expect_json seen.json '.colours | .native != .managed and
        map(endswith(",255")) == [true, true, false]'
    expect_json seen.json '.backgrounds[0] != .backgrounds[1]'
}

test_awkward_text_stays_text() {
    jq -f "$HERE/awkward.jq" "$STORED" >awkward.json
    probe awkward.json
    expect_json seen.json '.images == 0 and (.title | startswith("stackshake gc -- ruby"))'
    expect_json seen.json '[.finding, .beforeZoom, .rows[0]] | all(contains("</script><img"))'
}

test_a_hundred_thousand_sites_all_reach_the_graph() {
    awk -v sites=100000 -f "$HERE/many_sites.awk" >big.json
    probe big.json
    expect_json seen.json '(.root | contains("100,000 sites")) and (.rows | length) == 15'
}

run_tests "$@"
