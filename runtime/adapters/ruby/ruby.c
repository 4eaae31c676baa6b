/* CRuby 3.1 to 4.0: where its allocations are seen, and which of them are stressed. */
#include "ruby_api.h"
#include "ruby_barriers.h"
#include "ruby_collect.h"
#include "ruby_counters.h"
#include "ruby_frames.h"
#include "ruby_methods.h"
#include "ruby_objects.h"
#include "ruby_stack.h"
#include "ruby_threads.h"
#include "runtime/adapters/interpose.h"
#include "runtime/adapters/objects.h"
#include "unwind/base/thread_blocks.h"

#include <pthread.h>

enum {
    /* The smallest slot. `sites` counts every object as one, and what it owns under malloc. */
    OBJECT_BYTES = 40,
    ALLOCATIONS_AFTER_EXTENSION = 2,
    ROUNDS = 4,
};

/* From the end of ruby_setup until ruby_vm_destruct, under `gc` and `sites`. */
static _Atomic bool observed;

/* Where malloc returns to when ruby_xmalloc and ruby_xmalloc2 call it. */
static uintptr_t xmalloc_callers[2];
static uintptr_t *learning_caller;

static const struct module *libc;
static bool booting;
static THREAD_LOCAL bool entering_method; /* Ractors run at the same time */

static bool is_running_ruby(void)
{
    return observed && ruby.ruby_thread_has_gvl_p() && !ruby.rb_during_gc();
}

static struct injection before_allocation(const struct call *call, size_t bytes)
{
    if (!is_running_ruby())
        return (struct injection){0};
    struct injection injection = adapter_allocation(&ruby_adapter, call, bytes);
    if (injection.collections)
        ruby_collect(injection);
    return injection;
}

/* Ruby code may run here, unlike inside an allocation, so this is the place for compaction. */
void ruby_method_entered(const struct call *call, struct thunk_call *passage)
{
    (void)passage;
    if (!is_running_ruby())
        return;
    entering_method = true;
    struct injection injection = adapter_allocation(&ruby_adapter, call, 0);
    entering_method = false;
    if (injection.collections && ruby_collect(injection) && injection.collections & COLLECT_COMPACT)
        ruby_compact();
}

/* Under `sites`, malloc's own hook counts these. */
static void before_buffer(const struct call *call, size_t bytes)
{
    if (adapter_host.mode == AGENT_GC)
        object_guard_buffer(before_allocation(call, bytes));
}

/* The functions' parameters differ between versions. All are words, and none has more than five. */
#define WORDS (uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e)

#define INTERPOSE_OBJECT(name)                                                                     \
    INTERPOSE(ruby_adapter, uintptr_t, name, WORDS)                                                \
    {                                                                                              \
        BEFORE_TAIL_CALL(before_allocation(THIS_CALL(), OBJECT_BYTES));                            \
        RETURN_MADE(is_running_ruby(), ruby_object_made, REAL(name)(a, b, c, d, e));               \
    }

#define INTERPOSE_BUFFER(name, bytes)                                                              \
    INTERPOSE(ruby_adapter, uintptr_t, name, WORDS)                                                \
    {                                                                                              \
        BEFORE_TAIL_CALL(before_buffer(THIS_CALL(), bytes));                                       \
        return REAL(name)(a, b, c, d, e);                                                          \
    }

INTERPOSE_OBJECT(rb_wb_protected_newobj_of)
INTERPOSE_OBJECT(rb_wb_unprotected_newobj_of)
INTERPOSE_OBJECT(rb_ec_wb_protected_newobj_of)
INTERPOSE_OBJECT(rb_newobj_of)
INTERPOSE_OBJECT(rb_data_object_wrap)
INTERPOSE_OBJECT(rb_data_object_zalloc)
INTERPOSE_OBJECT(rb_data_typed_object_wrap)
INTERPOSE_OBJECT(rb_data_typed_object_zalloc)
INTERPOSE_BUFFER(ruby_xcalloc, (a * b))
INTERPOSE_BUFFER(ruby_xrealloc, b)
INTERPOSE_BUFFER(ruby_xrealloc2, (b * c))

/* Up to Ruby 3.3, the allocator of plain objects calls none of the above. */
static ruby_value (*real_allocate_instance)(ruby_value);

static __attribute__((noinline)) ruby_value allocate_instance(ruby_value class)
{
    BEFORE_TAIL_CALL(before_allocation(THIS_CALL(), OBJECT_BYTES));
    RETURN_MADE(is_running_ruby(), ruby_object_made, real_allocate_instance(class));
}

/* Ruby defines BasicObject's allocator before any other. */
INTERPOSE(ruby_adapter, void, rb_define_alloc_func,
          (ruby_value class, ruby_value (*allocate)(ruby_value)))
{
    if (adapter_host.observing && !real_allocate_instance && adapter_is_attached(&ruby_adapter) &&
        ruby.layout->hides_plain_objects && class == *ruby.basic_object) {
        real_allocate_instance = allocate;
        allocate = allocate_instance;
    }
    REAL(rb_define_alloc_func)(class, allocate);
}

/* Extensions commonly register a global after they have set it. Older versions allocate here
 * without guarding its object; that is Ruby's fault, and this is how later ones mend it. */
