/* Reads the dynamic symbols of a module that the loader has mapped. It calls nothing in libc,
 * since it serves to find out which of that is wrapped. */
#include "dynamic_table.h"

#include "memory.h"
#include "system_call.h"

#include <sys/mman.h>

enum {
    VERSION_HIDDEN = 0x8000
};

static const Elf64_Dyn *dynamic_section(const struct dynamic_table *table)
{
    for (size_t i = 0; i < table->segment_count; i++)
        if (table->segments[i].p_type == PT_DYNAMIC)
            return (const Elf64_Dyn *)(table->bias + table->segments[i].p_vaddr);
    return NULL;
}

struct dynamic_table dynamic_table_of(uintptr_t bias, const Elf64_Phdr *segments, size_t count)
{
    struct dynamic_table table = {.bias = bias, .segments = segments, .segment_count = count};
    size_t relocations = 0, relative = 0;
    for (const Elf64_Dyn *entry = dynamic_section(&table); entry && entry->d_tag; entry++) {
        /* The loader has added the bias, unless the section is read-only. */
        uintptr_t value = entry->d_un.d_val;
        void *address = (void *)(value < bias ? value + bias : value);
        switch (entry->d_tag) {
        case DT_SYMTAB:
            table.symbols = address;
            break;
        case DT_STRTAB:
            table.strings = address;
            break;
        case DT_VERSYM:
            table.versions = address;
            break;
        case DT_GNU_HASH:
            table.gnu_hash = address;
            break;
        case DT_HASH:
            table.hash = address;
            break;
        case DT_RELA:
            table.relocations = address;
            break;
        case DT_RELASZ:
            relocations = value / sizeof(Elf64_Rela);
            break;
        case DT_JMPREL:
            table.calls = address;
            break;
        case DT_PLTRELSZ:
            table.call_count = value / sizeof(Elf64_Rela);
            break;
        case DT_RELACOUNT:
            relative = value;
            break;
        }
    }
    if (!table.strings || (!table.gnu_hash && !table.hash))
        table.symbols = NULL;
    if (table.symbols && table.relocations && relative < relocations) {
        table.relocations += relative;
        table.relocation_count = relocations - relative;
    }
    return table;
}

struct dynamic_table dynamic_table_at(uintptr_t bias, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_MAG0] != ELFMAG0 || header->e_ident[EI_MAG1] != ELFMAG1 ||
        header->e_ident[EI_MAG2] != ELFMAG2 || header->e_ident[EI_MAG3] != ELFMAG3)
        return (struct dynamic_table){0};
    const Elf64_Phdr *segments = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
    return dynamic_table_of(bias, segments, header->e_phnum);
}

static bool is_same_name(const char *one, const char *other)
{
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

static bool defines(const struct dynamic_table *table, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &table->symbols[index];
    return symbol->st_shndx != SHN_UNDEF &&
           !(table->versions && table->versions[index] & VERSION_HIDDEN) &&
           is_same_name(table->strings + symbol->st_name, name);
}

struct gnu_hash {
    uint32_t bucket_count, first_symbol;
    const uint32_t *buckets, *chains;
};

static struct gnu_hash gnu_hash_of(const uint32_t *words)
{
    const uint32_t *buckets = words + 4 + words[2] * (sizeof(Elf64_Addr) / sizeof *words);
    return (struct gnu_hash){words[0], words[1], buckets, buckets + words[0]};
}

static Elf64_Sym *find_by_gnu_hash(const struct dynamic_table *table, const char *name)
{
    struct gnu_hash index = gnu_hash_of(table->gnu_hash);
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (uint8_t)*letter;
    uint32_t i = index.bucket_count ? index.buckets[hash % index.bucket_count] : 0;
    for (bool last = i == 0; !last; i++) {
        uint32_t chain = index.chains[i - index.first_symbol];
        if ((chain | 1) == (hash | 1) && defines(table, i, name))
            return &table->symbols[i];
        last = chain & 1;
    }
    return NULL;
}

Elf64_Sym *dynamic_table_find(const struct dynamic_table *table, const char *name)
{
    if (!table->symbols)
        return NULL;
    if (table->gnu_hash)
        return find_by_gnu_hash(table, name);
    for (uint32_t i = 1; i < dynamic_table_size(table); i++)
        if (defines(table, i, name))
            return &table->symbols[i];
    return NULL;
}

void *dynamic_table_address(const struct dynamic_table *table, const char *name)
{
    const Elf64_Sym *symbol = dynamic_table_find(table, name);
    return symbol ? (void *)(table->bias + symbol->st_value) : NULL;
}

size_t dynamic_table_size(const struct dynamic_table *table)
{
    if (!table->symbols)
        return 0;
    if (!table->gnu_hash)
        return table->hash ? table->hash[1] : 0;

    /* The chain that starts last ends the table. */
    struct gnu_hash index = gnu_hash_of(table->gnu_hash);
    uint32_t last = 0;
    for (uint32_t i = 0; i < index.bucket_count; i++)
        last = index.buckets[i] > last ? index.buckets[i] : last;
    if (last == 0)
        return index.first_symbol;
    while (!(index.chains[last - index.first_symbol] & 1))
        last++;
    return last + 1;
}

static int protection_at(const struct dynamic_table *table, uintptr_t address)
{
    int protection = PROT_READ;
    for (size_t i = 0; i < table->segment_count; i++) {
        const Elf64_Phdr *segment = &table->segments[i];
        uintptr_t start = table->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= page_start(start) &&
            address < page_start(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

void dynamic_table_patch(const struct dynamic_table *table, uintptr_t *word, uintptr_t value)
{
    uintptr_t page = page_start((uintptr_t)word);
    int protection = protection_at(table, (uintptr_t)word);
    if (*word == value || system_call(SYS_mprotect, page, PAGE_BYTES, protection | PROT_WRITE) != 0)
        return;
    *word = value;
    system_call(SYS_mprotect, page, PAGE_BYTES, protection);
}
