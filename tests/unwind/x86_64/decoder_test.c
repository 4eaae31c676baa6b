/* The decoder against objdump on real code, and on random bytes. */
#include "unit.h"

#include "decoder.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One line of objdump's listing. */
struct listed {
    unsigned long address;
    uint8_t bytes[15];
    size_t length;
    const char *text;
};

static bool parse_line(char *line, struct listed *listed)
{
    char *at;
    listed->address = strtoul(line, &at, 16);
    if (line[0] != ' ' || *at != ':' || !(listed->text = strchr(at + 2, '\t')))
        return false;
    listed->length = 0;
    for (at += 2; *at != ' ' && at < listed->text; at++)
        listed->bytes[listed->length++] = (uint8_t)strtoul(at, &at, 16);
    return listed->length > 0;
}

/* objdump writes a target as "ADDRESS <symbol>". */
static unsigned long listed_target(const char *text)
{
    const char *end = strstr(text, " <");
    while (end && end[-1] != ' ')
        end--;
    return end ? strtoul(end, NULL, 16) : 0;
}

static void check_instruction(const struct listed *listed)
{
    /* To objdump a wait is a prefix, and xbegin's target is no concern of a function's start. */
    if (listed->bytes[0] == 0x9b || strstr(listed->text, "xbegin"))
        return;
    struct instruction own = instruction_decode(listed->bytes, listed->length);
    unsigned long target =
        own.distance_size ? listed->address + own.length + (unsigned long)own.distance : 0;
    bool is_call = own.kind == INSTRUCTION_CALL || own.kind == INSTRUCTION_INDIRECT_CALL;
    if (own.length != listed->length || target != listed_target(listed->text) ||
        is_call != (strstr(listed->text, "\tcall ") || strstr(listed->text, " call ")))
        fail_msg("%lx has length %u, target %lx:%s", listed->address, own.length, target,
                 listed->text);
}

/* libc has hand-written code for every vector extension. */
static void agrees_with_objdump_on_all_of_libc(void **state)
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
        if (parse_line(line, &listed)) {
            check_instruction(&listed);
            count++;
        }
    }
    assert_int_equal(pclose(listing), 0);
    assert_true(count > 100000);
}

static struct instruction decode_exact_copy(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size);
    memcpy(copy, bytes, size);
    struct instruction instruction = instruction_decode(copy, size);
    free(copy);
    return instruction;
}

static void needs_all_of_an_instruction_and_nothing_after_it(void **state)
{
    unsigned seed = 1;
    for (int round = 0; round < 100000; round++) {
        uint8_t bytes[20];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)rand_r(&seed);
        struct instruction whole = decode_exact_copy(bytes, sizeof bytes);
        if (whole.kind == INSTRUCTION_INVALID)
            continue;
        assert_in_range(whole.length, 1, 15);
        assert_true(whole.distance_at + whole.distance_size <= whole.length);
        assert_int_equal(decode_exact_copy(bytes, whole.length).length, whole.length);
        assert_int_equal(instruction_decode(bytes, whole.length - 1U).kind, INSTRUCTION_INVALID);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_objdump_on_all_of_libc),
        cmocka_unit_test(needs_all_of_an_instruction_and_nothing_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
