/* HotSpot 17 and later, through JVMTI. docs/jvm.md says what is stressed. */
#include "jvm_boundary.h"
#include "jvm_cleaners.h"
#include "jvm_collect.h"
#include "jvm_dump.h"
#include "jvm_names.h"
#include "jvm_structures.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/thread_blocks.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Every class that is loaded from a jar passes through libzip, each by a stack of its own. To
     * leave the time for the user's libraries, the JDK's get one collection for a short stack. */
    STOCK_JAVA_DEPTH = 3,
    /* A `position` holds the location times this, plus the moment. */
    MOMENTS = 4,
    OLDEST_RELEASE = 17,
    NEWEST_TESTED_RELEASE = 25,
};

static THREAD_LOCAL struct jni *walking_env;

static const char *attach(const struct module *runtime)
{
    jvm.module = runtime;
    if (!adapter_symbol(runtime, "gHotSpotVMStructs"))
        return "this Java VM is not HotSpot";
    if (runtime->is_program) /* nothing would tell the VM's code from the user's */
        return "this Java VM is linked into the program; use one with a shared libjvm";
    return NULL;
}

/* Returns false if it has declined the JDK. `attach` is too early for this, since libjvm's
 * constructors fill in the tables that hold the release. */
static bool accept_release(void)
{
    static char reason[80];
    unsigned release = jvm_release();
    if (release > NEWEST_TESTED_RELEASE)
        adapter_note(&jvm_adapter, "this JDK is untested (17 to 25 are tested)");
    if (release >= OLDEST_RELEASE)
        return true;
    snprintf(reason, sizeof reason, "JDK %u is not supported (17 and later are)", release);
    adapter_decline(&jvm_adapter, release ? reason : "this JDK does not tell its version");
    return false;
}

/* Returns false if the VM is still starting. */
static bool start(struct jni *env)
{
    if (!accept_release())
        return true;
    JAVA_CALL(int, env->functions, JNI_GET_JAVA_VM, env, &jvm.vm);
    if (adapter_host.mode != AGENT_IDLE) {
        if (!jvm_runtime_connect(env))
            return false;
        if (!jvm_boundary_watch())
            adapter_decline(&jvm_adapter, "this VM does not let JVMTI watch JNI");
    }
    if (adapter_host.mode == AGENT_GC)
        jvm_collect_prepare(env);
    /* Each crash during the search for its cause would leave another hs_err file behind. */
    bool *is_silent = adapter_host.is_trial ? jvm_flag("SuppressFatalErrorMessage") : NULL;
    if (is_silent)
        *is_silent = true;
    jvm_dump_start_helper();
    return true;
}

static void start_once(struct jni *env)
{
    static atomic_bool is_started;
    if (!is_started && adapter_is_attached(&jvm_adapter) && !atomic_exchange(&is_started, true))
        is_started = start(env);
}

/* The VM takes an agent only by a flag, and announces one that comes from the environment. But a
 * thread of the running VM can join JVMTI by itself, and each class loader passes here before it
 * loads its first class. */
INTERPOSE(jvm_adapter, void *, JVM_FindLoadedClass, (struct jni * env, void *loader, void *name))
{
    start_once(env);
    return REAL(JVM_FindLoadedClass)(env, loader, name);
}

/* A program that is linked to libjvm may use the JDK's classes only, which need no class loader. */
INTERPOSE(jvm_adapter, int, JNI_CreateJavaVM,
          (struct java_vm * *vm, struct jni **env, void *options))
{
    int error = REAL(JNI_CreateJavaVM)(vm, env, options);
    if (!error)
        start_once(*env);
    return error;
}

static unsigned plan(struct chance chance)
{
    bool is_spent = chance.round > 0 && jvm_boundary_crossing(NULL, true).code != JVM_CODE_USER;
    return is_spent || jvm_is_cleaner() ? 0 : COLLECT_MAJOR;
}

static bool is_extension(const struct module *module)
{
    return jvm_code_of(module) != JVM_CODE_CORE && !adapter_module_imports(module, "JLI_Launch");
}

static bool is_bundled(const struct module *module)
{
    return jvm_code_of(module) == JVM_CODE_STOCK;
}

/* Beyond the first generated frame, a stack depends on what the JIT has compiled. */
static size_t cut(struct native_stack stack)
{
    size_t depth = 0;
    while (depth < stack.depth && !(stack.frames[depth].flags & SHAKE_FRAME_GENERATED))
        depth++;
    return depth;
}

static size_t walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    struct jvm_crossing crossing = jvm_boundary_crossing(call, own);
    if (!crossing.env)
        return 0;
    if (crossing.code != JVM_CODE_USER && max > STOCK_JAVA_DEPTH)
        max = STOCK_JAVA_DEPTH;
    /* The trace is half the size of the result, so it is put there and spread out from its end. */
    _Static_assert(sizeof(struct java_frame) <= sizeof *frames, "the trace must fit");
    int32_t depth;
    if (JVMTI(GET_STACK_TRACE, NULL, 0, (int32_t)max, frames, &depth) != 0)
        return 0;
    for (int32_t i = depth - 1; i >= 0; i--) {
        struct java_frame frame;
        memcpy(&frame, (char *)frames + (size_t)i * sizeof frame, sizeof frame);
        intptr_t position = (frame.location + 1) * MOMENTS + (i ? JVM_AT_CALL : crossing.moment);
        frames[i] = (struct managed_frame){
            .key = adapter_mix(adapter_mix(0, (uintptr_t)frame.method), (uint64_t)position),
            .code = frame.method,
            .position = position};
    }
    walking_env = crossing.env;
    return (size_t)depth;
}

static void name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    static const char *const notes[MOMENTS] = {[JVM_AT_TAIL_CALL] = "Native Method, last JNI call",
                                               [JVM_AT_RETURN] = "Native Method, returning"};
    struct java_frame java = {(void *)frame->code, frame->position / MOMENTS - 1};
    jvm_name_frame(walking_env, java, name);
    if (notes[frame->position % MOMENTS])
        snprintf(name->file, sizeof name->file, "%s", notes[frame->position % MOMENTS]);
}

const struct adapter jvm_adapter = {
    .name = "HotSpot",
    .marker = "JVM_FindLoadedClass",
    .attach = attach,
    .has_extensions = true,
    .plan = plan,
    .is_extension = is_extension,
    .is_bundled = is_bundled,
    .cut = cut,
    .walk = walk,
    .name_frame = name_frame,
    .dump_begin = jvm_dump_begin,
    .dump_thread = jvm_dump_thread,
    .describe_thread = jvm_describe_thread,
    .dump_end = jvm_dump_end,
};
