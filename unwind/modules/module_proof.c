/* Tells whether a module is still loaded. Another can take its place with the same address, size
 * and link_map, so only the contents can tell. */
#include "module_proof.h"

#include "unwind/base/memory.h"

#include <dlfcn.h>
#include <xxhash.h>

_Atomic uint64_t module_proved_at[MODULE_LIMIT];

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
static bool is_same(const struct module *module, const struct dl_find_object *found)
{
    return (uintptr_t)found->dlfo_map_start == module->start &&
           (uintptr_t)found->dlfo_map_end == module->end && proof_holds(&module->proofs[0]) &&
           proof_is_readable(&module->proofs[1]) && proof_holds(&module->proofs[1]);
}

bool module_is_loaded(const struct module *module)
{
    if (module->permanent || module_was_proved(module->index))
        return true;
    uint64_t stamp = loader_stamp();
    struct dl_find_object found;
    if (_dl_find_object((void *)module->start, &found) != 0 || !is_same(module, &found))
        return false;
    if (loader_stamp_covers(found.dlfo_link_map))
        module_proved_at[module->index] = stamp;
    return true;
}
