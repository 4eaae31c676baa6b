/* A preloaded library that times unwinders inside every malloc. tests/bench/unwind.sh has the method.
 * At exit it appends a line of figures to the file that BENCH_LOG names. */
#include <stackshake/unwind.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

void *__libc_malloc(size_t size);
void bench_forget_last_stack(void);

enum {
    DEPTH = 1024,
    FIRST_CAPTURES = 10000,
    TURN = 1024,     /* allocations that one of our functions has in a row */
    SLOW_PEER_EVERY = 512, /* backtrace(3) would otherwise flush the caches for the others */
    PREEMPTED_TICKS = 2000000,
};

/* Ours share the last stack, so each is timed against unw_backtrace on allocations of its own. */
enum contest { STACK_ID, BACKTRACE, NO_LAST_STACK, FRAME_POINTERS, FIRST, GLIBC, EMPTY, CONTESTS };

typedef int unwinder(void **pcs, int max);

static struct {
    uint64_t count, ours, peer;
} totals[CONTESTS];

static __thread __attribute__((tls_model("initial-exec"))) bool ready;
static unwinder *unw_backtrace;
static uint64_t allocations, frames;
static unsigned rotating_contests = FRAME_POINTERS;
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

static int stack_id(void **pcs, int max)
{
    (void)max;
    pcs[0] = (void *)shake_stack_id();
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

static int do_nothing(void **pcs, int max)
{
    (void)pcs;
    return max;
}

static enum contest next_contest(void)
{
    if (allocations < FIRST_CAPTURES)
        return FIRST;
    if (allocations % SLOW_PEER_EVERY == 0)
        return allocations / SLOW_PEER_EVERY % 2 ? GLIBC : EMPTY;
    return (enum contest)(allocations / TURN % rotating_contests);
}

static inline __attribute__((always_inline)) void hold(enum contest contest)
{
    static unwinder *volatile ours[CONTESTS] = {
        [STACK_ID] = stack_id,    [BACKTRACE] = shake_backtrace,
        [NO_LAST_STACK] = stack_id, [FRAME_POINTERS] = walk_frame_pointers,
        [FIRST] = stack_id,       [GLIBC] = backtrace,
        [EMPTY] = do_nothing};
    static void *pcs[2][DEPTH];
    unwinder *our_function = ours[contest];
    if (contest == NO_LAST_STACK)
        bench_forget_last_stack();

    /* Whichever comes second finds the stack in cache. */
    uint64_t peer = 0, start;
    bool peer_is_first = totals[contest].count % 2;
    if (peer_is_first) {
        start = ticks();
        frames += (unsigned)unw_backtrace(pcs[0], DEPTH);
        peer = ticks() - start;
    }
    start = ticks();
    our_function(pcs[1], DEPTH);
    uint64_t our = ticks() - start;
    if (!peer_is_first) {
        start = ticks();
        frames += (unsigned)unw_backtrace(pcs[0], DEPTH);
        peer = ticks() - start;
    }
    if (contest == FIRST || (our < PREEMPTED_TICKS && peer < PREEMPTED_TICKS)) {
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
        rotating_contests = FRAME_POINTERS + 1;
    stack_top = (uintptr_t)environ;
    clock_gettime(CLOCK_MONOTONIC, &start_time);
    start_ticks = ticks();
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
    double clock_cost = mean(totals[EMPTY].ours, EMPTY);
    FILE *log = fopen(getenv("BENCH_LOG"), "a");
    if (!log)
        return;
    fprintf(log, "%lu %f", allocations, (double)frames / (double)allocations);
    for (enum contest contest = 0; contest < EMPTY; contest++)
        fprintf(log, " %f %f", (mean(totals[contest].ours, contest) - clock_cost) * tick,
                (mean(totals[contest].peer, contest) - clock_cost) * tick);
    fprintf(log, " %f\n", clock_cost * tick);
    fclose(log);
}
