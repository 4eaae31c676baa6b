/* A mark-and-sweep collector that stackshake can stress, through two calls. Two more let it name
 * the cell that is lost.
 *
 * Its heap is so large that it never collects here, so the program passes although copy() leaves a
 * cell unrooted. `stackshake gc -- mark_sweep` finds that, and passes `mark_sweep --fixed`. */
#include <stackshake/stress.h>

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum {
    HEAP_CELLS = 1000,
    MAX_ROOTS = 100,
};

struct cell {
    long value;
    struct cell *next;
};

static struct cell heap[HEAP_CELLS], *free_cells;
static enum state {
    FREE,
    UNMARKED,
    MARKED,
    TAKEN, /* by the agent, for good */
} states[HEAP_CELLS];
static struct cell **roots[MAX_ROOTS];
static int root_count;
static bool fixed;

static void collect(void *unused)
{
    (void)unused;
    for (int i = 0; i < root_count; i++)
        for (struct cell *cell = *roots[i]; cell && states[cell - heap] == UNMARKED;
             cell = cell->next)
            states[cell - heap] = MARKED;
    free_cells = NULL;
    for (int i = 0; i < HEAP_CELLS; i++) {
        if (states[i] == UNMARKED)
            states[i] = shake_stress_freed(&heap[i], sizeof heap[i]) ? TAKEN : FREE;
        if (states[i] == MARKED)
            states[i] = UNMARKED;
        if (states[i] == FREE) {
            heap[i] = (struct cell){.value = -1, .next = free_cells};
            free_cells = &heap[i];
        }
    }
}

/* The caller must keep `next` rooted. */
__attribute__((noinline)) static struct cell *cons(long value, struct cell *next)
{
    shake_stress_point(sizeof(struct cell));
    if (!free_cells)
        collect(NULL);
    struct cell *cell = free_cells;
    assert(cell);
    free_cells = cell->next;
    *cell = (struct cell){.value = value, .next = next};
    states[cell - heap] = UNMARKED;
    shake_stress_made(cell, sizeof *cell, "cell");
    return cell;
}

__attribute__((noinline)) static struct cell *copy(const struct cell *list)
{
    if (!list)
        return NULL;
    int old_count = root_count;
    struct cell *rest = copy(list->next);
    if (fixed)
        roots[root_count++] = &rest;
    struct cell *first = cons(list->value, rest);
    root_count = old_count;
    return first;
}

int main(int argc, char **argv)
{
    fixed = argc > 1 && strcmp(argv[1], "--fixed") == 0;
    shake_stress_attach(collect, NULL);

    static struct cell *list;
    roots[root_count++] = &list;
    for (long i = 1; i <= 10; i++)
        list = cons(i, list);

    const struct cell *twin = copy(list);
    for (const struct cell *cell = list; cell; cell = cell->next, twin = twin->next) {
        if (!twin || twin->value != cell->value) {
            fprintf(stderr, "the copy has lost %ld\n", cell->value);
            return 1;
        }
    }
    puts("the copy is whole");
    return 0;
}
