/* Node makes the same calls itself all the time, and their mangled names change with its version.
 * So each add-on's own imports are rebound, by the start of their names. */
#include "node_direct.h"

#include "node_collect.h"
#include "runtime/adapters/exports.h"

#include <dlfcn.h>
#include <string.h>

/* Each allocates in V8's heap, or runs JavaScript. */
static const char *const collecting[] = {
    "_ZN2v811ArrayBuffer3NewE",
    "_ZN2v814ObjectTemplate11NewInstanceE",
    "_ZN2v816FunctionTemplate11GetFunctionE",
    "_ZN2v84Date3NewE",
    "_ZN2v85Array3NewE",
    "_ZN2v86Number3NewE",
    "_ZN2v86Object3GetE",
    "_ZN2v86Object3NewE",
    "_ZN2v86Object3SetE",
    "_ZN2v86String11NewFromUtf8E",
    "_ZN2v86String14NewFromOneByteE",
    "_ZN2v86String14NewFromTwoByteE",
    "_ZN2v86String18NewFromUtf8LiteralE",
    "_ZN2v88External3NewE",
    "_ZN2v88Function3NewE",
    "_ZN2v88Function4CallE",
    "_ZN2v89Exception5ErrorE",
    "_ZN2v89Exception9TypeErrorE",
    "_ZN4node12MakeCallbackE",
    "_ZN4node6Buffer3NewE",
    "_ZN4node6Buffer4CopyE",
    "_ZNK2v85Value8ToObjectE",
    "_ZNK2v85Value8ToStringE",
    "_ZNK2v88Function11NewInstanceE",
};

static void before_call(const struct call *call, struct thunk_call *passage)
{
    (void)passage;
    node_offer(call);
}

/* The third argument of uv_queue_work is the work. */
static void before_queueing(const struct call *call, struct thunk_call *passage)
{
    if (!node_is_stressed())
        return;
    passage->arguments[2] = node_wrap_work(passage->arguments[2]);
    node_offer_later(call);
}

static thunk_hook *hook_for(const char *name)
{
    for (size_t i = 0; i < sizeof collecting / sizeof *collecting; i++)
        if (strncmp(name, collecting[i], strlen(collecting[i])) == 0)
            return before_call;
    return strcmp(name, "uv_queue_work") == 0 ? before_queueing : NULL;
}

/* Returns `function` itself if no thunk is left. */
static void *thunk_for(struct thunk_target target)
{
    size_t number = thunk_make(target);
    return number < THUNK_COUNT ? (void *)thunks[number] : target.function;
}

/* An initialiser makes hundreds of calls, which would use up the collections that can be afforded
 * before there is any object to lose. So an add-on is hooked only afterwards. */
static void after_initialiser(const struct call *call, struct thunk_call *passage)
{
    (void)call;
    const struct module *add_on = module_at((uintptr_t)passage->target->function);
    struct dynamic_table table = add_on ? adapter_module_table(add_on) : (struct dynamic_table){0};
    for (size_t i = 1, count = add_on ? dynamic_table_size(&table) : 0; i < count; i++) {
        const char *name = table.strings + table.symbols[i].st_name;
        thunk_hook *hook = table.symbols[i].st_shndx == SHN_UNDEF ? hook_for(name) : NULL;
        void *function;
        if (hook && exports_count_definitions(name, &function))
            adapter_rebind(
                add_on, name,
                thunk_for((struct thunk_target){thunk_before, function, .before = hook}));
    }
}

static void *wrap_initialiser(void *function)
{
    if (!function || adapter_module_holds(node.module, (uintptr_t)function))
        return function;
    return thunk_for(
        (struct thunk_target){thunk_around, function, thunk_skip, after_initialiser, 0});
}

/* The start of node::node_module. */
struct module_description {
    int version, flags;
    void *handle, *file;
    void *initialiser, *initialiser_with_context;
};

/* An add-on registers a description of itself from its constructor, or else Node looks up its
 * initialiser. */
INTERPOSE(node_adapter, void, node_module_register, (struct module_description * description))
{
    if (adapter_host.observing && adapter_is_attached(&node_adapter)) {
        description->initialiser = wrap_initialiser(description->initialiser);
        description->initialiser_with_context =
            wrap_initialiser(description->initialiser_with_context);
    }
    REAL(node_module_register)(description);
}

static void *find_initialiser(void *handle, const char *name)
{
    return wrap_initialiser(dlsym(handle, name));
}

/* Any other lookup stays a tail call, since what RTLD_NEXT finds depends on the caller. */
static void *look_up(void *handle, const char *name)
{
    const char *const initialiser = "node_register_module_v";
    bool is_initialiser = strncmp(name, initialiser, strlen(initialiser)) == 0;
    return (is_initialiser ? find_initialiser : dlsym)(handle, name);
}

void node_direct_watch(void)
{
    adapter_rebind(node.module, "dlsym", look_up);
}
