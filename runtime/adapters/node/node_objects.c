/* The bytes of a buffer come from malloc, so the agent itself sees them freed. */
#include "node_objects.h"

#include "runtime/adapters/objects.h"
#include "unwind/base/thread_blocks.h"

static struct {
    int (*create_reference)(struct napi_env *, v8_handle, uint32_t count, void **reference);
    int (*is_array_buffer)(struct napi_env *, v8_handle, bool *);
    int (*view_info)(struct napi_env *, v8_handle, int *type, size_t *length, void **data,
                     v8_handle *array_buffer, size_t *offset);
    int (*array_buffer_info)(struct napi_env *, v8_handle, void **data, size_t *bytes);
} napi;

/* Those functions are hooked, and would report the adapter's own calls. */
static THREAD_LOCAL bool is_inside;

void node_objects_prepare(void)
{
    napi.create_reference = adapter_symbol(node.module, "napi_create_reference");
    napi.is_array_buffer = adapter_symbol(node.module, "napi_is_arraybuffer");
    napi.view_info = adapter_symbol(node.module, "napi_get_typedarray_info");
    napi.array_buffer_info = adapter_symbol(node.module, "napi_get_arraybuffer_info");
}

static void report(const struct call *call, struct napi_env *env, v8_handle value,
                   struct tracked_object object, const char *type)
{
    void *reference;
    enum object_role role = object_made(&node_adapter, call, object.address, object.bytes);
    if (role == ROLE_KEPT)
        napi.create_reference(env, value, 1, &reference);
    if (role == ROLE_WATCHED)
        object_name(object.address, type);
}

void node_buffer_exposed(const struct call *call, struct napi_env *env, v8_handle value)
{
    if (!objects_are_tracked() || is_inside)
        return;
    is_inside = true;
    bool is_whole = false;
    v8_handle whole = value;
    void *data;
    size_t bytes;
    napi.is_array_buffer(env, value, &is_whole);
    if ((is_whole || napi.view_info(env, value, NULL, NULL, NULL, &whole, NULL) == 0) &&
        napi.array_buffer_info(env, whole, &data, &bytes) == 0)
        report(call, env, whole, (struct tracked_object){(uintptr_t)data, bytes, ROLE_NONE},
               is_whole ? "ArrayBuffer" : "Buffer");
    is_inside = false;
}

void node_object_wrapped(const struct call *call, struct napi_env *env, v8_handle value, void *data,
                         const char *type)
{
    if (objects_are_tracked())
        report(call, env, value, (struct tracked_object){.address = (uintptr_t)data}, type);
}

void node_object_finalized(void *data, bool is_forced)
{
    if (objects_are_tracked())
        object_gone((uintptr_t)data, is_forced ? FATE_FREED : FATE_NONE);
}

void node_reference_found_empty(void *reference)
{
    node_object_finalized(reference, true);
}
