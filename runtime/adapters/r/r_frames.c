/* Walks R's chain of contexts (RCNTXT in Defn.h). A function's context holds its call, and the
 * position that its caller was at; so a frame's line comes from the context just inside it. */
#include "r_frames.h"

#include "r_source.h"

#include <pthread.h>
#include <setjmp.h>
#include <xxhash.h>

/* Offsets in bytes, which R 4.0 to 4.6 have in common. */
enum {
    CONTEXT_NEXT = 0,
    CONTEXT_KIND = 8,
    AFTER_JUMP_BUFFER = 16 + sizeof(sigjmp_buf),
    CONTEXT_CALL = AFTER_JUMP_BUFFER + 32,
    CONTEXT_BYTECODE = AFTER_JUMP_BUFFER + 96,
    CONTEXT_PC_POINTER = AFTER_JUMP_BUFFER + 104,
    CONTEXT_POSITION = AFTER_JUMP_BUFFER + 112, /* from R 4.4 */
    CONTEXT_SRCREF = AFTER_JUMP_BUFFER + 152,
    CONTEXT_SRCREF_FROM_4_4 = AFTER_JUMP_BUFFER + 168,
    CONTEXT_WORDS = 128, /* about twice what any version needs */
};

enum {
    KIND_FUNCTION = 4,
    KIND_C_CODE = 8,
    KIND_BUILTIN = 64,
    /* Bounds the walk of a chain that is changing. R's own limit is 500,000 expressions. */
    MAX_CONTEXTS = 1 << 20,
};

struct context_copy {
    uintptr_t words[CONTEXT_WORDS];
};

struct walker {
    uintptr_t next;
    r_object srcref; /* of the next frame */
    size_t steps;
};

struct frame {
    uintptr_t context;
    r_object srcref;
};

static _Atomic size_t srcref_offset; /* 0 while the layout is unknown */
static pthread_t r_thread;

/* Begins a context and drops it again, to learn where R is now: the variable R_BCpc is hidden. */
static uintptr_t copy_position(struct context_copy *copy, r_object call)
{
    uintptr_t innermost = *r.R_GlobalContext;
    r.Rf_begincontext(copy, KIND_C_CODE, call, *r.R_BaseEnv, *r.R_BaseEnv, *r.R_NilValue,
                      *r.R_NilValue);
    *r.R_GlobalContext = innermost;
    return (uintptr_t)copy;
}

bool r_frames_prepare(void)
{
    r_source_prepare();
    r_object call = r.Rf_install("call"), srcref = r.Rf_install("srcref");
    r_object real_srcref = *r.R_Srcref;
    struct context_copy copy = {0};
    *r.R_Srcref = srcref;
    uintptr_t context = copy_position(&copy, call);
    *r.R_Srcref = real_srcref;

    if (runtime_field(ACCESS_DIRECT, context, CONTEXT_CALL) != call)
        return false;
    r_thread = pthread_self();
    if (runtime_field(ACCESS_DIRECT, context, CONTEXT_SRCREF) == srcref)
        srcref_offset = CONTEXT_SRCREF;
    if (runtime_field(ACCESS_DIRECT, context, CONTEXT_SRCREF_FROM_4_4) == srcref)
        srcref_offset = CONTEXT_SRCREF_FROM_4_4;
    return srcref_offset != 0;
}

/* In words. Before R 4.4 a context points to the interpreter's own pc. */
SPECIALISED size_t bytecode_position(enum access access, uintptr_t context, r_object bytecode)
{
    if (srcref_offset == CONTEXT_SRCREF_FROM_4_4)
        return runtime_field(access, context, CONTEXT_POSITION);
    uintptr_t pc = runtime_field(access, runtime_field(access, context, CONTEXT_PC_POINTER), 0);
    return (pc - (runtime_field(access, bytecode, R_HEAD) + R_DATA)) / sizeof pc;
}

/* Where R was when `context` began. */
SPECIALISED r_object srcref_at(enum access access, uintptr_t context)
{
    r_object srcref = runtime_field(access, context, srcref_offset);
    if (srcref != *r.R_InBCInterpreter)
        return srcref;
    r_object bytecode = runtime_field(access, context, CONTEXT_BYTECODE);
    return r_bytecode_srcref(access, bytecode, bytecode_position(access, context, bytecode));
}

