/* The decoder against objdump on real code, and on random words. */
#include "../listing.h"

#include "decoder.h"

static enum instruction_kind listed_kind(const struct listed *listed)
{
    static const struct {
        const char *start;
        enum instruction_kind kind;
    } mnemonics[] = {
        {"\tb\t", INSTRUCTION_JUMP},          {"\tbl\t", INSTRUCTION_CALL},
        {"\tb.", INSTRUCTION_BRANCH},         {"\tcb", INSTRUCTION_BRANCH},
        {"\ttbz", INSTRUCTION_BRANCH},        {"\ttbnz", INSTRUCTION_BRANCH},
        {"\tblr", INSTRUCTION_INDIRECT_CALL}, {"\tadr", INSTRUCTION_ADDRESS},
        {"\tbrk\t", INSTRUCTION_FIXED},       {"\tudf", INSTRUCTION_FIXED},
    };
    for (size_t i = 0; i < sizeof mnemonics / sizeof *mnemonics; i++)
        if (strncmp(listed->text, mnemonics[i].start, strlen(mnemonics[i].start)) == 0)
            return mnemonics[i].kind;
    return listed_target(listed) ? INSTRUCTION_LITERAL : INSTRUCTION_PLAIN;
}

static void check_instruction(const struct listed *listed)
{
    uint32_t word;
    assert_int_equal(listed->length, sizeof word);
    memcpy(&word, listed->bytes, sizeof word);
    struct instruction own = instruction_decode(word, listed->address);
    if (own.kind != listed_kind(listed) || own.target != listed_target(listed))
        fail_msg("%lx has kind %d, target %lx:%s", listed->address, own.kind, own.target,
                 listed->text);
}

static void agrees_with_objdump_on_all_of_libc(void **state)
{
    listing_check_libc(check_instruction);
}

static void moved_instruction_keeps_its_target_or_is_refused(void **state)
{
    const uintptr_t home = 0x7f0000001230;
    unsigned seed = 1, moves = 0, refusals = 0;
    for (int round = 0; round < 100000; round++) {
        uint32_t word = (uint32_t)rand_r(&seed) << 16 ^ (uint32_t)rand_r(&seed);
        struct instruction before = instruction_decode(word, home);
        if (!before.target)
            continue;
        uintptr_t away = home + ((uintptr_t)4 << rand_r(&seed) % 32);
        uint32_t moved = instruction_aim(word, away, before.target);
        refusals += !moved;
        if (!moved)
            continue;
        moves++;
        assert_int_equal(instruction_decode(moved, away).kind, before.kind);
        assert_int_equal(instruction_decode(moved, away).target, before.target);
        assert_int_equal(instruction_aim(moved, home, before.target), word);
    }
    assert_true(moves > 1000 && refusals > 1000);
}

static void jump_reaches_128_mebibytes(void **state)
{
    const uint32_t jump = 0x14000000;
    const uintptr_t home = 1 << 30, reach = 128 << 20;
    assert_int_equal(instruction_aim(jump, home, home + reach - 4), 0x15ffffff);
    assert_int_equal(instruction_aim(jump, home, home - reach), 0x16000000);
    assert_int_equal(instruction_aim(jump, home, home + reach), 0);
    assert_int_equal(instruction_aim(jump, home, home - reach - 4), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_objdump_on_all_of_libc),
        cmocka_unit_test(moved_instruction_keeps_its_target_or_is_refused),
        cmocka_unit_test(jump_reaches_128_mebibytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
