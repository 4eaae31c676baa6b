/* Generates register maps within a budget of work, which counts the registers that are merged. */
#pragma once

#include <stackshake/dex.h>

/* A second or two, which is enough for several sweeps over the largest method that has a map. */
enum {
    TYPE_FLOW_BUDGET = 1 << 30
};

/* As shake_dex_register_map. Takes what it has used from `budget`. */
struct shake_register_map *type_flow_map(const struct shake_dex *dex,
                                         const struct shake_dex_method *method, int64_t *budget,
                                         struct shake_format_error *error);
