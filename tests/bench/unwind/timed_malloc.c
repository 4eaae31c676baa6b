/* A preloaded library that times unwinders inside every malloc, or in a timer's signal. unwind.sh
 * has the method. BENCH_PEER is libunwind's path, and BENCH_CONTESTS names the contests that take
 * turns. At exit it appends a line for each to the file BENCH_LOG: NAME CAPTURES FRAMES
 * OUR_NANOSECONDS PEER_NANOSECONDS STACKS_THAT_DIFFER. */
#include "ticks.h"
#include "unwind/base/registers.h"

#include <stackshake/unwind.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void bench_use_tier_1(bool on);

enum {
    DEPTH = 1024,
    FIRST_CAPTURES = 10000,
    TURN = 1024,            /* allocations that one contest has in a row */
    SLOW_PEER_EVERY = 1021, /* more often, one would flush the caches for the others */
    SUSPECT_TICKS = 1000000,
    INTERRUPTED_TICKS = 200, /* for two readings of the clock */
    SIGNAL_NANOSECONDS = 197 * 1000,
};

typedef int unwinder(void **pcs, int max);

static __thread __attribute__((tls_model("initial-exec"))) bool ready;
static unwinder *unw_backtrace;
static uint64_t allocations, clock_ticks, clock_readings;
static int last_depth;
static uintptr_t stack_top;
static struct timespec start_time;
static uint64_t start_ticks;
static timer_t timer;

static int do_nothing(void **pcs, int max)
{
    (void)pcs, (void)max;
    return 0;
}

/* Reads as many words as the last stack had frames, evenly spread. No load waits for another. */
static int load_once_a_frame(void **pcs, int max)
{
    (void)pcs, (void)max;
    const volatile uintptr_t *word = __builtin_frame_address(0);
    size_t stride =
        (uint32_t)(stack_top - (uintptr_t)word) / sizeof *word / (uint32_t)(last_depth + 1);
    for (int i = last_depth; i > 0; i--, word += stride)
        (void)*word;
    return 0;
}

static int walk_frame_pointers(void **pcs, int max)
{
    int count = 0;
    for (void **fp = __builtin_frame_address(0); count < max; fp = fp[0]) {
        pcs[count++] = fp[1];
        if ((uintptr_t)fp[0] <= (uintptr_t)fp || (uintptr_t)fp[0] >= stack_top)
            break;
    }
    return count;
}

/* It is called as the others are, and ignores the arguments. A wrapper would add a frame. */
#define STACK_ID_FUNCTION ((unwinder *)(void (*)(void))shake_stack_id)

enum contest_id {
    FIRST,
    SIGNAL,
    STACK_ID,
    BACKTRACE,
    NO_TIER_1,
    FRAME_POINTERS,
    NOTHING,
    ONE_LOAD,
    GLIBC,
    ANDROID,
    CONTESTS
};

/* Ours share what they remember, so each is timed against unw_backtrace on allocations of its own.
 */
static struct contest {
    const char *name;
    unwinder *volatile function;
    uint64_t count, frames, ours, peer, differing;
} contests[CONTESTS] = {
    [FIRST] = {"first", STACK_ID_FUNCTION},   [SIGNAL] = {"signal", shake_backtrace},
    [STACK_ID] = {"id", STACK_ID_FUNCTION},   [BACKTRACE] = {"backtrace", shake_backtrace},
    [NO_TIER_1] = {"off", STACK_ID_FUNCTION}, [FRAME_POINTERS] = {"pointers", walk_frame_pointers},
    [NOTHING] = {"nothing", do_nothing},      [ONE_LOAD] = {"load", load_once_a_frame},
    [GLIBC] = {"glibc", backtrace},           [ANDROID] = {"unwindstack", NULL},
};
static struct contest *chosen[2];

/* Since the last time that anybody asked. */
static bool was_preempted(void)
{
    static long switches;
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    bool has_switched = usage.ru_nivcsw != switches;
    switches = usage.ru_nivcsw;
    return has_switched;
}

/* On AArch64, libunwind 1.6 gives each return address less one. */
static bool is_same_instruction(const void *ours, const void *theirs)
{
    return (uintptr_t)ours - (uintptr_t)theirs < INSTRUCTION_ALIGNMENT;
}

/* Shows the first few pairs that do. The first pc is each call's own. */
static bool differ(void **ours, int our_depth, void **theirs, int their_depth)
{
    static int left_to_show = 10;
    bool is_same = our_depth == their_depth;
    for (int i = 1; is_same && i < our_depth; i++)
        is_same = is_same_instruction(ours[i], theirs[i]);
    if (is_same || !left_to_show)
        return !is_same;
    left_to_show--;
    dprintf(STDERR_FILENO, "shake_backtrace:\n");
    backtrace_symbols_fd(ours, our_depth, STDERR_FILENO);
    dprintf(STDERR_FILENO, "unw_backtrace:\n");
    backtrace_symbols_fd(theirs, their_depth, STDERR_FILENO);
    return true;
}

