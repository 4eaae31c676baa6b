/* Stores words in loaded modules, also where those are read-only. */
#include "patcher.h"

#include "unwind/base/system_call.h"

#include <sys/mman.h>

static int protection_at(const struct dynamic_table *module, uintptr_t address)
{
    int protection = PROT_READ;
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= page_start(start) &&
            address < page_start(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

void patcher_store(struct patcher *patcher, const struct dynamic_table *module, uintptr_t *word,
                   uintptr_t value)
{
    if (*word == value)
        return;
    uintptr_t page = page_start((uintptr_t)word);
    if (page != patcher->page) {
        patcher_finish(patcher);
        int protection = protection_at(module, (uintptr_t)word);
        if (system_call(SYS_mprotect, page, page_bytes(), protection | PROT_WRITE) != 0)
            return;
        *patcher = (struct patcher){page, protection};
    }
    *word = value;
    if (patcher->protection & PROT_EXEC)
        __builtin___clear_cache((char *)word, (char *)(word + 1));
}

void patcher_finish(struct patcher *patcher)
{
    if (patcher->page)
        system_call(SYS_mprotect, patcher->page, page_bytes(), patcher->protection);
    patcher->page = 0;
}
