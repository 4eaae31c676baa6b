/* The register maps of a whole DEX file. */
#include "runtime/dex/file/dex_file.h"
#include "type_flow.h"

#include <stdlib.h>

/* Methods can share their code, so a budget for each would not bound the work for a file. */
enum {
    BUDGET_PER_BYTE = 1024
};

static struct shake_register_pool *stored_pool(const struct shake_dex *dex,
                                               struct shake_format_error *error)
{
    const uint8_t *bytes = dex->file + dex->odex_pool.offset;
    if (dex->odex_pool.size == 0) {
        refuse(error, dex->odex_tail.offset, "the .odex file has no register maps");
        return NULL;
    }
    if (dex->odex_pool.size < sizeof(uint32_t) || load_u32(bytes) != dex->classes.count) {
        refuse(error, dex->odex_pool.offset, "the register maps are not for this file's classes");
        return NULL;
    }
    struct shake_register_pool *pool =
        shake_register_pool_decode(bytes, dex->odex_pool.size, error);
    if (!pool && error)
        error->offset += dex->odex_pool.offset;
    return pool;
}

static bool generate_maps(const struct shake_dex *dex, uint32_t *method_counts,
                          struct shake_register_map **maps, struct shake_format_error *error)
{
    if (!method_counts || !maps)
        return refuse(error, 0, OUT_OF_MEMORY);
    int64_t budget = TYPE_FLOW_BUDGET + BUDGET_PER_BYTE * (int64_t)dex->size;
    for (size_t i = 0; i < dex->method_count; i++) {
        const struct shake_dex_method *method = &dex->methods[i].public;
        method_counts[method->class_index]++;
        maps[i] = type_flow_map(dex, method, &budget, error);
        if (!maps[i])
            return false;
    }
    return true;
}

struct shake_register_pool *shake_dex_register_pool(const struct shake_dex *dex,
                                                    struct shake_format_error *error)
{
    if (dex->is_odex)
        return stored_pool(dex, error);

    struct shake_register_pool *pool = NULL;
    uint32_t *method_counts = calloc(dex->classes.count + 1UL, sizeof *method_counts);
    struct shake_register_map **maps = calloc(dex->method_count + 1UL, sizeof(void *));
    if (generate_maps(dex, method_counts, maps, error))
        pool = shake_register_pool_encode(dex->classes.count, method_counts, maps, error);
    for (size_t i = 0; maps && i < dex->method_count; i++)
        shake_register_map_free(maps[i]);
    free(maps);
    free(method_counts);
    return pool;
}
