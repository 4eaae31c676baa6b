/* How an adapter tells the agent of single objects: which were made and freed, so that the command
 * can find the lost one, and which of the runtime's rules an extension has broken.
 *
 * Objects are tracked only in the replays that explain a failure, and in runs that go on past one.
 * Call the functions that follow them only if objects_are_tracked(). docs/adapters.md shows how. */
#pragma once

#include "adapter.h"

/* An object of a site that the command has asked about, or of any site if it wants all fates. */
struct tracked_object {
    uintptr_t address;
    size_t bytes;
    enum object_role role;
};

/* Says what has become of an object. One that is freed or moved is not asked about again. */
typedef enum object_fate object_judge(struct tracked_object object, void *context);

struct breach {
    const char *rule;   /* one of those in the runtime's facts.c */
    uintptr_t function; /* the extension's, which is guilty */
    const char *type;   /* of the object that it mishandled */
};

/* The agent's side. */
struct object_host {
    bool tracks, tracks_all;
    enum rule_checks checks;
    uint64_t suspects;
    enum object_role (*made)(const struct adapter *adapter, const struct call *call,
                             uintptr_t object, size_t bytes);
    void (*name)(uintptr_t object, const char *type);
    enum object_role (*gone)(uintptr_t object, enum object_fate fate);
    void (*survey)(const struct adapter *adapter, object_judge *judge, void *context);
    void (*checking)(void);
    void (*suspect)(uint64_t suspects);
    void (*breach)(const struct adapter *adapter, const struct call *call, struct breach breach);
    void (*counters_read)(const struct adapter *adapter, const struct call *call);
    void (*extension_noticed)(uintptr_t address, bool is_function);
    bool (*is_in_extension)(const struct call *call);
    bool (*is_chosen)(const struct module *extension);
    void (*guard_next_block)(void);
    bool (*arm_trap)(void);
};

extern __attribute__((visibility("hidden"))) struct object_host object_host;

static inline bool objects_are_tracked(void)
{
    return object_host.tracks;
}

/* Whether every object counts. Such a run is never the one that a user replays. */
static inline bool objects_are_all_tracked(void)
{
    return object_host.tracks_all;
}

/* Reports an object that the allocation at `call` has just made. For ROLE_KEPT the adapter must
 * keep it alive, and for ROLE_WATCHED name it. The agent may search its `bytes` for pointers until
 * it is reported gone, so give 0 if the adapter does not see each one go. */
static inline enum object_role object_made(const struct adapter *adapter, const struct call *call,
                                           uintptr_t object, size_t bytes)
{
    enum object_role role = object ? object_host.made(adapter, call, object, bytes) : ROLE_NONE;
    __asm__ volatile("" ::: "memory"); /* `call` must outlive the call */
    return role;
}

/* Ends an interposer with `allocation`, and passes its call and the new object to `report` if that
 * `is_wanted`. Otherwise it is a tail call, which leaves nothing on the stack for a collector. */
#define RETURN_MADE(is_wanted, report, allocation)                                                 \
    if (!objects_are_tracked() || !(is_wanted))                                                    \
        return allocation;                                                                         \
    uintptr_t made = allocation;                                                                   \
    report(THIS_CALL(), made);                                                                     \
    __asm__ volatile("" ::: "memory");                                                             \
    return made

/* Gives a watched object's type as its users call it. The text is copied. */
static inline void object_name(uintptr_t object, const char *type)
{
    object_host.name(object, type);
}

/* Reports that an object's memory is about to be given up: with FATE_FREED if that is the work of a
 * forced collection, else with FATE_NONE. Returns the role that it had. */
static inline enum object_role object_gone(uintptr_t object, enum object_fate fate)
{
    return object_host.gone(object, fate);
}

/* For a collector that frees silently: asks about each of the adapter's tracked objects. */
static inline void objects_survey(const struct adapter *adapter, object_judge *judge, void *context)
{
    object_host.survey(adapter, judge, context);
}

/* At a sampled hit of a stressed run, the calling thread's next block from malloc gets pages of its
 * own. So does the block that `saw_heap_block` is being shown. See guarded_pages.h. */
static inline void object_guard_buffer(struct injection injection)
{
    if (injection.is_sampled)
        object_host.guard_next_block();
}

static inline enum rule_checks rule_checks(void)
{
    return object_host.checks;
}

/* Call it before a check runs an extension's code, which may crash where it would not alone. */
static inline void rule_check_begins(void)
{
    object_host.checking();
}

/* Suspects go from run to run as a set of 64 bits, so an innocent one may pass for another. */
static inline uint64_t suspect_bit(uint64_t key)
{
    return UINT64_C(1) << adapter_mix(0, key) % 64;
}

/* Asks for a run with CHECK_HARM, in which `key` is a suspect. It must not depend on an address. */
static inline void rule_suspect(uint64_t key)
{
    object_host.suspect(suspect_bit(key));
}

static inline bool rule_is_suspect(uint64_t key)
{
    return object_host.suspects & suspect_bit(key);
}

/* Records a breach whose harm has been shown, with the stack at `call`. */
static inline void rule_broken(const struct adapter *adapter, const struct call *call,
                               struct breach breach)
{
    object_host.breach(adapter, call, breach);
    __asm__ volatile("" ::: "memory");
}

static inline bool rules_are_checked(void)
{
    return object_host.checks == CHECK_SUSPICIONS || object_host.checks == CHECK_HARM;
}

/* Whether they are in this module, which may be null. */
static inline bool rules_apply_to(const struct module *module)
{
    return rules_are_checked() && object_host.is_chosen(module);
}

/* Under CHECK_COUNTERS, records that the program asks for the collector's counters at `call`. */
static inline void counters_read(const struct adapter *adapter, const struct call *call)
{
    object_host.counters_read(adapter, call);
    __asm__ volatile("" ::: "memory");
}

/* Tells the command of one of the user's extensions, by an address in it: that of a function which
 * it has registered with the runtime, or any other. */
static inline void extension_noticed(uintptr_t address, bool is_function)
{
    object_host.extension_noticed(address, is_function);
}

/* Whether the stack at `call` has a frame in an extension. */
static inline bool call_is_in_extension(const struct call *call)
{
    bool is_inside = object_host.is_in_extension(call);
    __asm__ volatile("" ::: "memory");
    return is_inside;
}
