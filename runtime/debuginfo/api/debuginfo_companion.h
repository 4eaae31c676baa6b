/* What libstackshake.so asks of libstackshake-debuginfo.so, which links libelf, libdw and liblzma.
 * The two are installed together. */
#pragma once

#include "runtime/debuginfo/debug_list.h"
#include "runtime/debuginfo/jit/description.h"

struct debuginfo_companion {
    int (*write)(struct shake_debuginfo *info, enum shake_debuginfo_format format, void **image,
                 size_t *size);
    int (*minidebug)(const char *input, const char *output, unsigned flags,
                     struct shake_minidebug_report *report);

    bool (*program_has_jit_descriptor)(void);
    void (*jit_start)(struct debug_list *list);
    int (*jit_register)(struct shake_debuginfo *info, unsigned flags, uint64_t *id);
    int (*jit_unregister)(uint64_t id);
    int (*jit_pack)(void);
};

extern __attribute__((visibility("default")))
const struct debuginfo_companion shake_debuginfo_calls;
