/* What the isolated library does for the walkers: everything that needs libunwind, libelf, liblzma,
 * a heap or a file. It lives in a namespace of its own, and is entered only
 * through isolated_call. */
#pragma once

#include "unwind/base/counters.h"
#include "unwind/cfi/rule.h"
#include "unwind/cfi/step.h"
#include "unwind/jit/jit_watch.h"
#include "unwind/jit/shortcut.h"
#include "unwind/modules/module.h"

#include <link.h>

#define ISOLATED_LIBRARY_FILE "libstackshake-private.so"
#define ISOLATED_LIBRARY_SYMBOL "shake_isolated_library"

typedef void mapping_visitor(void *context, uintptr_t start, uintptr_t end);

struct isolated_library {
    /* These two are called from the constructor, in this order. `load_count` is
     * loader_counts.loads, or null if that is unknown. */
    void (*note_loaded_object)(const struct dl_phdr_info *object);
    bool (*start)(const void *load_count);

    /* Precedes each of the calls below. */
    void (*adopt_thread)(void);

    void (*enter_sandbox)(void);
    const struct module *(*find_module)(uintptr_t address);
    int (*open_module)(const struct module *module);
    struct rule (*learn_rule)(const struct module *module, uintptr_t address);
    void (*step)(struct step *step);
    uint32_t (*find_jit_origin)(uintptr_t address);

    /* Visits the process's mappings as they are now, without the modules of the isolated namespace.
     * None runs on past the end of a module. Returns false if they cannot be listed. */
    bool (*visit_mappings)(mapping_visitor *visit, void *context);
    void (*stay_unlocked)(void); /* its own memory_stay_unlocked */

    /* As in frame_symbol.h. */
    bool (*frame_symbol)(const struct module *module, const struct shake_frame *frame, char *name,
                         size_t size, uintptr_t *offset);
    size_t (*frame_jit_image)(const struct shake_frame *frame, void *buffer, size_t size);
    size_t (*find_loaded_symbol)(const char *name, uintptr_t *addresses, size_t max);
    size_t (*find_function)(uintptr_t address, uintptr_t *start);
    uintptr_t (*find_definition)(const struct module *module, const char *name);

    const struct capture_counters *counters;
    const struct jit_watches *jit_watches;
};

/* For the command, which links the library's code instead of loading it. */
extern const struct isolated_library shake_isolated_library;
