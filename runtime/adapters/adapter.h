/* What the agent knows of a managed runtime, and what an adapter may ask of the agent.
 *
 * An adapter is a folder with one `const struct adapter`, and a line in adapter_table.h. It sees
 * the runtime's allocations (interpose.h), reports each with adapter_allocation, and collects when
 * told to. The agent does the rest: stacks, ids, scope, repeats and replay. boehm.c is the smallest
 * example.
 *
 * Only `name`, `attach` and, unless the runtime is adopted, `marker` are required.
 * The other callbacks run after `attach` only. */
#pragma once

#include "object_terms.h"
#include "thread_traits.h"
#include "unwind/base/registers.h"
#include "unwind/elf/dynamic_table.h"
#include "unwind/walk/module_table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum agent_mode {
    AGENT_IDLE,  /* only the dump is armed */
    AGENT_SITES, /* the runtime's allocations and malloc's are counted */
    AGENT_GC,    /* the runtime's allocations are sites; also in the run without injections */
    AGENT_OOM,   /* only malloc's allocations are sites */
};

/* One injection may run several, in this order. */
enum collection {
    COLLECT_MINOR = 1 << 0,
    COLLECT_MAJOR = 1 << 1,
    COLLECT_COMPACT = 1 << 2,
};

/* An allocation at which the agent may ask for a collection. */
struct chance {
    /* A site collects at its hits 1, 2, 4, 8, ...; these are rounds 0, 1, 2, 3, ... */
    unsigned round;
    bool after_extension;     /* no extension is on the stack, but one has just returned */
    uint32_t extension_frame; /* tells apart the frames of that or the innermost extension; or 0 */
    const struct module *extension; /* the module of that frame, or null */
    bool in_callback;               /* managed code runs inside it; not for --all or a replay */
};

/* About how long each kind of collection takes, in nanoseconds. */
struct collection_costs {
    uint64_t minor, major, compaction;
    bool major_follows_minor; /* in one injection; else it takes the minor one's place */
};

/* The agent's answer to an allocation. It is small enough to be returned in a register. */
struct injection {
    uint16_t collections; /* enum collection; 0 means that the allocation just goes on */
    bool is_sampled;      /* it is one of the first hits of its stack; see `samples_hits` */
    uint32_t ticket;      /* for adapter_retract */
};

/* A managed frame as it is seen on every allocation. */
struct managed_frame {
    /* Frames with equal keys must have equal names for as long as the process lives, so mix in more
     * than an address that the collector can reuse. Keys may differ between runs. */
    uint64_t key;
    /* An address in the native frame that runs this one, which is then shown just inside that
     * frame. With 0 it follows the managed frame before it, or else the last native frame. */
    uintptr_t sp;
    const void *code;  /* for `name_frame` */
    intptr_t position; /* for `name_frame` */
    /* From `locate_frames`: the extension's function that this frame has called, or 0. A finding
     * shows it even if it has left no native frame, because it ended in a tail call. */
    uintptr_t callee;
};

enum {
    MANAGED_MAX_DEPTH = 256, /* the innermost frames that count */
    MANAGED_FUNCTION_BYTES = 200,
    MANAGED_FILE_BYTES = 300,
};

/* Zeroed before an adapter fills it. What is unknown stays empty or 0. A site's id takes the
 * function, the file's base name and the line, so none of them may hold an address. */
struct managed_name {
    char function[MANAGED_FUNCTION_BYTES];
    char file[MANAGED_FILE_BYTES];
    uint32_t line;
};

/* Native frames, innermost first. */
struct native_stack {
    const struct shake_frame *frames;
    size_t depth;
};

struct dumped_thread {
    pid_t tid;
    uintptr_t thread_pointer; /* its pthread_t, or 0 if that is unknown */
    struct native_stack stack;
    const struct blocked_call *call;   /* null if it is running */
    const struct registers *registers; /* all are known if it is running */
};

struct dumped_frame {
    struct managed_name name;
    uintptr_t sp, callee; /* as in managed_frame */
};

