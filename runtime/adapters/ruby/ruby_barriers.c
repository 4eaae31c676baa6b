/* Around a call of a method, this lists what its protected receiver and arguments refer to. A new
 * reference for which the extension has called no barrier is only a suspicion.
 *
 * So a second run ages the owner before such a call, as any long-lived program would. The harm is
 * shown when a minor collection then passes over it, though its new reference is to a young object,
 * or to one that the caller has chosen and that could as well be young. */
#include "ruby_barriers.h"

#include "ruby_collect.h"
#include "ruby_data.h"
#include "ruby_frames.h"
#include "ruby_objects.h"
#include "ruby_owners.h"
#include "ruby_stack.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/thunks.h"

#include <string.h>

enum {
    SNAPSHOTS = 32,    /* of the innermost calls */
    KNOWN_BITS = 4096, /* a collision hides a reference, and does no other harm */
    MAX_ARGUMENTS = 6, /* with the receiver; every processor has so many in registers */
    MAX_UNANNOUNCED = 8,
    STEPS_FROM_ARGUMENT = 2, /* as to an item of an array in a hash of options */
    /* For each so many references that a method's checks have listed, it skips one more call. */
    REFERENCES_PER_SKIP = 1 << 16,
    COLLECTIONS_TO_AGE = 3, /* RVALUE_OLD_AGE */
    AGEINGS_PER_STACK = 2,
    MAX_PROOFS = 256, /* tried per method */
    STACK_FRAMES = 8,
    STACK_COUNTERS = 1 << 16,
};

/* By the number of a method's thunk. Ractors may race for these and for the snapshots, which can
 * cost a check but not fake the harm. */
static struct method {
    int arity;
    uintptr_t function;
    uint64_t key; /* for rule_suspect */
    size_t calls, references, proofs;
} methods[THUNK_COUNT];

static struct snapshot {
    const struct thunk_call *passage; /* stale if that call has raised */
    ruby_value owner;
    size_t collections; /* Ruby's count of them */
    uint64_t known[KNOWN_BITS / 64];
} snapshots[SNAPSHOTS];

struct listing {
    struct method *method;
    struct snapshot *snapshot;
    size_t count;
    ruby_value unannounced[MAX_UNANNOUNCED];
};

static struct method *method_of(const struct thunk_call *passage)
{
    return &methods[passage->target - thunk_targets];
}

/* The receiver, and then the first arguments. With an arity of -1, the function takes their number,
 * their array and the receiver; with -2, the receiver and an Array. */
static size_t list_values(const struct thunk_call *passage, ruby_value values[MAX_ARGUMENTS])
{
    int arity = method_of(passage)->arity;
    const ruby_value *words = (const ruby_value *)passage->arguments;
    const ruby_value *arguments = arity == -1 ? (const ruby_value *)words[1] : words + 1;
    size_t count = arity == -1 ? (uint32_t)words[0] : arity == -2 ? 1 : (size_t)arity;
    count = count < MAX_ARGUMENTS ? count : MAX_ARGUMENTS - 1;
    values[0] = words[arity == -1 ? 2 : 0];
    for (size_t i = 0; i < count; i++)
        values[i + 1] = arguments[i];
    return count + 1;
}

/* Returns whether it was known. */
static bool add_known(struct snapshot *snapshot, ruby_value child)
{
    uint64_t bit = adapter_mix(0, child) % KNOWN_BITS, mask = UINT64_C(1) << bit % 64;
    bool was_known = snapshot->known[bit / 64] & mask;
    snapshot->known[bit / 64] |= mask;
    return was_known;
}

static void announce(ruby_value owner, ruby_value child)
{
    for (struct snapshot *snapshot = snapshots; snapshot < snapshots + SNAPSHOTS; snapshot++)
        if (snapshot->owner == owner)
            add_known(snapshot, child);
}

static void write_barrier(ruby_value owner, ruby_value child)
{
    announce(owner, child);
    ruby.rb_gc_writebarrier(owner, child);
}

/* Afterwards the owner is old, and so is all that it refers to: nothing keeps it remembered. */
static void age_everything(void)
{
    static uint8_t ageings[STACK_COUNTERS];
    struct managed_frame frames[STACK_FRAMES];
    uint64_t key = 0;
    for (size_t i = ruby_frames_walk(frames, STACK_FRAMES); i-- > 0;)
        key = adapter_mix(key, frames[i].key);
    if (ageings[key % STACK_COUNTERS] == AGEINGS_PER_STACK)
        return;
    ageings[key % STACK_COUNTERS]++;
    for (unsigned i = 0; i < COLLECTIONS_TO_AGE; i++)
        ruby_collect_gently();
}

/* Nothing runs between an object's allocation and its `initialize` or `initialize_copy`. */
static bool is_initializer(void)
{
    struct ruby_stack stack = ruby_stack_of_caller();
    struct ruby_frame frame;
    return !ruby_stack_next(&stack, &frame) || !frame.label.bytes ||
           strncmp((const char *)frame.label.bytes, "initialize", strlen("initialize")) == 0;
}

static void list_known(ruby_value child, void *argument)
{
    struct listing *listing = argument;
    listing->method->references++;
    add_known(listing->snapshot, child);
}