SPECIALISED bool next_frame(enum access access, struct walker *walker, struct frame *frame)
{
    while (walker->next && walker->steps++ < MAX_CONTEXTS) {
        uintptr_t context = walker->next;
        uint32_t kind = runtime_int_field(access, context, CONTEXT_KIND);
        walker->next = runtime_field(access, context, CONTEXT_NEXT);
        *frame = (struct frame){context, walker->srcref};
        if (kind & (KIND_FUNCTION | KIND_BUILTIN))
            walker->srcref = srcref_at(access, context);
        if (kind & KIND_FUNCTION)
            return true;
    }
    return false;
}

SPECIALISED struct r_callee callee_of(enum access access, struct frame frame)
{
    return r_call_callee(access, runtime_field(access, frame.context, CONTEXT_CALL));
}

static void name_frame(enum access access, struct frame frame, struct managed_name *name)
{
    r_callee_name(access, callee_of(access, frame), name->function, sizeof name->function);
    r_object file = r_srcref_file(access, frame.srcref);
    runtime_copy_path(access, name->file, sizeof name->file, r_file_path(access, file));
    name->line = r_srcref_line(access, frame.srcref);
}

/* A context lies in the native frame that runs it, except that from R 4.4 bytecode keeps those of
 * its own calls on the heap. Such a frame runs in the same native frame as its caller. */
static uintptr_t sp_of(uintptr_t context, uintptr_t innermost_sp)
{
    return context >= innermost_sp && context < *r.R_CStackStart ? context : 0;
}

/* The hash of a srcfile's path. Finding that is slow, and neighbouring frames share their file. */
struct path_memo {
    r_object file;
    uint64_t hash;
};

static uint64_t hash_position(r_object srcref, struct path_memo *memo)
{
    r_object file = r_srcref_file(ACCESS_DIRECT, srcref);
    if (file && file != memo->file) {
        struct runtime_text path = r_file_path(ACCESS_DIRECT, file);
        *memo = (struct path_memo){file, XXH3_64bits((const void *)path.bytes, path.length)};
    }
    return adapter_mix(file ? memo->hash : 0, r_srcref_line(ACCESS_DIRECT, srcref));
}

/* Most frames have a plain name and no srcref. Their key is that symbol. */
SPECIALISED uint64_t key_of(struct frame frame, struct path_memo *memo)
{
    struct r_callee callee = callee_of(ACCESS_DIRECT, frame);
    uint64_t key = callee.left;
    if (callee.infix)
        key = adapter_mix(adapter_mix(adapter_mix(0, key), callee.infix), callee.right);
    if (r_is(ACCESS_DIRECT, frame.srcref, R_INTEGERS))
        key = adapter_mix(hash_position(frame.srcref, memo), key);
    return key;
}

size_t r_frames_walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    (void)call, (void)own;
    if (!srcref_offset || !pthread_equal(pthread_self(), r_thread))
        return 0;
    struct context_copy copy;
    uintptr_t here = copy_position(&copy, *r.R_NilValue);
    struct walker walker = {*r.R_GlobalContext, srcref_at(ACCESS_DIRECT, here), 0};
    struct path_memo memo = {0};
    struct frame frame;
    size_t count = 0;
    while (count < max && next_frame(ACCESS_DIRECT, &walker, &frame))
        frames[count++] = (struct managed_frame){.key = key_of(frame, &memo),
                                                 .code = (const void *)frame.context,
                                                 .position = (intptr_t)frame.srcref};
    return count;
}

void r_frames_locate(struct native_stack stack, struct managed_frame *frames, size_t count)
{
    (void)stack;
    uintptr_t callers_sp = 0;
    for (size_t i = count; i-- > 0;) {
        uintptr_t sp = sp_of((uintptr_t)frames[i].code, (uintptr_t)__builtin_frame_address(0));
        frames[i].sp = callers_sp = sp ? sp : callers_sp;
    }
}

void r_frames_name(const struct managed_frame *frame, struct managed_name *name)
{
    name_frame(ACCESS_DIRECT, (struct frame){(uintptr_t)frame->code, (r_object)frame->position},
               name);
}

size_t r_frames_dump(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max)
{
    if (!srcref_offset || thread->thread_pointer != r_thread || thread->stack.depth == 0)
        return 0;
    struct walker walker = {*r.R_GlobalContext, *r.R_Srcref, 0};
    struct frame frame;
    size_t count = 0, located = 0;
    while (count < max && next_frame(ACCESS_CHECKED, &walker, &frame)) {
        frames[count] = (struct dumped_frame){0};
        name_frame(ACCESS_CHECKED, frame, &frames[count++].name);
        for (uintptr_t sp = sp_of(frame.context, thread->stack.frames[0].sp); sp && located < count;
             located++)
            frames[located].sp = sp;
    }
    return count;
}
