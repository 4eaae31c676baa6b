# shellcheck shell=bash
# Five real programs at ordinary work, for tests and benchmarks that look inside malloc.
# Each allocates some hundreds of thousands of times for each unit of SCALE (default 1).

# shellcheck disable=SC2034 # for the scripts that source this one
readonly PROGRAMS=(python3 cc1plus clang perl sqlite3)

# program_command NAME: sets the array `command`, which starts that program and no other.
program_command() {
    local inputs=$SOURCE/tests/workloads/programs scale=${SCALE:-1}
    export PYTHONMALLOC=malloc
    case $1 in
    python3) command=(/usr/bin/python3 "$inputs/source_tools.py" "$scale") ;;
    cc1plus)
        command=("$(/usr/bin/g++ -print-prog-name=cc1plus)" -quiet -imultiarch "$(g++ -print-multiarch)"
            -D_GNU_SOURCE "-DSCALE=$scale" -O2 "$inputs/containers.cpp" -o /dev/null)
        ;;
    clang) command=(clang -x c++ "-DSCALE=$scale" -O2 -S "$inputs/containers.cpp" -o /dev/null) ;;
    perl) command=(perl "$inputs/documents.pl" "$scale") ;;
    sqlite3)
        # Some builds would take most small blocks from a pool of their own.
        command=(sqlite3 -lookaside 0 0 :memory: ".parameter set :scale $scale"
            ".read \"$inputs/orders.sql\"")
        ;;
    esac
}
