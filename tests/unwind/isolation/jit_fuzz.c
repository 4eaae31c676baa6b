/* Fuzzes the reader of GDB JIT lists. The input is an ELF image, whose last bytes are also a script
 * that changes the list between lookups: in sound ways, and in ways that no JIT should. */
#include "exercise.h"
#include "unwind/jit/jit_list.h"

#include <stdlib.h>

enum {
    ENTRIES = 4,
    SCRIPT_BYTES = 48
};

struct entry {
    struct entry *next, *previous;
    const uint8_t *image;
    uint64_t size, time;
    uint32_t seqlock;
};

struct world {
    struct {
        uint32_t version, action;
        struct entry *relevant, *first;
        char magic[8];
    } descriptor;
    struct entry entries[ENTRIES];
};

static struct entry *pointer_for(struct world *world, uint8_t choice)
{
    static const uintptr_t wild[] = {0, 0, 8, UINTPTR_MAX};
    return choice & 4 ? (struct entry *)wild[choice % 4] : &world->entries[choice % ENTRIES];
}

static void change(struct world *world, uint8_t operation, uint8_t operand)
{
    struct entry *entry = &world->entries[operation / 8 % ENTRIES];
    switch (operation % 8) {
    case 0:
        entry->next = world->descriptor.first;
        world->descriptor.first = world->descriptor.relevant = entry;
        break;
    case 1:
        world->descriptor.first = pointer_for(world, operand);
        break;
    case 2:
        entry->next = pointer_for(world, operand);
        break;
    case 3:
        entry->previous = pointer_for(world, operand);
        break;
    case 4:
        entry->seqlock += operand;
        break;
    case 5:
        entry->size = operand == UINT8_MAX ? UINT64_MAX : entry->size / (1 + operand % 2);
        break;
    case 6:
        memcpy(world->descriptor.magic, operand % 2 ? "Android2" : "anything", 8);
        break;
    default:
        world->descriptor.action = operand;
    }
}

static void note_address(void *address, uintptr_t start, uintptr_t end)
{
    *(uintptr_t *)address = start + (end - start) / 2;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < SCRIPT_BYTES)
        return 0;
    uintptr_t address = 1;
    struct elf_tables tables = {.image = exact_copy(data, size), .image_size = size};
    elf_tables_list_code(&tables, note_address, &address);
    elf_tables_free(&tables);

    struct world world = {.descriptor.version = 1};
    for (size_t i = 0; i < ENTRIES; i++)
        world.entries[i] = (struct entry){.image = data, .size = size};
    struct jit_list list = {.descriptor = (uintptr_t)&world.descriptor};
    for (const uint8_t *step = data + size - SCRIPT_BYTES; step < data + size; step += 2) {
        change(&world, step[0], step[1]);
        struct jit_entry *found = jit_list_find(&list, address);
        if (found && !world.descriptor.first)
            abort();
        if (found && step[1] % 4 == 0)
            exercise_tables(&found->tables);
    }
    jit_list_clear(&list);
    return 0;
}
