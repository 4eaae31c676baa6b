/* What tells an ELF file from any other, also from outside the process. */
#pragma once

#include <stdint.h>

/* A longer build id is cut to this many bytes. */
enum {
    BUILD_ID_MAX = 32
};

struct file_identity {
    uint8_t build_id[BUILD_ID_MAX];
    uint32_t build_id_size; /* 0 if it has none; then the inode decides */
    uint64_t inode;         /* 0 if unknown */
};
