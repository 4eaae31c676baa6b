/* Rewrites this library's global offset table. Until that is done, it may call nothing that a
 * program is likely to have wrapped, not even strcmp. */
#include "libc_binding.h"

#include "patcher.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

struct object {
    struct dl_find_object found;
    struct dynamic_table table;
};

static bool object_find(struct object *object, const void *address)
{
    if (_dl_find_object((void *)address, &object->found) != 0)
        return false;
    object->table =
        dynamic_table_at(object->found.dlfo_link_map->l_addr, object->found.dlfo_map_start);
    return true;
}

static bool object_holds(const struct object *object, uintptr_t address)
{
    return address >= (uintptr_t)object->found.dlfo_map_start &&
           address < (uintptr_t)object->found.dlfo_map_end;
}

static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

/* Blocks pass between us and libc, and a race detector has to see our locks. */
static bool is_shared_with_program(const char *name)
{
    static const char *const prefixes[] = {"malloc", "calloc", "realloc", "free", "pthread_"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* The function's address, or 0. */
static uintptr_t function_in(const struct object *object, const char *name)
{
    const Elf64_Sym *symbol = dynamic_table_find(&object->table, name);
    if (!symbol || !symbol->st_value)
        return 0;
    uintptr_t address = object->table.bias + symbol->st_value;
    /* On AArch64 a resolver is told the processor's features. libc's look them up themselves. */
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return ((uintptr_t(*)(uint64_t))address)(0);
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? address : 0;
}

/* Returns whether the import was wrapped. */
static bool rebind(struct patcher *patcher, const struct object *self, const struct object *libc,
                   const Elf64_Rela *import)
{
    const struct dynamic_table *table = &self->table;
    const char *name = table->strings + table->symbols[ELF64_R_SYM(import->r_info)].st_name;
    uintptr_t *slot = (uintptr_t *)(table->bias + import->r_offset);
    if (!*name || import->r_addend || object_holds(libc, *slot) || object_holds(self, *slot))
        return false;
    uintptr_t original = function_in(libc, name);
    if (!original || original == *slot) /* libc binds time and its kin to the vDSO */
        return false;

    /* The agent stands in front of some of libc's functions itself. */
    uintptr_t own = function_in(self, name);
    if (!is_shared_with_program(name))
        patcher_store(patcher, table, slot, own ? own : original);
    return true;
}

bool libc_binding_bypass_wrappers(void)
{
    struct object self, libc;
    if (!object_find(&self, &__ehdr_start) || !object_find(&libc, gnu_get_libc_version()))
        return false;
    struct patcher patcher = {0};
    bool met_wrapper = false;
    for (size_t i = 0; i < self.table.call_count; i++)
        met_wrapper |= rebind(&patcher, &self, &libc, &self.table.calls[i]);
    /* These may only lead to a stub of a non-PIE program that takes the function's address. */
    for (size_t i = 0; i < self.table.relocation_count; i++)
        rebind(&patcher, &self, &libc, &self.table.relocations[i]);
    patcher_finish(&patcher);
    return met_wrapper;
}
