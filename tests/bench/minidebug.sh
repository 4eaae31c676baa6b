#!/usr/bin/env bash
# The size of .gnu_debugdata and the time to make it, beside the recipe in gdb's manual (nm, comm,
# objcopy, strip and xz). The recipe is given the symbols that we embed: it also keeps weak
# functions, and leaves out variables. MINIDEBUG_FILES names other unstripped files to measure.
set -euo pipefail
export LC_ALL=C

java=$(dirname "$(readlink -f "$(command -v java)")")/..
read -ra files <<<"${MINIDEBUG_FILES:-$java/lib/server/libjvm.so $(gcc -print-file-name=libasan.so) \
$(command -v python3.11d)}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

recipe() {
    nm -D "$1" --format=posix --defined-only --without-symbol-versions | cut -d ' ' -f 1 |
        sort >exported
    nm "$1" --format=posix --defined-only | awk '$2 ~ /^[TtWi]$/ { print $1 }' | sort >functions
    comm -13 exported functions >kept
    objcopy --only-keep-debug "$1" debug
    objcopy -S --remove-section .gdb_index --remove-section .comment --keep-symbols=kept debug mini
    strip --strip-all -R .comment "$1" -o stripped
    xz -f mini
    objcopy --add-section .gnu_debugdata=mini.xz stripped theirs
}

section_size() {
    size -A "$1" | awk '$1 == ".gnu_debugdata" { print $2 }'
}

milliseconds() {
    local start=${EPOCHREALTIME/./}
    "$@" 2>log || { cat log >&2 && return 1; }
    echo $(((${EPOCHREALTIME/./} - start) / 1000))
}

printf '%-12s %8s %9s %9s %7s %6s %12s %13s\n' \
    file 'input MB' recipe ours size time 'of stripped' 'with --lines'
for file in "${files[@]}"; do
    their_time=$(milliseconds recipe "$file")
    our_time=$(milliseconds "$BUILD/bin/stackshake" minidebug "$file" -o ours)
    "$BUILD/bin/stackshake" minidebug --lines "$file" -o lines 2>log
    echo "${file##*/} $(stat -L -c %s "$file" stripped | xargs) $(section_size theirs)" \
        "$(section_size ours) $(section_size lines) $their_time $our_time"
done | awk '{
    printf "%-12s %8.1f %9d %9d %6.2fx %5.2fx %11.1f%% %13s\n", $1, $2 / 1e6, $4, $5, $5 / $4,
        $8 / $7, 100 * $5 / $3, $6 == $5 ? "no lines" : sprintf("%.1f%%", 100 * $6 / $3)
}'
echo "Android's compiler: 3.5% of the stripped size, and 11% for line tables"
