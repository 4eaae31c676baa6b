/* Takes an allocation from its stack to its site: first through the thread's counters, then the
 * process's key cache, and only for a new stack through its frames. */
#include "observe.h"

#include "effort.h"
#include "injection.h"
#include "key_cache.h"
#include "runtime/adapters/adapters.h"
#include "runtime/adapters/guarded_pages.h"
#include "scope.h"
#include "site_identity.h"
#include "thread_counters.h"
#include "unwind/base/memory.h"
#include "unwind/walk/capture.h"
#include "unwind/walk/stack_hash.h"
#include "unwind/walk/thread_stack.h"

#include <errno.h>

/* What a native stack means for the scope. */
union stack_scope {
    struct {
        uint32_t is_observed : 1;
        uint32_t frame_hash : 15; /* of its innermost frame in an extension */
        uint32_t extension : 16;  /* the index of that frame's module, or 0 if there is none */
    };
    uint32_t word;
};

enum {
    /* A script makes nearly all objects, and a walk through a test framework takes microseconds. */
    MANAGED_DEPTH_OUT_OF_SCOPE = 5,
    /* Coarse, so that a few allocations more or fewer seldom change which hits are thinned. */
    EARNING_STEP = 1 << 16,
};

static struct key_cache sites_by_stack, scopes_by_stack;

/* What a thread needs to observe allocations. When the thread ends, a later one may inherit it. */
struct observer {
    struct counter_share counters;
    struct workspace workspace;
};

static struct thread_blocks observers = {.block_size = sizeof(struct observer)};

static THREAD_LOCAL struct {
    struct thread_claim claim;
    uint32_t allocations, left_after_extension;
    union stack_scope last_in_extension;
    /* The allocation that the thread is working on. What it allocates meanwhile is not a site. */
    const struct call *busy_at;
    uintptr_t busy_pc;
    bool last_count_was_slow; /* then the next may be too, so its key is prefetched */
    bool has_stopped;         /* then the thread counts as busy for ever */
} thread;

/* Tells a nested allocation from one after a signal handler has jumped out of the agent. After such
 * a jump, the interrupted call lies below this one on the stack, or its memory has been reused. */
__attribute__((noinline)) static bool is_still_busy(const struct call *call)
{
    uintptr_t busy = (uintptr_t)thread.busy_at, here = (uintptr_t)call;
    if (thread.has_stopped)
        return true;
    if (busy < here && stack_range_has(thread_stack(), busy) &&
        stack_range_has(thread_stack(), here))
        return false;
    bool is_near = busy > here && busy - here < MIN_PAGE_BYTES;
    return busy != here && (is_near || memory_is_readable(busy)) &&
           thread.busy_at->pc == thread.busy_pc;
}

static inline struct observer *enter(const struct call *call)
{
    if (UNLIKELY(thread.busy_at) && is_still_busy(call))
        return NULL;
    struct observer *observer = thread.claim.block;
    if (UNLIKELY(!observer) && !(observer = thread_blocks_claim(&observers, &thread.claim)))
        return NULL;
    observer->workspace.has_native = false;
    thread.busy_pc = call->pc;
    thread.busy_at = call;
    atomic_signal_fence(memory_order_seq_cst);
    return observer;
}

static inline void leave(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread.busy_at = NULL;
}

static table_ref identify(struct workspace *workspace, const struct call *call, bool in_scope)
{
    int saved_errno = errno;
    struct table_site *found =
        workspace_need_native(workspace, call) ? site_identify(workspace, in_scope) : NULL;
    errno = saved_errno;
    return found ? site_table_ref(agent.table, found) : NO_SITE;
}

static inline table_ref site_of(struct observer *observer, const struct call *call, uint64_t key,
                                bool in_scope)
{
    table_ref ref;
    if (!key_cache_find(&sites_by_stack, key, &ref)) {
        ref = identify(&observer->workspace, call, in_scope);
        key_cache_add(&sites_by_stack, key, ref);
    }
    return ref;
}

__attribute__((noinline)) static table_ref count_slowly(struct observer *observer,
                                                        const struct call *call, uint64_t key,
                                                        size_t bytes, bool in_scope)
{
    thread_counters_prefetch(key);
    thread.last_count_was_slow = true;
    table_ref ref = site_of(observer, call, key, in_scope);
    thread_counters_add(&observer->counters, key, bytes, ref);
    return ref;
}

