/* A minor collection moves or frees every young value, but leaves the old copies readable. So the
 * minor heap is poisoned afterwards. */
#include "ocaml_heap.h"

#include "runtime/adapters/objects.h"

#include <stdlib.h>
#include <string.h>

/* The words of Caml_state that are read. Values are allocated from the end towards the start. */
enum {
    YOUNG_POINTER = 1,
    YOUNG_START_IN_4 = 4,
    YOUNG_START_IN_5 = 2, /* the end follows it */
    HEAP_WORDS_IN_4 = 42,
};

struct young_heap {
    uintptr_t start, pointer, end;
};

static const uintptr_t *const *state_variable;
static struct thread_variable {
    size_t module, offset;
} state_of_thread;

void *__tls_get_addr(struct thread_variable *variable);

static int find_thread_storage(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (module->dlpi_addr == ocaml.module->bias)
        state_of_thread.module = module->dlpi_tls_modid;
    return state_of_thread.module != 0;
}

bool ocaml_heap_prepare(void)
{
    if (!ocaml.has_domains)
        return (state_variable = ocaml_variable("Caml_state")) != NULL;
    /* The value of a thread's symbol is an offset, which reads as no symbol if it is 0. */
    uintptr_t biased = (uintptr_t)adapter_any_symbol(ocaml.module, "caml_state");
    state_of_thread = (struct thread_variable){0, biased ? biased - ocaml.module->bias : 0};
    return dl_iterate_phdr(find_thread_storage, NULL);
}

static const uintptr_t *thread_state(void)
{
    const uintptr_t *const *variable =
        ocaml.has_domains ? __tls_get_addr(&state_of_thread) : state_variable;
    return *variable;
}

static struct young_heap young_heap(void)
{
    const uintptr_t *state = thread_state();
    const uintptr_t *bounds = state + (ocaml.has_domains ? YOUNG_START_IN_5 : YOUNG_START_IN_4);
    return (struct young_heap){bounds[0], state[YOUNG_POINTER], bounds[1]};
}

/* Where OCaml 5 keeps its heap's size changes with each version. The words that have ever entered
 * the heap are no fewer. */
static uint64_t major_words(void)
{
    enum {
        STATISTICS_WORDS = 64, /* four times the size of a struct gc_stats */
        MAJOR_WORDS = 2,
    };
    uint64_t statistics[STATISTICS_WORDS] = {0};
    if (!ocaml.has_domains)
        return thread_state()[HEAP_WORDS_IN_4];
    if (ocaml.compute_statistics)
        ocaml.compute_statistics(statistics);
    return statistics[MAJOR_WORDS];
}

struct collection_costs ocaml_collection_costs(uint64_t allocations)
{
    (void)allocations;
    const uint64_t minor = 10000, least_major = 300000, major_per_word = 10;
    return (struct collection_costs){.minor = minor,
                                     .major = least_major +
                                              major_per_word * adapter_coarsen(major_words()),
                                     .major_follows_minor = true};
}

static uintptr_t header_of(ocaml_value value)
{
    return ((const uintptr_t *)value)[-1];
}

static bool holds(struct young_heap heap, ocaml_value value)
{
    return value > heap.pointer && value < heap.end;
}

/* A value that has moved has lost its header. Any other address is of a value that an ordinary
 * collection has taken earlier, or of one that is kept. */
static enum object_fate judge(struct tracked_object object, void *emptied)
{
    if (!holds(*(struct young_heap *)emptied, object.address))
        return FATE_NONE;
    return header_of(object.address) ? FATE_FREED : FATE_MOVED;
}

static void empty_young_heap(void)
{
    struct young_heap before = young_heap();
    ocaml.minor_collection();
    struct young_heap after = young_heap();
    if (after.start != before.start || after.end != before.end || before.pointer < before.start ||
        after.pointer > after.end || after.pointer <= before.pointer)
        return;
    before.end = after.pointer;
    if (objects_are_tracked())
        objects_survey(&ocaml_adapter, judge, &before);
    memset((void *)before.pointer, ADAPTER_POISON_BYTE, before.end - before.pointer);
}

struct order {
    unsigned collections;
    ocaml_value *roots;
    size_t count;
};

/* No OCaml code runs here: the functions of Gc.finalise wait for the next allocation in OCaml. */
static void collect(void *argument)
{
    const struct order *order = argument;
    /* The first cycle may have marked a dead value already, and OCaml 5 sweeps a cycle late. */
    int cycles = !(order->collections & COLLECT_MAJOR) ? 0 : ocaml.has_domains ? 3 : 2;
    for (size_t i = 0; i < order->count; i++)
        ocaml.register_global_root(&order->roots[i]);
    adapter_poison_frees(true);
    empty_young_heap();
    while (cycles--)
        ocaml.finish_major_cycle(false);
    adapter_poison_frees(false);
    for (size_t i = 0; i < order->count; i++)
        ocaml.remove_global_root(&order->roots[i]);
}

void ocaml_collect(unsigned collections, ocaml_value *roots, size_t count)
{
    adapter_unobserved(collect, &(struct order){collections, roots, count});
}

struct keeping {
    ocaml_value value;
    bool is_filled;
};

/* Gives the stub a copy in the major heap, where nothing moves. The stub takes it for young and
 * fills it without the write barrier, so each field is a root. */
static void keep(void *argument)
{
    static const uintptr_t no_operations[8];
    struct keeping *keeping = argument;
    ocaml_value *young = (ocaml_value *)keeping->value, *root = malloc(sizeof *root);
    size_t words = header_of(keeping->value) >> OCAML_SIZE_SHIFT;
    uint8_t tag = (uint8_t)header_of(keeping->value);
    if (!root)
        return;
    keeping->value = *root = ocaml.alloc_shr(words, tag);
    ocaml.register_global_root(root);
    ocaml_value *fields = memcpy((void *)*root, young, words * sizeof *young);
    for (size_t i = 0; tag < OCAML_TAG_ABSTRACT && i < words; i++) {
        if (!keeping->is_filled)
            fields[i] = OCAML_UNIT;
        ocaml.register_global_root(&fields[i]);
    }
    if (tag == OCAML_TAG_CUSTOM)
        young[0] = (ocaml_value)no_operations; /* the original is garbage, but owns nothing */
}

static const char *type_of(uint8_t tag)
{
    switch (tag) {
    case OCAML_TAG_ABSTRACT:
        return "abstract block";
    case OCAML_TAG_STRING:
        return "string";
    case OCAML_TAG_FLOAT:
        return "float";
    case OCAML_TAG_FLOAT_ARRAY:
        return "float array";
    case OCAML_TAG_CUSTOM:
        return "custom block";
    default:
        return "block";
    }
}

ocaml_value ocaml_value_made(const struct call *call, ocaml_value value, bool is_filled)
{
    uint8_t tag = (uint8_t)header_of(value);
    if (!holds(young_heap(), value) || tag == OCAML_TAG_CLOSURE)
        return value;
    struct keeping keeping = {value, is_filled};
    enum object_role role = object_made(&ocaml_adapter, call, value, 0);
    if (role == ROLE_WATCHED)
        object_name(value, type_of(tag));
    if (role == ROLE_KEPT) {
        object_gone(value, FATE_NONE);
        adapter_unobserved(keep, &keeping);
    }
    return keeping.value;
}
