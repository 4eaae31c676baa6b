/* Encodes the methods' source maps as one DWARF 4 line table. */
#pragma once

#include "methods.h"

struct byte_sink line_program_encode(const struct methods *methods);
