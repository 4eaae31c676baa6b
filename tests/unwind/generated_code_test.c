/* Generated code: undescribed, in a plain GDB JIT list, given to __register_frame, and in a perf
 * map. The linker stands in for a JIT: it has made two small ELF files for the same fixed address.
 */
#include "unit.h"

#include "frames.h"
#include "taken.h"
#include "unwind/base/memory.h"
#include "unwind/walk/capture.h"
#include "unwind/walk/frame_symbol.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

typedef void generated_function(frame_callback *next);

struct jit_entry {
    struct jit_entry *next, *previous;
    const void *image;
    uint64_t size;
};

/* Not exported, as in most programs. */
static volatile struct {
    uint32_t version, action;
    struct jit_entry *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

enum {
    CODE_BYTES = 4 * MAX_PAGE_BYTES,
    LARGEST_IMAGE = 1 << 16
};

static uint8_t image[LARGEST_IMAGE];
static struct jit_entry entry = {.image = image};
static uint8_t *eh_frame;

/* Loads an image and its code. Each takes the same memory as the one before. */
static generated_function *generate(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s_image", PLUGIN_FOLDER, name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    entry.size = fread(image, 1, sizeof image, file);
    fclose(file);

    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    const char *names = (const char *)image + sections[header->e_shstrndx].sh_offset;
    memset((void *)IMAGE_ADDRESS, 0, CODE_BYTES);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_addr - IMAGE_ADDRESS < CODE_BYTES)
            memcpy((void *)section->sh_addr, image + section->sh_offset, section->sh_size);
        if (strcmp(names + section->sh_name, ".eh_frame") == 0)
            eh_frame = (uint8_t *)section->sh_addr;
    }
    __builtin___clear_cache((char *)IMAGE_ADDRESS, (char *)IMAGE_ADDRESS + CODE_BYTES);
    return (generated_function *)IMAGE_ADDRESS;
}

static void set_registered(bool registered)
{
    __jit_debug_descriptor.relevant = &entry;
    __jit_debug_descriptor.action = registered ? 1 : 2;
    __jit_debug_descriptor.first = registered ? &entry : NULL;
}

static void assert_passes_by_cfi(const char *generated_name, const char *caller)
{
    assert_string_equal(shake_end_name(taken.end), "complete");
    assert_int_equal(taken.frames[1].flags, SHAKE_FRAME_GENERATED);
    assert_string_equal(taken_name(1), generated_name);
    assert_int_equal(taken.frames[2].flags, 0);
    assert_string_equal(taken_name(2), caller);
}

static void assert_has_no_cfi(void)
{
    assert_string_equal(taken_name(1), "");
    assert_true(taken.depth == 2 || taken.frames[2].flags & SHAKE_FRAME_GUESSED);
}

static generated_function *copy_stub(char *page)
{
    memcpy(page, stub_start, (size_t)(stub_end - stub_start));
    assert_int_equal(mprotect(page, page_bytes(), PROT_READ | PROT_EXEC), 0);
    __builtin___clear_cache(page, page + (stub_end - stub_start));
    return (generated_function *)page;
}

/* Only the program's file tells where its descriptor is. This has to be the first search. */
static void list_is_found_once_a_file_can_be_opened_again(void **state)
{
    generated_function *function = generate("small");
    set_registered(true);
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    function(take_stack);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_int_equal(taken.frames[1].origin, 0);

    function(take_stack);
    assert_passes_by_cfi("small_frame", __func__);
    set_registered(false);
}

static void new_range_of_code_costs_one_reparse(void **state)
{
    enum {
        PAGES = 50
    };
    char *range = memory_map(PAGES * page_bytes());
    uint64_t before = capture_counters().maps_parses, first_id = 0;
    for (volatile int i = 0; i < PAGES; i++) {
        copy_stub(range + i * page_bytes())(take_stack);
        assert_int_equal(taken.end, SHAKE_END_COMPLETE);
        assert_int_equal(taken.frames[1].flags, SHAKE_FRAME_GENERATED);
        assert_string_equal(taken_name(2), __func__);
        first_id = first_id ? first_id : taken.id;
        assert_int_equal(taken.id, first_id);
    }
    assert_int_equal(capture_counters().maps_parses - before, 1);
}

static void entry_describes_its_code_only_while_registered(void **state)
{
    generated_function *function = generate("small");
    function(take_stack);
    assert_has_no_cfi();

    set_registered(true);
    function(take_stack);
    assert_passes_by_cfi("small_frame", __func__);
    assert_int_equal(frame_jit_image(&taken.frames[1], NULL, 0), entry.size);

    set_registered(false);
    assert_string_equal(taken_name(1), "");
    function(take_stack);
    assert_has_no_cfi();
}

