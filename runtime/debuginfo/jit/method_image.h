/* Makes the ELF file that describes some methods. It has absolute addresses and no code. */
#pragma once

#include "methods.h"

#include <stackshake/debuginfo.h>

/* There must be a method. The result has failed if memory ran out. */
struct byte_sink method_image_write(const struct methods *methods,
                                    enum shake_debuginfo_format format);
