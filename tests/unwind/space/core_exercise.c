/* Uses every part of the core reader on any bytes. */
#include "core_exercise.h"

#include "unwind/space/core_space.h"

#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void look(void *context, pid_t handle)
{
    struct space *space = context;
    struct thread_view view;
    require(space->look_at_thread(space, handle, &view) && view.registers.known == REGISTERS_ALL &&
            strnlen(view.name, sizeof view.name) < sizeof view.name);
    space->read(space, (char[64]){0}, view.registers.value[REGISTER_SP], 64);
}

/* A read across a boundary must agree with the reads of its halves. */
static void read_around(struct space *space, uintptr_t address)
{
    char whole[32], halves[32];
    if (space->read(space, whole, address - 16, 32))
        require(space->read(space, halves, address - 16, 16) &&
                space->read(space, halves + 16, address, 16) && memcmp(whole, halves, 32) == 0);
}

static void use_mappings(struct space *space)
{
    struct maps maps;
    require(space->list_mappings(space, &maps));
    for (const struct mapping *each = maps.mappings; each < maps.mappings + maps.count; each++) {
        require(each->start < each->end && (each == maps.mappings || each[-1].end <= each->start) &&
                strlen(each->name) < SIZE_MAX);
        read_around(space, each->start);
        read_around(space, each->end);
        int file = space->open_file(space, each);
        if (file >= 0)
            close(file);
    }
    maps_free(&maps);
}

bool core_exercise(const void *bytes, size_t size)
{
    struct core_space core;
    bool is_core = !core_space_open(&core, cursor_over(bytes, size), NULL);
    if (is_core) {
        core.space.auxiliary_value(&core.space, AT_BASE);
        core.space.list_threads(&core.space, look, &core.space);
        use_mappings(&core.space);
    }
    core_space_close(&core);
    return is_core;
}
