/* The bounds of what a kernel may be built with. */
#pragma once

enum {
    MAX_PAGE_BYTES = 4 << 10,
    USER_ADDRESS_BITS = 47, /* the kernel maps nothing higher unless it is asked to */
};
