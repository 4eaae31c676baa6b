/* A list whose links carry a tag in their high bits, so that the collector takes them for numbers.
 */
#include <gc.h>
#include <stdint.h>
#include <stdio.h>

enum {
    NODES = 20
};

#ifdef FIXED
static const uintptr_t TAG = 1;
#else
static const uintptr_t TAG = (uintptr_t)1 << 62;
#endif

struct node {
    int value;
    uintptr_t next;
};

static uintptr_t list;

__attribute__((noinline)) static void build(void)
{
    GC_disable();
    for (int i = 1; i <= NODES; i++) {
        struct node *node = GC_NEW(struct node);
        *node = (struct node){i, list};
        list = (uintptr_t)node | TAG;
    }
    GC_enable();
}

__attribute__((noinline)) static int add_up(void)
{
    int sum = 0;
    struct node *node = (struct node *)(list & ~TAG);
    for (int i = 0; i < NODES && node; i++) {
        struct node *copy = GC_NEW(struct node);
        *copy = *node;
        sum += copy->value;
        node = (struct node *)(copy->next & ~TAG);
    }
    return sum;
}

int main(void)
{
    GC_INIT();
    build();
    if (add_up() != NODES * (NODES + 1) / 2)
        return 1;
    puts("ok");
    return 0;
}