static inline __attribute__((always_inline)) void hold(struct contest *contest)
{
    static void *pcs[2][DEPTH];
    unwinder *our_function = contest->function;
    if (contest == &contests[NO_TIER_1])
        bench_use_tier_1(false);

    /* Whichever comes second finds the stack in cache. Each is called from one place only. */
    uint64_t peer = 0, our = 0, start;
    int our_depth = 0;
    for (volatile uint64_t turn = contest->count; turn < contest->count + 2; turn++) {
        if (turn % 2) {
            start = ticks();
            last_depth = unw_backtrace(pcs[0], DEPTH);
            peer = ticks() - start;
        } else {
            start = ticks();
            our_depth = our_function(pcs[1], DEPTH);
            our = ticks() - start;
        }
    }
    start = ticks();
    uint64_t nothing = ticks() - start;
    if (nothing < INTERRUPTED_TICKS) {
        clock_ticks += nothing;
        clock_readings++;
    }
    if (our_function == shake_backtrace)
        contest->differing += differ(pcs[1], our_depth, pcs[0], last_depth);
    if (our + peer < SUSPECT_TICKS || !was_preempted()) {
        contest->count++;
        contest->frames += (unsigned)last_depth;
        contest->ours += our;
        contest->peer += peer;
    }
}

static struct contest *next_contest(void)
{
    if (allocations < FIRST_CAPTURES)
        return &contests[FIRST];
    if (chosen[0] >= &contests[GLIBC])
        return allocations % SLOW_PEER_EVERY ? NULL : chosen[allocations / SLOW_PEER_EVERY % 2];
    return chosen[allocations / TURN % 2];
}

void *malloc(size_t size)
{
    if (ready) {
        ready = false;
        struct contest *contest = next_contest();
        if (contest)
            hold(contest);
        allocations++;
        ready = true;
    }
    return __libc_malloc(size);
}

/* Set anew each time, so that a slow capture cannot starve the program. */
static void set_timer(void)
{
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = SIGNAL_NANOSECONDS}, NULL);
}

static void sample(int signal)
{
    (void)signal;
    hold(&contests[SIGNAL]);
    set_timer();
}

static void start_sampling(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    struct sigaction action = {.sa_handler = sample, .sa_flags = SA_RESTART};
    if (sigaction(SIGPROF, &action, NULL) != 0 ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        abort();
    set_timer();
}

/* In the global scope, libunwind would replace backtrace and the C++ runtime's unwinder. */
static unwinder *load(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL),
         *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        abort();
    }
    return (unwinder *)function;
}

__attribute__((constructor)) static void start(void)
{
    void *pc;
    unw_backtrace = load(getenv("BENCH_PEER"), "unw_backtrace");
    backtrace(&pc, 1); /* loads libgcc */
    for (struct contest *contest = contests; contest < contests + CONTESTS; contest++)
        if (strstr(getenv("BENCH_CONTESTS") ?: "", contest->name))
            chosen[1] = contest, chosen[0] = chosen[0] ?: contest;
    if (chosen[1] == &contests[ANDROID]) {
        contests[ANDROID].function = load(getenv("BENCH_ANDROID"), "android_backtrace");
        contests[ANDROID].function(&pc, 1);
    }
    stack_top = (uintptr_t)environ;
    clock_gettime(CLOCK_MONOTONIC, &start_time);
    start_ticks = ticks();
    was_preempted();
    if (chosen[0] == &contests[SIGNAL])
        start_sampling();
    else
        ready = chosen[0] != NULL;
}

__attribute__((destructor)) static void finish(void)
{
    ready = false;
    signal(SIGPROF, SIG_IGN);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double tick = ((double)(now.tv_sec - start_time.tv_sec) * 1e9 +
                   (double)(now.tv_nsec - start_time.tv_nsec)) /
                  (double)(ticks() - start_ticks);
    double clock_cost = (double)clock_ticks / (double)clock_readings;
    FILE *log = fopen(getenv("BENCH_LOG"), "a");
    if (!log)
        return;
    for (const struct contest *contest = contests; contest < contests + CONTESTS; contest++) {
        double count = (double)contest->count;
        if (contest->count)
            fprintf(log, "%s %lu %f %f %f %lu\n", contest->name, contest->count,
                    (double)contest->frames / count,
                    ((double)contest->ours / count - clock_cost) * tick,
                    ((double)contest->peer / count - clock_cost) * tick, contest->differing);
    }
    fclose(log);
}
