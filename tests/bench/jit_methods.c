/* jit_methods COUNT: registers methods one by one and packs after every thousand, unwinds through
 * each, and unregisters them one by one. Prints the CPU seconds of the three steps, then the heap
 * bytes a method when packed and when not. */
#include "toy_jit.h"

#include <stackshake/unwind.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    PACK_INTERVAL = 1000,
    MAX_FRAMES = 16,
};

static double lap(void)
{
    static clock_t last;
    clock_t before = last;
    last = clock();
    return (double)(last - before) / CLOCKS_PER_SEC;
}

static double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void walk(void)
{
    struct shake_frame frames[MAX_FRAMES];
    enum shake_end end;
    shake_capture(NULL, frames, sizeof *frames, MAX_FRAMES, &end);
    if (end != SHAKE_END_COMPLETE || frames[2].flags & SHAKE_FRAME_GUESSED)
        abort();
}

static void unregister(const struct toy_method *methods, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (shake_jit_unregister(methods[i].id) != 0)
            abort();
}

int main(int argc, char **argv)
{
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    if (count < PACK_INTERVAL)
        return 2;
    struct toy_method *methods = toy_compile(count);
    /* Loading the libraries is no part of the measure. */
    toy_register(&methods[0], 0);
    toy_run(&methods[0], walk);
    unregister(methods, 1);

    double empty = heap_bytes(), unpacked = 0;
    lap();
    for (size_t done = 1; done <= count; done++) {
        toy_register(&methods[done - 1], 0);
        if (done == PACK_INTERVAL)
            unpacked = (heap_bytes() - empty) / PACK_INTERVAL;
        if ((done % PACK_INTERVAL == 0 || done == count) && shake_jit_pack() != 0)
            abort();
    }
    printf("%.3f ", lap());
    double packed = (heap_bytes() - empty) / (double)count;
    for (size_t i = 0; i < count; i++)
        toy_run(&methods[i], walk);
    printf("%.3f ", lap());
    unregister(methods, count);
    printf("%.3f %.1f %.0f\n", lap(), packed, unpacked);
    free(methods);
    return 0;
}
