/* What libstackshake.so calls in libstackshake-names.so, which links libdw on its behalf. */
#pragma once

#include "readable_name.h"
#include "symbolizer.h"

struct names_companion {
    __typeof__(symbolizer_open_descriptor) *open_descriptor;
    __typeof__(symbolizer_open_image) *open_image;
    __typeof__(symbolizer_close) *close;
    __typeof__(symbolizer_lookup) *lookup;
    __typeof__(name_of_function) *name_of_function;
};
