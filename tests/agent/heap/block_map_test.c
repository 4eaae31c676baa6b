/* Properties of the block map, on seeded random work beside a plain array. No address is read. */
#include "unit.h"

#include "agent/heap/block_map.h"
#include "unwind/base/pages.h"
#include "unwind/base/registers.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    SEED = 21,
    PLACES = 1 << 16,
    ROUNDS = 4 * PLACES,
    THREADS = 4,
    MEGABYTE = 1 << 20,
};

struct model {
    enum block_heap heap;
    uintptr_t start, stride;
    unsigned seed;
    size_t faults;
    struct block blocks[PLACES];
};

static bool blocks_equal(struct block a, struct block b)
{
    return a.label == b.label && a.bytes == b.bytes;
}

static void *churn(void *argument)
{
    struct model *model = argument;
    for (int round = 0; round < ROUNDS; round++) {
        size_t place = (size_t)rand_r(&model->seed) % PLACES;
        uintptr_t address = model->start + place * model->stride;
        struct block *block = &model->blocks[place];
        if (block->label || round % 4 == 0) {
            model->faults += !blocks_equal(block_map_remove(model->heap, address), *block);
            *block = (struct block){0};
        } else {
            *block = (struct block){(size_t)rand_r(&model->seed) % (model->stride + 1),
                                    1 + (uint32_t)rand_r(&model->seed) % (BLOCK_LABELS - 1)};
            model->faults += !block_map_add(model->heap, address, *block);
        }
    }
    return NULL;
}

static void empty(struct model *model)
{
    for (size_t i = 0; i < PLACES; i++)
        assert_true(blocks_equal(block_map_remove(model->heap, model->start + i * model->stride),
                                 model->blocks[i]));
    assert_int_equal(model->faults, 0);
}

static struct model *model_new(enum block_heap heap, uintptr_t start, uintptr_t stride)
{
    struct model *model = test_calloc(1, sizeof *model);
    model->heap = heap;
    model->start = start;
    model->stride = stride;
    model->seed = SEED + (unsigned)(start + stride + heap);
    return model;
}

static void blocks_of_any_size_come_back_as_they_went_in(void **state)
{
    static const uintptr_t strides[] = {4, 48, 4096 + 16, 3 * MEGABYTE + 8};
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        struct model *model = model_new(HEAP_OF_MALLOC, MEGABYTE, strides[i]);
        churn(model);
        empty(model);
        test_free(model);
    }
}

/* Neighbours go to different threads, and each address is used in both heaps. */
static void threads_lose_nothing_in_one_table(void **state)
{
    struct model *models[THREADS];
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        models[i] = model_new(i % BLOCK_HEAPS, ((uintptr_t)1 << 46) + i / BLOCK_HEAPS * 16, 32);
        assert_int_equal(pthread_create(&threads[i], NULL, churn, models[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (unsigned i = 0; i < THREADS; i++) {
        empty(models[i]);
        test_free(models[i]);
    }
}

static void relabel(uintptr_t address, struct block block, struct block_place *place, void *context)
{
    struct model *model = context;
    struct block *known = &model->blocks[(address - model->start) / model->stride];
    assert_true(blocks_equal(block, *known));
    known->label = known->label % 1000 + 1;
    assert_true(block_map_relabel(place, known->label));
    model->faults--;
}

static void a_visit_meets_each_block_once_and_can_relabel_it(void **state)
{
    struct model *model = model_new(HEAP_OF_RUNTIME, 5 * MEGABYTE - 800, 80);
    churn(model);
    for (size_t i = 0; i < PLACES; i++)
        model->faults += model->blocks[i].label != 0;
    block_map_visit(relabel, model);
    empty(model);
    test_free(model);
}

static void an_address_out_of_range_is_refused(void **state)
{
    const uintptr_t end = (uintptr_t)1 << USER_ADDRESS_BITS;
    assert_true(block_map_add(HEAP_OF_MALLOC, end - 16, (struct block){1, 7}));
    assert_int_equal(block_map_remove(HEAP_OF_MALLOC, end - 16).label, 7);
    assert_false(block_map_add(HEAP_OF_MALLOC, end, (struct block){1, 1}));
    assert_int_equal(block_map_remove(HEAP_OF_MALLOC, UINTPTR_MAX).label, 0);
}

static void a_block_is_found_whatever_its_tag(void **state)
{
    const uintptr_t tag_bits = ~data_address_of(UINTPTR_MAX), address = 7 * MEGABYTE;
    assert_true(block_map_add(HEAP_OF_MALLOC, address | tag_bits, (struct block){1, 7}));
    assert_int_equal(block_map_remove(HEAP_OF_MALLOC, address | tag_bits << 4).label, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_of_any_size_come_back_as_they_went_in),
        cmocka_unit_test(threads_lose_nothing_in_one_table),
        cmocka_unit_test(a_visit_meets_each_block_once_and_can_relabel_it),
        cmocka_unit_test(an_address_out_of_range_is_refused),
        cmocka_unit_test(a_block_is_found_whatever_its_tag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
