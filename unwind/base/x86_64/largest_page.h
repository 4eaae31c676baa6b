/* The largest page that a kernel may be built with: there is only one size. */
#pragma once

enum {
    MAX_PAGE_BYTES = 4 << 10
};
