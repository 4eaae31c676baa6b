/* Modules that come and go, and what a capture may cost the program. */
#include "unit.h"

#include "frames.h"
#include "taken.h"
#include "unwind/modules/module_proof.h"
#include "unwind/walk/capture.h"
#include "unwind/walk/helper.h"
#include "unwind/walk/module_table.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Names the plugin's frame while it is loaded. Returns its entry, which no longer is. */
__attribute__((noinline)) static void *take_through(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    assert_non_null(plugin);
    void (*entry)(frame_callback *) = dlsym(plugin, "sized_frame");
    for (volatile int repeat = 0; repeat < 4; repeat++)
        entry(take_stack);
    taken_name(1);
    dlclose(plugin);
    return entry;
}

/* In a child, since a sandbox cannot be left. No earlier test may have named the plugin. */
static void exported_name_needs_no_file(void **state)
{
    pid_t child = fork();
    if (child == 0) {
        capture_enter_sandbox();
        take_through(PLUGIN_FOLDER "/libsmall_frame.so");
        _exit(strcmp(taken_name(1), "small_frame") != 0 || *taken_name(0));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void check_replacement(const char *const paths[2])
{
    static const char *const names[] = {"small_frame", "large_frame"};
    needs_real_kernel("qemu-user never maps a library where the last one was");
    uint64_t ids[2] = {0};
    void *first_entry = NULL;
    int shared_addresses = 0;
    for (volatile int turn = 0; turn < 12; turn++) {
        void *entry = take_through(paths[turn % 2]);
        shared_addresses += turn % 2 && entry == first_entry;
        first_entry = entry;
        assert_int_equal(taken.end, SHAKE_END_COMPLETE);
        assert_int_equal(taken.backtrace_depth, taken.depth);
        assert_string_equal(taken_name(1), names[turn % 2]);
        assert_int_not_equal(taken.id, ids[!(turn % 2)]);
        if (turn >= 2)
            assert_int_equal(taken.id, ids[turn % 2]);
        ids[turn % 2] = taken.id;
    }
    assert_int_not_equal(shared_addresses, 0);
}

static void plugin_at_a_reused_address_gets_its_own_rules_and_id(void **state)
{
    check_replacement(
        (const char *[]){PLUGIN_FOLDER "/libsmall_frame.so", PLUGIN_FOLDER "/liblarge_frame.so"});
}

static void the_same_holds_without_build_ids(void **state)
{
    helper_use_tier_1(true);
    check_replacement((const char *[]){PLUGIN_FOLDER "/libsmall_frame_without_id.so",
                                       PLUGIN_FOLDER "/liblarge_frame_without_id.so"});
}

static const struct module *module_in(void *plugin)
{
    assert_non_null(plugin);
    return module_at((uintptr_t)dlsym(plugin, "sized_frame"));
}

static void plugin_is_proved_once_until_the_loader_acts(void **state)
{
    void *plugin = dlopen(PLUGIN_FOLDER "/libsmall_frame.so", RTLD_NOW);
    const struct module *module = module_in(plugin);
    assert_true(module_is_loaded(module));
    assert_true(module_was_proved(module->index));

    void *other = dlopen(PLUGIN_FOLDER "/liblarge_frame.so", RTLD_NOW);
    assert_false(module_was_proved(module->index));
    assert_true(module_is_loaded(module));
    dlclose(plugin);
    assert_false(module_is_loaded(module));
    dlclose(other);
}

/* Other threads may load any number of objects between a capture's readings of the two counts. */
static void loads_between_the_two_readings_revive_no_proof(void **state)
{
    void *plugin = dlopen(PLUGIN_FOLDER "/libsmall_frame.so", RTLD_NOW);
    const struct module *module = module_in(plugin);
    assert_true(module_is_loaded(module));
    dlclose(plugin);
    void *successor = dlopen(PLUGIN_FOLDER "/liblarge_frame.so", RTLD_NOW);

    const struct loader_counts real = loader_counts;
    _Atomic uint32_t loaded_later = *real.loaded;
    loader_counts.loaded = &loaded_later;
    int revivals = 0;
    for (int i = 0; i < 100; i++, loaded_later++)
        revivals += module_was_proved(module->index);
    loader_counts = real;
    dlclose(successor);
    assert_int_equal(revivals, 0);
}

static void unload_from_another_namespace_is_seen(void **state)
{
    void *plugin = dlmopen(LM_ID_NEWLM, PLUGIN_FOLDER "/libsmall_frame.so", RTLD_NOW);
    const struct module *module = module_in(plugin);
    assert_true(module_is_loaded(module));
    dlclose(plugin);
    assert_false(module_is_loaded(module));
}

static void library_of_unknown_path_is_found_without_a_reparse(void **state)
{
    assert_int_equal(chdir(PLUGIN_FOLDER), 0);
    uint64_t before = capture_counters().maps_parses;
    take_through("./libsmall_frame_relative.so");
    assert_int_equal(capture_counters().maps_parses, before);
    const struct module *module = module_of_frame(&taken.frames[1]);
    char path[PATH_MAX];
    struct stat status;
    assert_string_equal(module->path, realpath("libsmall_frame_relative.so", path));
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(module->file.inode, status.st_ino);
}

static void only_start_up_modules_are_permanent(void **state)
{
    take_through(PLUGIN_FOLDER "/libsmall_frame.so");
    for (int i = 0; i < taken.depth; i++)
        assert_int_equal(module_of_frame(&taken.frames[i])->permanent, i != 1);
}

static void *take_deep_in_the_stack(void *size)
{
    *(volatile char *)alloca((size_t)size) = 0;
    take_stack();
    __asm__ volatile("");
    return NULL;
}

static void growing_stacks_and_new_threads_cause_no_reparse(void **state)
{
    uint64_t before = capture_counters().maps_parses;
    take_deep_in_the_stack((void *)(2 << 20));
    assert_int_equal(taken.end, SHAKE_END_COMPLETE);
    pthread_t thread;
    pthread_create(&thread, NULL, take_deep_in_the_stack, (void *)(1 << 20));
    pthread_join(thread, NULL);
    assert_int_equal(taken.end, SHAKE_END_COMPLETE);
    assert_int_equal(capture_counters().maps_parses, before);
}

/* Strict seccomp kills the thread on any system call but read, write and exit. */
static void *capture_again_in_a_sandbox(void *result)
{
    for (volatile int round = 0; round < 2; round++) {
        if (round && prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
            return NULL;
        take_deep_in_the_stack((void *)(1 << 16));
    }
    *(int *)result = taken.end == SHAKE_END_COMPLETE;
    syscall(SYS_exit, 0);
    return NULL;
}

static void warm_capture_makes_no_system_call(void **state)
{
    needs_real_kernel("seccomp");
    if (prctl(PR_GET_SECCOMP) != 0)
        skip_because("a seccomp filter, as in a container, rules strict mode out");
    int completed = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, capture_again_in_a_sandbox, &completed);
    pthread_join(thread, NULL);
    assert_true(completed);
}

static void *capture_with_cancellation_pending(void *survived)
{
    pthread_cancel(pthread_self());
    errno = EDOM;
    frame_with_only_fp(take_stack); /* looks for CFI in the program's file */
    *(bool *)survived = errno == EDOM;
    return NULL;
}

static void cold_capture_keeps_errno_and_descriptors_and_is_not_cancelled(void **state)
{
    int free_descriptor = dup(0);
    close(free_descriptor);
    bool survived = false;
    pthread_t thread;
    pthread_create(&thread, NULL, capture_with_cancellation_pending, &survived);
    pthread_join(thread, NULL);
    assert_true(survived);
    assert_int_equal(dup(0), free_descriptor);
}

static void isolated_libraries_stay_out_of_the_programs_namespace(void **state)
{
    assert_null(dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD));
    assert_null(dlopen("libelf.so.1", RTLD_NOW | RTLD_NOLOAD));
    assert_null(dlopen("libz.so.1", RTLD_NOW | RTLD_NOLOAD));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exported_name_needs_no_file),
        cmocka_unit_test(plugin_at_a_reused_address_gets_its_own_rules_and_id),
        cmocka_unit_test(the_same_holds_without_build_ids),
        cmocka_unit_test(plugin_is_proved_once_until_the_loader_acts),
        cmocka_unit_test(loads_between_the_two_readings_revive_no_proof),
        cmocka_unit_test(unload_from_another_namespace_is_seen),
        cmocka_unit_test(library_of_unknown_path_is_found_without_a_reparse),
        cmocka_unit_test(only_start_up_modules_are_permanent),
        cmocka_unit_test(growing_stacks_and_new_threads_cause_no_reparse),
        cmocka_unit_test(warm_capture_makes_no_system_call),
        cmocka_unit_test(cold_capture_keeps_errno_and_descriptors_and_is_not_cancelled),
        cmocka_unit_test(isolated_libraries_stay_out_of_the_programs_namespace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
