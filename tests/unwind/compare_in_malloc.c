/* A preloaded library that compares shake_backtrace with glibc's backtrace inside every malloc, and
 * checks that equal stacks, and only those, have equal ids. Each process appends
 * "STACKS WRONG_STACKS WRONG_IDS" to the file that COMPARE_LOG names. It stops after COMPARE_LIMIT.
 */
#include <stackshake/unwind.h>

#include <execinfo.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

void *__libc_malloc(size_t size);

enum {
    DEPTH = 4096,
    REMEMBERED = 1 << 16
};

static __thread __attribute__((tls_model("initial-exec"))) bool ready;
static unsigned long stacks, most_stacks, wrong_stacks, wrong_ids;

/* Recent pairs of a hash of the reference's pcs and our id, found by either. */
static struct pair {
    uint64_t pcs, id;
} by_pcs[REMEMBERED], by_id[REMEMBERED];

static void check_id(struct pair now)
{
    struct pair *same_pcs = &by_pcs[now.pcs % REMEMBERED], *same_id = &by_id[now.id % REMEMBERED];
    wrong_ids += same_pcs->pcs == now.pcs && same_pcs->id != now.id;
    wrong_ids += same_id->id == now.id && same_id->pcs != now.pcs;
    *same_pcs = *same_id = now;
}

static void show(const char *title, void **pcs, int count)
{
    dprintf(STDERR_FILENO, "%s:\n", title);
    backtrace_symbols_fd(pcs, count, STDERR_FILENO);
}

__attribute__((noinline)) static void compare(void)
{
    static void *ours[DEPTH], *reference[DEPTH];
    /* Only the first call finds the last allocation's stack remembered, so the two take turns. */
    int count = 0;
    uint64_t id = 0;
    for (volatile unsigned long turn = stacks; turn < stacks + 2; turn++) {
        if (turn % 2)
            count = shake_backtrace(ours, DEPTH);
        else
            id = shake_stack_id();
    }
    int expected = backtrace(reference, DEPTH);

    /* The first pc is each call's own. */
    size_t size = (size_t)(expected - 1) * sizeof *reference;
    if ((count != expected || memcmp(ours + 1, reference + 1, size) != 0) && !wrong_stacks++) {
        show("shake_backtrace", ours, count);
        show("backtrace", reference, expected);
    }
    check_id((struct pair){XXH3_64bits(reference + 1, size), id});
    stacks++;
}

void *malloc(size_t size)
{
    if (ready) {
        ready = false;
        compare();
        ready = stacks < most_stacks;
    }
    return __libc_malloc(size);
}

__attribute__((constructor)) static void start(void)
{
    void *pc;
    backtrace(&pc, 1); /* loads libgcc */
    const char *limit = getenv("COMPARE_LIMIT");
    most_stacks = limit ? strtoul(limit, NULL, 10) : ULONG_MAX;
    ready = true;
}

__attribute__((destructor)) static void finish(void)
{
    ready = false;
    FILE *log = fopen(getenv("COMPARE_LOG"), "a");
    if (log) {
        fprintf(log, "%lu %lu %lu\n", stacks, wrong_stacks, wrong_ids);
        fclose(log);
    }
}
