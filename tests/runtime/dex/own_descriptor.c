/* A VM that links nothing of the kit: it has a descriptor of its own, in GDB's plain layout and not
 * exported. It calls malloc at two positions of sample.dex, from one native stack. */
#include <stackshake/dex_frames.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(4) char file[1 << 14];

static struct entry {
    struct entry *next, *previous;
    const char *file;
    uint64_t size;
} entry = {NULL, NULL, file, sizeof file};

struct {
    uint32_t version, action;
    struct entry *acted_on, *first;
} __dex_debug_descriptor = {1, 0, NULL, &entry};

void allocate(const char *const *pc);
void allocate_marked(const char *const *pc);
SHAKE_DEX_INTERPRETER(allocate_marked, allocate);

__attribute__((used)) void allocate(const char *const *pc)
{
    (void)pc;
    void *volatile block = malloc(1);
    free(block);
}

int main(void)
{
    size_t size = fread(file, 1, sizeof file, stdin);
    const char *pc = memmem(file, size, "\x14\x00\x78\x56\x34\x12", 6);
    for (volatile int step = 0; pc && step < 2; step++, pc += 6)
        allocate_marked(&pc);
    return pc == NULL;
}
