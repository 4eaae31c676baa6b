/* Shows and hides the agent's interposers. The loader passes over a symbol whose value is 0. */
#include "exports.h"

#include "unwind/patch/patcher.h"

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

/* A shared library is linked at address 0. */
static uintptr_t agent_bias(void)
{
    return (uintptr_t)&__ehdr_start;
}

static struct dynamic_table table_of(const struct dl_phdr_info *module)
{
    return dynamic_table_of(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum);
}

struct search {
    const char *name;
    void *first;
    size_t count;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct dynamic_table table = table_of(module);
    void *address = dynamic_table_address(&table, search->name);
    if (address && table.bias != agent_bias() && search->count++ == 0)
        search->first = address;
    return 0;
}

size_t exports_count_definitions(const char *name, void **first)
{
    struct search search = {.name = name};
    dl_iterate_phdr(search_module, &search);
    *first = search.first;
    return search.count;
}

struct holder_search {
    uintptr_t address;
    struct dynamic_table table;
};

static int search_holder(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct holder_search *search = context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->table = table_of(module);
            return 1;
        }
    }
    return 0;
}

struct dynamic_table exports_table_at(const void *address)
{
    struct holder_search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(search_holder, &search);
    return search.table;
}

struct next_search {
    const char *name;
    bool past_agent;
    void *address;
};

static int search_past_agent(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct next_search *search = context;
    struct dynamic_table table = table_of(module);
    if (search->past_agent)
        search->address = dynamic_table_address(&table, search->name);
    search->past_agent |= table.bias == agent_bias();
    return search->address != NULL;
}

void *interposer_resolve(struct interposer *interposer)
{
    struct next_search search = {.name = interposer->name};
    dl_iterate_phdr(search_past_agent, &search);
    if (!interposer->has_detour)
        interposer->real = search.address;
    return search.address;
}

void exports_find_libc(void)
{
    FOR_EACH_INTERPOSER (entry)
        if (!(*entry)->adapter)
            interposer_resolve(*entry);
}

void exports_forget(const struct adapter *adapter)
{
    FOR_EACH_INTERPOSER (entry) {
        if ((*entry)->adapter == adapter) {
            (*entry)->has_detour = false;
            (*entry)->real = NULL;
        }
    }
}

void exports_update(const struct adapter *adapter, size_t runtime_copies)
{
    struct dynamic_table agent = dynamic_table_at(agent_bias(), &__ehdr_start);
    struct patcher patcher = {0};
    FOR_EACH_INTERPOSER (entry) {
        struct interposer *interposer = *entry;
        if (interposer->adapter != adapter)
            continue;
        bool visible = runtime_copies == 1 && interposer_resolve(interposer);
        Elf64_Sym *symbol = dynamic_table_find(&agent, interposer->name);
        if (symbol)
            patcher_store(&patcher, &agent, &symbol->st_value,
                          visible ? (uintptr_t)interposer->own - agent.bias : 0);
    }
    patcher_finish(&patcher);
}

static int unbind_in_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    const struct dynamic_table *agent = context;
    struct dynamic_table table = table_of(module);
    struct patcher patcher = {0};
    for (size_t i = 0; i < table.relocation_count; i++) {
        const Elf64_Rela *relocation = &table.relocations[i];
        const Elf64_Sym *wanted = &table.symbols[ELF64_R_SYM(relocation->r_info)];
        if (wanted->st_shndx != SHN_UNDEF || ELF64_ST_BIND(wanted->st_info) != STB_WEAK)
            continue;
        const char *name = table.strings + wanted->st_name;
        const Elf64_Sym *own = dynamic_table_find(agent, name);
        void *other;
        if (own && own->st_value == 0) {
            exports_count_definitions(name, &other);
            patcher_store(&patcher, &table, (uintptr_t *)(table.bias + relocation->r_offset),
                          (uintptr_t)other);
        }
    }
    patcher_finish(&patcher);
    return 0;
}

void exports_unbind_hidden(void)
{
    struct dynamic_table agent = dynamic_table_at(agent_bias(), &__ehdr_start);
    dl_iterate_phdr(unbind_in_module, &agent);
}
