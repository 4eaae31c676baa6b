/* Maps pages near a module, and hands them out in stubs. */
#include "stub_pool.h"

#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <sys/mman.h>

enum {
    MAX_PAGES = 96, /* 4,900 stubs: a runtime needs 50 each time it is loaded, OCaml one a stub */
    USED_BYTES = MIN_PAGE_BYTES / STUB_BYTES * STUB_BYTES, /* of each page */
    CROWDED_SEARCH_BYTES = 32 << 20,
};

static char *_Atomic pages[MAX_PAGES];
static size_t page_count, bytes_in_last_page;

static bool is_near(const void *stub, uintptr_t function, uintptr_t reach)
{
    return (uintptr_t)stub - function + reach < 2 * reach;
}

/* Tries addresses up to `limit` bytes below the function, since the heap grows into what lies above
 * a program. If one is taken, the kernel's own choice may do. */
static char *map_page_below(uintptr_t function, uintptr_t reach, uintptr_t limit, bool tries_all)
{
    for (uintptr_t gap = page_bytes(); gap < limit && gap < function;
         gap += tries_all ? page_bytes() : gap / 2) {
        long page = system_call(SYS_mmap, page_start(function - gap), page_bytes(),
                                PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page < 0)
            break;
        if (is_near((void *)page, function, reach))
            return (char *)page;
        memory_unmap((void *)page, page_bytes());
    }
    return NULL;
}

/* Where the reach is short, a library's neighbours can fill all of it but a few small holes. */
static char *map_page_near(uintptr_t function, uintptr_t reach)
{
    return map_page_below(function, reach, reach, false)
               ?: map_page_below(function, reach, CROWDED_SEARCH_BYTES, true);
}

static char *free_stub_near(uintptr_t function, uintptr_t reach)
{
    if (page_count && bytes_in_last_page < USED_BYTES &&
        is_near(pages[page_count - 1], function, reach))
        return pages[page_count - 1] + bytes_in_last_page;
    char *page = page_count < MAX_PAGES ? map_page_near(function, reach) : NULL;
    if (page) {
        pages[page_count++] = page;
        bytes_in_last_page = 0;
    }
    return page;
}

static bool protect_page_of(const void *stub, int protection)
{
    return system_call(SYS_mprotect, page_start((uintptr_t)stub), page_bytes(), protection) == 0;
}

void *stub_open(uintptr_t function, uintptr_t reach)
{
    char *stub = free_stub_near(function, reach);
    return stub && protect_page_of(stub, PROT_READ | PROT_WRITE | PROT_EXEC) ? stub : NULL;
}

void stub_close(void *stub)
{
    __builtin___clear_cache(stub, (char *)stub + STUB_BYTES);
    protect_page_of(stub, PROT_READ | PROT_EXEC);
    bytes_in_last_page += STUB_BYTES;
}

const void *stub_holding(uintptr_t pc)
{
    for (size_t i = 0; i < MAX_PAGES && pages[i]; i++) {
        size_t offset = pc - (uintptr_t)pages[i];
        if (offset < USED_BYTES)
            return pages[i] + offset / STUB_BYTES * STUB_BYTES;
    }
    return NULL;
}
