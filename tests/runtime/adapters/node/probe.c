/* The add-on of frames.mjs and of the tests of correct programs. */
#include "../probe_stop.h"
#include "add_on.h"

static napi_value probe(napi_env env, napi_callback_info info)
{
    (void)info;
    napi_value object;
    napi_create_object(env, &object);
    probe_stop();
    return object;
}

static void finalize(napi_env env, void *data, void *hint)
{
    (void)hint;
    napi_value object;
    napi_create_object(env, &object);
    free(data);
}

static napi_value external(napi_env env, napi_callback_info info)
{
    (void)info;
    napi_value value;
    napi_create_external(env, calloc(1, 1), finalize, NULL, &value);
    return value;
}

/* It goes on allocating while the function's exception is pending. */
static napi_value call_back(napi_env env, napi_callback_info info)
{
    napi_value function = argument(env, info, 0), result = NULL, object;
    napi_call_function(env, function, function, 0, NULL, &result);
    napi_create_object(env, &object);
    return result;
}

EXPORTS(METHOD(probe), METHOD(external), METHOD(call_back))
