/* OCaml 4.13 and later, as native code. docs/ocaml.md says what is stressed.
 *
 * OCaml code allocates inline, and its compiler keeps its roots. So only C's allocations are seen,
 * along with the other points at which the manual tells a stub to expect a collection. */
#include "ocaml_code.h"
#include "ocaml_heap.h"
#include "ocaml_names.h"
#include "ocaml_stubs.h"
#include "runtime/adapters/interpose.h"
#include "runtime/adapters/objects.h"
#include "unwind/base/thread_blocks.h"

struct ocaml_runtime ocaml;

static THREAD_LOCAL const struct call *latest_call;
static THREAD_LOCAL uint32_t chances;

/* The collector is not ready before the first module starts. */
static bool is_stressing(void)
{
    return adapter_host.mode == AGENT_GC && adapter_is_attached(&ocaml_adapter) &&
           *ocaml.modules_started > 0;
}

/* `roots` are the values that the hooked function would keep alive itself. */
static void offer(const struct call *call, size_t words, ocaml_value *roots, size_t count)
{
    latest_call = call;
    chances++;
    unsigned collections =
        adapter_allocation(&ocaml_adapter, call, words * sizeof(ocaml_value)).collections;
    if (collections)
        ocaml_collect(collections, roots, count);
}

/* An empty block is a constant. */
static void before_allocation(const struct call *call, size_t words)
{
    if (words && is_stressing())
        offer(call, words + 1, NULL, 0);
    else if (words && adapter_is_attached(&ocaml_adapter))
        adapter_count(&ocaml_adapter, call, (words + 1) * sizeof(ocaml_value));
}

static ocaml_value after_allocation(const struct call *call, ocaml_value value, bool is_filled)
{
    if (objects_are_tracked() && is_stressing())
        value = ocaml_value_made(call, value, is_filled);
    __asm__ volatile("" ::: "memory"); /* `call` must outlive the call */
    return value;
}

/* The runtime's other functions allocate through these five. */
INTERPOSE(ocaml_adapter, ocaml_value, caml_alloc, (size_t words, unsigned tag))
{
    before_allocation(THIS_CALL(), words);
    return after_allocation(THIS_CALL(), REAL(caml_alloc)(words, tag), true);
}

INTERPOSE(ocaml_adapter, ocaml_value, caml_alloc_small, (size_t words, unsigned tag))
{
    before_allocation(THIS_CALL(), words);
    ocaml_value value = REAL(caml_alloc_small)(words, tag);
    return tag == OCAML_TAG_CUSTOM ? value : after_allocation(THIS_CALL(), value, false);
}

INTERPOSE(ocaml_adapter, ocaml_value, caml_alloc_string, (size_t bytes))
{
    before_allocation(THIS_CALL(), bytes / sizeof(ocaml_value) + 1);
    return after_allocation(THIS_CALL(), REAL(caml_alloc_string)(bytes), true);
}

INTERPOSE(ocaml_adapter, ocaml_value, caml_alloc_float_array, (size_t length))
{
    before_allocation(THIS_CALL(), length);
    return after_allocation(THIS_CALL(), REAL(caml_alloc_float_array)(length), true);
}

INTERPOSE(ocaml_adapter, ocaml_value, caml_copy_double, (double number))
{
    before_allocation(THIS_CALL(), 1);
    return after_allocation(THIS_CALL(), REAL(caml_copy_double)(number), true);
}

/* A custom block cannot be exchanged for a kept one until the runtime has entered it in its list.
 */
INTERPOSE(ocaml_adapter, ocaml_value, caml_alloc_custom,
          (const void *operations, size_t bytes, size_t used, size_t limit))
{
    if (!objects_are_tracked())
        return REAL(caml_alloc_custom)(operations, bytes, used, limit);
    ocaml_value value = REAL(caml_alloc_custom)(operations, bytes, used, limit);
    return after_allocation(THIS_CALL(), value, true);
}

INTERPOSE(ocaml_adapter, ocaml_value, caml_alloc_custom_mem,
          (const void *operations, size_t bytes, size_t used))
{
    if (!objects_are_tracked())
        return REAL(caml_alloc_custom_mem)(operations, bytes, used);
    ocaml_value value = REAL(caml_alloc_custom_mem)(operations, bytes, used);
    return after_allocation(THIS_CALL(), value, true);
}

/* For a function that may collect, though the allocation is inlined or up to other code. The
 * runtime's own calls of it are left alone, since each has a hooked caller or is no stub's. */
static void before_call(const struct call *call, ocaml_value *roots, size_t count)
{
    if (is_stressing() && ocaml_code_at(call->pc) != OCAML_CODE_RUNTIME)
        offer(call, 0, roots, count);
}

#define LIST(...) __VA_ARGS__
#define MAY_COLLECT(name, parameters, arguments, rooted)                                           \
    INTERPOSE(ocaml_adapter, ocaml_value, name, parameters)                                        \
    {                                                                                              \
        ocaml_value roots[] = {LIST arguments};                                                    \
        before_call(THIS_CALL(), roots, sizeof roots / sizeof *roots);                             \
        return REAL(name)(LIST rooted);                                                            \
    }