static void reused_entry_and_address_give_no_stale_frame(void **state)
{
    set_registered(true);
    generate("small")(take_stack);
    assert_passes_by_cfi("small_frame", __func__);

    generated_function *replacement = generate("large");
    assert_string_equal(taken_name(1), "");
    replacement(take_stack);
    assert_passes_by_cfi("large_frame", __func__);
    set_registered(false);
}

static void damaged_list_hides_no_sound_entry(void **state)
{
    struct jit_entry unreadable = {.next = &entry, .image = (void *)MIN_PAGE_BYTES, .size = 100};
    struct jit_entry huge = {.next = &unreadable, .image = image, .size = UINT64_MAX};
    struct jit_entry cut_short = {.next = &huge, .image = image, .size = 100};
    struct jit_entry *const tails[] = {&huge, (struct jit_entry *)MIN_PAGE_BYTES};
    for (size_t i = 0; i < 2; i++) {
        entry.next = tails[i];
        __jit_debug_descriptor.first = &cut_short;
        generate(i ? "small" : "large")(take_stack);
        assert_passes_by_cfi(i ? "small_frame" : "large_frame", __func__);
    }
    entry.next = NULL;
    set_registered(false);
}

/* OTHER_LIBGCC may name that of another GCC release: its records changed in GCC 13. */
static void libgcc_loaded_later_describes_code_while_registered(void **state)
{
    const char *other = getenv("OTHER_LIBGCC");
    void *libgcc = dlopen(other ? other : "libgcc_s.so.1", RTLD_NOW);
    void (*register_frame)(void *) = dlsym(libgcc, "__register_frame");
    void (*deregister_frame)(void *) = dlsym(libgcc, "__deregister_frame");
    void *(*search)(void *) = dlsym(libgcc, "_Unwind_FindEnclosingFunction");

    for (int turn = 0; turn < 2; turn++) {
        generated_function *function = generate(turn ? "large" : "small");
        register_frame(eh_frame);
        function(take_stack);
        assert_passes_by_cfi("", __func__);

        /* Its first search makes libgcc sort the table and move it to another list. */
        assert_ptr_equal(search((char *)function + 2), function);
        function(take_stack);
        assert_passes_by_cfi("", __func__);

        deregister_frame(eh_frame);
        function(take_stack);
        assert_has_no_cfi();
    }
}

static char perf_map_path[64];

__attribute__((format(printf, 2, 3))) static void write_perf_map(const char *mode,
                                                                 const char *format, ...)
{
    snprintf(perf_map_path, sizeof perf_map_path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(perf_map_path, mode);
    assert_non_null(map);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(map, format, arguments);
    va_end(arguments);
    fclose(map);
}

static int remove_perf_map(void **state)
{
    return unlink(perf_map_path);
}

static void perf_map_gives_the_latest_whole_line(void **state)
{
    void *page = memory_map(page_bytes());
    copy_stub(page)(take_stack);
    write_perf_map("w", "%lx 20 first name\n%p 10 sec", (uintptr_t)page, page);
    assert_string_equal(taken_name(1), "first name");
    write_perf_map("a", "ond\r\n");
    assert_string_equal(taken_name(1), "second");
}

/* As HotSpot does for each `jcmd Compiler.perfmap`. */
static void perf_map_that_is_written_anew_is_read_anew(void **state)
{
    void *page = memory_map(page_bytes());
    copy_stub(page)(take_stack);
    write_perf_map("w", "%p 20 old\n", page);
    assert_string_equal(taken_name(1), "old");
    write_perf_map("w", "%p 20 new\n1000 20 another\n", page);
    assert_string_equal(taken_name(1), "new");
    write_perf_map("w", "1000 20 the only one that is left now\n");
    assert_string_equal(taken_name(1), "");
}

int main(void)
{
    if (mmap((void *)IMAGE_ADDRESS, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(list_is_found_once_a_file_can_be_opened_again),
        cmocka_unit_test(new_range_of_code_costs_one_reparse),
        cmocka_unit_test(entry_describes_its_code_only_while_registered),
        cmocka_unit_test(reused_entry_and_address_give_no_stale_frame),
        cmocka_unit_test(damaged_list_hides_no_sound_entry),
        cmocka_unit_test(libgcc_loaded_later_describes_code_while_registered),
        cmocka_unit_test_teardown(perf_map_gives_the_latest_whole_line, remove_perf_map),
        cmocka_unit_test_teardown(perf_map_that_is_written_anew_is_read_anew, remove_perf_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
