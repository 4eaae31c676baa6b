/* A visit of the new objects misses none, and passes over the old ones where it can. */
#include "unit.h"

#include "unwind/modules/loaded_objects.h"
#include "unwind/modules/startup_objects.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct visit {
    int count, small, large;
};

static void count_module(void *context, const struct module *module)
{
    struct visit *visit = context;
    visit->count++;
    visit->small += strcmp(module->path, SMALL) == 0;
    visit->large += strcmp(module->path, LARGE) == 0;
}

static int read_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    *(uint64_t *)loads = object->dlpi_adds;
    return 1;
}

static struct visit visit_new(struct object_bookmark *bookmark)
{
    uint64_t loads;
    struct visit visit = {0};
    dl_iterate_phdr(read_loads, &loads);
    assert_true(loaded_objects_visit_new(bookmark, loads, count_module, &visit));
    return visit;
}

static void only_new_objects_are_visited_until_one_is_unloaded(void **state)
{
    needs_real_kernel("without process_vm_readv, ASan sees a name being copied to its page's end");
    struct object_bookmark bookmark = {0};
    assert_true(visit_new(&bookmark).count > 2);
    assert_int_equal(visit_new(&bookmark).count, 0);

    void *small = dlopen(SMALL, RTLD_NOW);
    struct visit visit = visit_new(&bookmark);
    assert_int_equal(visit.count, 1);
    assert_int_equal(visit.small, 1);

    /* It may take the place of the bookmarked one. */
    dlclose(small);
    assert_non_null(dlopen(LARGE, RTLD_NOW));
    assert_int_equal(visit_new(&bookmark).large, 1);

    assert_non_null(dlopen(SMALL, RTLD_NOW));
    visit = visit_new(&bookmark);
    assert_int_equal(visit.count, 1);
    assert_int_equal(visit.small, 1);
}

static int note_startup(struct dl_phdr_info *object, size_t size, void *context)
{
    startup_objects_note(object);
    return 0;
}

int main(void)
{
    /* As the library does. Nothing else leads to the headers of a program with gaps. */
    dl_iterate_phdr(note_startup, NULL);
    startup_objects_settle();

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_new_objects_are_visited_until_one_is_unloaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