enum {
    NOT_COMPILED = -1 /* see `name_compiled` */
};

/* An object that still points to a lost one. */
struct holder {
    enum holder_kind kind;
    char type[TYPE_NAME_BYTES];
    uintptr_t marker; /* the function that tells the collector of its references, or 0 */
};

/* The loader binds no call inside a program that has the runtime linked in, nor inside a library
 * that binds its own functions. This asks that those reach the adapter's interposers too, by a
 * change to the runtime's code. All zeros means never. */
struct inner_calls {
    unsigned modes; /* a bit for each agent_mode that needs them */
    /* A hooked function that the runtime itself calls, which tells how its library was linked. Null
     * if calls from outside a library are enough. */
    const char *sample;
    const char *unseen; /* for adapter_note under `gc` and `sites`, or null */
};

enum {
    IN_EVERY_MODE = 1 << AGENT_IDLE | 1 << AGENT_SITES | 1 << AGENT_GC | 1 << AGENT_OOM
};

#define INLINED_CALLS_NOTE                                                                         \
    "it calls its own functions directly; calls that the compiler inlined there are not seen"

struct adapter {
    const char *name;   /* as messages show it: "Ruby" */
    const char *marker; /* a dynamic symbol that only this runtime's library or program defines */
    struct inner_calls inner_calls;
    /* The first handler that the runtime installs for a signal only stands in for the default
     * action, so the dump may keep that signal. A later one is the program's own. */
    bool catches_signals_at_start;

    /* Runs in the agent's constructor in every process, whether or not the runtime is there. It
     * must cost next to nothing. */
    void (*prepare)(void);

    /* Runs in every mode when a module that defines `marker` has been relocated: in the agent's
     * constructor, which precedes all others, or for one loaded later inside the next malloc or
     * interposer. It runs again if that module is unloaded and comes back. Returns null, or a
     * static text that declines it, such as "Ruby 2.7 is not supported (3.1 to 4.0 are)". */
    const char *(*attach)(const struct module *runtime);

    /* Which collections this chance could run, or 0 if the runtime could not collect here. Then the
     * hit is not used up. Called from adapter_allocation, while the site has rounds left. A
     * replay runs the collections that it has on record, wherever this gives any. */
    unsigned (*plan)(struct chance chance);
    /* With this, the agent picks from the plan by what it can afford, and thins out the hits of a
     * path that it has stressed before. Without it, every hit that is due runs the whole plan. The
     * answer must be the same in equal runs: reckon it from the process's `allocations` so far, or
     * from the heap's size through adapter_coarsen, never from a clock. */
    struct collection_costs (*costs)(uint64_t allocations);
    unsigned rounds; /* per site unless --hits is given; 0 means the agent's default */

    bool has_extensions; /* so the summary should name those that were stressed */
    /* Stacks through an extension are stressed by default; without this callback, all are. It is
     * asked once per module. */
    bool (*is_extension)(const struct module *module);
    /* For extensions that are linked into the runtime's own module: the frame that puts `stack` in
     * scope, or null. The adapter passes their functions to extension_noticed itself. */
    const struct shake_frame *(*find_extension)(struct native_stack stack);
    /* Whether an extension came with the runtime or its test tools, and so is not the user's. */
    bool (*is_bundled)(const struct module *extension);
    /* Runs once for each module that is found to be in scope. It must not allocate. */
    void (*saw_extension)(const struct module *module);
    /* How many allocations of a thread stay in scope after an extension's last one. */
    unsigned allocations_after_extension;

    /* How many of the innermost native frames belong to a site. Asked once per native stack. */
    size_t (*cut)(struct native_stack stack);

    /* Lists the calling thread's managed frames, innermost first, and returns their number. It runs
     * for each allocation in scope, so it must be quick. `own` tells this adapter's allocations
     * from the others, such as any malloc on any thread with 1 KiB of stack left: return 0 unless
     * the frames are sure to be readable. What it or the next two allocate is not counted. */
    size_t (*walk)(const struct call *call, bool own, struct managed_frame *frames, size_t max);
    /* Runs right after `walk`, the first time that a key is seen. */
    void (*name_frame)(const struct managed_frame *frame, struct managed_name *name);
    /* Runs right after `walk` at a new site, to set each `sp` that `walk` could not. */
    void (*locate_frames)(struct native_stack stack, struct managed_frame *frames, size_t count);

