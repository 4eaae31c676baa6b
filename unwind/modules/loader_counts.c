/* Finds the loader's counts in its data, by their values. Their offsets are private. */
#include "loader_counts.h"

#include <dlfcn.h>
#include <stddef.h>

enum {
    MOST_CANDIDATES = 16
};

static const _Atomic uint64_t no_loads;
static const _Atomic uint32_t none_loaded;
struct loader_counts loader_counts = {&no_loads, &none_loaded};

static const _Atomic uint64_t *candidates[MOST_CANDIDATES]; /* for `loads` */
static size_t candidate_count;
static const _Atomic uint32_t *loaded;

static uint32_t length_of(const struct link_map *list)
{
    uint32_t length = 0;
    for (; list; list = list->l_next)
        length++;
    return length;
}

/* A namespace begins with its list of objects and that list's length. */
static void search_segment(uintptr_t start, size_t size, uint64_t loads)
{
    const _Atomic uint64_t *word = (const void *)(start & ~(sizeof *word - 1));
    for (const _Atomic uint64_t *last = word + size / sizeof *word - 1; word < last; word++) {
        if (*word == loads && candidate_count < MOST_CANDIDATES)
            candidates[candidate_count++] = word;
        const _Atomic uint32_t *length = (const void *)(word + 1);
        if (*word == (uintptr_t)_r_debug.r_map && *length == length_of(_r_debug.r_map))
            loaded = length;
    }
}

/* Neither count changes while dl_iterate_phdr runs this or the next function. */
static int search_if_loader(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (object->dlpi_addr != _r_debug.r_ldbase)
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            search_segment(object->dlpi_addr + segment->p_vaddr, segment->p_memsz,
                           object->dlpi_adds);
    }
    return 1;
}

static int choose_candidate(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    size_t kept = 0;
    for (size_t i = 0; i < candidate_count; i++)
        if (*candidates[i] == object->dlpi_adds)
            candidates[kept++] = candidates[i];
    if (kept == 1 && loaded)
        loader_counts = (struct loader_counts){candidates[0], loaded};
    return 1;
}

void loader_counts_begin_search(void)
{
    dl_iterate_phdr(search_if_loader, NULL);
}

void loader_counts_end_search(void)
{
    dl_iterate_phdr(choose_candidate, NULL);
}

/* What follows a link_map's public part is private, but its first word shows if it has moved. */
bool loader_stamp_covers(const struct link_map *object)
{
    const struct {
        const struct link_map *itself;
        Lmid_t name_space;
    } *rest = (const void *)(object + 1);
    return loader_counts_are_known() && rest->itself == object && rest->name_space == LM_ID_BASE;
}
