/* Finds a thread's state, its name and its part in the GIL. It calls nothing in Python, and every
 * read is checked. */
#include "python_threads.h"

#include "python_dicts.h"
#include "python_frames.h"
#include "python_locks.h"
#include "python_runtime.h"
#include "runtime/adapters/runtime_memory.h"

enum {
    /* Ends a walk through lists that changed meanwhile and now form a loop. */
    MAX_LINKS = 1 << 16,
    REMEMBERED_THREADS = 1 << 13,
};

static uintptr_t field(uintptr_t base, size_t offset)
{
    return runtime_field(ACCESS_CHECKED, base, offset);
}

/* The id of the thread whose frames a state holds, or 0 if it holds none. */
static uintptr_t thread_of_state(uintptr_t state)
{
    return state && python_innermost_frame(state) ? field(state, python.layout.thread_id) : 0;
}

/* States by thread id, so that a dump searches Python's list once and not once a thread. */
static _Atomic uintptr_t remembered[REMEMBERED_THREADS];

/* Thread ids are consecutive. Those of 3.10 are addresses, which differ only above the page. */
static size_t slot_of(uintptr_t id)
{
    return (id ^ id / MIN_PAGE_BYTES) % REMEMBERED_THREADS;
}

/* After a fork, some releases keep the parent's id. The pthread_t then tells, though it is only the
 * second choice: a new thread may have that of one that has ended. */
static uintptr_t search_states(uintptr_t id, uintptr_t thread_pointer)
{
    uintptr_t found = 0, by_pointer = 0;
    uintptr_t interpreter = field(python.state, python.roots.first_interpreter);
    for (unsigned links = 0; interpreter && !found && links < MAX_LINKS; links++) {
        uintptr_t state = field(interpreter, python.roots.first_thread);
        for (; state && links < MAX_LINKS; links++, state = field(state, PYTHON_THREAD_NEXT)) {
            uintptr_t owner = thread_of_state(state);
            remembered[slot_of(owner)] = state;
            if (owner && owner == id)
                found = state;
            else if (owner && !by_pointer &&
                     field(state, python.layout.thread_pointer) == thread_pointer)
                by_pointer = state;
        }
        interpreter = field(interpreter, python.roots.next_interpreter);
    }
    return found ?: by_pointer;
}

static bool may_run_python(struct native_stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        if (module_of_frame(&stack.frames[i]) == python.module ||
            stack.frames[i].flags & SHAKE_FRAME_GENERATED)
            return true;
    }
    return stack.depth <= 1;
}

static uintptr_t state_of_thread(const struct dumped_thread *thread)
{
    uintptr_t id = python.layout.minor == 10 ? thread->thread_pointer : (uintptr_t)thread->tid;
    if (!id || !may_run_python(thread->stack))
        return 0;
    uintptr_t state = remembered[slot_of(id)];
    return thread_of_state(state) == id ? state : search_states(id, thread->thread_pointer);
}

size_t python_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max)
{
    uintptr_t state = state_of_thread(thread);
    return state ? python_dump_frames(state, frames, max) : 0;
}

static uintptr_t main_interpreter(void)
{
    return field(python.state,
                 python.roots.first_interpreter + PYTHON_MAIN_AFTER_FIRST_INTERPRETER);
}

static uintptr_t name_among(uintptr_t threads, uintptr_t thread_pointer)
{
    return python_attribute(python_dict_by_number(threads, thread_pointer), "_name");
}

/* threading._active leads from a pthread_t to its Thread. It is slow to find, and never replaced.
 */
static uintptr_t find_name(uintptr_t thread_pointer)
{
    static _Atomic uintptr_t threads;
    uintptr_t name = name_among(threads, thread_pointer);
    if (name)
        return name;
    uintptr_t modules = field(main_interpreter(), python.roots.modules);
    threads = python_attribute(python_dict_by_text(modules, "threading"), "_active");
    return name_among(threads, thread_pointer);
}

/* From 3.12 an interpreter may have one of its own. */
static uintptr_t gil_of(uintptr_t state)
{
    if (python.layout.minor <= 11)
        return python.state + python.roots.gil;
    return field(field(state, PYTHON_THREAD_INTERPRETER) ?: main_interpreter(), python.roots.gil);
}

static uintptr_t holder_of(uintptr_t gil)
{
    bool is_locked = runtime_int_field(ACCESS_CHECKED, gil, PYTHON_GIL_LOCKED) == 1;
    return is_locked ? field(field(gil, PYTHON_GIL_HOLDER), python.layout.thread_pointer) : 0;
}

void python_describe_thread(const struct dumped_thread *thread, struct thread_traits *traits)
{
    uintptr_t state = state_of_thread(thread), gil = gil_of(state), holder = holder_of(gil);
    if (state)
        python_copy_string(traits->name, sizeof traits->name, find_name(thread->thread_pointer));
    /* Its waiters wake every few milliseconds, but only to wait again. */
    uintptr_t futex = futex_call_of(thread->call).word;
    if (holder && holder == thread->thread_pointer)
        traits->global_lock = "the GIL";
    else if (gil && futex >= gil + PYTHON_GIL_CONDITION && futex < gil + PYTHON_GIL_MUTEX)
        traits->wait = (struct lock_wait){"the GIL", gil, .owner_pointer = holder};
    else if (state)
        python_find_lock(thread->call, python_innermost_frame(state), &traits->wait);
}

const struct adapter python_reader = {
    .name = "CPython",
    .marker = "PyEval_EvalCode",
    .attach = python_runtime_open,
    .dump_thread = python_dump_thread,
    .describe_thread = python_describe_thread,
};
