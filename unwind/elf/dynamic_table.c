/* Reads the dynamic symbols of a module that the loader has mapped. It calls nothing in libc,
 * since it serves to find out which of that is wrapped. */
#include "dynamic_table.h"

/* Sets `to` from `*from`, which lies in the module. False if that is unreadable. */
#define LOAD(table, to, from)                                                                      \
    ((table)->copy ? (table)->copy(&(to), (uintptr_t)(from), sizeof(to)) : ((to) = *(from), true))

static const Elf64_Phdr *dynamic_segment(const struct dynamic_table *table)
{
    for (size_t i = 0; i < table->segment_count; i++)
        if (table->segments[i].p_type == PT_DYNAMIC)
            return &table->segments[i];
    return NULL;
}

struct dynamic_table dynamic_table_guarded(uintptr_t bias, const Elf64_Phdr *segments, size_t count,
                                           memory_copier *copy)
{
    struct dynamic_table table = {
        .bias = bias, .segments = segments, .segment_count = count, .copy = copy};
    const Elf64_Phdr *segment = dynamic_segment(&table);
    if (!segment)
        return table;
    table.entries = (const Elf64_Dyn *)(bias + segment->p_vaddr);

    /* As soon as it maps a module, glibc adds the bias to each address that is used below, if the
     * segment is writable (dl_relocate_ld). The values cannot show that: a module that was linked
     * for a high address, as gVisor's vDSO is, has a bias that wraps around. */
    uintptr_t missing_bias = segment->p_flags & PF_W ? 0 : bias;
    size_t relocations = 0, relative = 0;
    Elf64_Dyn entry;
    for (const Elf64_Dyn *at = table.entries; LOAD(&table, entry, at) && entry.d_tag; at++) {
        uintptr_t value = entry.d_un.d_val;
        /* In another process, the loader may be musl's, which never adds it. */
        bool lies_below = (intptr_t)bias > UINT32_MAX && value < UINT32_MAX;
        void *address = (void *)(value + (lies_below ? bias : missing_bias));
        switch (entry.d_tag) {
        case DT_SYMTAB:
            table.symbols = address;
            break;
        case DT_STRTAB:
            table.strings = address;
            break;
        case DT_STRSZ:
            table.strings_size = value;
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

struct dynamic_table dynamic_table_of(uintptr_t bias, const Elf64_Phdr *segments, size_t count)
{
    return dynamic_table_guarded(bias, segments, count, NULL);
}

struct dynamic_table dynamic_table_at(uintptr_t bias, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_MAG0] != ELFMAG0 || header->e_ident[EI_MAG1] != ELFMAG1 ||
        header->e_ident[EI_MAG2] != ELFMAG2 || header->e_ident[EI_MAG3] != ELFMAG3)
        return (struct dynamic_table){0};
    const Elf64_Phdr *segments = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
    return dynamic_table_of(bias, segments, header->e_phnum);
}

static bool has_name(const struct dynamic_table *table, const Elf64_Sym *symbol, const char *name)
{
    char letter;
    for (const char *own = table->strings + symbol->st_name;
         LOAD(table, letter, own) && letter == *name; own++, name++)
        if (!letter)
            return true;
    return false;
}

static bool defines(const struct dynamic_table *table, size_t index, const char *name)
{
    Elf64_Sym symbol;
    Elf64_Half version = 0;
    return LOAD(table, symbol, &table->symbols[index]) && symbol.st_shndx != SHN_UNDEF &&
           (!table->versions || LOAD(table, version, &table->versions[index])) &&
           !(version & VERSION_HIDDEN) && has_name(table, &symbol, name);
}

/* An unreadable word counts as 0. */
static uint32_t word_at(const struct dynamic_table *table, const uint32_t *words, size_t index)
{
    uint32_t word;
    return LOAD(table, word, &words[index]) ? word : 0;
}

/* The symbols from `first_symbol` on are sorted by bucket. A bucket holds the number of its first
 * symbol, or 0. Each of those symbols has a word in `hashes`, which is odd if it ends
 * its bucket. */
struct gnu_hash {
    uint32_t bucket_count, first_symbol;
    const uint32_t *buckets, *hashes;
};

static struct gnu_hash gnu_hash_of(const struct dynamic_table *table)
{
    const uint32_t *header = table->gnu_hash;
    struct gnu_hash index = {word_at(table, header, 0), word_at(table, header, 1), NULL, NULL};
    size_t filter_words = word_at(table, header, 2) * (sizeof(Elf64_Addr) / sizeof *header);
    index.buckets = header + 4 + filter_words;
    index.hashes = index.buckets + index.bucket_count;
    return index;
}

/* Whether a symbol follows in the same bucket, and what is being read is still a table. */
static bool bucket_goes_on(uint32_t hash)
{
    return hash && !(hash & 1);
}

static Elf64_Sym *find_by_gnu_hash(const struct dynamic_table *table, const char *name)
{
    struct gnu_hash index = gnu_hash_of(table);
    uint32_t wanted = 5381;
    for (const char *letter = name; *letter; letter++)
        wanted = wanted * 33 + (uint8_t)*letter;
    size_t i = index.bucket_count ? word_at(table, index.buckets, wanted % index.bucket_count) : 0;
    for (bool more = i != 0; more; i++) {
        uint32_t hash = word_at(table, index.hashes, i - index.first_symbol);
        if ((hash | 1) == (wanted | 1) && defines(table, i, name))
            return &table->symbols[i];
        more = bucket_goes_on(hash);
    }
    return NULL;
}

Elf64_Sym *dynamic_table_find(const struct dynamic_table *table, const char *name)
{
    if (table->symbols && table->gnu_hash)
        return find_by_gnu_hash(table, name);
    for (size_t i = 1; i < dynamic_table_size(table); i++)
        if (defines(table, i, name))
            return &table->symbols[i];
    return NULL;
}

void *dynamic_table_address(const struct dynamic_table *table, const char *name)
{
    const Elf64_Sym *symbol = dynamic_table_find(table, name);
    Elf64_Addr value;
    return symbol && LOAD(table, value, &symbol->st_value) ? (void *)(table->bias + value) : NULL;
}

/* The least size, from `size` up, that has every symbol which the relocations use. */
static size_t size_to_cover(const struct dynamic_table *table, const Elf64_Rela *relocations,
                            size_t count, size_t size)
{
    Elf64_Xword info;
    for (size_t i = 0; i < count && LOAD(table, info, &relocations[i].r_info); i++)
        if (ELF64_R_SYM(info) >= size)
            size = ELF64_R_SYM(info) + 1;
    return size;
}

static size_t size_by_gnu_hash(const struct dynamic_table *table)
{
    struct gnu_hash index = gnu_hash_of(table);
    uint32_t last = 0;
    for (size_t bucket = index.bucket_count; bucket > 0 && !last; bucket--)
        if (!LOAD(table, last, &index.buckets[bucket - 1]))
            return 0;
    /* Where nothing is exported, GNU ld sets `first_symbol` to 1, however many imports there are.
     */
    if (!last)
        return size_to_cover(
            table, table->calls, table->call_count,
            size_to_cover(table, table->relocations, table->relocation_count, index.first_symbol));
    while (bucket_goes_on(word_at(table, index.hashes, last - index.first_symbol)))
        last++;
    return (size_t)last + 1;
}

size_t dynamic_table_size(const struct dynamic_table *table)
{
    if (!table->symbols)
        return 0;
    size_t size = table->gnu_hash ? size_by_gnu_hash(table) : word_at(table, table->hash, 1);
    /* What has taken an unloaded module's place can claim any size. */
    Elf64_Addr last;
    return size && LOAD(table, last, &table->symbols[size - 1].st_value) ? size : 0;
}