    /* For a runtime whose functions have native frames, which then need no `walk`. Returns how many
     * managed frames are shown in place of `frame`, or NOT_COMPILED, and fills the zeroed `named`
     * with the one at `level`; 0 is the innermost. Async-signal-safe. */
    int (*name_compiled)(const struct shake_frame *frame, int level, struct dumped_frame *named);

    /* Lists a thread's managed frames for a dump or a crash, innermost first. It must take no lock
     * and allocate nothing. `frames` is zeroed, and must stay so past the count. For a blocked
     * thread it runs on the dump's own thread, which libc does not know, so read through
     * memory_copy. For a running one it runs in a signal handler on `thread` itself, and so it does
     * with `dumps_on_thread` for each thread that has a frame in the runtime's module. */
    size_t (*dump_thread)(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max);
    bool dumps_on_thread;
    /* Adds a thread's name and locks, under the same rules. To confirm a deadlock, it runs again on
     * the dump's own thread, with an empty stack. */
    void (*describe_thread)(const struct dumped_thread *thread, struct thread_traits *traits);
    /* For a runtime without a module of its own: whether `dumps_on_thread` means every thread. */
    bool (*runs_on_any_thread)(void);
    /* Runs on the dump's own thread before it reads any other. It may wait, but not for long. */
    void (*dump_begin)(void);
    /* Runs after the last thread is read. A crash is recorded without either call. */
    void (*dump_end)(void);

    /* It wants `is_sampled`, to guard a buffer or check an object that the allocation makes. */
    bool samples_hits;
    bool reports_frees; /* through blocks.h; else `sites --live` calls its heap untracked */
    /* `block` is a tracked object (objects.h) or else from malloc, and leads to `lost`. Fills the
     * zeroed `holder` if the block is or belongs to a live object that the collector cannot read
     * by itself. Returns false for the runtime's own memory, whose stale pointers mean nothing. It
     * runs inside object_gone or objects_survey. */
    bool (*name_holder)(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder);

    /* Runs after each malloc and realloc, in every mode, while adapter_watch_heap is on. */
    void (*saw_heap_block)(const struct call *call, void *old, void *block, size_t bytes);
};

/* The agent's side. Adapters use the functions below. */
struct adapter_host {
    enum agent_mode mode;
    bool observing; /* AGENT_SITES or AGENT_GC */
    bool is_trial;  /* only this run's outcome counts: nobody sees its output */
    struct injection (*allocation)(const struct adapter *adapter, const struct call *call,
                                   size_t bytes);
    void (*retract)(struct injection injection);
    void (*report)(const struct adapter *adapter, const char *refusal, const char *note);
    void (*watch_heap)(bool on);
    void (*poison_frees)(bool on);
};

extern __attribute__((visibility("hidden"))) struct adapter_host adapter_host;

/* Reports an allocation that is about to happen; `call` is the interposer's THIS_CALL(). If the
 * result names collections, run them now or at the runtime's next legal point. They are on record
 * already, in case they crash. Nothing is held meanwhile, so they may throw or longjmp. */
static inline struct injection adapter_allocation(const struct adapter *adapter,
                                                  const struct call *call, size_t bytes)
{
    if (!adapter_host.observing)
        return (struct injection){0};
    struct injection injection = adapter_host.allocation(adapter, call, bytes);
    __asm__ volatile("" ::: "memory"); /* `call` must outlive the call */
    return injection;
}

/* Counts an allocation at which the runtime can never collect. Only `sites` cares. */
static inline void adapter_count(const struct adapter *adapter, const struct call *call,
                                 size_t bytes)
{
    if (adapter_host.mode == AGENT_SITES)
        adapter_host.allocation(adapter, call, bytes);
    __asm__ volatile("" ::: "memory");
}

