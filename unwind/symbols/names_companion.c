/* The one symbol that libstackshake-names.so exports. */
#include "names_companion.h"

__attribute__((visibility("default"))) const struct names_companion shake_names_companion = {
    .open_descriptor = symbolizer_open_descriptor,
    .open_image = symbolizer_open_image,
    .close = symbolizer_close,
    .lookup = symbolizer_lookup,
    .name_of_function = name_of_function,
};
