/* Usage: random_trees CAPTURES SEED
 * Captures at every node of random call trees, and compares each stack with the return addresses
 * that its functions have noted themselves. Prints how many captures it made, and how many were
 * wrong. */
#include <stackshake/unwind.h>

#include <alloca.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP(pointer) __asm__ volatile("" ::"r"(pointer) : "memory")

enum {
    MAX_DEPTH = 512,
    KINDS = 5,
    CROWN_LEVELS = 10,
    IDS = 1 << 16,
    TREES = 64, /* of each spell, so that stacks come back, but not always in one order */
    SPELL_CAPTURES = 1 << 22,
};

/* Innermost first from `noted + innermost`, with a running hash of each and all outer ones. */
static void *noted[MAX_DEPTH];
static uint64_t hashes[MAX_DEPTH + 1];
static size_t innermost = MAX_DEPTH;

static uint64_t tree, captures, wrong;
static int frames_outside; /* those that nobody notes: main's callers */

static unsigned draw(uint64_t *state, unsigned limit)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (unsigned)((*state >> 32) * limit >> 32);
}

static void note(void *return_address)
{
    noted[--innermost] = return_address;
    hashes[innermost] = (hashes[innermost + 1] ^ (uintptr_t)return_address) * 0x9e3779b97f4a7c15;
    hashes[innermost] ^= hashes[innermost] >> 29;
}

/* Equal stacks, and only those, must have equal ids. */
static void check_id(uint64_t id)
{
    static struct pair {
        uint64_t hash, id;
    } by_hash[IDS], by_id[IDS];
    struct pair now = {hashes[innermost], id};
    struct pair *same_hash = &by_hash[now.hash % IDS], *same_id = &by_id[id % IDS];
    wrong += (same_hash->hash == now.hash && same_hash->id != id) ||
             (same_id->id == id && same_id->hash != now.hash);
    *same_hash = *same_id = now;
}

__attribute__((noinline)) static void capture(void)
{
    static void *pcs[2 * MAX_DEPTH];
    note(__builtin_return_address(0));
    size_t depth = MAX_DEPTH - innermost;
    if (captures++ % 3 == 0)
        check_id(shake_stack_id());
    else
        wrong += shake_backtrace(pcs, 2 * MAX_DEPTH) != (int)depth + 1 + frames_outside ||
                 memcmp(pcs + 1, noted + innermost, depth * sizeof *pcs) != 0;
    innermost++;
}

static void (*const kinds[KINDS])(int);

/* A trunk of any length leads to a crown that branches. Unwritten padding keeps the return
 * addresses of earlier stacks intact. */
#define NODE(name, declaration)                                                                    \
    __attribute__((noinline)) static void name(int levels)                                         \
    {                                                                                              \
        declaration;                                                                               \
        KEEP(padding);                                                                             \
        note(__builtin_return_address(0));                                                         \
        capture();                                                                                 \
        unsigned calls = levels > CROWN_LEVELS ? 1 : levels > 0 ? 1 + draw(&tree, 2) : 0;          \
        while (calls--)                                                                            \
            kinds[draw(&tree, KINDS)](levels - 1);                                                 \
        innermost++;                                                                               \
        KEEP(padding);                                                                             \
    }

NODE(small, char padding[1])
NODE(padded, char padding[200])
NODE(large, char padding[9000])
NODE(growing, void *padding = alloca(16 + 16 * (size_t)draw(&tree, 16)))
NODE(with_frame_pointer, void *padding = __builtin_frame_address(0))

static void (*const kinds[KINDS])(int) = {small, padded, large, growing, with_frame_pointer};

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    uint64_t wanted = strtoull(words[1], NULL, 10), order = strtoull(words[2], NULL, 10);
    void *pcs[MAX_DEPTH];
    frames_outside = shake_backtrace(pcs, MAX_DEPTH) - 1;
    while (captures < wanted) {
        /* Every other spell has trees that never come back. */
        uint64_t spell = captures / SPELL_CAPTURES;
        tree = spell * TREES + draw(&order, spell % 2 ? UINT32_MAX : TREES);
        int trunk = draw(&tree, 8) ? (int)draw(&tree, 24) : (int)draw(&tree, 150);
        kinds[draw(&tree, KINDS)](CROWN_LEVELS + trunk);
    }
    printf("%" PRIu64 " %" PRIu64 "\n", captures, wrong);
    return wrong != 0;
}
