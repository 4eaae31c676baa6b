/* A profiler's life: SIGPROF at 1 kHz in threads that allocate, capture, load and unload a library,
 * and fork. It runs for PROFILE_SECONDS (default 3). */
#include "unit.h"

#include "frames.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stackshake/unwind.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    THREADS = 8,
    DEPTH = 128,
    ENDS = SHAKE_END_STACK_SWITCH + 1
};

static atomic_long ends[ENDS], failures;
static atomic_bool stop;

static void sample(int number, siginfo_t *info, void *context)
{
    struct shake_frame frames[DEPTH];
    void *pcs[DEPTH];
    enum shake_end end;
    int depth = shake_capture(context, frames, sizeof *frames, DEPTH, &end);
    ends[end]++;
    /* This one passes through the handler's frame and the signal's first. */
    failures += depth < 1 || (shake_backtrace(pcs, DEPTH) > 2 && (uintptr_t)pcs[2] != frames[0].pc);
}

static void allocate(void)
{
    for (size_t size = 16; size < 300000; size += size / 2) {
        void *volatile block = malloc(size);
        shake_stack_id();
        free(block);
    }
}

static void use_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    ((void (*)(frame_callback *))dlsym(plugin, "sized_frame"))(allocate);
    dlclose(plugin);
}

static void fork_and_capture(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct shake_frame frames[DEPTH];
        enum shake_end end;
        shake_capture(NULL, frames, sizeof *frames, DEPTH, &end);
        _exit((int)end);
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (WIFEXITED(status))
        ends[WEXITSTATUS(status)]++;
    else
        failures++;
}

static void *work(void *unused)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    const struct timespec millisecond = {0, 1000000};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &(struct itimerspec){millisecond, millisecond}, NULL) != 0)
        abort();
    for (int round = 1; !stop; round++) {
        allocate();
        use_plugin(round % 2 ? PLUGIN_FOLDER "/libsmall_frame.so"
                             : PLUGIN_FOLDER "/liblarge_frame.so");
        if (round % 20 == 0)
            fork_and_capture();
    }
    timer_delete(timer);
    return NULL;
}

static void nearly_every_sample_is_complete(void **state)
{
    sigaction(SIGPROF,
              &(struct sigaction){.sa_sigaction = sample, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    const char *seconds = getenv("PROFILE_SECONDS");
    sleep(seconds ? (unsigned)strtoul(seconds, NULL, 10) : 3);
    stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    long total = 0;
    for (int end = 0; end < ENDS; end++) {
        total += ends[end];
        if (ends[end])
            print_message("%8ld %s\n", ends[end], shake_end_name(end));
    }
    assert_int_equal(failures, 0);
    assert_true(total > 0);
    assert_true((total - ends[SHAKE_END_COMPLETE]) * 1000 <= total);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nearly_every_sample_is_complete)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
