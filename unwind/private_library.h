/* What the private library does for the walkers: everything that needs libunwind, libelf, liblzma,
 * a heap or a file. It lives in a namespace of its own, and is entered only
 * through private_call. */
#pragma once

#include "capture.h"
#include "module.h"
#include "rule.h"
#include "shortcut.h"
#include "stack_reader.h"

#include <link.h>

#define PRIVATE_LIBRARY_FILE "libstackshake-private.so"
#define PRIVATE_LIBRARY_SYMBOL "shake_private_library"

/* A rule has 16 bits for a module's index. An `origin` from here on numbers a JIT entry. */
enum {
    MODULE_LIMIT = 1 << 16
};

enum step_outcome {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_NO_CFI,
    STEP_DAMAGED,
    STEP_STACK_SWITCH,
    STEP_UNREADABLE,
    STEP_NEEDS_REGISTER,
    STEP_UNAVAILABLE,
};

/* One general step. */
struct step {
    const struct module *module; /* null for generated code */
    uintptr_t address;           /* inside the frame's current instruction */
    struct registers *registers; /* become the caller's, if the step is taken */
    struct stack_reader *stack;
    struct shortcut *shortcut; /* if not null, it is zeroed, and filled in if one can be kept */

    enum step_outcome outcome;
    bool was_signal_frame;
    bool nothing_registered; /* no JIT describes any code at the moment */
    uintptr_t dex_pc;
    uint32_t jit_origin;
};

/* Memory through which a JIT would announce code, and its hash while it announces none. */
struct jit_watch {
    uintptr_t start;
    size_t size;
    _Atomic uint64_t idle_hash;
};

enum {
    JIT_WATCH_LIMIT = 16
};

/* Walkers read this without the lock. Watches are only ever added. */
struct jit_watches {
    _Atomic bool incomplete; /* some JIT's memory cannot be watched, since it may be unloaded */
    _Atomic size_t count;
    struct jit_watch watch[JIT_WATCH_LIMIT];
};

typedef void mapping_visitor(void *context, uintptr_t start, uintptr_t end);

struct private_library {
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

    /* Visits the process's mappings as they are now, without the modules of the private namespace.
     * None runs on past the end of a module. Returns false if they cannot be listed. */
    bool (*visit_mappings)(mapping_visitor *visit, void *context);
    void (*stay_unlocked)(void); /* its own memory_stay_unlocked */

    /* As in frame_symbol.h. */
    bool (*frame_symbol)(const struct module *module, const struct shake_frame *frame, char *name,
                         size_t size, uintptr_t *offset);
    size_t (*frame_jit_image)(const struct shake_frame *frame, void *buffer, size_t size);
    size_t (*find_loaded_symbol)(const char *name, uintptr_t *addresses, size_t max);
    uintptr_t (*find_definition)(const struct module *module, const char *name);

    const struct capture_counters *counters;
    const struct jit_watches *jit_watches;
};
