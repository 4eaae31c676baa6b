#!/usr/bin/env bash
# The rules that the unwinder learns, against readelf's reading of the same CFI.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

# Prints "ADDRESS CFA FP RA" for each row. A frame entry without instructions has its CIE's row.
rows_of() {
    readelf --debug-dump=frames-interp,no-follow-links --wide "$1" | awk '
        { sub(/ rsp\+/, " sp+"); sub(/ (rbp|x29)\+/, " fp+") }
        function finish() { if (pending) print start, initial[cie]; pending = 0 }
        $4 == "CIE" { finish(); in_cie = 1; cie = $1; next }
        $4 == "FDE" {
            finish(); in_cie = 0; pending = 1; cie = substr($5, 5)
            split(substr($6, 4), range, /\.\./); start = range[1]; next
        }
        $1 == "LOC" { sub(/ (rbp|x29) /, " fp "); delete column; for (i = 1; i <= NF; i++) column[$i] = i; next }
        /^[0-9a-f]+ / && length($1) == 16 {
            gsub(/ \([a-z0-9]+\)/, "")
            fp = "fp" in column ? $column["fp"] : "u"
            ra = "ra" in column && $column["ra"] != "s" ? $column["ra"] : "u"
            row = $2 " " (fp == "u" || fp == "s" ? "c-0" : fp) " " ra
            if (in_cie) initial[cie] = row
            else if ($1 "" < range[2] "") { print $1, row; pending = 0 }
        }
        END { finish() }' | awk '{ row[$1] = $0 } END { for (address in row) print row[address] }'
}

check_library() {
    rows_of "$(gcc -print-file-name="$1")" | "$BUILD/tests/unwind/print_rules" "$1" >rules
    awk -v library="$1" '
        $6 == "general" { general++; next }
        # readelf writes an undefined return address as it writes one that is still in its register.
        $6 == "outermost" ? $4 == "u" && ++outermost < 10 : $2 == "exp" || ($2 == $6 && $3 == $7 && $4 == $8) { same++; next }
        { print "differs:", $0; wrong++ }
        END {
            printf "%s: %d rows agree, %d need the general step, %d differ\n", library, same, general, wrong
            exit wrong || same < 10000 || general > same / 100
        }' rules
}

test_every_row_of_libc_agrees() {
    check_library libc.so.6
}

test_every_row_of_libstdcxx_agrees() {
    check_library libstdc++.so.6
}

run_tests "$@"
