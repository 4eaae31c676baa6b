/* Reads Ruby's threads. The layouts are in vm_core.h, ractor_core.h, thread_pthread.h and
 * thread_sync.c. What is found through them is checked by its type. */
#include "ruby_threads.h"

#include "ruby_data.h"
#include "ruby_values.h"

/* Offsets in bytes. The threads form a ring with a head in their Ractor. */
enum {
    NODE_NEXT = 0,
    NODE_PREVIOUS = 8,
    THREAD_OBJECT = 16,
    KEPT_AFTER_AWAITED_MUTEX = 8, /* rb_thread_t.keeping_mutexes */
    MUTEX_LINK = 8,               /* its owner, or in older releases that one's next mutex */
};

enum {
    /* These bound the walks of lists that another thread is changing. */
    MAX_THREADS = 1 << 16,
    MAX_KEPT_MUTEXES = 1 << 12,
    REMEMBERED_THREADS = 1 << 12,
};

static uintptr_t thread_list;

static uintptr_t field(uintptr_t base, size_t offset)
{
    return runtime_field(ACCESS_CHECKED, base, offset);
}

uintptr_t ruby_calling_thread(void)
{
    return runtime_field(ACCESS_DIRECT, ruby.rb_thread_current(), RUBY_DATA_POINTER);
}

bool ruby_is_thread(uintptr_t thread)
{
    return thread && ruby_struct_of(field(thread, THREAD_OBJECT)) == thread;
}

/* Whether it is part of a ring. A thread that has ended keeps its own links. */
static bool is_listed(uintptr_t node)
{
    return node && field(field(node, NODE_NEXT), NODE_PREVIOUS) == node;
}

bool ruby_threads_find(uintptr_t main_thread)
{
    uintptr_t head = field(main_thread, NODE_PREVIOUS);
    if (!ruby_is_thread(main_thread) || !is_listed(main_thread) || ruby_is_thread(head))
        return false;
    thread_list = head;
    return true;
}

uintptr_t ruby_thread_pointer(uintptr_t thread)
{
    size_t offset = ruby.layout->thread_native;
    return field(offset ? field(thread, offset) : thread, ruby.layout->native_pthread);
}

/* The node after `node` in the ring with this head, or 0. `steps` starts at 0. */
static uintptr_t next_in_ring(uintptr_t head, uintptr_t node, size_t *steps)
{
    uintptr_t next = ++*steps < MAX_THREADS ? field(node, NODE_NEXT) : 0;
    return next == head ? 0 : next;
}

#define FOR_EACH_NODE(node, head)                                                                  \
    for (uintptr_t steps = 0, (node) = (head); ((node) = next_in_ring(head, node, &steps));)

uintptr_t ruby_thread_with_pointer(uintptr_t thread_pointer)
{
    /* So that a dump goes through the list once, and not once a thread. */
    static _Atomic uintptr_t remembered[REMEMBERED_THREADS];
    uintptr_t found = remembered[adapter_mix(0, thread_pointer) % REMEMBERED_THREADS];
    if (!thread_pointer || (ruby_thread_pointer(found) == thread_pointer && is_listed(found)))
        return thread_pointer ? found : 0;
    found = 0;
    FOR_EACH_NODE (thread, thread_list) {
        uintptr_t pointer = ruby_thread_pointer(thread);
        remembered[adapter_mix(0, pointer) % REMEMBERED_THREADS] = thread;
        if (pointer == thread_pointer && !found)
            found = thread;
    }
    return found;
}

static bool is_mutex(ruby_value object)
{
    const uintptr_t embedded_bit = 1;
    char name[sizeof "mutex"];
    uintptr_t type = ruby_struct_of(object) ? field(object, ruby.layout->data_type) : 0;
    return runtime_read(ACCESS_CHECKED, name,
                        field(type & ~embedded_bit, offsetof(struct ruby_data_type, name)),
                        sizeof name) &&
           memcmp(name, "mutex", sizeof name) == 0;
}

static bool keeps(uintptr_t thread, uintptr_t mutex)
{
    uintptr_t kept = field(thread, ruby.layout->thread_mutex + KEPT_AFTER_AWAITED_MUTEX);
    for (size_t links = 0; kept && kept != mutex && links < MAX_KEPT_MUTEXES; links++)
        kept = field(kept, MUTEX_LINK);
    return kept == mutex;
}

/* A mutex starts with the fiber that has locked it, or with 0. */
static uintptr_t owner_of(uintptr_t mutex)
{
    if (!field(mutex, 0))
        return 0;
    uintptr_t link = field(mutex, MUTEX_LINK),
              named = ruby_is_thread(link) ? link : ruby_struct_of(link);
    if (ruby_is_thread(named))
        return named;
    FOR_EACH_NODE (thread, thread_list)
        if (keeps(thread, mutex))
            return thread;
    return 0;
}

/* The queue's nodes lie inside their threads, before the name. */
static bool waits_for_gvl(uintptr_t thread)
{
    uintptr_t queue = thread_list + ruby.layout->gvl_queue;
    if (!is_listed(queue))
        return false;
    FOR_EACH_NODE (node, queue)
        if (node - thread < ruby.layout->thread_name)
            return true;
    return false;
}

void ruby_describe_thread(const struct dumped_thread *dumped, struct thread_traits *traits)
{
    uintptr_t thread = ruby_thread_with_pointer(dumped->thread_pointer);
    if (!thread)
        return;
    runtime_copy_text(ACCESS_CHECKED, traits->name, sizeof traits->name,
                      ruby_text_of(ACCESS_CHECKED, field(thread, ruby.layout->thread_name)));
    uintptr_t gvl = thread_list + ruby.layout->gvl_holder, holder = field(gvl, 0);
    ruby_value mutex = field(thread, ruby.layout->thread_mutex);
    if (holder == thread)
        traits->global_lock = "the GVL";
    else if (ruby_is_thread(holder) && waits_for_gvl(thread))
        traits->wait =
            (struct lock_wait){"the GVL", gvl, .owner_pointer = ruby_thread_pointer(holder)};
    else if (is_mutex(mutex) && owner_of(ruby_struct_of(mutex)) != thread)
        traits->wait = (struct lock_wait){"a Ruby Mutex", mutex,
                                          .owner_pointer =
                                              ruby_thread_pointer(owner_of(ruby_struct_of(mutex)))};
}
