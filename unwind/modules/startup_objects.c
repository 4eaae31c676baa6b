/* Tells the start-up objects from those that dlopen has added, which may have happened before our
 * constructor ran. The loader keeps that to itself. But they come first in its list: the program,
 * the preloaded libraries, and then whatever any of those needs. */
#include "startup_objects.h"

#include "unwind/base/array.h"
#include "unwind/elf/dynamic_table.h"

#include <search.h>
#include <string.h>

static struct dl_phdr_info *objects;
static size_t count;
static struct hsearch_data by_name; /* their indexes, while they are being settled */

static struct dynamic_table table_of(const struct dl_phdr_info *object)
{
    return dynamic_table_of(object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum);
}

void startup_objects_note(const struct dl_phdr_info *object)
{
    (void)ARRAY_APPEND(objects, count, *object);
}

/* The first object that a DT_NEEDED entry can stand for, or 0. */
static size_t index_of_needed(const char *needed)
{
    ENTRY *found;
    return hsearch_r((ENTRY){basename(needed), NULL}, FIND, &found, &by_name) ? (size_t)found->data
                                                                              : 0;
}

static size_t last_needed_by(const struct dl_phdr_info *object)
{
    struct dynamic_table table = table_of(object);
    size_t last = 0;
    for (const ElfW(Dyn) *entry = table.entries; table.strings && entry->d_tag != DT_NULL;
         entry++) {
        size_t index =
            entry->d_tag == DT_NEEDED ? index_of_needed(table.strings + entry->d_un.d_val) : 0;
        last = index > last ? index : last;
    }
    return last;
}

void startup_objects_settle(void)
{
    if (!hcreate_r(2 * count, &by_name)) {
        count = count ? 1 : 0;
        return;
    }
    ENTRY *entered; /* of two with one name, the first stays */
    for (size_t i = 0; i < count; i++)
        hsearch_r((ENTRY){basename(objects[i].dlpi_name), (void *)i}, ENTER, &entered, &by_name);
    size_t end = count ? 1 : 0;
    for (size_t i = 0; i < end; i++) {
        size_t last = last_needed_by(&objects[i]);
        end = last >= end ? last + 1 : end;
    }
    count = end;
    hdestroy_r(&by_name);
}

const struct dl_phdr_info *startup_objects_find(const struct link_map *link, bool *is_program)
{
    for (size_t i = 0; i < count; i++) {
        *is_program = i == 0;
        if (objects[i].dlpi_addr == link->l_addr && table_of(&objects[i]).entries == link->l_ld)
            return &objects[i];
    }
    *is_program = false;
    return NULL;
}
