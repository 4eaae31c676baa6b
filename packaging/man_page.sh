#!/bin/sh
# usage: man_page.sh STACKSHAKE TEMPLATE OUTPUT
# Writes the man page. Its subcommands and options come from --help, so they are always current.
set -eu
stackshake=$1

# Turns one subcommand's help into roff.
help_to_roff() {
    sed -e 's/\\/\\e/g; s/-/\\-/g; s/…/.../g' | awk '
        /^(Usage|[A-Za-z ]*Options):$/ || /\\-\\-help / { next }
        /^$/ { paragraph = 1; next }
        sub(/^(usage:)? +stackshake /, "stackshake ") { print ".PP\n\\fB" $0 "\\fR"; next }
        sub(/^  \\-/, "\\-") {
            match($0, /  +/)
            print ".TP\n\\fB" substr($0, 1, RSTART - 1) "\\fR\n\\&" substr($0, RSTART + RLENGTH)
            next
        }
        sub(/^ +/, "") { print ".RS\n\\&" $0 "\n.RE"; next }
        { print (paragraph ? ".PP\n" : "") "\\&" $0; paragraph = 0 }'
}

{
    sed "/^@SUBCOMMANDS@\$/,\$d; s/@VERSION@/$("$stackshake" --version)/" "$2"
    for subcommand in $("$stackshake" --help | awk '/^  [a-z]/ { print $1 }'); do
        echo ".SS $subcommand"
        "$stackshake" "$subcommand" --help | help_to_roff
    done
    sed '1,/^@SUBCOMMANDS@$/d' "$2"
} >"$3"
