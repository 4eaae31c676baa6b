/* The helper thread and its snapshot of all Java stacks. */
#include "jvm_dump.h"

#include "jvm_monitors.h"
#include "jvm_names.h"
#include "jvm_structures.h"
#include "runtime/adapters/runtime_memory.h"
#include "unwind/base/system_call.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_DEPTH = 1024, /* as -XX:MaxJavaStackTraceDepth */
    HELPER_STACK_BYTES = 1 << 20,
    /* A VM that cannot reach a safepoint in this time is dumped without its Java frames. */
    PATIENCE_SECONDS = 2,
};

struct snapshot_frame {
    struct managed_name name;
    bool is_native;
};

static struct snapshot {
    struct snapshot_thread {
        pid_t tid;
        uintptr_t vm_thread;
        char name[MANAGED_THREAD_NAME_BYTES];
        size_t depth;
        struct snapshot_frame *frames;
    } * threads;
    size_t count;
} snapshot;

/* The helper owns the snapshot while `answered` differs from `requested`. Both are futexes. */
static _Atomic uint32_t requested, answered;
static atomic_bool is_readable;
static pid_t helper_process;

/* JVMTI has no thread ids. A Thread's `eetop` points to the VM's own object, which has one. */
struct tid_path {
    void *eetop;
    int64_t os_thread, tid;
};

static bool find_tid_path(struct jni *env, struct tid_path *path)
{
    void *thread_class = JNI(void *, env, FIND_CLASS, "java/lang/Thread");
    path->eetop = thread_class ? JNI(void *, env, GET_FIELD_ID, thread_class, "eetop", "J") : NULL;
    JNI(void, env, EXCEPTION_CLEAR);
    path->os_thread = jvm_field_offset("JavaThread", "_osthread");
    if (path->os_thread < 0)
        path->os_thread = jvm_field_offset("Thread", "_osthread");
    path->tid = jvm_field_offset("OSThread", "_thread_id");
    return path->eetop && path->os_thread >= 0 && path->tid >= 0;
}

/* `eetop` is cleared before the VM's object is freed, so the second look vouches for the reads. */
static void identify(struct jni *env, void *thread, const struct tid_path *path,
                     struct snapshot_thread *copy)
{
    uintptr_t vm_thread = JNI(uintptr_t, env, GET_LONG_FIELD, thread, path->eetop);
    uintptr_t os_thread = runtime_word(ACCESS_CHECKED, vm_thread + (uintptr_t)path->os_thread);
    pid_t tid = (pid_t)runtime_word(ACCESS_CHECKED, os_thread + (uintptr_t)path->tid);
    if (JNI(uintptr_t, env, GET_LONG_FIELD, thread, path->eetop) != vm_thread)
        return;
    copy->tid = tid;
    copy->vm_thread = vm_thread;
    struct java_thread info;
    if (JVMTI(GET_THREAD_INFO, thread, &info) != 0)
        return;
    adapter_append_text(copy->name, sizeof copy->name, info.name);
    JVMTI(DEALLOCATE, info.name);
}

static void copy_stack(struct jni *env, const struct java_stack *stack,
                       struct snapshot_thread *copy)
{
    copy->frames = calloc((size_t)stack->depth, sizeof *copy->frames);
    for (int32_t i = 0; copy->frames && i < stack->depth; i++) {
        struct snapshot_frame frame = {.is_native =
                                           stack->frames[i].location == JAVA_NATIVE_LOCATION};
        if (jvm_name_frame(env, stack->frames[i], &frame.name))
            copy->frames[copy->depth++] = frame;
    }
}

static void copy_stacks(struct jni *env)
{
    struct tid_path path;
    struct java_stack *stacks;
    int32_t count;
    if (!jvm_runtime_connect(env) || !find_tid_path(env, &path) ||
        JVMTI(GET_ALL_STACK_TRACES, MAX_DEPTH, &stacks, &count) != 0)
        return;
    /* Each thread, its group and its class loader are local references, of which -Xcheck:jni allows
     * few unless it is told. */
    JNI(int, env, ENSURE_LOCAL_CAPACITY, 3 * count);
    jvm_monitors_prepare();
    snapshot.threads = calloc((size_t)count, sizeof *snapshot.threads);
    for (int32_t i = 0; snapshot.threads && i < count; i++) {
        struct snapshot_thread *copy = &snapshot.threads[snapshot.count++];
        identify(env, stacks[i].thread, &path, copy);
        copy_stack(env, &stacks[i], copy);
    }
    JVMTI(DEALLOCATE, stacks);
}

