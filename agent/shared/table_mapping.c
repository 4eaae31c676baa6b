/* Maps the site table into a process of the run, and extends that mapping. */
#include "table_mapping.h"

#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"
#include "unwind/isolation/isolated_call.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

_Atomic size_t table_mapped_bytes = SIZE_MAX;
static atomic_bool is_final;

/* Half as much again, so that growing is rare and a program that runs out of memory finds room. */
static size_t with_headroom(size_t bytes, size_t most)
{
    bytes = page_start(bytes + bytes / 2) + page_bytes();
    bytes = bytes > TABLE_MIN_BYTES ? bytes : TABLE_MIN_BYTES;
    return bytes < most ? bytes : most;
}

/* These calls bypass libc, where the program may have wrappers that are not ready yet. */
static struct site_table *map_used_part(long file, const struct site_table *header)
{
    size_t size = with_headroom(header->used, header->size);
    void *wanted = memory_growth_address();
    struct site_table *table = wanted ? site_table_map(file, wanted, size) : NULL;
    if (!table || table != wanted) {
        /* Under valgrind, say. Among other mappings it could not grow. */
        if (table)
            memory_unmap(table, size);
        size = header->size;
        table = site_table_map(file, NULL, size);
    }
    if (table)
        table_mapped_bytes = size;
    return table;
}

struct site_table *table_mapping_open(const char *path)
{
    long file = system_call(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct site_table header = {0};
    system_call(SYS_pread64, file, &header, sizeof header, 0);
    bool is_table = header.magic == SITE_TABLE_MAGIC &&
                    system_call(SYS_lseek, file, 0, SEEK_END) == header.size;
    struct site_table *table = is_table ? map_used_part(file, &header) : NULL;
    system_call(SYS_close, file);
    return table;
}

struct growth {
    const struct site_table *table;
    size_t end;
};

/* Runs as a call into the isolated library only to hold its lock, which is safe across signals and
 * fork. */
static void grow(const struct isolated_library *library, void *argument)
{
    (void)library;
    const struct growth *growth = argument;
    if (is_final || growth->end <= table_mapped_bytes)
        return;
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    system_call(SYS_prlimit64, 0, RLIMIT_AS, NULL, &limit);
    size_t share = limit.rlim_cur / TABLE_ADDRESS_SPACE_SHARE, whole = growth->table->size;
    size_t size = with_headroom(growth->end, share < whole ? share : whole);
    if (size > table_mapped_bytes &&
        system_call(SYS_mremap, growth->table, table_mapped_bytes, size, 0) > 0)
        table_mapped_bytes = size;
}

bool table_mapping_grow(const struct site_table *table, size_t end)
{
    end = end < table->size ? end : table->size;
    if (!is_final && end > table_mapped_bytes)
        isolated_call(grow, &(struct growth){table, end});
    if (end <= table_mapped_bytes)
        return true;
    ((struct site_table *)table)->cramped = true;
    return false;
}

void table_mapping_enter_sandbox(struct site_table *table)
{
    isolated_call(grow, &(struct growth){table, table->size});
    is_final = true;
}