#define CALLBACKS(suffix)                                                                          \
    MAY_COLLECT(caml_callback##suffix, (ocaml_value f, ocaml_value a), (f, a),                     \
                (roots[0], roots[1]))                                                              \
    MAY_COLLECT(caml_callback2##suffix, (ocaml_value f, ocaml_value a, ocaml_value b), (f, a, b),  \
                (roots[0], roots[1], roots[2]))                                                    \
    MAY_COLLECT(caml_callback3##suffix,                                                            \
                (ocaml_value f, ocaml_value a, ocaml_value b, ocaml_value c), (f, a, b, c),        \
                (roots[0], roots[1], roots[2], roots[3]))

CALLBACKS()
CALLBACKS(_exn)
MAY_COLLECT(caml_alloc_some, (ocaml_value content), (content), (roots[0]))

/* Signal handlers run here, and other threads right afterwards. */
INTERPOSE(ocaml_adapter, void, caml_enter_blocking_section, (void))
{
    BEFORE_TAIL_CALL(before_call(THIS_CALL(), NULL, 0));
    REAL(caml_enter_blocking_section)();
}

/* A stub that stores a value may never allocate, but it could have done so as its last act. Any
 * result but an immediate may be a value or an unboxed number, so nobody could root it. */
static void after_stub(const struct call *call, struct thunk_call *passage)
{
    if (ocaml_is_immediate(passage->result) && is_stressing())
        offer(call, 0, NULL, 0);
}

#define READS_COUNTERS(name)                                                                       \
    INTERPOSE(ocaml_adapter, ocaml_value, name, (ocaml_value unit))                                \
    {                                                                                              \
        if (rule_checks() == CHECK_COUNTERS)                                                       \
            counters_read(&ocaml_adapter, THIS_CALL());                                            \
        return REAL(name)(unit);                                                                   \
    }

READS_COUNTERS(caml_gc_quick_stat)
READS_COUNTERS(caml_gc_counters)

/* ocamlopt exports a program's symbols, unless another command has linked it. */
static void prepare(void)
{
    void *marker = adapter_find_linked_in(&ocaml_adapter);
    if (marker)
        adapter_adopt(&ocaml_adapter, (uintptr_t)marker);
}

static const char *attach(const struct module *runtime)
{
    ocaml = (struct ocaml_runtime){
        .module = runtime,
        .has_domains = adapter_any_symbol(runtime, "caml_domain_spawn"),
        .has_long_locations = adapter_any_symbol(runtime, "caml_compactions_count"),
        .c_call = (uintptr_t)adapter_any_symbol(runtime, "caml_c_call"),
        .minor_collection = adapter_any_symbol(runtime, "caml_minor_collection"),
        .finish_major_cycle = adapter_any_symbol(runtime, "caml_finish_major_cycle"),
        .compute_statistics = adapter_any_symbol(runtime, "caml_compute_gc_stats"),
        .register_global_root = adapter_any_symbol(runtime, "caml_register_global_root"),
        .remove_global_root = adapter_any_symbol(runtime, "caml_remove_global_root"),
        .alloc_shr = adapter_any_symbol(runtime, "caml_alloc_shr"),
    };
    if (!(ocaml.modules_started = ocaml_variable("caml_globals_inited")))
        return "OCaml bytecode is not supported (programs from ocamlopt are)";
    /* A program holds its version's number only if it uses Sys, so functions tell the versions. */
    if (!adapter_any_symbol(runtime, "caml_do_exit"))
        return "OCaml before 4.13 is not supported (4.13 and later are)";
    if (adapter_any_symbol(runtime, "caml_sys_temp_dir_name"))
        adapter_note(&ocaml_adapter, "this version is untested (4.13 to 5.3 are tested)");
    if (!ocaml.finish_major_cycle || !ocaml.register_global_root || !ocaml.remove_global_root ||
        !ocaml.alloc_shr || !ocaml_heap_prepare() || !ocaml_code_survey())
        return "this OCaml program lacks some of the runtime's symbols; link it with -Wl,-E";
    if (adapter_host.mode == AGENT_GC)
        ocaml_stubs_wrap(after_stub);
    return NULL;
}

/* A value moves only once. If each of a stub's points collected in the same call, the first would
 * always be the one to move it. So after its first hit, a site passes up every other chance. */
static unsigned plan(struct chance chance)
{
    if (chance.round > 0 && adapter_mix(0, chances) & 1)
        return 0;
    return ocaml_stack_is_scannable(latest_call) ? COLLECT_MINOR | COLLECT_MAJOR : 0;
}

/* The runtime's `main` would pass for a stub. Under `sites` and `oom` there is no scope. */
static size_t cut(struct native_stack stack)
{
    return adapter_host.mode == AGENT_GC ? ocaml_frames_inside_program(stack) : stack.depth;
}

const struct adapter ocaml_adapter = {
    .name = "OCaml",
    .marker = "caml_minor_collection",
    .inner_calls = {1 << AGENT_SITES | 1 << AGENT_GC, "caml_alloc_small", NULL},
    .prepare = prepare,
    .attach = attach,
    .plan = plan,
    .costs = ocaml_collection_costs,
    .has_extensions = true,
    .is_extension = ocaml_is_stub_library,
    .find_extension = ocaml_find_stub,
    .cut = cut,
    .name_compiled = ocaml_name_compiled,
};