static void take_snapshot(void)
{
    for (size_t i = 0; i < snapshot.count; i++)
        free(snapshot.threads[i].frames);
    free(snapshot.threads);
    snapshot = (struct snapshot){0};
    struct jni *env;
    struct java_attachment attachment = {JAVA_JNI_VERSION, "stackshake", NULL};
    if (JAVA_VM(jvm.vm, ATTACH_AS_DAEMON, &env, &attachment) != 0)
        return;
    copy_stacks(env);
    JAVA_VM(jvm.vm, DETACH_CURRENT_THREAD);
}

static long futex(_Atomic uint32_t *word, int operation, uint32_t value,
                  const struct timespec *timeout)
{
    return system_call(SYS_futex, word, operation, value, timeout);
}

static void *serve_dumps(void *unused)
{
    pthread_setname_np(pthread_self(), "stackshake");
    for (;;) {
        uint32_t request;
        while ((request = requested) == answered)
            futex(&requested, FUTEX_WAIT_PRIVATE, request, NULL);
        take_snapshot();
        answered = request;
        futex(&answered, FUTEX_WAKE_PRIVATE, 1, NULL);
    }
    return unused;
}

void jvm_dump_start_helper(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
    pthread_t helper;
    if (pthread_create(&helper, &attributes, serve_dumps, NULL) == 0)
        helper_process = getpid();
    pthread_attr_destroy(&attributes);
}

void jvm_dump_begin(void)
{
    uint32_t last = answered;
    /* A forked child has no helper, and one that is still stuck is not waited for again. */
    if (helper_process != system_call(SYS_getpid) || requested != last)
        return;
    requested++;
    futex(&requested, FUTEX_WAKE_PRIVATE, 1, NULL);
    const struct timespec patience = {.tv_sec = PATIENCE_SECONDS};
    while (answered == last && futex(&answered, FUTEX_WAIT_PRIVATE, last, &patience) != -ETIMEDOUT)
        continue;
    is_readable = answered != last;
}

void jvm_dump_end(void)
{
    is_readable = false;
}

/* The first frame of the next run of generated code from `from` on, or `stack.depth`. */
static size_t next_generated_run(struct native_stack stack, size_t from)
{
    while (from < stack.depth &&
           !(stack.frames[from].flags & SHAKE_FRAME_GENERATED &&
             (from == 0 || !(stack.frames[from - 1].flags & SHAKE_FRAME_GENERATED))))
        from++;
    return from;
}

/* Java runs as generated code, and each native method that calls back into it starts a new run. */
static size_t locate_frames(const struct snapshot_thread *copy, struct native_stack stack,
                            struct dumped_frame *frames, size_t max)
{
    size_t count = copy->depth < max ? copy->depth : max;
    size_t run = next_generated_run(stack, 0);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && copy->frames[i].is_native)
            run = next_generated_run(stack, run + 1);
        frames[i] = (struct dumped_frame){copy->frames[i].name,
                                          run < stack.depth ? stack.frames[run].sp : 0, 0};
    }
    return count;
}

static const struct snapshot_thread *copy_of(pid_t tid)
{
    for (size_t i = 0; is_readable && i < snapshot.count; i++)
        if (snapshot.threads[i].tid == tid)
            return &snapshot.threads[i];
    return NULL;
}

size_t jvm_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max)
{
    const struct snapshot_thread *copy = copy_of(thread->tid);
    return copy ? locate_frames(copy, thread->stack, frames, max) : 0;
}

void jvm_describe_thread(const struct dumped_thread *thread, struct thread_traits *traits)
{
    const struct snapshot_thread *copy = copy_of(thread->tid);
    if (!copy)
        return;
    memcpy(traits->name, copy->name, sizeof traits->name);
    uintptr_t monitor = jvm_awaited_monitor(copy->vm_thread);
    /* A thread that has just got the monitor is still noted as waiting for it. */
    if (!monitor || jvm_owns_monitor(copy->vm_thread, monitor))
        return;
    traits->wait = (struct lock_wait){.kind = "a Java monitor", .address = monitor};
    for (size_t i = 0; i < snapshot.count && !traits->wait.owner; i++)
        if (jvm_owns_monitor(snapshot.threads[i].vm_thread, monitor))
            traits->wait.owner = snapshot.threads[i].tid;
}
