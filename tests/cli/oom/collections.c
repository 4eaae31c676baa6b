/* Six sites of Boehm GC. Given an argument, it also crashes if a collection runs at a seventh. */
#include <gc.h>
#include <signal.h>

static void sturdy(void)
{
    (void)GC_MALLOC(1);
    (void)GC_MALLOC(2);
    (void)GC_MALLOC(3);
}

static void check(GC_word collections)
{
    if (GC_get_gc_no() != collections)
        raise(SIGSEGV);
}

static void fragile(void)
{
    GC_word collections = GC_get_gc_no();
    (void)GC_MALLOC(1);
    check(collections);
}

int main(int argc, char **argv)
{
    (void)argv;
    GC_INIT();
    sturdy();
    if (argc > 1)
        fragile();
    sturdy();
    return 0;
}
