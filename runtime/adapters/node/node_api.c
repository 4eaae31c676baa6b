/* Hooks the functions that may allocate in V8's heap or run JavaScript, and those that give an
 * add-on a raw pointer to lose. */
#include "node_api.h"

#include "node_collect.h"
#include "node_objects.h"
#include "runtime/adapters/interpose.h"

typedef uintptr_t word;

/* Some add-ons look up every function themselves. */
static bool calls_node(const struct module *module)
{
    return adapter_module_imports(module, "napi_") || adapter_module_imports(module, "_ZN2v8") ||
           adapter_symbol(module, "napi_register_module_v1");
}

bool node_is_add_on(const struct module *module)
{
    static _Atomic int8_t answers[MODULE_LIMIT];
    if (!module || module == node.module || module->is_program)
        return false;
    if (!answers[module->index])
        answers[module->index] = calls_node(module) ? 1 : -1;
    return answers[module->index] > 0;
}

/* Some of these functions call others. */
static bool is_from_add_on(const struct call *call)
{
    return adapter_host.observing && adapter_is_attached(&node_adapter) &&
           !adapter_module_holds(node.module, call->pc);
}

static void offer(const struct call *call)
{
    if (is_from_add_on(call))
        node_offer(call);
}

/* None has more than eight arguments, and none of these takes a float. */
#define MAY_COLLECT(name)                                                                          \
    INTERPOSE(node_adapter, int, name,                                                             \
              (word a, word b, word c, word d, word e, word f, word g, word h))                    \
    {                                                                                              \
        BEFORE_TAIL_CALL(offer(THIS_CALL()));                                                      \
        return REAL(name)(a, b, c, d, e, f, g, h);                                                 \
    }

MAY_COLLECT(napi_call_function)
MAY_COLLECT(napi_coerce_to_number)
MAY_COLLECT(napi_coerce_to_object)
MAY_COLLECT(napi_coerce_to_string)
MAY_COLLECT(napi_create_array)
MAY_COLLECT(napi_create_array_with_length)
MAY_COLLECT(napi_create_arraybuffer)
MAY_COLLECT(napi_create_bigint_int64)
MAY_COLLECT(napi_create_bigint_uint64)
MAY_COLLECT(napi_create_bigint_words)
MAY_COLLECT(napi_create_buffer)
MAY_COLLECT(napi_create_buffer_copy)
MAY_COLLECT(napi_create_dataview)
MAY_COLLECT(napi_create_error)
MAY_COLLECT(napi_create_function)
MAY_COLLECT(napi_create_object)
MAY_COLLECT(napi_create_promise)
MAY_COLLECT(napi_create_range_error)
MAY_COLLECT(napi_create_string_latin1)
MAY_COLLECT(napi_create_string_utf16)
MAY_COLLECT(napi_create_string_utf8)
MAY_COLLECT(napi_create_symbol)
MAY_COLLECT(napi_create_type_error)
MAY_COLLECT(napi_create_typedarray)
MAY_COLLECT(napi_define_class)
MAY_COLLECT(napi_define_properties)
MAY_COLLECT(napi_get_all_property_names)
MAY_COLLECT(napi_get_element)
MAY_COLLECT(napi_get_named_property)
MAY_COLLECT(napi_get_property)
MAY_COLLECT(napi_get_property_names)
MAY_COLLECT(napi_has_named_property)
MAY_COLLECT(napi_make_callback)
MAY_COLLECT(napi_new_instance)
MAY_COLLECT(napi_reject_deferred)
MAY_COLLECT(napi_resolve_deferred)
MAY_COLLECT(napi_run_script)
MAY_COLLECT(napi_set_element)
MAY_COLLECT(napi_set_named_property)
MAY_COLLECT(napi_set_property)
MAY_COLLECT(napi_throw_error)
MAY_COLLECT(napi_throw_range_error)
MAY_COLLECT(napi_throw_type_error)

INTERPOSE(node_adapter, int, napi_create_double, (word env, double number, word result))
{
    BEFORE_TAIL_CALL(offer(THIS_CALL()));
    return REAL(napi_create_double)(env, number, result);
}

/* It allocates nothing, but a function begins with it, and V8 could have collected just before. */
INTERPOSE(node_adapter, int, napi_get_cb_info, (word a, word b, word c, word d, word e, word f))
{
    if (node_is_stressed())
        node_offer_at_entry(THIS_CALL());
    return REAL(napi_get_cb_info)(a, b, c, d, e, f);
}

