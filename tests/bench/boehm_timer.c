/* Preloaded into a client of Boehm GC, it prints at exit the mean time that the client's own
 * collections took. That collector has no stress mode, so a full one is estimated from this. */
#include <gc.h>
#include <stdio.h>
#include <time.h>

static double started, total;
static long collections;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void note(GC_EventType event)
{
    if (event == GC_EVENT_START) {
        started = now();
    } else if (event == GC_EVENT_END) {
        total += now() - started;
        collections++;
    }
}

__attribute__((constructor)) static void start(void)
{
    GC_set_on_collection_event(note);
}

__attribute__((destructor)) static void report(void)
{
    if (collections)
        fprintf(stderr, "seconds a collection: %.9f\n", total / (double)collections);
}
