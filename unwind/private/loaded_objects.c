/* Searches every loaded object, without the loader's lock. */
#include "loaded_objects.h"

#include "debugdata.h"
#include "elf_sections.h"
#include "files.h"
#include "module_file.h"
#include "modules.h"

#include <stdlib.h>

enum {
    MOST_OBJECTS = 1 << 16
};

struct known_variable {
    struct known_variable *next;
    uintptr_t address;
    char name[];
};

bool loaded_objects_visit(void (*visit)(void *context, const struct module *module), void *context)
{
    bool saw_all = true;
    struct link_map link = {.l_next = _r_debug.r_map};
    for (size_t i = 0; i < MOST_OBJECTS && link.l_next; i++) {
        if (!memory_copy(&link, (uintptr_t)link.l_next, sizeof link))
            return false;
        const struct module *module = modules_find((uintptr_t)link.l_ld, memory_copy);
        if (module)
            visit(context, module);
        saw_all &= module != NULL;
    }
    return saw_all;
}

static uintptr_t find_in_debugdata(Elf *outer, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(outer, ".gnu_debugdata", &header);
    if (!section)
        return 0;
    struct cursor bytes = elf_section_bytes(section);
    void *image;
    size_t size;
    if (bytes.failed ||
        debugdata_decode(bytes.at, cursor_left(&bytes), &image, &size) != DEBUGDATA_OK)
        return 0;
    Elf *inner = elf_open_image(image, size);
    uintptr_t address = inner ? elf_find_variable(inner, name) : 0;
    elf_end(inner);
    free(image);
    return address;
}

static uintptr_t find_hidden_variable(const struct module *module, const char *name)
{
    int descriptor = module_file_open(module);
    if (descriptor < 0)
        return 0;
    Elf *elf = elf_open_file(descriptor);
    uintptr_t address = elf ? elf_find_variable(elf, name) : 0;
    /* Some systems give every library mini-debug-info, which is too much to unpack. */
    if (elf && !address && module->is_program)
        address = find_in_debugdata(elf, name);
    elf_end(elf);
    file_close(descriptor);
    return address ? address + module->bias : 0;
}

uintptr_t module_find_variable(const struct module *module, const char *name)
{
    struct module_data *data = module_data_of(module);
    struct known_variable *known = data->variables;
    while (known && strcmp(known->name, name) != 0)
        known = known->next;
    if (known)
        return known->address;

    uintptr_t address = module_find_export(module, name);
    if (!address)
        address = find_hidden_variable(module, name);
    size_t name_size = strlen(name) + 1;
    if ((known = malloc(sizeof *known + name_size))) {
        *known = (struct known_variable){data->variables, address};
        memcpy(known->name, name, name_size);
        data->variables = known;
    }
    return address;
}

struct search {
    const char *name;
    uintptr_t *addresses;
    size_t count, max;
};

static void search_module(void *context, const struct module *module)
{
    struct search *search = context;
    uintptr_t address = module_find_variable(module, search->name);
    if (address && search->count < search->max)
        search->addresses[search->count++] = address;
}

size_t loaded_objects_find_variable(const char *name, uintptr_t *addresses, size_t max)
{
    struct search search = {name, addresses, 0, max};
    loaded_objects_visit(search_module, &search);
    return search.count;
}
