/* A table's bytes are kept without a reference to their Buffer. */
#include "../../add_on.h"

static unsigned char *table;

static napi_value load(napi_env env, napi_callback_info info)
{
    napi_value buffer = argument(env, info, 0);
    napi_get_buffer_info(env, buffer, (void **)&table, NULL);
#ifdef FIXED
    napi_ref reference;
    napi_create_reference(env, buffer, 1, &reference);
#endif
    return NULL;
}

static napi_value lookup(napi_env env, napi_callback_info info)
{
    uint32_t index;
    napi_get_value_uint32(env, argument(env, info, 0), &index);
    return number(env, table[index]);
}

EXPORTS(METHOD(load), METHOD(lookup))
