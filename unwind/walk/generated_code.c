/* What a walk can know about generated code without entering the isolated library. */
#include "generated_code.h"

#include "unwind/base/memory.h"
#include "unwind/isolation/isolated_call.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <xxhash.h>

/* 16 MiB of code. A page that is pushed out is checked again. */
enum {
    NOTED_PAGES = 4096
};

static _Atomic uintptr_t noted_pages[NOTED_PAGES];

static _Atomic uintptr_t *note_for(uintptr_t address)
{
    return &noted_pages[address / MIN_PAGE_BYTES % NOTED_PAGES];
}

void generated_code_note(uintptr_t address)
{
    *note_for(address) = min_page_start(address);
}

bool generated_code_was_noted(uintptr_t address)
{
    struct dl_find_object found;
    return *note_for(address) == min_page_start(address) &&
           _dl_find_object((void *)address, &found) != 0;
}

bool generated_code_is_undescribed(void)
{
    const struct jit_watches *watches = isolated_library->jit_watches;
    if (watches->incomplete)
        return false;
    size_t count = watches->count;
    for (size_t i = 0; i < count; i++) {
        const struct jit_watch *watch = &watches->watch[i];
        if (XXH3_64bits((const void *)watch->start, watch->size) != watch->idle_hash)
            return false;
    }
    /* The loader's hash may be newer than `count`, and vouch for a JIT that was found meanwhile. */
    return watches->count == count && !watches->incomplete;
}