/* Seen lists hold the ids that `oom` gave to a runtime's sites before it had an adapter. So under
 * `oom`, an adapter that is younger than the id scheme must list no frames. */
static inline bool adapter_keeps_native_ids(void)
{
    return adapter_host.mode == AGENT_OOM;
}

/* Takes an injection off the record, at any later time, because no collection ran. */
static inline void adapter_retract(struct injection injection)
{
    adapter_host.retract(injection);
}

enum {
    ADAPTER_POISON_BYTE = 0xdb /* eight of them make an address that cannot be mapped */
};

/* While it is on, the calling thread's free() leads to the quarantine. Turn it on for a forced
 * collection, so that C memory which a finalizer frees too early does not go on looking right. */
static inline void adapter_poison_frees(bool on)
{
    adapter_host.poison_frees(on);
}

/* Calls function(argument). Allocations beneath it, such as those of finalizers in a forced
 * collection, are not sites. They are told by their stack, so a longjmp leaves nothing stuck. */
void adapter_unobserved(void (*function)(void *), void *argument);

/* Zeroes the stack beneath the caller. A collector that scans the stack would take a dead frame's
 * copy of a lost object for a reference. */
void adapter_clear_stale_stack(void);

/* Turns `saw_heap_block` on or off. While it is on, an idle agent costs more. */
void adapter_watch_heap(const struct adapter *adapter, bool on);

/* Attaches to a runtime that exports no `marker`, unless one was found. `code` lies in it. */
void adapter_adopt(const struct adapter *adapter, uintptr_t code);

/* Where a program has `marker` without exporting it, or null. It reads the program's file, so it
 * looks only under `gc` and `sites`. For `prepare`. */
void *adapter_find_linked_in(const struct adapter *adapter);

/* Gives up on a runtime after `attach` has accepted it. `reason` is static. */
void adapter_decline(const struct adapter *adapter, const char *reason);

/* Tells the user, in summaries and in dumps, what the adapter cannot see or vouch for in this
 * process. `text` is static, and follows the runtime's name and a colon. */
void adapter_note(const struct adapter *adapter, const char *text);

/* The segments and dynamic symbols of a loaded module. */
struct dynamic_table adapter_module_table(const struct module *module);

/* The address of a function or variable in `module`'s dynamic symbol table, or null. It takes no
 * lock, and works for a module that arrived through RTLD_LOCAL. */
void *adapter_symbol(const struct module *module, const char *name);

/* The same, but a program's symbol need not be exported. It may read the program's file. */
void *adapter_any_symbol(const struct module *module, const char *name);

/* The program's own module, or null. */
const struct module *adapter_program(void);

/* Like adapter_symbol, as the runtime's code sees it: the program's copy of a variable comes first.
 */
void *adapter_variable(const struct module *runtime, const char *name);

static inline bool adapter_module_holds(const struct module *module, uintptr_t address)
{
    return module->start <= address && address < module->end;
}

/* Whether `module` defines (or else: imports) a dynamic symbol that starts with `prefix`. These
 * read the whole symbol table. */
bool adapter_module_defines(const struct module *module, const char *prefix);
bool adapter_module_imports(const struct module *module, const char *prefix);

/* Makes `module`'s calls of the function `name` lead to `hook`. It must have been relocated. */
void adapter_rebind(const struct module *module, const char *name, const void *hook);

/* Appends as much of `text` as fits to the string in `to`, which has `size` bytes. */
void adapter_append_text(char *to, size_t size, const char *text);

/* Rounds down to a power of two, so that a size which differs a little between runs seldom shows.
 */
static inline uint64_t adapter_coarsen(uint64_t size)
{
    return UINT64_C(1) << (63 - __builtin_clzll(size | 1));
}

static const uint64_t adapter_golden_ratio = 0x9e3779b97f4a7c15;

/* Mixes `value` into a key. */
static inline uint64_t adapter_mix(uint64_t key, uint64_t value)
{
    key = (key ^ value) * adapter_golden_ratio;
    return key ^ key >> 32;
}
