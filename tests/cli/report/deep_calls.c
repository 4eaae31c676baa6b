/* Fails to check two allocations in one function, which the C library calls from deep within. */
#include <stdlib.h>

enum {
    ITEMS = 4096
};

static char *volatile kept[3];

static int compare(const void *left, const void *right)
{
    if (!kept[0]) {
        kept[0] = malloc(1);
        kept[0][0] = 'a';
        kept[1] = malloc(2);
        kept[1][0] = 'b';
    }
    return *(const char *)left - *(const char *)right;
}

int main(void)
{
    static char items[ITEMS];
    kept[2] = malloc(3);
    qsort(items, ITEMS, 1, compare);
    return 0;
}
