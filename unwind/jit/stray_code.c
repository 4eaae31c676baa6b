/* Decides whether an address outside the modules' code is generated code, or no code at all. */
#include "stray_code.h"

#include "jit_sources.h"
#include "unwind/cfi/instructions.h"
#include "unwind/space/maps.h"
#include "unwind/space/space.h"

/* Pages that fresh maps have shown to hold data, so that a bad stack costs one parse, not one a
 * walk. */
enum {
    REFUSED_PAGES = 1024
};
static uintptr_t refused_pages[REFUSED_PAGES];

static bool is_executable(const struct mapping *mapping)
{
    return mapping && mapping->is_executable;
}

static bool is_code(uintptr_t address, bool follows_call)
{
    const struct mapping *mapping = maps_find(&process_maps, address);
    uintptr_t *refusal = &refused_pages[address / MIN_PAGE_BYTES % REFUSED_PAGES];
    bool was_refused = *refusal == min_page_start(address);

    /* JITs make page after page of a reserved range executable. A call there is proof enough. */
    if (is_executable(mapping) || (mapping && !mapping->name[0] && follows_call) ||
        jit_sources_find_entry(address))
        return true;
    if (was_refused && !follows_call)
        return false;
    if (!process_maps_refresh())
        return follows_call;
    if (is_executable(maps_find(&process_maps, address)))
        return true;
    *refusal = min_page_start(address);
    return false;
}

struct rule stray_code_rule(uintptr_t address)
{
    struct code_window code = code_window_probed(address + 1);
    /* An emulator without a vDSO returns from signal handlers to the start of a page of its own. */
    if (code_is_sigreturn(&code))
        return (struct rule){.kind = RULE_SIGNAL};
    bool is_generated = space_is_readable(address) && is_code(address, code_follows_call(&code));
    return (struct rule){.kind = is_generated ? RULE_GENERATED : RULE_NOT_CODE};
}
