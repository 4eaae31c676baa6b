/* <stackshake/names.h>, on this program's own stacks. */
#include "unit.h"

#include "tests/unwind/frames.h"
#include "unwind/base/registers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stackshake/names.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <ucontext.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline, used))

enum {
    MAX = 32
};

static struct shake_namer *namer;
static struct shake_frame frames[MAX];
static void *pcs[MAX];
static struct shake_name names[MAX];
static volatile int capture_line, call_line, depth;

__attribute__((always_inline)) static inline void inlined_capture(void)
{
    shake_capture(NULL, frames, sizeof *frames, MAX, NULL), capture_line = __LINE__;
    depth = shake_backtrace(pcs, MAX);
}

OWN_FRAME static void capture(void)
{
    inlined_capture(), call_line = __LINE__;
}

static int name_frame(int number, int max)
{
    return shake_name_frame(namer, &frames[number], names, sizeof *names, max);
}

static void inlined_call_gets_a_name_of_its_own(void **state)
{
    capture();
    assert_int_equal(name_frame(0, MAX), 2);
    assert_string_equal(names[0].function, "inlined_capture");
    assert_non_null(strstr(names[0].file, "/names_test.c"));
    assert_int_equal(names[0].line, capture_line);
    assert_int_equal(names[0].flags, SHAKE_NAME_INLINED);
    assert_string_equal(names[1].function, "capture");
    assert_int_equal(names[1].line, call_line);
    assert_int_equal(names[1].flags, 0);
}

static void return_address_has_its_module_and_offset(void **state)
{
    capture();
    char program[PATH_MAX] = "";
    Dl_info place;
    assert_true(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    assert_true(dladdr(pcs[1], &place));
    assert_int_equal(shake_name_pc(namer, pcs[1], names, sizeof *names, MAX), 1);
    assert_string_equal(names[0].function, __func__);
    assert_string_equal(names[0].module, program);
    assert_int_equal(names[0].offset, (char *)pcs[1] - (char *)place.dli_fbase);
}

static void interrupted_pc_is_not_taken_for_a_return_address(void **state)
{
    ucontext_t context;
    getcontext(&context);
    *(uintptr_t *)((char *)&context + register_offset_in_context(REGISTER_PC)) = (uintptr_t)capture;
    assert_int_equal(shake_capture(&context, frames, sizeof *frames, 1, NULL), 1);
    assert_int_equal(name_frame(0, 1), 1);
    assert_string_equal(names[0].function, "capture");
}

static void little_room_keeps_the_outermost_function(void **state)
{
    capture();
    assert_int_equal(name_frame(0, 0), 0);
    assert_int_equal(name_frame(0, 1), 1);
    assert_string_equal(names[0].function, "capture");
    assert_int_equal(names[0].line, call_line);
}

static void structures_of_other_sizes_are_filled(void **state)
{
    capture();
    const char *older[3] = {NULL, NULL, "beyond"};
    assert_int_equal(shake_name_frame(namer, frames, (void *)older, sizeof *older, 2), 2);
    assert_string_equal(older[1], "capture");
    assert_string_equal(older[2], "beyond");

    struct {
        struct shake_name name;
        long added;
    } newer[2] = {{.added = 1}, {.added = 1}};
    assert_int_equal(shake_name_frame(namer, frames, &newer->name, sizeof *newer, 2), 2);
    assert_string_equal(newer[1].name.function, "capture");
    assert_int_equal(newer[1].added, 0);
}

static void address_of_no_code_has_no_name(void **state)
{
    assert_int_equal(shake_name_pc(namer, NULL, names, sizeof *names, MAX), 1);
    assert_null(names[0].function);
    assert_null(names[0].module);
}

static void *capture_through(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    assert_non_null(plugin);
    ((int (*)(void (*)(void)))dlsym(plugin, "plugin_run"))(capture);
    return plugin;
}

static void frame_is_named_after_its_library_is_unloaded(void **state)
{
    dlclose(capture_through(RELAY_PLUGIN));
    assert_int_equal(name_frame(1, MAX), 1);
    assert_string_equal(names[0].function, "plugin_inner");
}

static void library_in_a_memfd_is_named(void **state)
{
    int copy = memfd_create("plugin", 0), original = open(RELAY_PLUGIN, O_RDONLY);
    assert_true(sendfile(copy, original, NULL, INT_MAX) > 0);
    close(original);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    void *plugin = capture_through(path);
    assert_int_equal(name_frame(1, MAX), 1);
    assert_string_equal(names[0].function, "plugin_inner");
    dlclose(plugin);
    close(copy);
}

static void generated_code_gets_its_name_from_the_perf_map(void **state)
{
    const size_t size = (size_t)(stub_end - stub_start);
    void *page =
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(page, MAP_FAILED);
    memcpy(page, stub_start, size);
    __builtin___clear_cache(page, (char *)page + size);
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    assert_non_null(map);
    fprintf(map, "%lx %zx _ZN3jit4stubEv\n", (unsigned long)page, size);
    fclose(map);

    ((void (*)(void (*)(void)))page)(capture);
    name_frame(1, 1);
    shake_name_pc(namer, pcs[1], &names[1], sizeof *names, 1);
    unlink(path);
    assert_string_equal(names[0].function, "jit::stub()");
    assert_null(names[0].module);
    assert_ptr_equal(names[1].function, names[0].function);
}

static void no_descriptor_stays_open(void **state)
{
    int lowest_free = dup(STDERR_FILENO);
    close(lowest_free);
    capture();
    for (int i = 0; i < depth; i++)
        name_frame(i, MAX);
    assert_string_equal(names[0].function, "_start");
    for (int descriptor = lowest_free; descriptor < lowest_free + 4; descriptor++)
        assert_int_equal(fcntl(descriptor, F_GETFD), -1);
}

static int set_up(void **state)
{
    namer = shake_namer_new();
    return namer ? 0 : -1;
}

static int tear_down(void **state)
{
    shake_namer_free(namer);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    closefrom(STDERR_FILENO + 1);
    const struct CMUnitTest tests[] = {
        TEST(inlined_call_gets_a_name_of_its_own),
        TEST(return_address_has_its_module_and_offset),
        TEST(interrupted_pc_is_not_taken_for_a_return_address),
        TEST(little_room_keeps_the_outermost_function),
        TEST(structures_of_other_sizes_are_filled),
        TEST(address_of_no_code_has_no_name),
        TEST(frame_is_named_after_its_library_is_unloaded),
        TEST(library_in_a_memfd_is_named),
        TEST(generated_code_gets_its_name_from_the_perf_map),
        TEST(no_descriptor_stays_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
