/* Puts thunks in front of the JNI functions and of native methods, and collects in their hooks. */
#include "jvm_boundary.h"

#include "jvm_collect.h"
#include "jvm_weak_references.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/thunks.h"
#include "unwind/base/thread_blocks.h"

#include <errno.h>
#include <string.h>

/* The wrapped native methods, by the number of their thunk. */
static struct native_method {
    const void *function;
    const struct module *module;
    enum jvm_code code;
} methods[THUNK_COUNT];

static THREAD_LOCAL const struct native_method *running; /* the innermost */
static THREAD_LOCAL struct jni *running_env;
static THREAD_LOCAL unsigned critical_depth;
static THREAD_LOCAL struct jvm_crossing crossing;

static void cross(const struct call *call, struct jvm_crossing now)
{
    if (adapter_host.mode != AGENT_GC || critical_depth)
        return;
    int saved_errno = errno;
    crossing = now;
    struct injection injection = adapter_allocation(&jvm_adapter, call, 0);
    if (injection.collections && !jvm_collect(now.env, now.code))
        adapter_retract(injection);
    else if (injection.collections && objects_are_tracked())
        jvm_weak_references_survey(now.env);
    errno = saved_errno;
}

/* For the moments at which the running method has no frame on the stack. */
static void cross_for_method(struct jni *env, enum jvm_moment moment)
{
    struct lone_frame frame;
    cross(lone_frame_make(&frame, running->function),
          (struct jvm_crossing){env, running->code, moment});
}

/* module_at takes a lock, so the last answer is kept. Generated code belongs to the VM. */
static enum jvm_code code_at(uintptr_t pc)
{
    static THREAD_LOCAL const struct module *module;
    static THREAD_LOCAL enum jvm_code code;
    if (running && adapter_module_holds(running->module, pc))
        return running->code;
    if (!module || !adapter_module_holds(module, pc) || !module_is_loaded(module)) {
        module = module_at(pc);
        code = module ? jvm_code_of(module) : JVM_CODE_CORE;
    }
    return code;
}

static void cross_for_call(struct jni *env, const struct call *call)
{
    if (call->pc == (uintptr_t)thunk_return) {
        cross_for_method(env, JVM_AT_TAIL_CALL);
        return;
    }
    /* The VM calls JNI itself, and may hold its own locks then. */
    if (!adapter_module_holds(jvm.module, call->pc))
        cross(call, (struct jvm_crossing){env, code_at(call->pc), JVM_AT_CALL});
}

static void before_call(const struct call *call, struct thunk_call *passage)
{
    if (adapter_host.mode == AGENT_GC)
        cross_for_call(passage->arguments[0], call);
}

static void enter_method(const struct call *call, struct thunk_call *passage)
{
    (void)call;
    passage->scratch = running;
    running = &methods[passage->target - thunk_targets];
    running_env = passage->arguments[0];
    cross_for_method(running_env, JVM_AT_CALL);
}

static void leave_method(const struct call *call, struct thunk_call *passage)
{
    (void)call;
    cross_for_method(passage->arguments[0], JVM_AT_RETURN);
    running = passage->scratch;
}

struct jvm_crossing jvm_boundary_crossing(const struct call *call, bool own)
{
    if (own)
        return crossing;
    /* Any other caller of malloc may be working for the VM, which must not be entered twice. */
    bool is_safe = running && !critical_depth && adapter_module_holds(running->module, call->pc);
    return (struct jvm_crossing){is_safe ? running_env : NULL, JVM_CODE_USER, JVM_AT_CALL};
}

static void *enter_critical(void *pointer)
{
    critical_depth += pointer != NULL;
    return pointer;
}

/* The chance comes after the release, where a pointer that is still in use goes stale. */
static void leave_critical(struct jni *env, const struct call *call)
{
    critical_depth -= critical_depth > 0;
    cross_for_call(env, call);
}

static void *get_array_critical(struct jni *env, void *array, uint8_t *is_copy)
{
    cross_for_call(env, THIS_CALL());
    return enter_critical(JNI(void *, env, GET_ARRAY_CRITICAL, array, is_copy));
}

static void *get_string_critical(struct jni *env, void *string, uint8_t *is_copy)
{
    cross_for_call(env, THIS_CALL());
    return enter_critical(JNI(void *, env, GET_STRING_CRITICAL, string, is_copy));
}

