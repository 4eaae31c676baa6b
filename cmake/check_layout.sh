#!/bin/sh
# usage: check_layout.sh PROJECT_FOLDER
# Fails if a folder of the product is overfull, if includes lead from a folder back to it, or if the
# processors' code is not kept apart and alike.
set -eu
cd "$1"
readonly MOST_C_FILES=16 LAYERS="cli agent runtime unwind" # each may include those after it

# shellcheck disable=SC2086 # the layers are separate words
sources() { find $LAYERS examples -name "$1"; }

sources '*.c' | sed 's,/[^/]*$,,' | sort | uniq -c | awk -v most=$MOST_C_FILES '$1 > most {
    print $2 "/ has " $1 " .c files. Split it: a folder holds at most " most "." > "/dev/stderr"
    overfull = 1
} END { exit overfull }'

# shellcheck disable=SC2086 # the layers are separate words
if grep -rn '^#include "\.' $LAYERS >&2; then
    echo "Include these by their path from the project's root." >&2
    exit 1
fi

# shellcheck disable=SC2086 # the layers are separate words
find $LAYERS examples tests -path '*/x86_64/*' -o -path '*/aarch64/*' | awk '
    { is_there[$0] }
    END {
        for (file in is_there) {
            twin = file
            if (!sub("/x86_64/", "/aarch64/", twin)) sub("/aarch64/", "/x86_64/", twin)
            if (!(twin in is_there)) print file " lacks its twin, " twin "." > "/dev/stderr"
            lacking += !(twin in is_there)
        }
        exit lacking > 0
    }'

# Users include the public headers without the build's help, so those have to choose by themselves.
# shellcheck disable=SC2086 # the layers are separate words
if grep -rnE --exclude-dir=include '^ *# *(el)?if.*__(x86_64|aarch64)__' $LAYERS examples tests >&2; then
    echo "Move this code into x86_64/ and aarch64/ folders." >&2
    exit 1
fi

# Prints "FROM TO" for each include, as folders and as top folders. A bare name that is not beside
# the including file is one of the processor's headers, which are found wherever they are.
# A processor's folder counts as part of the one above it.
includes() {
    sources '*.[chS]' | awk -F '"' '
        function parent(path) { sub("/[^/]*$", "", path); return path }
        function folder(path) { sub("(/x86_64|/aarch64)?/[^/]*$", "", path); return path }
        function top(path) { sub("/.*", "", path); return path }
        { is_source[$0]; name = $0; sub(".*/", "", name); if (/x86_64/) of_processor[name] = $0 }
        END {
            for (file in is_source) {
                while ((getline < file) > 0) {
                    if (!/^#include "/ || (parent(file) "/" $2) in is_source) continue
                    target = $2 in of_processor ? of_processor[$2] : $2
                    print folder(file), folder(target)
                    print top(file) "/", top(target) "/"
                }
                close(file)
            }
        }'
}

if ! { includes && echo "$LAYERS" | awk '{ for (i = 1; i < NF; i++) print $i "/", $(i + 1) "/" }'; } |
    tsort >/dev/null; then
    echo "The folders listed above include each other. docs/architecture.md has their order." >&2
    exit 1
fi