static void take_snapshot(struct thunk_call *passage, ruby_value owner)
{
    static size_t newest;
    struct method *method = method_of(passage);
    rule_check_begins();
    if (!passage->scratch && rule_is_suspect(method->key))
        age_everything();
    for (size_t i = 0; !passage->scratch && i < SNAPSHOTS; i++)
        if (snapshots[i].passage == passage)
            snapshots[i].passage = NULL;
    size_t index = 0;
    while (index < SNAPSHOTS && snapshots[index].passage)
        index++;
    struct snapshot *snapshot = &snapshots[index < SNAPSHOTS ? index : newest++ % SNAPSHOTS];
    *snapshot = (struct snapshot){passage, owner, ruby.rb_gc_count(), {0}};
    passage->scratch = snapshot;
    ruby.rb_objspace_reachable_objects_from(
        owner, list_known, &(struct listing){.method = method, .snapshot = snapshot});
}

static void enter_method(const struct call *call, struct thunk_call *passage)
{
    (void)call;
    struct method *method = method_of(passage);
    if (method->calls++ % (method->references / REFERENCES_PER_SKIP + 1) ||
        !ruby.ruby_thread_has_gvl_p() || ruby.rb_during_gc())
        return;
    ruby_value values[MAX_ARGUMENTS];
    for (size_t i = 0, count = list_values(passage, values); i < count; i++)
        if (ruby_is_protected_owner(values[i]) &&
            (i > 0 || ruby_is_old(values[i]) || !is_initializer()))
            take_snapshot(passage, values[i]);
}

/* A call further out on the same owner is not to blame for what this one has stored. */
static void list_new(ruby_value child, void *argument)
{
    struct listing *listing = argument;
    if (add_known(listing->snapshot, child))
        return;
    announce(listing->snapshot->owner, child);
    if (rule_checks() == CHECK_HARM)
        ruby_object_keep(child); /* so that the run survives the proof */
    if (listing->count < MAX_UNANNOUNCED)
        listing->unannounced[listing->count++] = child;
}

/* A class is as a rule kept for good, and may be stored without a barrier. */
static bool may_be_young(const struct thunk_call *passage, ruby_value owner, ruby_value child)
{
    ruby_value values[MAX_ARGUMENTS];
    size_t count = ruby_is_module(child) ? 0 : list_values(passage, values);
    for (size_t i = 0; i < count; i++)
        if (values[i] != owner && ruby_leads_to(values[i], child, STEPS_FROM_ARGUMENT))
            return true;
    return !ruby_is_old(child);
}

static void compare(const struct call *call, const struct thunk_call *passage,
                    struct snapshot *snapshot)
{
    struct method *method = method_of(passage);
    ruby_value owner = snapshot->owner;
    struct listing listing = {.snapshot = snapshot};
    ruby.rb_objspace_reachable_objects_from(owner, list_new, &listing);
    /* Forced collections may have aged what this very call made. */
    bool has_aged = rule_checks() == CHECK_SUSPICIONS &&
                    ruby.rb_gc_count() - snapshot->collections >= COLLECTIONS_TO_AGE;
    *snapshot = (struct snapshot){0};
    bool is_exposed = false;
    for (size_t i = 0; i < listing.count && !is_exposed; i++)
        is_exposed = !ruby_owner_holds_otherwise(owner, listing.unannounced[i]) &&
                     (has_aged || may_be_young(passage, owner, listing.unannounced[i]));
    if (!is_exposed)
        return;
    rule_suspect(method->key);
    if (rule_checks() == CHECK_HARM && ruby_is_old(owner) && method->proofs++ < MAX_PROOFS &&
        ruby_owner_is_passed_over(owner))
        rule_broken(&ruby_adapter, call,
                    (struct breach){"write-barrier", method->function, ruby_object_type(owner)});
}

static void leave_method(const struct call *call, struct thunk_call *passage)
{
    for (size_t i = 0; passage->scratch && i < SNAPSHOTS; i++)
        if (snapshots[i].passage == passage && ruby_is_protected_owner(snapshots[i].owner))
            compare(call, passage, &snapshots[i]);
}

void ruby_barriers_watch(const struct module *extension)
{
    if (rules_apply_to(extension))
        adapter_rebind(extension, "rb_gc_writebarrier", write_barrier);
}

void *ruby_barriers_wrap(void *function, int arity)
{
    uintptr_t real = thunk_unwrap((uintptr_t)function);
    const struct module *module =
        rules_are_checked() && real != (uintptr_t)function ? module_at(real) : NULL;
    if (!module || !rules_apply_to(module))
        return function;
    size_t stack_words = thunk_stack_words(arity > 0 ? (size_t)arity + 1 : 0, 0);
    size_t number = thunk_make(
        (struct thunk_target){thunk_around, function, enter_method, leave_method, stack_words});
    /* One function may serve as methods of several arities. Only the first is checked. */
    if (number == THUNK_COUNT || (methods[number].function && methods[number].arity != arity))
        return function;
    methods[number] = (struct method){arity, real, real - module->bias, 0, 0, 0};
    return (void *)thunks[number];
}
