/* Publishing DEX files, marking interpreter frames, and naming their dex pcs. */
#include "unit.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <stackshake/dex_frames.h>
#include <stackshake/unwind.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    ROOM = 1 << 14, /* for any sample */
    MANY_FILES = 100,
    CHURN_ROUNDS = 2000,
};

#define SAMPLE_FRAME "sample.Lines.twoLinesAtOnePc(Lines.java:400) "
#define SHARED_FRAME "sample.Lines.twoLinesAtOnePc(Lines.java:4) "

static size_t size_of_last;

static char *map_sample(const char *name, void *address)
{
    g_autofree char *path = g_build_filename(SAMPLES, name, NULL), *bytes = NULL;
    assert_true(g_file_get_contents(path, &bytes, &size_of_last, NULL));
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
    return memcpy(mmap(address, ROOM, PROT_READ | PROT_WRITE, flags, -1, 0), bytes, size_of_last);
}

static char *publish(const char *name, void *address)
{
    char *bytes = map_sample(name, address);
    assert_int_equal(shake_dex_register(bytes, size_of_last), 0);
    return bytes;
}

static void withdraw(char *bytes)
{
    assert_int_equal(shake_dex_unregister(bytes), 0);
    munmap(bytes, ROOM);
}

/* The instruction after `const v0, 0x12345678` in Lines.smali, which is at pc 3. */
static uintptr_t known_pc(const char *bytes)
{
    const char *constant = memmem(bytes, ROOM, "\x14\x00\x78\x56\x34\x12", 6);
    assert_non_null(constant);
    return (uintptr_t)constant + 6;
}

static void describe(void *text, const struct shake_source_frame *frame)
{
    g_string_append_printf(text, "%s.%s(%s:%u) ", frame->class_name, frame->method, frame->file,
                           frame->line);
}

static void assert_named(uintptr_t dex_pc, const char *mapping_text, const char *want)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct shake_mapping *mapping =
        mapping_text ? shake_mapping_parse(mapping_text, strlen(mapping_text), NULL) : NULL;
    assert_int_equal(shake_dex_name_pc(dex_pc, mapping, NULL, describe, text), want[0] != '\0');
    assert_string_equal(text->str, want);
    shake_mapping_free(mapping);
}

uintptr_t first_dex_pc(const uintptr_t *pc);
uintptr_t through_variable(const uintptr_t *pc);
uintptr_t through_register(uintptr_t pc); /* marked_register.c */

__attribute__((used)) uintptr_t first_dex_pc(const uintptr_t *pc)
{
    (void)pc;
    struct shake_frame frames[8];
    assert_int_equal(shake_capture(NULL, frames, sizeof *frames, 3, NULL), 3);
    assert_int_equal(frames[0].dex_pc | frames[2].dex_pc, 0);
    return frames[1].dex_pc;
}

SHAKE_DEX_INTERPRETER(through_variable, first_dex_pc);

static void both_markers_give_the_current_dex_pc(void **state)
{
    for (uintptr_t pc = 0x1000; pc < 0x1006; pc += 2) {
        assert_int_equal(through_variable(&pc), pc);
        assert_int_equal(through_register(pc), pc);
    }
}

static void a_pc_has_a_name_only_while_its_file_is_published(void **state)
{
    char *bytes = map_sample("sample.dex", NULL);
    uintptr_t pc = known_pc(bytes);
    assert_named(pc, NULL, "");
    assert_int_equal(shake_dex_register(bytes + 4, size_of_last), ENOEXEC);
    assert_int_equal(shake_dex_register(bytes, size_of_last), 0);
    assert_named(pc, NULL, SAMPLE_FRAME);
    assert_named((uintptr_t)bytes, NULL, "");
    withdraw(bytes);
    assert_named(pc, NULL, "");
    assert_int_equal(shake_dex_unregister(bytes), ENOENT);
}

static void another_file_at_the_same_address_has_its_own_names(void **state)
{
    char *bytes = publish("sample.dex", NULL);
    assert_named(known_pc(bytes), NULL, SAMPLE_FRAME);
    assert_int_equal(shake_dex_unregister(bytes), 0);
    publish("shared.dex", bytes);
    assert_named(known_pc(bytes), NULL, SHARED_FRAME);
    withdraw(bytes);
}

