/* Tells whether a module is still loaded. Another can take its place with the same address, size
 * and link_map, so only the contents can tell. */
#include "module.h"

#include <dlfcn.h>
#include <xxhash.h>

static bool proof_holds(const struct module_proof *proof)
{
    return !proof->size || XXH3_64bits((const void *)proof->start, proof->size) == proof->hash;
}

bool module_is_loaded(const struct module *module)
{
    struct dl_find_object found;
    return module->permanent ||
           (_dl_find_object((void *)module->start, &found) == 0 &&
            (uintptr_t)found.dlfo_map_start == module->start &&
            (uintptr_t)found.dlfo_map_end == module->end && proof_holds(&module->proofs[0]) &&
            proof_holds(&module->proofs[1]));
}
