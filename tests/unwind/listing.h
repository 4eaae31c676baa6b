/* objdump's listing of libc, which has hand-written code for every vector extension. */
#pragma once

#include "unit.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One instruction. */
struct listed {
    unsigned long address;
    uint8_t bytes[15];
    size_t length;
    const char *text;
};

/* The code is in groups of one byte, or of four as a little-endian number. */
static inline bool listing_parse_line(char *line, struct listed *listed)
{
    char *at;
    listed->address = strtoul(line, &at, 16);
    if (line[0] != ' ' || *at != ':' || !(listed->text = strchr(at + 2, '\t')))
        return false;
    listed->length = 0;
    for (at += 2; *at != ' ' && at < listed->text; at++) {
        const char *start = at;
        unsigned long group = strtoul(start, &at, 16);
        for (; start < at; start += 2, group >>= 8)
            listed->bytes[listed->length++] = (uint8_t)group;
    }
    return listed->length > 0;
}

/* objdump writes a target as "ADDRESS <symbol>". */
static inline unsigned long listed_target(const struct listed *listed)
{
    const char *end = strstr(listed->text, " <");
    while (end && end[-1] != ' ' && end[-1] != '\t')
        end--;
    return end ? strtoul(end, NULL, 16) : 0;
}

static inline void listing_check_libc(void (*check)(const struct listed *))
{
    Dl_info libc;
    assert_true(dladdr(stdin, &libc));
    setenv("LISTED", libc.dli_fname, 1);
    /* NOLINTNEXTLINE(cert-env33-c): the command is fixed */
    FILE *listing = popen("LC_ALL=C objdump -d --insn-width=15 -j .text \"$LISTED\"", "r");
    assert_non_null(listing);
    char line[1024];
    size_t count = 0;
    for (struct listed listed; fgets(line, sizeof line, listing);) {
        if (listing_parse_line(line, &listed)) {
            check(&listed);
            count++;
        }
    }
    assert_int_equal(pclose(listing), 0);
    assert_true(count > 100000);
}