static void more_files_than_copies_are_all_named(void **state)
{
    const char *kinds[] = {"sample.dex", "container.dex", "sample.odex"};
    char *files[MANY_FILES];
    for (size_t i = 0; i < MANY_FILES; i++)
        files[i] = publish(kinds[i % G_N_ELEMENTS(kinds)], NULL);
    for (size_t i = 0; i < 2UL * MANY_FILES; i++)
        assert_named(known_pc(files[i % MANY_FILES]), NULL, SAMPLE_FRAME);
    for (size_t i = 0; i < MANY_FILES; i++)
        withdraw(files[i]);
}

static void a_mapping_restores_inlined_calls_unless_it_is_ambiguous(void **state)
{
    char *bytes = publish("shared.dex", NULL);
    assert_named(known_pc(bytes),
                 "shop.Cart -> sample.Lines:\n"
                 " 4:5:int shop.Price.cents():40:41 -> twoLinesAtOnePc\n"
                 " 4:5:int total():12 -> twoLinesAtOnePc\n",
                 "shop.Price.cents(Price.java:40) shop.Cart.total(Cart.java:12) ");
    assert_named(known_pc(bytes),
                 "shop.Cart -> sample.Lines:\n"
                 " int total() -> twoLinesAtOnePc\n"
                 " int count() -> twoLinesAtOnePc\n",
                 SHARED_FRAME);
    withdraw(bytes);
}

static void without_lines_the_pc_stands_in(void **state)
{
    char *bytes = map_sample("sample.dex", NULL);
    uintptr_t pc = known_pc(bytes);
    memset((char *)pc - 6 - 8, 0, 4); /* the offset of its debug information */
    assert_int_equal(shake_dex_register(bytes, size_of_last), 0);
    assert_named(pc, NULL, "sample.Lines.twoLinesAtOnePc(Unknown Source:3) ");
    assert_named(pc, "Cart -> sample.Lines:\n 3:3:int total():12:12 -> twoLinesAtOnePc",
                 "Cart.total(Cart.java:12) ");
    assert_named(pc, "Cart -> sample.Lines:\n int total() -> twoLinesAtOnePc",
                 "Cart.total(Unknown Source:3) ");
    withdraw(bytes);
}

struct churn {
    uintptr_t pc;
    atomic_bool done;
    atomic_int named, wrong;
};

static void *name_until_done(void *context)
{
    struct churn *churn = context;
    while (!churn->done) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (shake_dex_name_pc(churn->pc, NULL, NULL, describe, text)) {
            churn->wrong += strcmp(text->str, SAMPLE_FRAME) != 0;
            churn->named++;
        }
    }
    return NULL;
}

static void naming_survives_files_that_come_and_go(void **state)
{
    needs_real_kernel("without process_vm_readv, a page can go between its probe and its copy");
    char *bytes = map_sample("sample.dex", NULL);
    struct churn churn = {.pc = known_pc(bytes)};
    pthread_t readers[2];
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        assert_int_equal(pthread_create(&readers[i], NULL, name_until_done, &churn), 0);
    for (int round = 0; round < CHURN_ROUNDS || churn.named == 0; round++) {
        publish("sample.dex", bytes);
        assert_named(churn.pc, NULL, SAMPLE_FRAME);
        assert_int_equal(shake_dex_unregister(bytes), 0);
        memset(bytes, 0xff, ROOM);
        mprotect(bytes, ROOM, PROT_NONE);
    }
    churn.done = true;
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        pthread_join(readers[i], NULL);
    assert_int_equal(churn.wrong, 0);
    munmap(bytes, ROOM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_markers_give_the_current_dex_pc),
        cmocka_unit_test(a_pc_has_a_name_only_while_its_file_is_published),
        cmocka_unit_test(another_file_at_the_same_address_has_its_own_names),
        cmocka_unit_test(more_files_than_copies_are_all_named),
        cmocka_unit_test(a_mapping_restores_inlined_calls_unless_it_is_ambiguous),
        cmocka_unit_test(without_lines_the_pc_stands_in),
        cmocka_unit_test(naming_survives_files_that_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
