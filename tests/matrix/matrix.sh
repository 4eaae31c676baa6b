#!/usr/bin/env bash
# Runs the named rows of rows.txt, or all of them, and ends with a table of their results.
# A row of kind KIND is run by `row_KIND ROW ARGUMENT`, which sets `result` and may set `version`.
set -uo pipefail

: "${BUILD:?is the build folder}" "${SOURCE:?is the project folder}"
readonly HERE=$SOURCE/tests/matrix
readonly CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/stackshake/matrix LOGS=$BUILD/matrix

# install_once ROW ARGUMENT COMMAND...: the command fills the row's folder. The stamp is written
# last, so that an installation which was cut short is made again.
install_once() {
    local stamp=$CACHE/$1/.installed
    [[ -f $stamp && $(<"$stamp") == "$2" ]] && return
    rm -rf "${CACHE:?}/$1"
    "${@:3}" && echo "$2" >"$stamp" && return
    result="NOT INSTALLED"
    return 1
}

from_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is not on PATH. Install it to get $2 from conda-forge." >&2
        return 1
    fi
    micromamba create --yes --quiet --prefix "$CACHE/$1" --override-channels -c conda-forge "$2"
}

# install_package ROW PACKAGE=VERSION
install_package() {
    install_once "$1" "$2" from_conda "$1" "$2" || return
    version=$(jq -r .version "$CACHE/$1/conda-meta/${2%%=*}"-[0-9]*.json)
}

# check COMMAND...
check() {
    if "$@"; then result=passed; else result=FAILED; fi
}

# Runs the tests of the row's adapter on the runtime in the row's folder.
test_adapter() {
    local runtime=${1%%-*} prefix=$CACHE/$1 settings
    case $runtime in
    ruby) settings=("TEST_RUBY=$prefix/bin/ruby") ;;
    # The headers of a new R give an enum a type, which GCC 12 cannot read.
    r) settings=("TEST_RSCRIPT=$prefix/bin/Rscript" CC=clang) ;;
    python) settings=("TEST_PYTHON=$prefix/bin/python") ;;
    lua | luajit) settings=("TEST_LUA=$prefix/bin/$runtime") ;;
    # The compiler takes these from the activation of its environment.
    ocaml) settings=("TEST_OCAMLOPT=$prefix/bin/ocamlopt" "OCAMLLIB=$prefix/lib/ocaml"
        "CONDA_OCAML_MKEXE=cc -Wl,-E") ;;
    node) settings=("TEST_NODE=$prefix/bin/node") ;;
    jvm) settings=("TEST_JDK=$prefix/lib/jvm") ;;
    boehm) settings=("CPATH=$prefix/include" {,LD_}"LIBRARY_PATH=$prefix/lib") ;;
    esac
    local script=("$SOURCE/tests/runtime/adapters/$runtime/$runtime.sh")
    [[ $1 != lua-5.1.* ]] || script=("${script[0]%/*}/older.sh" 5.1)
    check env "${settings[@]}" bash "${script[@]}"
}

row_conda() {
    install_package "$1" "$2" && test_adapter "$1"
}

row_declined() {
    install_package "$1" "$2" || return
    check env "PREFIX=$CACHE/$1" "VERSION=${1#*-}" bash "$HERE/declined.sh" "test_${1%%-*}"
}

row_rebuilt() {
    install_once "$1" "$2" "$HERE/rebuilt_runtime.sh" "$2" "$CACHE/$1" && test_adapter "$1"
}

row_system() {
    check "$HERE/debian_root.sh" "$2"
}

declare -A kinds arguments
rows=()
while read -r row kind argument; do
    rows+=("$row") kinds[$row]=$kind arguments[$row]=$argument
done < <(grep '^[^#]' "$HERE/rows.txt")

for row; do
    [[ ${row:+${kinds[$row]:-}} ]] && continue
    echo "There is no row named '$row'. The rows are: ${rows[*]}" >&2
    exit 2
done
((!$#)) || rows=("$@")

mkdir -p "$CACHE" "$LOGS"
table=(row version kind result "skipped tests") failures=0
for row in "${rows[@]}"; do
    printf '\n== %s\n' "$row"
    version=- result=FAILED
    exec {log}> >(tee "$LOGS/$row.log")
    "row_${kinds[$row]}" "$row" "${arguments[$row]}" </dev/null >&"$log" 2>&1
    exec {log}>&-
    wait $!
    skipped=$(grep -Ec '^skipped |\(Skipped\)$' "$LOGS/$row.log")
    table+=("$row" "$version" "${kinds[$row]}" "$result" "$skipped")
    [[ $result == passed ]] || failures=$((failures + 1))
done
echo
printf '%-15s %-9s %-9s %-14s %s\n' "${table[@]}"
echo "Each row's output is in $LOGS."
((failures == 0))
