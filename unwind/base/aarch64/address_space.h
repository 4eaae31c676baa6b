/* The bounds of what a kernel may be built with. */
#pragma once

enum {
    MAX_PAGE_BYTES = 64 << 10, /* or 4 or 16 KiB */
    USER_ADDRESS_BITS = 48,    /* a kernel with 52 maps nothing higher unless it is asked to */
};
