# `stackshake dex lines` and `sizes`, and the kinds of file that every dex action reads.
# shellcheck shell=bash source=../../check.sh
source "$SOURCE/tests/check.sh"
SAMPLES=$BUILD/tests/runtime/dex

# The pc and line of each position that dexdump prints, but only the last one at a pc.
dexdump_positions() {
    dexdump -d "$1" | LC_ALL=C grep -aE '^ +(positions +:|0x[0-9a-f]+ line=)' |
        perl -ne '($pc, $line) = /0x(\w+) line=(\d+)/;
            print $held if !defined $pc || $pc ne $held_pc;
            ($held_pc, $held) = defined $pc ? ($pc, hex($pc) . "\t$line\n") : ("", "");
            END { print $held }'
}

sum_column() {
    awk -F '\t' -v column="$1" '{ sum += $column } END { print sum }' out
}

# section_size FILE TYPE: the distance from that section's start in the map list to the next one's.
section_size() {
    local map
    map=$(od -An -tu4 -j52 -N4 "$1")
    od -An -tu4 -w12 -v -j$((map + 4)) "$1" |
        awk -v type=$(($2)) 'start { print $3 - start; exit } $1 == type { start = $3 }'
}

damage() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_lines_are_those_of_the_source() {
    expect_exit 0 stackshake dex lines "$SAMPLES/sample.dex"
    diff out - <<'END'
Lsample/Lines;->brief()V	0	5
Lsample/Lines;->endsInTable(I)V	0	20
Lsample/Lines;->endsInTable(I)V	3	21
Lsample/Lines;->grüße(J[Ljava/lang/String;)V	0	30
Lsample/Lines;->grüße(J[Ljava/lang/String;)V	3	31
Lsample/Lines;->twoLinesAtOnePc(I)I	0	11
Lsample/Lines;->twoLinesAtOnePc(I)I	3	400
Lsample/Lines;->twoLinesAtOnePc(I)I	4	12
END
    diff <(cut -f2,3 out) <(dexdump_positions "$SAMPLES/sample.dex")
}

test_a_shared_item_ends_at_each_methods_last_instruction() {
    expect_exit 0 stackshake dex lines "$SAMPLES/shared.dex"
    expect_equal "$(grep brief out | cut -f2,3 | xargs)" "0 1"
    expect_equal "$(grep endsInTable out | cut -f2,3 | xargs)" "0 1 1 2 2 3 3 4 4 5"
    expect_equal "$(grep -c twoLines out)" 5
}

test_lines_of_the_corpus_agree_with_dexdump() {
    [[ -d $CORPUS/register-maps ]] || skip "STACKSHAKE_CORPUS names no corpus"
    for file in "$CORPUS"/register-maps/*.dex; do
        expect_exit 0 stackshake dex lines "$file"
        cmp <(cut -f2,3 out) <(dexdump_positions "$file")
        stackshake dex lines "${file%.dex}.odex" | cmp - out
    done
}

test_sizes_add_up_to_the_sections() {
    expect_exit 0 stackshake dex sizes "$SAMPLES/sample.dex"
    expect_match out $'^Lsample/Lines;->brief\\(\\)V\t18\t4\t22$'
    expect_match out $'withoutCode\\(\\)V\t0\t0\t0$'
    # Up to three bytes of padding follow a section, and each code item.
    expect_equal $((($(sum_column 3) + 3) / 4)) $((($(section_size "$SAMPLES/sample.dex" 0x2003) + 3) / 4))
    expect_equal "$(awk -F '\t' '{ sum += int(($2 + 3) / 4) } END { print sum }' out)" \
        $((($(section_size "$SAMPLES/sample.dex" 0x2001) + 3) / 4))
}

test_sizes_split_a_shared_item() {
    expect_exit 0 stackshake dex sizes "$SAMPLES/shared.dex"
    expect_equal "$(sum_column 3)" $(($(stat -c %s "$SAMPLES/shared.dex") - $(stat -c %s "$SAMPLES/sample.dex")))
    expect_equal "$(cut -f3 out | sort -nu | xargs)" "0 77 78"
}

test_every_kind_of_file_gives_the_same_rows() {
    stackshake dex lines "$SAMPLES/sample.dex" >expected
    cp "$SAMPLES/sample.dex" classes.dex
    zip -q0 "störed file.jar" classes.dex
    for file in "$SAMPLES/container.dex" "$SAMPLES/sample.odex" "störed file.jar" <(cat classes.dex); do
        stackshake dex lines "$file" | cmp - expected
    done
    for version in 035 037 038 039 040; do
        damage classes.dex 4 $version
        stackshake dex lines classes.dex | cmp - expected
    done
}

test_an_archive_is_read_in_androids_order() {
    cp "$SAMPLES/sample.dex" classes.dex
    cp "$SAMPLES/shared.dex" classes2.dex
    cp classes.dex unrelated.dex
    zip -q app.apk classes2.dex unrelated.dex classes.dex
    expect_exit 0 stackshake dex lines app.apk
    cat <(stackshake dex lines classes.dex) <(stackshake dex lines classes2.dex) | cmp - out

    expect_exit 2 stackshake dex lines <(cat app.apk)
    expect_match err 'from a pipe'
    damage app.apk 200 xxxx
    expect_exit 2 stackshake dex lines app.apk
    expect_match err 'app.apk!classes2.dex: the data at offset [0-9]+ '
    zip -q other.jar unrelated.dex
    expect_exit 2 stackshake dex lines other.jar
    expect_match err 'no classes.dex'
}

test_damage_is_reported_with_its_offset() {
    head -c 500 "$SAMPLES/sample.dex" >short.dex
    expect_exit 2 stackshake dex lines short.dex
    expect_match err 'short.dex: at offset 500 .*shorter'
    : >empty.dex
    expect_exit 2 stackshake dex sizes empty.dex
    expect_match err 'at offset 0 .*not a DEX file'

    local offset bytes reason
    while read -r offset bytes reason; do
        cp "$SAMPLES/sample.dex" bad.dex
        damage bad.dex "$offset" "$bytes"
        expect_exit 2 stackshake dex maps bad.dex
        expect_match err "bad.dex: at offset $reason"
    done <<'END'
4 042 4 .*version
63 \xff 56 .*table
115 \xff 112 .*string
20 damage 8 .*checksum
END
}

test_bad_usage_and_full_disks_are_errors() {
    expect_exit 2 stackshake dex
    expect_exit 2 stackshake dex list file
    expect_exit 2 stackshake dex lines a b
    expect_exit 2 stackshake dex lines missing.dex
    expect_match err 'missing.dex.*No such file'
    expect_exit 0 stackshake dex maps --help
    expect_match out --stats
    # shellcheck disable=SC2016 # the inner shell expands it
    expect_exit 2 bash -c 'stackshake dex lines "$0" >/dev/full' "$SAMPLES/sample.dex"
}

run_tests "$@"
