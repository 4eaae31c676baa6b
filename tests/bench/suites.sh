#!/usr/bin/env bash
# Usage: suites.sh [SUITE...]
# Times `stackshake gc` on the test suites of Debian's packages, by the clock, as a multiple of their
# plain time. Each time is the lesser of two runs. Every run must end without a finding.
set -euo pipefail
# shellcheck source=timing.bash
source "$SOURCE/tests/bench/timing.bash"
# shellcheck source=../debian_source.bash
source "$SOURCE/tests/debian_source.bash"

readonly LAYOUT='%-11s %-8s %8s %12s %10s %10s %9s\n'
readonly PYTHON=/usr/bin/python3

# suite NAME RUNTIME COMMAND...: prints one row, for a command that runs in the current folder.
suite() {
    local plain collections stressed thinned
    least_of 2 "${@:3}"
    plain=$wall
    least_of 2 stackshake gc -- "${@:3}"
    collections=$(grep -aPo '[0-9,]+(?= forced collections)' err)
    stressed=$(grep -aPo '[0-9,]+(?= stressed)' err | tail -n 1)
    thinned=$(grep -aPo '[0-9,]+(?= sites got no collection)' err || echo 0)
    calculate '%f\n' "$wall / $plain" >>"$scratch/multiples"
    # shellcheck disable=SC2059 # the layout is a constant
    printf "$LAYOUT" "$1" "$2" "$(calculate '%.2f s' "$plain")" "$collections" "$stressed" \
        "$thinned" "$(calculate %.1f "$wall / $plain")"
}

time_simplejson() {
    suite simplejson CPython $PYTHON -m unittest discover -s simplejson.tests \
        -t /usr/lib/python3/dist-packages
}

time_bitarray() {
    suite bitarray CPython $PYTHON -c 'import bitarray; exit(not bitarray.test().wasSuccessful())'
}

time_cpython() {
    suite cpython CPython $PYTHON -m unittest test.test_{json,csv,xml_etree_c}
}

# By default the suite collects after each test by itself, which would flatter the multiple.
time_nokogiri() {
    enter_source ruby-nokogiri "$scratch/sources" >/dev/null 2>&1
    NOKOGIRI_TEST_GC_LEVEL=normal suite nokogiri Ruby \
        ruby -Itest -e 'Dir["test/**/test_*.rb"].sort.each { require "./#{_1}" }' -- --seed 1
}

r_suite() {
    cp -r "/usr/share/doc/r-cran-$1/tests" "$1"
    gunzip -r "$1"
    cd "$1"
    suite "$1" R Rscript testthat.R
}

time_jsonlite() { r_suite jsonlite; }
time_fastmap() { r_suite fastmap; }

time_lpeg() {
    enter_source lua-lpeg "$scratch/sources" >/dev/null 2>&1
    suite lpeg Lua lua5.4 test.lua
}

time_cjson() {
    enter_source lua-cjson "$scratch/sources" >/dev/null 2>&1
    cd tests
    perl -X genutf8.pl
    suite cjson Lua lua5.4 test.lua
}

(($#)) || set -- simplejson bitarray cpython nokogiri jsonlite fastmap lpeg cjson
# shellcheck disable=SC2059 # the layout is a constant
printf "$LAYOUT" suite runtime plain collections stressed thinned multiple
for name; do
    ("time_$name")
done
awk '{ sum += log($1) } END { printf "geometric mean %.1f\n", exp(sum / NR) }' multiples
