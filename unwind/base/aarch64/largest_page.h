/* The largest page that a kernel may be built with: pages have 4, 16 or 64 KiB. */
#pragma once

enum {
    MAX_PAGE_BYTES = 64 << 10
};
