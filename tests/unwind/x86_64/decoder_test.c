/* The decoder against objdump on real code, and on random bytes. */
#include "../listing.h"

#include "decoder.h"

static void check_instruction(const struct listed *listed)
{
    /* To objdump a wait is a prefix, and xbegin's target is no concern of a function's start. */
    if (listed->bytes[0] == 0x9b || strstr(listed->text, "xbegin"))
        return;
    struct instruction own = instruction_decode(listed->bytes, listed->length);
    unsigned long target =
        own.distance_size ? listed->address + own.length + (unsigned long)own.distance : 0;
    bool is_call = own.kind == INSTRUCTION_CALL || own.kind == INSTRUCTION_INDIRECT_CALL;
    if (own.length != listed->length || target != listed_target(listed) ||
        is_call != (strstr(listed->text, "\tcall ") || strstr(listed->text, " call ")))
        fail_msg("%lx has length %u, target %lx:%s", listed->address, own.length, target,
                 listed->text);
}

static void agrees_with_objdump_on_all_of_libc(void **state)
{
    listing_check_libc(check_instruction);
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
