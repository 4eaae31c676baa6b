/* Tells whether a module is still loaded. Another can take its place with the same address, size
 * and link_map, so only the contents can tell. */
#include "module.h"

#include "memory.h"
#include "private_library.h"

#include <dlfcn.h>
#include <xxhash.h>

static _Atomic uint64_t expected_loads; /* 0 while nobody watches the loader */
static _Atomic uint64_t proved_at[MODULE_LIMIT];

static bool proof_holds(const struct module_proof *proof)
{
    return !proof->size || XXH3_64bits((const void *)proof->start, proof->size) == proof->hash;
}

/* A file that is cut short loses its tables while its code may still run. */
static bool proof_is_readable(const struct module_proof *proof)
{
    return !proof->size || memory_is_readable(proof->start + proof->size - 1);
}

/* Without a build id, a proof covers whole unwind tables and takes microseconds. */
static bool is_proved(const struct module *module)
{
    uint64_t now = expected_loads;
    if (now && proved_at[module->index] == now)
        return true;
    if (!proof_holds(&module->proofs[0]) || !proof_is_readable(&module->proofs[1]) ||
        !proof_holds(&module->proofs[1]))
        return false;
    if (now)
        proved_at[module->index] = now;
    return true;
}

bool module_is_loaded(const struct module *module)
{
    struct dl_find_object found;
    return module->permanent || (_dl_find_object((void *)module->start, &found) == 0 &&
                                 (uintptr_t)found.dlfo_map_start == module->start &&
                                 (uintptr_t)found.dlfo_map_end == module->end && is_proved(module));
}

void module_expect_load(void)
{
    expected_loads++;
}