INTERPOSE(ruby_adapter, void, rb_gc_register_address, (ruby_value * address))
{
    volatile ruby_value guard = observed ? *address : 0;
    REAL(rb_gc_register_address)(address);
    (void)guard;
}

/* ruby_xmalloc cannot be interposed: `require` compares its address with the one that the extension
 * sees. It shows in the malloc that it calls, right after which Ruby itself may collect. */
static void saw_heap_block(const struct call *call, void *old, void *block, size_t bytes)
{
    (void)old;
    (void)block;
    if (call->pc == xmalloc_callers[0] || call->pc == xmalloc_callers[1])
        before_buffer(call, bytes);
    else if (learning_caller && adapter_module_holds(ruby.module, call->pc))
        *learning_caller = call->pc;
}

static void watch_xmalloc(void)
{
    adapter_watch_heap(&ruby_adapter, true);
    learning_caller = &xmalloc_callers[0];
    ruby.ruby_xfree(ruby.ruby_xmalloc(1));
    learning_caller = &xmalloc_callers[1];
    ruby.ruby_xfree(ruby.ruby_xmalloc2(1, 1));
    learning_caller = NULL;
}

/* The `ruby` command and every program that embeds Ruby start it here. */
INTERPOSE(ruby_adapter, int, ruby_setup, (void))
{
    static bool started;
    int state = REAL(ruby_setup)();
    if (state != 0 || started || !adapter_is_attached(&ruby_adapter))
        return state;
    started = true;
    ruby_method_namer = ruby_method_name;
    uintptr_t thread = ruby_calling_thread();
    if (ruby_thread_pointer(thread) != pthread_self() || !ruby_threads_find(thread)) {
        adapter_decline(&ruby_adapter, "this build of Ruby lays out its threads in an unknown way");
        return state;
    }
    libc = module_at((uintptr_t)pthread_self);
    if (adapter_host.mode == AGENT_GC) {
        ruby_collect_prepare();
        ruby_objects_prepare();
        ruby_counters_watch();
        watch_xmalloc();
    }
    observed = adapter_host.observing;
    return state;
}

/* Reads the command line and loads RubyGems. */
INTERPOSE(ruby_adapter, void *, ruby_options, (int count, char **arguments))
{
    if (!observed)
        return REAL(ruby_options)(count, arguments);
    booting = true;
    void *program = REAL(ruby_options)(count, arguments);
    booting = false;
    return program;
}

INTERPOSE(ruby_adapter, int, ruby_vm_destruct, (void *vm))
{
    observed = false;
    return REAL(ruby_vm_destruct)(vm);
}

/* Encodings are only tables, and Monitor#synchronize is on the stack of every `require`. */
static bool is_extension(const struct module *module)
{
    if (module == ruby.module || !adapter_module_imports(module, "rb_"))
        return false;
    return !ruby_is_bundled(module) ||
           !(ruby_path_matches(module, "*/enc/*") || ruby_path_matches(module, "*/monitor.so"));
}

/* Whether Ruby may collect shows only when it is tried. Its own start is left alone: 3.1 lacks a
 * write barrier there, which is harmless while the heap is too empty to be collected. */
static unsigned plan(struct chance chance)
{
    if (booting && !chance.extension)
        return 0;
    return COLLECT_MINOR | COLLECT_MAJOR | (entering_method ? COLLECT_COMPACT : 0);
}

/* The size of Ruby's heap differs between equal runs, so it is guessed: most of what loading makes
 * stays, and little of what follows. */
static struct collection_costs costs(uint64_t allocations)
{
    const uint64_t least_slots = 20000, most_slots = 400000;
    uint64_t slots = least_slots + (allocations / 2 < most_slots ? allocations / 2 : most_slots);
    return (struct collection_costs){.minor = 3 * slots,
                                     .major = 40 * slots,
                                     .compaction = 400 * slots,
                                     .major_follows_minor = true};
}

/* libc also allocates for a thread that is starting or has ended, whose record may be stale. */
static size_t walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    bool is_safe =
        own || (observed && libc && !adapter_module_holds(libc, call->pc) && is_running_ruby());
    return is_safe ? ruby_frames_walk(frames, max) : 0;
}

const struct adapter ruby_adapter = {
    .name = "Ruby",
    .marker = "ruby_setup",
    .inner_calls = {IN_EVERY_MODE, "ruby_setup", INLINED_CALLS_NOTE},
    .catches_signals_at_start = true, /* to die of them as an exception */
    .attach = ruby_api_load,
    .has_extensions = true,
    .plan = plan,
    .costs = costs,
    .rounds = ROUNDS,
    .is_extension = is_extension,
    .allocations_after_extension = ALLOCATIONS_AFTER_EXTENSION,
    .is_bundled = ruby_is_bundled,
    .saw_extension = ruby_barriers_watch,
    .samples_hits = true,
    .name_holder = ruby_name_holder,
    .walk = walk,
    .name_frame = ruby_frames_name,
    .locate_frames = ruby_frames_locate,
    .dump_thread = ruby_frames_dump,
    .describe_thread = ruby_describe_thread,
    .saw_heap_block = saw_heap_block,
};
