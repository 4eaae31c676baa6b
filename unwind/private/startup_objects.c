/* Tells the start-up objects from those that dlopen has added, which may have happened before our
 * constructor ran. The loader keeps that to itself. But they come first in its list: the program,
 * the preloaded libraries, and then whatever any of those needs. */
#include "startup_objects.h"

#include "array.h"
#include "dynamic_table.h"

#include <string.h>

static struct dl_phdr_info *objects;
static size_t count;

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
    for (size_t i = 0; i < count; i++)
        if (strcmp(basename(objects[i].dlpi_name), basename(needed)) == 0)
            return i;
    return 0;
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
    size_t end = count ? 1 : 0;
    for (size_t i = 0; i < end; i++) {
        size_t last = last_needed_by(&objects[i]);
        end = last >= end ? last + 1 : end;
    }
    count = end;
}

const struct dl_phdr_info *startup_objects_find(const void *dynamic_section, bool *is_program)
{
    for (size_t i = 0; i < count; i++) {
        *is_program = i == 0;
        if (table_of(&objects[i]).entries == dynamic_section)
            return &objects[i];
    }
    *is_program = false;
    return NULL;
}