static int exposed(int status, const struct call *call, struct napi_env *env, v8_handle value)
{
    if (status == 0 && is_from_add_on(call))
        node_buffer_exposed(call, env, value);
    __asm__ volatile("" ::: "memory"); /* `call` must outlive the call */
    return status;
}

INTERPOSE(node_adapter, int, napi_get_buffer_info,
          (struct napi_env * env, v8_handle value, word data, word length))
{
    return exposed(REAL(napi_get_buffer_info)(env, value, data, length), THIS_CALL(), env, value);
}

INTERPOSE(node_adapter, int, napi_get_arraybuffer_info,
          (struct napi_env * env, v8_handle value, word data, word length))
{
    int status = REAL(napi_get_arraybuffer_info)(env, value, data, length);
    return exposed(status, THIS_CALL(), env, value);
}

INTERPOSE(node_adapter, int, napi_get_typedarray_info,
          (struct napi_env * env, v8_handle value, word c, word d, word e, word f, word g))
{
    int status = REAL(napi_get_typedarray_info)(env, value, c, d, e, f, g);
    return exposed(status, THIS_CALL(), env, value);
}

static int wrapped(int status, const struct call *call, struct napi_env *env,
                   const v8_handle *value, void *data, const char *type)
{
    if (status == 0 && is_from_add_on(call))
        node_object_wrapped(call, env, *value, data, type);
    __asm__ volatile("" ::: "memory");
    return status;
}

#define TIES_DATA(name, type)                                                                      \
    INTERPOSE(node_adapter, int, name,                                                             \
              (struct napi_env * env, v8_handle value, void *data, void *finalizer, word hint,     \
               word reference))                                                                    \
    {                                                                                              \
        int status =                                                                               \
            REAL(name)(env, value, data, node_wrap_finalizer(finalizer), hint, reference);         \
        return wrapped(status, THIS_CALL(), env, &value, data, type);                              \
    }

TIES_DATA(napi_wrap, "wrapped object")
TIES_DATA(napi_add_finalizer, "object with a finalizer")

INTERPOSE(node_adapter, int, napi_create_external,
          (struct napi_env * env, void *data, void *finalizer, word hint, v8_handle *result))
{
    offer(THIS_CALL());
    int status =
        REAL(napi_create_external)(env, data, node_wrap_finalizer(finalizer), hint, result);
    return wrapped(status, THIS_CALL(), env, result, data, "external");
}

INTERPOSE(node_adapter, int, napi_create_external_buffer,
          (struct napi_env * env, size_t bytes, void *data, void *finalizer, word hint,
           v8_handle *result))
{
    offer(THIS_CALL());
    finalizer = node_wrap_finalizer(finalizer);
    int status = REAL(napi_create_external_buffer)(env, bytes, data, finalizer, hint, result);
    return wrapped(status, THIS_CALL(), env, result, data, "Buffer");
}

INTERPOSE(node_adapter, int, napi_create_external_arraybuffer,
          (struct napi_env * env, void *data, size_t bytes, void *finalizer, word hint,
           v8_handle *result))
{
    offer(THIS_CALL());
    finalizer = node_wrap_finalizer(finalizer);
    int status = REAL(napi_create_external_arraybuffer)(env, data, bytes, finalizer, hint, result);
    return wrapped(status, THIS_CALL(), env, result, data, "ArrayBuffer");
}

INTERPOSE(node_adapter, int, napi_create_reference,
          (struct napi_env * env, v8_handle value, uint32_t count, void **reference))
{
    int status = REAL(napi_create_reference)(env, value, count, reference);
    if (status != 0 || count > 0)
        return status;
    return wrapped(status, THIS_CALL(), env, &value, *reference, "weakly referenced object");
}

INTERPOSE(node_adapter, int, napi_get_reference_value,
          (struct napi_env * env, void *reference, v8_handle *result))
{
    int status = REAL(napi_get_reference_value)(env, reference, result);
    if (status == 0 && !*result)
        node_reference_found_empty(reference);
    return status;
}

INTERPOSE(node_adapter, int, napi_create_async_work,
          (word env, word resource, word name, void *execute, word complete, word data, word work))
{
    return REAL(napi_create_async_work)(env, resource, name, node_wrap_work(execute), complete,
                                        data, work);
}

INTERPOSE(node_adapter, int, napi_queue_async_work, (word env, word work))
{
    if (node_is_stressed())
        node_offer_later(THIS_CALL());
    return REAL(napi_queue_async_work)(env, work);
}
