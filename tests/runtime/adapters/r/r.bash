# shellcheck shell=bash
# Builds against the R under test, which is $RSCRIPT or else Debian's.

# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"

RSCRIPT=${RSCRIPT:-/usr/bin/Rscript}
HERE=$SOURCE/tests/runtime/adapters/r
BARE_R=("$RSCRIPT" --vanilla --default-packages=NULL)
R_INCLUDE=$("${BARE_R[@]}" -e 'cat(R.home("include"))')

build_case() {
    cc -O2 -g -fPIC -shared -I"$R_INCLUDE" "${@:3}" "$1/ext.c" -o "$2/ext.so"
}

case_command() {
    command=("${BARE_R[@]}" "$1/test.R" "$2/ext.so")
}
