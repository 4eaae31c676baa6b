/* A preloaded library that times unwinders inside every malloc. tests/bench/unwind.sh has the
 * method. At exit it appends a line of figures to the file that BENCH_LOG names. */
#include <stackshake/unwind.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

void *__libc_malloc(size_t size);
void bench_use_tier_1(bool on);

enum {
    DEPTH = 1024,
    FIRST_CAPTURES = 10000,
    TURN = 1024,            /* allocations that one of our functions has in a row */
    SLOW_PEER_EVERY = 1021, /* backtrace(3) would otherwise flush the caches for the others */
    SUSPECT_TICKS = 1000000,
    INTERRUPTED_TICKS = 200, /* for two readings of the clock */
};

/* Ours share the last stack, so each is timed against unw_backtrace on allocations of its own. */
enum contest {
    STACK_ID,
    BACKTRACE,
    NO_TIER_1,
    FRAME_POINTERS,
    FIRST,
    GLIBC,
    CONTESTS
};

typedef int unwinder(void **pcs, int max);

static struct {
    uint64_t count, ours, peer;
} totals[CONTESTS];

static __thread __attribute__((tls_model("initial-exec"))) bool ready;
static unwinder *unw_backtrace;
static uint64_t allocations, frames, clock_ticks, clock_readings;
static enum contest contests[2] = {STACK_ID, BACKTRACE};
static uintptr_t stack_top;
static struct timespec start_time;
static uint64_t start_ticks;

static uint64_t ticks(void)
{
    _mm_lfence();
    uint64_t now = __rdtsc();
    _mm_lfence();
    return now;
}

/* It is called as the others are, and ignores the arguments. A wrapper would add a frame. */
#define STACK_ID_FUNCTION ((unwinder *)(void (*)(void))shake_stack_id)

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

static enum contest next_contest(void)
{
    if (allocations < FIRST_CAPTURES)
        return FIRST;
    if (allocations % SLOW_PEER_EVERY == 0)
        return GLIBC;
    return contests[allocations / TURN % 2];
}

static inline __attribute__((always_inline)) void hold(enum contest contest)
{
    static unwinder *volatile ours[CONTESTS] = {
        [STACK_ID] = STACK_ID_FUNCTION,  [BACKTRACE] = shake_backtrace,
        [NO_TIER_1] = STACK_ID_FUNCTION, [FRAME_POINTERS] = walk_frame_pointers,
        [FIRST] = STACK_ID_FUNCTION,     [GLIBC] = backtrace};
    static void *pcs[2][DEPTH];
    unwinder *our_function = ours[contest];
    if (contest == NO_TIER_1)
        bench_use_tier_1(false);

    /* Whichever comes second finds the stack in cache. Each is called from one place only. */
    uint64_t peer = 0, our = 0, start;
    for (volatile uint64_t turn = totals[contest].count; turn < totals[contest].count + 2; turn++) {
        if (turn % 2) {
            start = ticks();
            int depth = unw_backtrace(pcs[0], DEPTH);
            peer = ticks() - start;
            frames += (unsigned)depth;
        } else {
            start = ticks();
            our_function(pcs[1], DEPTH);
            our = ticks() - start;
        }
    }
    start = ticks();
    uint64_t nothing = ticks() - start;
    if (nothing < INTERRUPTED_TICKS) {
        clock_ticks += nothing;
        clock_readings++;
    }
    if (our + peer < SUSPECT_TICKS || !was_preempted()) {
        totals[contest].count++;
        totals[contest].ours += our;
        totals[contest].peer += peer;
    }
}

void *malloc(size_t size)
{
    if (ready) {
        ready = false;
        hold(next_contest());
        allocations++;
        ready = true;
    }
    return __libc_malloc(size);
}

__attribute__((constructor)) static void start(void)
{
    /* In the global scope, libunwind would replace backtrace and the C++ runtime's unwinder. */
    void *libunwind = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL), *pc;
    unw_backtrace = libunwind ? (unwinder *)dlsym(libunwind, "unw_backtrace") : NULL;
    if (!unw_backtrace)
        abort();
    backtrace(&pc, 1); /* loads libgcc */
    if (getenv("BENCH_FRAME_POINTERS"))
        contests[1] = FRAME_POINTERS;
    if (getenv("BENCH_NO_TIER_1"))
        contests[0] = contests[1] = NO_TIER_1;
    stack_top = (uintptr_t)environ;
    clock_gettime(CLOCK_MONOTONIC, &start_time);
    start_ticks = ticks();
    was_preempted();
    ready = true;
}

static double mean(uint64_t total, enum contest contest)
{
    return totals[contest].count ? (double)total / (double)totals[contest].count : 0;
}

/* Allocations, mean depth, then our and the peer's nanoseconds for each contest. */
__attribute__((destructor)) static void finish(void)
{
    ready = false;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double tick = ((double)(now.tv_sec - start_time.tv_sec) * 1e9 +
                   (double)(now.tv_nsec - start_time.tv_nsec)) /
                  (double)(ticks() - start_ticks);
    double clock_cost = (double)clock_ticks / (double)clock_readings;
    FILE *log = fopen(getenv("BENCH_LOG"), "a");
    if (!log)
        return;
    fprintf(log, "%lu %f", allocations, (double)frames / (double)allocations);
    for (enum contest contest = 0; contest < CONTESTS; contest++)
        fprintf(log, " %f %f", (mean(totals[contest].ours, contest) - clock_cost) * tick,
                (mean(totals[contest].peer, contest) - clock_cost) * tick);
    fprintf(log, " %f\n", clock_cost * tick);
    fclose(log);
}
