/* V8's function for a plain collection works only under --expose-gc, and it frees the memory of
 * ArrayBuffers on another thread, some time later. Both flags are changed for the collection only,
 * since V8 refuses cached code that was made with other flags. */
#include "node_collect.h"

#include "node_objects.h"
#include "runtime/adapters/exports.h"
#include "unwind/base/thread_blocks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
    FULL_COLLECTION = 0, /* Isolate::GarbageCollectionType */
    MINOR_COLLECTION = 1,
    UV_IDLE_WORDS = 32, /* twice the size of a uv_idle_t */
    /* Node runs finalizers as immediates, so they are done when the loop has come round again. */
    FINALIZING_TURNS = 2,
    /* JavaScript may be waiting for the work without returning to the loop. */
    WORK_WAIT_SECONDS = 1,
};

static struct {
    int (*idle_init)(void *loop, void *idle);
    int (*idle_start)(void *idle, void (*callback)(void *idle));
    int (*idle_stop)(void *idle);
    void (*unref)(void *handle);
    void (*close)(void *handle, void (*callback)(void *handle));
} uv;

static THREAD_LOCAL struct {
    uintptr_t *idle; /* runs at each turn of the loop while `turns_left` */
    bool is_closing, holds_work;
    unsigned turns_left, finalizers;
    unsigned offered, postponed; /* enum collection */
} thread;

static pthread_mutex_t flags_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_may_start = PTHREAD_COND_INITIALIZER;
static _Atomic unsigned threads_holding_work;

/* A distribution's Node has libuv in a library of its own. */
static void *find_in_libuv(const char *name)
{
    void *first;
    exports_count_definitions(name, &first);
    return first;
}

bool node_collect_prepare(void)
{
    uv.idle_init = find_in_libuv("uv_idle_init");
    uv.idle_start = find_in_libuv("uv_idle_start");
    uv.idle_stop = find_in_libuv("uv_idle_stop");
    uv.unref = find_in_libuv("uv_unref");
    uv.close = find_in_libuv("uv_close");
    return uv.idle_init && uv.idle_start && uv.idle_stop && uv.unref && uv.close;
}

/* V8 has no way to read a flag, but its hash of them all tells whether one has changed. */
static bool change_flag(const char *flag)
{
    uint32_t before = node.hash_flags();
    node.set_flags(flag);
    return node.hash_flags() != before;
}

static void collect(void *collections)
{
    struct v8_isolate *isolate = node.current_isolate();
    bool is_major = *(unsigned *)collections & COLLECT_MAJOR;
    pthread_mutex_lock(&flags_lock);
    bool has_exposed = change_flag("--expose-gc");
    bool has_serialised = change_flag("--no-concurrent-array-buffer-sweeping");
    thread.finalizers++; /* those of an add-on that uses V8 directly run inside */
    adapter_poison_frees(true);
    node.request_collection(isolate, is_major ? FULL_COLLECTION : MINOR_COLLECTION);
    adapter_poison_frees(false);
    thread.finalizers--;
    if (has_serialised)
        node.set_flags("--concurrent-array-buffer-sweeping");
    if (has_exposed)
        node.set_flags("--no-expose-gc");
    pthread_mutex_unlock(&flags_lock);
}

static void release_work(void)
{
    if (!thread.holds_work)
        return;
    thread.holds_work = false;
    pthread_mutex_lock(&work_lock);
    threads_holding_work--;
    pthread_cond_broadcast(&work_may_start);
    pthread_mutex_unlock(&work_lock);
}

static void on_turn(void *idle)
{
    if (thread.postponed) {
        adapter_unobserved(collect, &thread.postponed);
        thread.postponed = 0;
        return;
    }
    release_work(); /* the finalizers have run */
    if (--thread.turns_left == 0)
        uv.idle_stop(idle);
}

/* A worker's loop must end without handles. */
static void on_cleanup(void *idle)
{
    release_work();
    thread.is_closing = true;
    thread.turns_left = 0;
    uv.close(idle, free);
}

/* The handle does not keep the loop alive, so the program ends when it would have. */
static bool watch_loop(void)
{
    if (!thread.idle && (thread.idle = calloc(UV_IDLE_WORDS, sizeof *thread.idle))) {
        struct v8_isolate *isolate = node.current_isolate();
        uv.idle_init(node.current_loop(isolate), thread.idle);
        uv.unref(thread.idle);
        node.add_cleanup_hook(isolate, on_cleanup, thread.idle);
    }
    thread.turns_left = thread.idle ? FINALIZING_TURNS : 0;
    return thread.idle && uv.idle_start(thread.idle, on_turn) == 0;
}

unsigned node_plan(struct chance chance)
{
    (void)chance;
    struct v8_isolate *isolate = node.current_isolate();
    bool may_collect =
        !thread.is_closing && node.is_in_context(isolate) && node.current_loop(isolate);
    return may_collect ? thread.offered : 0;
}

/* A finalizer may run inside a collection, where V8 cannot even tell its stack. */
static struct injection report(const struct call *call, unsigned collections)
{
    if (!adapter_host.observing || !adapter_is_attached(&node_adapter) || thread.finalizers ||
        !node.current_isolate())
        return (struct injection){0};
    thread.offered = collections;
    return adapter_allocation(&node_adapter, call, 0);
}

static void collect_now(unsigned collections)
{
    if (!collections)
        return;
    watch_loop();
    adapter_unobserved(collect, &collections);
}

void node_offer(const struct call *call)
{
    collect_now(report(call, COLLECT_MINOR | COLLECT_MAJOR).collections);
}

void node_offer_at_entry(const struct call *call)
{
    collect_now(report(call, COLLECT_MAJOR).collections);
}

void node_offer_later(const struct call *call)
{
    struct injection injection = report(call, COLLECT_MAJOR);
    if (!injection.collections)
        return;
    if (!watch_loop()) {
        adapter_retract(injection);
        return;
    }
    threads_holding_work += !thread.holds_work;
    thread.holds_work = true;
    thread.postponed |= injection.collections;
}

static void before_work(const struct call *call, struct thunk_call *passage)
{
    (void)call, (void)passage;
    struct timespec deadline;
    if (!threads_holding_work || clock_gettime(CLOCK_MONOTONIC, &deadline) != 0)
        return;
    deadline.tv_sec += WORK_WAIT_SECONDS;
    pthread_mutex_lock(&work_lock);
    while (threads_holding_work &&
           pthread_cond_clockwait(&work_may_start, &work_lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&work_lock);
}

/* A finalizer's second argument is the data that it was registered for. */
static void before_finalizer(const struct call *call, struct thunk_call *passage)
{
    (void)call;
    bool is_forced = thread.turns_left > 0;
    node_object_finalized(passage->arguments[1], is_forced);
    if (thread.finalizers++ == 0 && is_forced)
        adapter_poison_frees(true);
}

static void after_finalizer(const struct call *call, struct thunk_call *passage)
{
    (void)call, (void)passage;
    if (--thread.finalizers == 0)
        adapter_poison_frees(false);
}

static void *wrap(struct thunk_target target)
{
    size_t number = target.function && node_is_stressed() ? thunk_make(target) : THUNK_COUNT;
    return number < THUNK_COUNT ? (void *)thunks[number] : target.function;
}

void *node_wrap_work(void *function)
{
    return wrap((struct thunk_target){thunk_before, function, .before = before_work});
}

void *node_wrap_finalizer(void *function)
{
    return wrap(
        (struct thunk_target){thunk_around, function, before_finalizer, after_finalizer, 0});
}
