/* A loaded object's dynamic symbols, read from memory. */
#include "dynamic_section.h"

#include "memory.h"

#include <string.h>

enum {
    MOST_ENTRIES = 1024,
    MOST_SYMBOLS = 1 << 22,
    LONGEST_NAME = 1024
};

struct dynamic_tables {
    uintptr_t symbols, names, gnu_hash, sysv_hash;
    size_t names_size;
};

struct gnu_hash_header {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
};

static bool read_tables(uintptr_t dynamic, uintptr_t bias, struct dynamic_tables *tables)
{
    *tables = (struct dynamic_tables){0};
    ElfW(Dyn) entry;
    for (size_t i = 0; i < MOST_ENTRIES; i++) {
        if (!memory_copy(&entry, dynamic + i * sizeof entry, sizeof entry) ||
            entry.d_tag == DT_NULL)
            break;
        uintptr_t address = dynamic_address(entry.d_un.d_ptr, bias);
        if (entry.d_tag == DT_SYMTAB)
            tables->symbols = address;
        else if (entry.d_tag == DT_STRTAB)
            tables->names = address;
        else if (entry.d_tag == DT_STRSZ)
            tables->names_size = entry.d_un.d_val;
        else if (entry.d_tag == DT_GNU_HASH)
            tables->gnu_hash = address;
        else if (entry.d_tag == DT_HASH)
            tables->sysv_hash = address;
    }
    return tables->symbols && tables->names;
}

/* Unreadable words count as 0. */
static uint32_t word_at(uintptr_t array, size_t index)
{
    uint32_t word;
    return memory_copy(&word, array + index * sizeof word, sizeof word) ? word : 0;
}

static bool read_symbol(const struct dynamic_tables *tables, size_t index, ElfW(Sym) * symbol)
{
    return index < MOST_SYMBOLS &&
           memory_copy(symbol, tables->symbols + index * sizeof *symbol, sizeof *symbol);
}

static const char *name_of(const struct dynamic_tables *tables, const ElfW(Sym) * symbol)
{
    static char name[LONGEST_NAME];
    size_t left = symbol->st_name < tables->names_size ? tables->names_size - symbol->st_name : 0;
    size_t size = left < sizeof name ? left : sizeof name - 1;
    name[memory_copy(name, tables->names + symbol->st_name, size) ? size : 0] = '\0';
    return name;
}

/* The symbols from `*first` up to the result include `name`, or all symbols if that is null. */
static size_t candidates(const struct dynamic_tables *tables, const char *name, size_t *first)
{
    struct gnu_hash_header header;
    *first = 0;
    if (!tables->gnu_hash || !memory_copy(&header, tables->gnu_hash, sizeof header) ||
        !header.bucket_count || header.bucket_count > MOST_SYMBOLS)
        return tables->sysv_hash ? word_at(tables->sysv_hash, 1) : 0;

    uintptr_t buckets = tables->gnu_hash + sizeof header + header.filter_words * sizeof(uintptr_t);
    uintptr_t chains = buckets + header.bucket_count * sizeof(uint32_t);
    size_t last = 0;
    if (name) {
        uint32_t hash = 5381;
        for (; *name; name++)
            hash = hash * 33 + (uint8_t)*name;
        last = *first = word_at(buckets, hash % header.bucket_count);
    } else {
        for (size_t bucket = header.bucket_count; bucket > 0 && !last; bucket--)
            last = word_at(buckets, bucket - 1);
    }
    if (last < header.first_symbol)
        return 0;
    /* A bucket's symbols lie together, and the last one's hash is odd. */
    for (uint32_t hash; (hash = word_at(chains, last - header.first_symbol)) && !(hash & 1);)
        last++;
    return last + 1;
}

uintptr_t dynamic_section_find(uintptr_t dynamic, uintptr_t bias, const char *name)
{
    struct dynamic_tables tables;
    if (!read_tables(dynamic, bias, &tables))
        return 0;
    ElfW(Sym) symbol;
    for (size_t i, end = candidates(&tables, name, &i); i < end && read_symbol(&tables, i, &symbol);
         i++)
        if (symbol.st_shndx != SHN_UNDEF && strcmp(name_of(&tables, &symbol), name) == 0)
            return bias + symbol.st_value;
    return 0;
}

bool dynamic_section_function_at(uintptr_t dynamic, uintptr_t bias, uintptr_t address,
                                 struct found_symbol *found)
{
    struct dynamic_tables tables;
    if (!read_tables(dynamic, bias, &tables))
        return false;
    ElfW(Sym) symbol;
    for (size_t i, end = candidates(&tables, NULL, &i); i < end && read_symbol(&tables, i, &symbol);
         i++) {
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
            address - bias - symbol.st_value < symbol.st_size) {
            *found = (struct found_symbol){name_of(&tables, &symbol), bias + symbol.st_value};
            return true;
        }
    }
    return false;
}