static void release_array_critical(struct jni *env, void *array, void *elements, int32_t mode)
{
    JNI(void, env, RELEASE_ARRAY_CRITICAL, array, elements, mode);
    leave_critical(env, THIS_CALL());
    __asm__ volatile("" ::: "memory"); /* no tail call: the callee reads this frame */
}

static void release_string_critical(struct jni *env, void *string, const void *characters)
{
    JNI(void, env, RELEASE_STRING_CRITICAL, string, characters);
    leave_critical(env, THIS_CALL());
    __asm__ volatile("" ::: "memory");
}

static void *new_weak_reference(struct jni *env, void *object)
{
    cross_for_call(env, THIS_CALL());
    void *reference = JNI(void *, env, NEW_WEAK_GLOBAL_REF, object);
    if (reference && code_at(THIS_CALL()->pc) == JVM_CODE_USER && !critical_depth)
        jvm_weak_reference_made(env, THIS_CALL(), reference);
    __asm__ volatile("" ::: "memory");
    return reference;
}

static void delete_weak_reference(struct jni *env, void *reference)
{
    cross_for_call(env, THIS_CALL());
    object_gone((uintptr_t)reference, FATE_NONE);
    JNI(void, env, DELETE_WEAK_GLOBAL_REF, reference);
}

/* `signature` is as in "(I[DLjava/lang/String;)V". */
static size_t stack_words_for(const char *signature)
{
    size_t integers = 2, floats = 0; /* the JNIEnv, and the object or class */
    for (const char *type = signature + 1; *type != ')'; type++) {
        if (*type == 'F' || *type == 'D')
            floats++;
        else
            integers++;
        type += strspn(type, "[");
        if (*type == 'L')
            type += strcspn(type, ";");
    }
    return thunk_stack_words(integers, floats);
}

/* JVMTI's NativeMethodBind event. */
static void wrap_method(struct jvmti *jvmti, struct jni *env, void *thread, void *method,
                        void *function, const void **replacement)
{
    (void)jvmti, (void)env, (void)thread;
    const struct module *module = module_at((uintptr_t)function);
    char *signature;
    if (!module || jvm_code_of(module) == JVM_CODE_CORE ||
        JVMTI(GET_METHOD_NAME, method, NULL, &signature, NULL) != 0)
        return;
    size_t number = thunk_make((struct thunk_target){thunk_around, function, enter_method,
                                                     leave_method, stack_words_for(signature)});
    if (number < THUNK_COUNT) {
        methods[number] = (struct native_method){function, module, jvm_code_of(module)};
        *replacement = thunks[number];
    }
    JVMTI(DEALLOCATE, signature);
}

static bool watch_calls(void)
{
    const void **table;
    if (JVMTI(GET_JNI_FUNCTION_TABLE, &table) != 0)
        return false;
    for (unsigned index = JNI_FIRST_FUNCTION; index < JNI_FUNCTION_COUNT; index++) {
        size_t number = thunk_make(
            (struct thunk_target){thunk_before, jvm.real_jni[index], .before = before_call});
        if (number < THUNK_COUNT)
            table[index] = thunks[number];
    }
    table[JNI_GET_ARRAY_CRITICAL] = get_array_critical;
    table[JNI_GET_STRING_CRITICAL] = get_string_critical;
    table[JNI_RELEASE_ARRAY_CRITICAL] = release_array_critical;
    table[JNI_RELEASE_STRING_CRITICAL] = release_string_critical;
    if (objects_are_tracked()) {
        table[JNI_NEW_WEAK_GLOBAL_REF] = new_weak_reference;
        table[JNI_DELETE_WEAK_GLOBAL_REF] = delete_weak_reference;
    }
    int error = JVMTI(SET_JNI_FUNCTION_TABLE, table);
    JVMTI(DEALLOCATE, table);
    return error == 0;
}

static bool watch_methods(void)
{
    const int enable = 1;
    const struct java_capabilities binding = {{1 << JAVA_CAN_SEE_NATIVE_METHOD_BIND}};
    const void *callbacks[] = {[JAVA_EVENT_NATIVE_METHOD_BIND - JAVA_FIRST_EVENT] = wrap_method};
    return JVMTI(ADD_CAPABILITIES, &binding) == 0 &&
           JVMTI(SET_EVENT_CALLBACKS, callbacks, (int32_t)sizeof callbacks) == 0 &&
           JVMTI(SET_EVENT_NOTIFICATION_MODE, enable, JAVA_EVENT_NATIVE_METHOD_BIND, NULL) == 0;
}

bool jvm_boundary_watch(void)
{
    return watch_calls() && watch_methods();
}
