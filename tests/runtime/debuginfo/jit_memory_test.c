/* When any one allocation of the registry fails, the call fails and the list is as it was. */
#include "unit.h"

#include "runtime/debuginfo/jit/description.h"
#include "runtime/debuginfo/jit/jit_registry.h"
#include "toy_machine.h"

#include <errno.h>

enum {
    METHODS = 40 /* enough for a pack to break into several pieces */
};

/* The linker sends the product's allocations here. */
static long allocations_until_failure;

static bool fails_now(void)
{
    return allocations_until_failure > 0 && --allocations_until_failure == 0;
}

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return fails_now() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return fails_now() ? NULL : __real_realloc(block, size);
}

static struct debug_descriptor descriptor = DEBUG_DESCRIPTOR_INITIALIZER;
static uint64_t ids[METHODS];

static void check_list(void)
{
    assert_int_equal(descriptor.seqlock % 2, 0);
    const struct debug_entry *previous = NULL;
    for (const struct debug_entry *entry = descriptor.first; entry; entry = entry->next) {
        assert_ptr_equal(entry->previous, previous);
        assert_int_equal(entry->seqlock % 2, 0);
        assert_memory_equal(entry->file, "\177ELF", 4);
        previous = entry;
    }
}

static uint64_t listed_bytes(void)
{
    uint64_t total = 0;
    for (const struct debug_entry *entry = descriptor.first; entry; entry = entry->next)
        total += entry->file_size;
    return total;
}

static int add(size_t index)
{
    struct shake_debuginfo *info = shake_debuginfo_new();
    shake_debuginfo_method(info, "method", 0x1000 + 64 * index, 32);
    shake_debuginfo_line(info, 0, "file", 1);
    shake_cfi_dex_pc(info, 0, TOY_PRESERVED, 0);
    struct methods methods = {0};
    int error = description_check(info);
    if (!error)
        error = methods_read(&methods, info->log.bytes, info->log.size) ? 0 : ENOMEM;
    if (!error)
        error = jit_registry_add(&info->log, &methods, &ids[index]);
    methods_free(&methods);
    shake_debuginfo_free(info);
    return error;
}

static int pack(size_t unused)
{
    (void)unused;
    return jit_registry_pack();
}

static int remove_one(size_t index)
{
    return jit_registry_remove(ids[index]);
}

/* Fails the first allocation, then the second, until the operation gets through untouched. */
static void fail_each_allocation(int (*operation)(size_t), size_t index)
{
    uint64_t before = listed_bytes();
    for (long nth = 1;; nth++) {
        allocations_until_failure = nth;
        int error = operation(index);
        if (allocations_until_failure > 0) {
            allocations_until_failure = 0;
            assert_int_equal(error, 0);
            assert_true(nth > 1);
            return;
        }
        assert_int_equal(error, ENOMEM);
        assert_int_equal(listed_bytes(), before);
    }
}

static void a_failed_call_changes_nothing(void **state)
{
    (void)state;
    static struct debug_list list = {.descriptor = &descriptor, .notify = check_list};
    jit_registry_start(&list);
    for (size_t i = 0; i < METHODS; i++)
        fail_each_allocation(add, i);
    fail_each_allocation(pack, 0);
    assert_null(descriptor.first->next);
    for (size_t i = 0; i < METHODS; i++)
        fail_each_allocation(remove_one, i);
    assert_null(descriptor.first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_call_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