/* `key` stands for the frames, of which the managed ones are in the workspace. */
static inline table_ref count(struct observer *observer, const struct call *call, uint64_t key,
                              size_t bytes, bool in_scope)
{
    if (thread.last_count_was_slow)
        key_cache_prefetch(&sites_by_stack, key);
    thread.last_count_was_slow = false;
    table_ref ref = thread_counters_hit(key, bytes);
    return LIKELY(ref) ? ref : count_slowly(observer, call, key, bytes, in_scope);
}

/* Lists the managed frames, and returns the key of the whole stack. */
static inline uint64_t whole_key(struct observer *observer, const struct call *call,
                                 struct stack_summary native, const struct adapter *allocator,
                                 size_t managed_depth)
{
    if (adapters_attached()[0] || native.has_dex_pc)
        return native.id ^ workspace_walk_managed(&observer->workspace, call, allocator,
                                                  native.has_dex_pc, managed_depth);
    workspace_forget_managed(&observer->workspace);
    return native.id;
}

static union stack_scope find_scope(struct workspace *workspace, const struct call *call,
                                    uint64_t native_id)
{
    union stack_scope scope;
    if (key_cache_find(&scopes_by_stack, native_id, &scope.word))
        return scope;
    scope = (union stack_scope){.is_observed = workspace_need_native(workspace, call)};
    struct native_stack stack = {workspace->native, workspace->native_count};
    const struct shake_frame *frame = scope.is_observed ? scope_extension_frame(stack) : NULL;
    if (frame) {
        scope.frame_hash = stack_hash_frame_key(frame) & INT16_MAX;
        scope.extension = (uint16_t)frame->origin;
    }
    key_cache_add(&scopes_by_stack, native_id, scope.word);
    return scope;
}

/* Whether this is one of the first hits of its stack. They are counted apart from the site's, as a
 * replay must take the same samples though it records few sites. */
static bool take_sample(const struct adapter *allocator, uint64_t key)
{
    enum {
        SAMPLED_HITS = 8, /* as far as the last hit that usually collects */
        COUNTERS = 1 << 20,
    };
    static uint8_t hits[COUNTERS];
    return allocator && allocator->samples_hits && hits[key % COUNTERS] < SAMPLED_HITS &&
           ++hits[key % COUNTERS];
}

/* A recursion has a stack for each node of its data, but only one site. It is told by a frame that
 * comes twice among the innermost, and then the frames beyond those do not count. */
static uint64_t sampling_key(const struct workspace *workspace, uint64_t native_id, uint64_t key)
{
    const size_t most_frames = 6;
    const struct managed_frame *frames = workspace->managed;
    for (size_t i = 0; i < most_frames && i < workspace->managed_count; i++) {
        for (size_t inner = 0; inner < i; inner++)
            if (frames[inner].key == frames[i].key)
                return native_id;
        native_id = adapter_mix(native_id, frames[i].key);
    }
    return key;
}

static struct injection consider(struct observer *observer, const struct call *call, table_ref ref,
                                 const struct adapter *allocator, union stack_scope suspect,
                                 bool after_extension)
{
    struct table_site *record = site_table_at(agent.table, ref);
    if (suspect.word && !record->extension_frame)
        record->extension_frame = suspect.word;
    if (agent.orders.injections == INJECT_NOWHERE)
        return (struct injection){0};
    struct chance chance = {
        .after_extension = after_extension,
        .extension_frame = suspect.word,
        .extension = module_table[suspect.extension],
        .in_callback =
            record->in_callback && !agent.stresses_all && agent.orders.injections != INJECT_CHOSEN,
    };
    return injection_consider(record, allocator, chance, &observer->workspace, call);
}

