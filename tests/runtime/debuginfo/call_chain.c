/* A program and, with -DLIBRARY, its library. Their static functions call one another, and the last
 * one raises SIGTRAP if the program has an argument. */
#include <signal.h>
#include <stdio.h>

#define STEP __attribute__((noinline))

int library_entry(int trap);

#ifdef LIBRARY
STEP static int library_helper(int trap)
{
    volatile char room[40] = {1};
    if (trap)
        raise(SIGTRAP); /* trap line */
    return room[0];
}

int library_entry(int trap)
{
    return library_helper(trap) + 1;
}
#else
STEP static int second(int trap)
{
    return library_entry(trap) + 1; /* call line */
}

STEP static int first(int trap)
{
    return second(trap) + 1;
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d\n", first(argc > 1));
    return 0;
}
#endif
