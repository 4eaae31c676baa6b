/* Properties of the quarantine and of guarded pages, on seeded random sizes. */
#include "unit.h"

#include "runtime/adapters/guarded_pages.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/quarantine.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEED = 11,
    ROUNDS = 20000,
    QUARANTINE_BYTES = 16 << 20,
    GUARDED_BYTES = 32 << 20,
    LARGEST = 64 << 10,
};

#define OUTSIDE_ASAN "qemu-user maps the notes where ASan has no shadow"

static bool arm_trap(void)
{
    return true;
}

struct object_host object_host = {.arm_trap = arm_trap};

static size_t held_bytes, releases;

/* The quarantine hides its pointers from the leak checker. */
static void *volatile all_blocks[ROUNDS + 1];

static size_t random_size(void)
{
    return 1 + (size_t)random() % (random() % 8 ? 200 : LARGEST);
}

static void release(void *block)
{
    assert_int_equal(*(unsigned char *)block, ADAPTER_POISON_BYTE);
    held_bytes -= malloc_usable_size(block);
    releases++;
    free(block);
}

static void *hold(size_t bytes)
{
    static size_t count;
    void *block = malloc(bytes);
    assert_non_null(block);
    all_blocks[count++] = block;
    held_bytes += malloc_usable_size(block);
    quarantine_add(block, malloc_usable_size(block), release);
    return block;
}

static void the_quarantine_keeps_the_newest_blocks_within_its_bound(void **state)
{
    needs_real_kernel(OUTSIDE_ASAN);
    const size_t rounding = 16;
    srandom(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        const unsigned char *block = hold(random_size());
        assert_int_equal(*block, ADAPTER_POISON_BYTE);
        assert_true(held_bytes <= QUARANTINE_BYTES + ROUNDS * rounding);
    }
    assert_true(releases > 0 && held_bytes > QUARANTINE_BYTES / 2);
}

static void a_block_that_is_freed_again_goes_to_the_allocator_first(void **state)
{
    needs_real_kernel(OUTSIDE_ASAN);
    void *block = hold(100), *other = malloc(100);
    size_t before = releases;
    assert_false(quarantine_let_go(other, release));
    assert_true(quarantine_let_go(block, release));
    assert_int_equal(releases, before + 1);
    free(other);
}

static void a_trap_is_unreadable_until_it_is_reopened_and_takes_no_room(void **state)
{
    needs_real_kernel(OUTSIDE_ASAN);
    srandom(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        size_t bytes = random_size();
        unsigned char *block = guarded_block_new(bytes);
        assert_true(guarded_pages_hold(block) && guarded_block_size(block) == bytes);
        assert_false(guarded_page_reopen(block));
        block[0] = block[bytes - 1] = 1;
        quarantine_add(block, bytes, release);
        assert_false(memory_is_readable((uintptr_t)block) ||
                     memory_is_readable((uintptr_t)block + bytes - 1));
        if (round % 100 == 0) {
            assert_true(guarded_page_reopen(block + bytes - 1));
            assert_int_equal(block[bytes - 1], ADAPTER_POISON_BYTE);
        }
    }
}

static void guarded_blocks_are_bounded_and_used_again(void **state)
{
    needs_real_kernel(OUTSIDE_ASAN);
    void *last = NULL;
    size_t count = 0;
    for (void *block; (block = guarded_block_new(page_bytes())); count++)
        last = block;
    assert_int_equal(count, GUARDED_BYTES / page_bytes());
    assert_false(guarded_block_resize(last, page_bytes() + 1));
    guarded_block_free(last);
    assert_ptr_equal(guarded_block_new(1), last);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_quarantine_keeps_the_newest_blocks_within_its_bound),
        cmocka_unit_test(a_block_that_is_freed_again_goes_to_the_allocator_first),
        cmocka_unit_test(a_trap_is_unreadable_until_it_is_reopened_and_takes_no_room),
        cmocka_unit_test(guarded_blocks_are_bounded_and_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