static struct injection stress(struct observer *observer, const struct call *call,
                               struct stack_summary native, const struct adapter *allocator,
                               size_t bytes)
{
    union stack_scope scope = {.is_observed = true};
    if (agent.module_globs || (allocator && allocator->is_extension))
        scope = find_scope(&observer->workspace, call, native.id);
    if (!scope.is_observed)
        return (struct injection){0};
    if (++thread.allocations % EARNING_STEP == 0)
        effort_earn(EARNING_STEP);

    bool after_extension = !scope.extension && thread.left_after_extension;
    if (after_extension) {
        thread.left_after_extension--;
    } else if (scope.extension && allocator) {
        thread.last_in_extension = scope;
        thread.left_after_extension = allocator->allocations_after_extension;
    }

    if (!scope.extension && !after_extension && !scope_is_everything(allocator)) {
        workspace_forget_managed(&observer->workspace);
        if (agent.orders.records_left_out)
            count(observer, call, adapter_mix(1, native.id), bytes, false);
        /* A script may make an object here, and hand it to an extension later. */
        return (struct injection){.is_sampled = thread.last_in_extension.word &&
                                                guarded_pages_are_plentiful() &&
                                                take_sample(allocator, native.id)};
    }
    uint64_t key = whole_key(observer, call, native, allocator, MANAGED_MAX_DEPTH);
    table_ref ref = count(observer, call, key, bytes, true);
    union stack_scope suspect =
        after_extension || scope.extension ? thread.last_in_extension : (union stack_scope){0};
    struct injection injection = {0};
    if (ref != NO_SITE)
        injection = consider(observer, call, ref, allocator, suspect, after_extension);
    injection.is_sampled =
        allocator && allocator->samples_hits &&
        take_sample(allocator, sampling_key(&observer->workspace, native.id, key));
    return injection;
}

/* Under `sites`, every stack is in scope. */
static inline table_ref count_whole(struct observer *observer, const struct call *call,
                                    struct stack_summary native, const struct adapter *allocator,
                                    size_t bytes)
{
    uint64_t key = whole_key(observer, call, native, allocator, MANAGED_MAX_DEPTH);
    return count(observer, call, key, bytes, true);
}

static inline struct injection observe(const struct adapter *allocator, const struct call *call,
                                       size_t bytes)
{
    struct injection injection = {0};
    struct observer *observer = enter(call);
    if (!observer)
        return injection;
    struct stack_summary native = capture_summary(call, SITE_MAX_DEPTH);
    if (agent.mode == AGENT_SITES)
        count_whole(observer, call, native, allocator, bytes);
    else
        injection = stress(observer, call, native, allocator, bytes);
    leave();
    return injection;
}

bool observe_heap(const struct call *call, size_t bytes)
{
    if (!adapters_attached()[0])
        return observe(NULL, call, bytes).ticket != 0;
    return !adapters_is_just_beneath_unobserved(call) &&
           observe_managed(NULL, call, bytes).ticket != 0;
}

struct injection observe_managed(const struct adapter *adapter, const struct call *call,
                                 size_t bytes)
{
    int saved_errno = errno; /* a runtime's functions may change it */
    struct injection injection = observe(adapter, call, bytes);
    errno = saved_errno;
    return injection;
}

table_ref observe_count(const struct adapter *adapter, const struct call *call, size_t bytes)
{
    if (!adapter && adapters_attached()[0] && adapters_is_just_beneath_unobserved(call))
        return 0;
    struct observer *observer = enter(call);
    if (!observer)
        return 0;
    int saved_errno = errno;
    struct stack_summary native = capture_summary(call, SITE_MAX_DEPTH);
    table_ref ref = count_whole(observer, call, native, adapter, bytes);
    errno = saved_errno;
    leave();
    return ref == NO_SITE ? 0 : ref;
}

struct table_site *observe_site(const struct adapter *adapter, const struct call *call,
                                bool is_whole)
{
    struct observer *observer = enter(call);
    if (!observer)
        return NULL;
    int saved_errno = errno;
    struct stack_summary native = capture_summary(call, SITE_MAX_DEPTH);
    is_whole |= scope_is_everything(adapter);
    if (!is_whole)
        is_whole = find_scope(&observer->workspace, call, native.id).extension;
    uint64_t key = whole_key(observer, call, native, adapter,
                             is_whole ? MANAGED_MAX_DEPTH : MANAGED_DEPTH_OUT_OF_SCOPE);
    table_ref ref = site_of(observer, call, key, true);
    errno = saved_errno;
    leave();
    return ref == NO_SITE ? NULL : site_table_at(agent.table, ref);
}

bool observe_is_in_extension(const struct call *call)
{
    struct observer *observer = enter(call);
    if (!observer)
        return true;
    uint64_t id = capture_summary(call, SITE_MAX_DEPTH).id;
    bool is_inside = find_scope(&observer->workspace, call, id).extension;
    leave();
    return is_inside;
}

void observe_stop_in_thread(void)
{
    static const struct call nowhere;
    thread.has_stopped = true;
    thread.busy_at = &nowhere;
}

void observe_in_forked_child(void)
{
    thread_counters_in_forked_child();
    key_cache_in_forked_child();
}
